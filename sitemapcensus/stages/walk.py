"""Walking a site's sitemaps breadth first: each URL once, within the limits."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Iterable
from time import monotonic
from typing import Literal

from sitemapcensus.findings import files as rules
from sitemapcensus.findings.pages import LIMIT_REACHED
from sitemapcensus.findings.tally import Tally
from sitemapcensus.stages.permissions import MAX_FOREIGN_BYTES, Permissions
from sitemapcensus.stages.sample import Sample
from sitemapcensus.stages.sitemap_file import Reader, Result, Target
from sitemapcensus.stages.visit import Visit

__all__ = ["Target", "Walk"]

_AT_ONCE = 2


class Walk:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._limits = visit, visit.survey.limits
        self.permissions = Permissions(visit)
        self.sample = Sample(visit.survey.pages) if visit.survey.pages else None
        self.tally = Tally()  # findings about a file that come to light after it has been read
        self._queue: deque[Target] = deque()
        self._queued: set[str] = set()
        self._reader = Reader(visit, self.permissions, self.tally, self.sample)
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
            is_first = not self._visit.site.children.sitemaps
            if (is_first or self._may_go_on()) and (target := self._next()):
                self._record(await self._reader.read(target))
        running: deque[asyncio.Task[Result]] = deque()
        try:
            while self._queue or running:
                while len(running) < _AT_ONCE and self._may_go_on():
                    if target := self._next():
                        running.append(asyncio.create_task(self._reader.read(target)))
                if running:
                    self._record(await running.popleft())
        finally:
            for task in running:
                task.cancel()

    def may_fetch(self) -> bool:
        if self.permissions.foreign_bytes > MAX_FOREIGN_BYTES:
            return self._reach(f"robots.txt files of other origins: {MAX_FOREIGN_BYTES:,} bytes")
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

    def _next(self) -> Target | None:
        """The head of the queue, unless a redirect has led there already."""
        target = self._queue.popleft()
        return None if target.name in self._reader.urls_read else target

    def _may_go_on(self) -> bool:
        if not self._queue:
            return False
        has_bytes = self._bytes < self._limits.bytes or self._reach(f"bytes: {self._limits.bytes:,} (CENSUS_MAX_BYTES)")
        if not (has_bytes and self.may_fetch()):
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

    def _record(self, result: Result) -> None:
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
