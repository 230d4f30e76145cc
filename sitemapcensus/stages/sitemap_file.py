"""One sitemap of a site: fetched, judged, and taken apart."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from sitemapcensus.compression import GZIP_MAGIC
from sitemapcensus.fetching.answer import Answer
from sitemapcensus.fetching.memory import Lease
from sitemapcensus.findings import files as rules
from sitemapcensus.findings.tally import Tally
from sitemapcensus.items import Finding, Sitemap
from sitemapcensus.robots import classify
from sitemapcensus.sitemaps import MAX_BYTES, Context, Examined, examine
from sitemapcensus.stages.permissions import Permissions
from sitemapcensus.stages.sample import Sample
from sitemapcensus.stages.threads import beside_the_loop
from sitemapcensus.stages.visit import Visit
from sitemapcensus.urls import origin_of, resolve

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
class Result:
    target: Target
    row: Sitemap
    findings: list[Finding]
    children: Iterable[Target] = ()


class Reader:
    """Reads one site's files, and none of them twice."""

    def __init__(self, visit: Visit, permissions: Permissions, tally: Tally, sample: Sample | None) -> None:
        self._visit, self._permissions, self._tally, self._sample = visit, permissions, tally, sample
        self.urls_read: set[str] = set()  # those that answered with a sitemap

    async def read(self, target: Target) -> Result:
        row = Sitemap(url=target.name, parent_url=target.parent.name if target.parent else None, source=target.source)
        result = Result(target, row, [])
        if not target.url:
            row.outcome, row.error = "unusable", "it names no address that can be fetched"
            return result
        with Lease(self._visit.session.client.memory) as lease:
            answer = await self._visit.session.get(target.url, MAX_BYTES + 1, self._permit, lease=lease)
            if not answer.failure:
                # A whole walk is read in the one thread, so that two of its files never are at once.
                large = len(answer.body) > _LARGE_BYTES or answer.body.startswith(GZIP_MAGIC)
                await beside_the_loop(lambda: self._examine(result, answer), large or self._visit.survey.walk_all)
        row.outcome = answer.failure or row.outcome
        row.status, row.error, row.final_url = answer.status, answer.error, answer.reached
        result.findings[:0] = self._fetch_findings(target, answer)
        return result

    async def _permit(self, url: str) -> Answer | None:
        return _duplicate(Answer(url)) if url in self.urls_read else await self._permissions.permit(url)

    def _fetch_findings(self, target: Target, answer: Answer) -> list[Finding]:
        url, found = target.name, []
        if barred := [hop for hop in answer.chain if not self._permissions.googlebot_may_fetch(hop)]:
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

    def _examine(self, result: Result, answer: Answer) -> None:
        """Take all that is needed from a file, so that its bytes can go."""
        if answer.url in self.urls_read:
            _duplicate(answer)
            return
        visit, row = self._visit, result.row
        assert visit.site.landing_url
        origins = (origin_of(visit.site.landing_url),)
        context = Context(row.url, answer.url, origins, dict(self._permissions.googlebot), damage=answer.damage)
        file = examine(answer.body, context)
        row.outcome, row.format, row.entries, row.bytes = file.outcome, file.format, file.entries, file.bytes
        row.newest_lastmod = file.newest_lastmod
        result.findings += file.findings
        if file.outcome != "sitemap":
            return
        self.urls_read.add(answer.url)
        if not visit.site.children.sitemaps and origin_of(answer.url) in origins:
            visit.note_evidence(visit.survey.platforms.on_sitemap(answer.url, file.head))
        if file.format == "index":
            result.children = self._children(result, answer, file)
        elif file.entries:
            if spool := visit.site.children.urls:
                spool.add(file.pages().add_column(0, "sitemap_url", pa.repeat(row.url, file.entries)))
            if self._sample:
                self._sample.offer(row.url, file)

    def _children(self, result: Result, answer: Answer, index: Examined) -> list[Target]:
        parent, landing_url = result.target, self._visit.site.landing_url
        ancestors = parent.ancestors.union(answer.chain)
        children = []
        for entry, value in enumerate(index.locs[: self._visit.survey.limits.files + 1].to_pylist()):
            url = value
            if self._visit.survey.walk_all:
                kind, url = classify(value, landing_url)
                url = resolve(value, answer.url) if kind == "relative" else url
            if url in ancestors:
                self._tally.add(rules.INDEX_CYCLE, parent.name, index.line_of(entry), value)
            elif self._visit.survey.walk_all:
                children.append(Target(value, url, "index", parent, ancestors, parent.depth + 1, index.line_of(entry)))
        return children


def _duplicate(answer: Answer) -> Answer:
    return answer.fail("duplicate", "it redirects to a sitemap that has a row of its own")
