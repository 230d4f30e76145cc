"""What two runs can be compared on, given how each was made."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sitemapcensus.analysis.run import Run


@dataclass
class Scope:
    same_pages: bool  # both sampled the same number of listed pages a site
    left_out: set[str] = field(default_factory=set)  # kinds of change
    notes: list[str] = field(default_factory=list)

    def limit(self, note: str, *kinds: str) -> None:
        self.notes.append(note)
        self.left_out.update(kinds)


def scope_of(old: Run, new: Run) -> Scope:
    before, after = old.manifest, new.manifest

    def differs(*names: str) -> bool:
        return any((before.options.get(name) or None) != (after.options.get(name) or None) for name in names)

    scope = Scope(same_pages=not differs("pages"))
    if before.started_at > after.started_at:
        scope.limit("The old run started after the new one. Are they the right way round?")
    if not old.finished:
        scope.limit("The old run is unfinished, so sites that it lacks do not count as added.", "added")
    if not new.finished:
        scope.limit("The new run is unfinished, so sites that it lacks do not count as dropped.", "dropped")
    if differs("tld", "top"):
        scope.limit("The runs differ in tld or top, which adds and drops sites by itself.")
    if set(before.stages) != set(after.stages):
        scope.limit(
            "The runs stopped at different stages: later stages and platforms are not compared.", "platform_moved"
        )
    shared = set(before.stages) & set(after.stages)
    if "sitemap" not in shared:
        scope.limit("Sitemaps are not compared: a run did not fetch them.", "pages_fell")
    elif differs("sitemaps"):
        scope.limit("Only one run has sitemaps=all: files and page counts are compared where both read the file.")
    if "robots" not in shared:
        scope.limit(
            "robots.txt is not compared: a run did not fetch it.", "broke", "fixed", "finding_came", "finding_went"
        )
    if differs("pages"):
        scope.limit("The runs differ in pages: findings on listed pages are not compared.")
    if differs("render"):
        scope.limit("Only one run has render=yes: sites that need a browser are not compared.")
    if before.settings.get("CENSUS_PLATFORM_RULES") != after.settings.get("CENSUS_PLATFORM_RULES"):
        scope.limit("The runs used different platform rules, so platforms are not compared.", "platform_moved")
    if before.versions.get("sitemapcensus") != after.versions.get("sitemapcensus"):
        scope.limit("The runs were made by different versions of sitemapcensus, whose rules may differ.")
    if before.settings.get("USER_AGENT") != after.settings.get("USER_AGENT"):
        scope.limit("The runs sent different User-Agent headers, which can change who blocks them.")
    return scope
