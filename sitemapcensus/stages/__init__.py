"""The way of a site. Each stage is a coroutine that fetches, has the answer judged, and fills in the site's row."""

from __future__ import annotations

from collections.abc import Iterable

from sitemapcensus.stages.homepage import homepage
from sitemapcensus.stages.robots import robots
from sitemapcensus.stages.sitemap import sitemap
from sitemapcensus.stages.visit import Limits, Survey, Visit

__all__ = ["STAGES", "Limits", "Survey", "Visit", "run_stages"]

STAGES = {"homepage": homepage, "robots": robots, "sitemap": sitemap}


async def run_stages(visit: Visit, names: Iterable[str]) -> None:
    site = visit.site
    for name in names:
        if name == "homepage" or (site.homepage_outcome == "ok" and not site.bug):
            visit.session.step = name
            await STAGES[name](visit)
    if site.robots_outcome:
        severities = [finding.severity for finding in site.children.findings]
        site.errors, site.warnings = severities.count("error"), severities.count("warning")
