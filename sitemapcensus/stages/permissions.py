"""Obeying robots.txt, at every origin that a site leads us to."""

from __future__ import annotations

import asyncio
from typing import NamedTuple

from sitemapcensus.fetching.answer import Answer
from sitemapcensus.robots import ALLOW_ALL, RobotsFile, Rules
from sitemapcensus.stages.robots import allows_all, fetch_robots
from sitemapcensus.stages.visit import Visit
from sitemapcensus.urls import origin_of, split_origin

TOKEN = "sitemapcensus"
MAX_FOREIGN_BYTES = 16 * 2**20  # of other origins' robots.txt files, which a site keeps in memory


class Closed(NamedTuple):
    """An origin where nothing may be fetched."""

    outcome: str
    reason: str


class Permissions:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._ours: dict[str, Rules | Closed] = {}
        self._fetching = asyncio.Lock()
        self.foreign_bytes = 0
        self.googlebot: dict[str, Rules] = {}  # by origin: findings are judged for Googlebot, not for us

        site = visit.site
        assert site.landing_url
        for row in site.children.robots:
            if row.url not in visit.parsed:
                visit.parsed[row.url] = RobotsFile(row.raw or row.text.encode())
        if site.robots_outcome:
            self._learn(origin_of(site.landing_url), site.robots_outcome, site.robots_status, site.robots_error)

    async def permit(self, url: str) -> Answer | None:
        """None if `url` may be requested; otherwise the answer that stands for it."""
        origin = origin_of(url)
        if origin not in self._ours:
            async with self._fetching:
                if origin not in self._ours:
                    await self._fetch(origin)
        rules = self._ours[origin]
        if isinstance(rules, Closed):
            return Answer(url).fail(*rules)
        return None if rules.allows(url) else Answer(url).fail("disallowed", f"{origin}/robots.txt disallows it")

    def googlebot_may_fetch(self, url: str) -> bool:
        return self.googlebot.get(origin_of(url), ALLOW_ALL).allows(url)

    async def _fetch(self, origin: str) -> None:
        outcome, answer = await fetch_robots(self._visit, f"{origin}/robots.txt", own=False)
        self.foreign_bytes += len(answer.body) if outcome == "text" else 0
        if not answer.reached:  # the origin can't be reached, which is then its files' outcome too
            self._ours[origin] = Closed(outcome, answer.error or outcome)
        else:
            self._learn(origin, outcome, answer.status, answer.error)

    def _learn(self, origin: str, outcome: str, status: int | None, error: str | None) -> None:
        if outcome == "text":
            file, survey = self._visit.parsed[f"{origin}/robots.txt"], self._visit.survey
            self._ours[origin] = rules = file.rules_for(TOKEN)
            self.googlebot[origin] = file.rules_for("Googlebot")
            if rules.crawl_delay and (survey.walk_all or survey.pages):
                delay = min(rules.crawl_delay, survey.limits.crawl_delay)
                self._visit.session.turns.space(split_origin(origin)[1], delay)
        elif allows_all(outcome, status):
            self._ours[origin] = ALLOW_ALL
        else:
            self._ours[origin] = Closed("disallowed", f"{origin}/robots.txt cannot be read: {error}")
