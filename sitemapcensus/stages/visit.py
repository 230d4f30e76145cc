"""What a stage works with."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sitemapcensus.config import Settings, number

if TYPE_CHECKING:
    from sitemapcensus.fetching.answer import Answer
    from sitemapcensus.fetching.session import Session
    from sitemapcensus.items import Site
    from sitemapcensus.platforms import Platforms
    from sitemapcensus.robots import RobotsFile
    from sitemapcensus.store.spool import Spool


@dataclass(frozen=True)
class Limits:
    """How far one site's sitemaps are walked."""

    files: int
    depth: int
    bytes: int
    seconds: float
    crawl_delay: float

    @classmethod
    def from_settings(cls, settings: Settings) -> Limits:
        return cls(
            files=int(number(settings, "CENSUS_MAX_FILES", 1)),
            depth=int(number(settings, "CENSUS_MAX_DEPTH")),
            bytes=int(number(settings, "CENSUS_MAX_BYTES", 1)),
            seconds=number(settings, "CENSUS_MAX_SECONDS"),
            crawl_delay=number(settings, "CENSUS_MAX_CRAWL_DELAY"),
        )


@dataclass(frozen=True)
class Survey:
    """What is asked of every site."""

    limits: Limits
    platforms: Platforms
    walk_all: bool = False
    pages: int = 0
    new_spool: Callable[[], Spool] | None = None  # given when listed pages are to be kept
    render: Callable[[str], Awaitable[Answer]] | None = None  # given when there is a browser


@dataclass(slots=True)
class Visit:
    """One site on its way through the stages. A stage reads the earlier ones' results from `site` alone."""

    site: Site
    session: Session
    survey: Survey
    parsed: dict[str, RobotsFile] = field(default_factory=dict)  # by URL: saves the next stage parsing it again

    def note_evidence(self, evidence: list[str]) -> None:
        if evidence:
            self.site.platform_evidence = list(dict.fromkeys([*(self.site.platform_evidence or ()), *evidence]))
