"""Walking a site's sitemaps breadth first: each URL once, within the limits."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from time import monotonic
from typing import Literal

import pyarrow as pa

from sitemapcensus.compression import GZIP_MAGIC
from sitemapcensus.fetching.answer import Answer
from sitemapcensus.fetching.memory import Lease
from sitemapcensus.findings import files as rules
from sitemapcensus.findings.pages import LIMIT_REACHED
from sitemapcensus.findings.tally import Tally
from sitemapcensus.items import Finding, Sitemap
from sitemapcensus.robots import classify
from sitemapcensus.sitemaps import MAX_BYTES, Context, Examined, examine
from sitemapcensus.stages.permissions import Permissions
from sitemapcensus.stages.sample import Sample
from sitemapcensus.stages.threads import beside_the_loop
from sitemapcensus.stages.visit import Visit
from sitemapcensus.urls import origin_of, resolve

_AT_ONCE = 2
_LARGE_BYTES = 2**20


@dataclass(frozen=True, slots=True)
class Target:
    """A sitemap to try."""

    value: str  # as written
    url: str | None  # None if the value is unusable
    source: str
    parent: Target | None = None
    ancestors: frozenset[str] = frozenset()  # the URLs, redirects included, of the indexes above it
    depth: int = 0
    line: int | None = None  # in its parent

    @classmethod
    def at(cls, url: str, source: str) -> Target:
        return cls(url, url, source)

    @property
    def name(self) -> str:
        return self.url or self.value


@dataclass(slots=True)
class _Result:
    target: Target
    row: Sitemap
    findings: list[Finding]
    children: Iterable[Target] = ()


class Walk:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._limits = visit, visit.survey.limits
        self.permissions = Permissions(visit)
        self.sample = Sample(visit.survey.pages) if visit.survey.pages else None
        self.tally = Tally()  # findings about a file that come to light after it has been read
        self._queue: deque[Target] = deque()
        self._queued: set[str] = set()
        self._read: set[str] = set()  # the URLs that answered with a sitemap
        self._bytes = 0
        self._deadline = monotonic() + self._limits.seconds
        if new_spool := visit.survey.new_spool:
            visit.site.children.urls = new_spool()

    async def cover(self, first: Iterable[Target], others: Iterable[Target] = ()) -> None:
        """Try `first` one at a time, then `others`, and with `sitemaps=all` whatever their indexes list.

        Results are recorded in the order of the queue, not of arrival, so that two runs give the same rows.
        """
        alone = self._enqueue(first)
        self._enqueue(others)
        for _ in range(alone):
            if self._queue:
                self._record(await self._try(self._queue.popleft()))
        running: deque[asyncio.Task[_Result]] = deque()
        try:
            while self._queue or running:
                while self._queue and len(running) < _AT_ONCE and self._may_go_on():
                    if (target := self._queue.popleft()).name not in self._read:
                        running.append(asyncio.create_task(self._try(target)))
                if running:
                    self._record(await running.popleft())
        finally:
            for task in running:
                task.cancel()

    def has_time(self) -> bool:
        return monotonic() <= self._deadline or self._reach(f"time: {self._limits.seconds:g} s (CENSUS_MAX_SECONDS)")

    def conclude(self) -> None:
        site = self._visit.site
        site.children.findings += self.tally.findings()
        if site.limit_reached:
            site.children.findings.append(
                LIMIT_REACHED.found(site.children.sitemaps[0].url, example=site.limit_reached)
            )
        read = [row for row in site.children.sitemaps if row.outcome == "sitemap"]
        site.newest_lastmod = max((row.newest_lastmod for row in read if row.newest_lastmod), default=None)
        if self._visit.survey.walk_all:
            site.total_files = len(read)
            site.total_pages = sum(row.entries or 0 for row in read if row.format != "index")

    def _may_go_on(self) -> bool:
        has_bytes = self._bytes < self._limits.bytes or self._reach(f"bytes: {self._limits.bytes:,} (CENSUS_MAX_BYTES)")
        if not (has_bytes and self.has_time()):
            self._queue.clear()
        return bool(self._queue)

    def _enqueue(self, targets: Iterable[Target]) -> int:
        before = len(self._queue)
        for target in targets:
            if target.name in self._queued:
                continue
            if target.depth > self._limits.depth:
                self._reach(f"depth: {self._limits.depth} (CENSUS_MAX_DEPTH)")
                break
            if len(self._queued) >= self._limits.files:
                self._reach(f"files: {self._limits.files:,} (CENSUS_MAX_FILES)")
                break
            self._queued.add(target.name)
            self._queue.append(target)
        return len(self._queue) - before

    def _reach(self, limit: str) -> Literal[False]:
        self._visit.site.limit_reached = self._visit.site.limit_reached or limit
        return False

    def _record(self, result: _Result) -> None:
        target, row, children = result.target, result.row, self._visit.site.children
        children.sitemaps.append(row)
        if target.source in ("named", "index") or row.outcome == "sitemap":  # a wrong guess is no fault of the site's
            children.findings += result.findings
        if target.parent and row.final_url in target.ancestors:
            self.tally.add(rules.INDEX_CYCLE, target.parent.name, target.line, target.value)
        elif target.parent and row.format == "index":
            self.tally.add(rules.INDEX_NESTED, target.parent.name, target.line, target.value)
        self._bytes += row.bytes or 0
        if self._visit.survey.walk_all:
            self._enqueue(result.children)

    async def _try(self, target: Target) -> _Result:
        row = Sitemap(url=target.name, parent_url=target.parent.name if target.parent else None, source=target.source)
        result = _Result(target, row, [])
        if not target.url:
            row.outcome, row.error = "unusable", "it names no address that can be fetched"
            return result
        with Lease(self._visit.session.client.memory) as lease:
            answer = await self._visit.session.get(target.url, MAX_BYTES + 1, self._permit, lease=lease)
            if not answer.failure and answer.url in self._read:
                answer = _duplicate(answer)
            row.status, row.error = answer.status, answer.error
            row.final_url = answer.reached
            result.findings += self._fetch_findings(target, answer)
            if answer.failure:
                row.outcome = answer.failure
                return result
            self._read.add(answer.url)
            # A whole walk is read in the one thread, so that two of its files never are at once.
            large = len(answer.body) > _LARGE_BYTES or answer.body.startswith(GZIP_MAGIC)
            await beside_the_loop(lambda: self._examine(result, answer), large or self._visit.survey.walk_all)
        if row.outcome != "sitemap":
            self._read.discard(answer.url)
        return result

    async def _permit(self, url: str) -> Answer | None:
        return _duplicate(Answer(url)) if url in self._read else await self.permissions.permit(url)

    def _fetch_findings(self, target: Target, answer: Answer) -> list[Finding]:
        url, found = target.name, []
        if barred := [hop for hop in answer.chain if not self.permissions.googlebot_may_fetch(hop)]:
            found.append(rules.SITEMAP_DISALLOWED.found(url, example=barred[0]))
        if answer.failure in ("disallowed", "blocked"):  # what search engines get is unknown
            return found
        if answer.failure in (None, "http_error", "duplicate"):
            if answer.status not in (200, None):
                found.append(rules.SITEMAP_HTTP_ERROR.found(url, example=f"HTTP {answer.status}"))
            if len(answer.chain) > 1 and answer.failure != "http_error":
                found.append(rules.SITEMAP_REDIRECTED.found(url, example=answer.url))
        else:
            found.append(rules.SITEMAP_FETCH_FAILED.found(url, example=answer.error))
        return found

    def _examine(self, result: _Result, answer: Answer) -> None:
        """Take all that is needed from a file, so that its bytes can go."""
        visit, row = self._visit, result.row
        assert visit.site.landing_url
        origins = (origin_of(visit.site.landing_url),)
        context = Context(row.url, answer.url, origins, dict(self.permissions.googlebot), damage=answer.damage)
        file = examine(answer.body, context)
        row.outcome, row.format, row.entries, row.bytes = file.outcome, file.format, file.entries, file.bytes
        row.newest_lastmod = file.newest_lastmod
        result.findings += file.findings
        if file.outcome != "sitemap":
            return
        if not visit.site.children.sitemaps and origin_of(answer.url) in origins:
            visit.note_evidence(visit.survey.platforms.on_sitemap(answer.url, file.head))
        if file.format == "index":
            result.children = self._children(result, answer, file)
        elif file.entries:
            if spool := visit.site.children.urls:
                spool.add(file.pages().add_column(0, "sitemap_url", pa.repeat(row.url, file.entries)))
            if self.sample:
                self.sample.offer(row.url, file)

    def _children(self, result: _Result, answer: Answer, index: Examined) -> list[Target]:
        parent, landing_url = result.target, self._visit.site.landing_url
        ancestors = parent.ancestors.union(answer.chain)
        children = []
        for entry, value in enumerate(index.locs[: self._limits.files + 1].to_pylist()):
            url = value
            if self._visit.survey.walk_all:
                kind, url = classify(value, landing_url)
                url = resolve(value, answer.url) if kind == "relative" else url
            if url in ancestors:
                self.tally.add(rules.INDEX_CYCLE, parent.name, index.line_of(entry), value)
            elif self._visit.survey.walk_all:
                children.append(Target(value, url, "index", parent, ancestors, parent.depth + 1, index.line_of(entry)))
        return children


def _duplicate(answer: Answer) -> Answer:
    return answer.fail("duplicate", "it redirects to a sitemap that has a row of its own")
