"""Which URLs one crawler may fetch (RFC 9309, section 2.2)."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from sitemapcensus.robots.paths import normalise, path_of

if TYPE_CHECKING:
    import pyarrow as pa

    from sitemapcensus.robots.columns import ColumnRules, Disallowed

WrittenRule = tuple[bytes, bool, int]
"""A pattern as written, whether it allows, and its line."""

_Rule = tuple[int, bool, int, str, str]
"""Length, whether it allows and line negated, so that the greater rule wins; then the pattern's head, which is
what comes before its first wildcard, and its tail."""

_NO_RULE: _Rule = (0, True, 0, "", "")
_ALWAYS_ALLOWED = "/robots.txt"
_CROWD = 16  # further rules with the same head are filed under a fragment of their tail
_FRAGMENT = 4
_INNER_DOLLAR = re.compile(r"\$(?=.)")
_INDEX_PAGE = re.compile(r"(.*/)index\.htm[^/]*")


class Rules:
    """The longest matching pattern decides, and Allow wins a tie. Safe to share between threads."""

    def __init__(self, written: Sequence[WrittenRule] = (), crawl_delay: float | None = None) -> None:
        self.crawl_delay = crawl_delay
        self._rules = _prepare(written)
        self._by_head: dict[str, list[_Rule]] = {}
        self._by_fragment: dict[str, list[_Rule]] = {}
        for rule in self._rules:
            if rule[3] in self._by_head:
                self._file(rule)
            else:
                self._by_head[rule[3]] = [rule]
        self._head_lengths = sorted(set(map(len, self._by_head)))
        self.homepage_block = self._judge("/")
        """The line that disallows `/`, if one does."""

    def allows(self, url: str) -> bool:
        """Whether a URL that came from `urls.resolve` may be fetched."""
        return self.blocking_line(url) is None

    def blocking_line(self, url: str) -> int | None:
        """The line of the rule that disallows such a URL, if one does."""
        return self._judge(path_of(url))

    def disallowed(self, urls: pa.StringArray, origin: str) -> Disallowed:
        """Which of these URLs, as written in a sitemap, are on `origin` and disallowed."""
        return self._columns.disallowed(urls, origin)

    @cached_property
    def _columns(self) -> ColumnRules:
        from sitemapcensus.robots.columns import ColumnRules  # pyarrow is slow to import

        ranked = [(allows, head, tail) for _, allows, _, head, tail in sorted(self._rules, reverse=True)]
        return ColumnRules([(True, _ALWAYS_ALLOWED, "$"), *ranked], self._judge)

    def _file(self, rule: _Rule) -> None:
        """File a rule whose head is taken, so that a path meets few of the rules that can't match it."""
        shelf = self._by_head[rule[3]]
        if len(shelf) >= _CROWD:
            pieces = rule[4][:100].rstrip("$").split("*")
            fragments = [fragment for piece in pieces for fragment in _fragments(piece)]
            if fragments:
                rarest = min(fragments, key=lambda fragment: len(self._by_fragment.get(fragment, ())))
                shelf = self._by_fragment.setdefault(rarest, [])
        shelf.append(rule)

    def _judge(self, path: str) -> int | None:
        """The line of the rule that disallows a normalised path, if any."""
        rules: list[_Rule] = []
        for length in self._head_lengths:
            if length > len(path):
                break
            rules += self._by_head.get(path[:length], ())
        if self._by_fragment:
            for fragment in self._by_fragment.keys() & _fragments(path):
                rules += self._by_fragment[fragment]
        best = _NO_RULE
        for rule in rules:
            if rule > best and (not rule[4] or _matches(rule[3], rule[4], path)):
                best = rule
        return None if best[1] or path == _ALWAYS_ALLOWED else -best[2]


def _prepare(written: Sequence[WrittenRule]) -> list[_Rule]:
    text = normalise(b"\n".join([rule[0] for rule in written]))
    patterns = (_INNER_DOLLAR.sub("%24", text) if "$" in text else text).split("\n")
    rules = []
    seen: tuple[set[str], set[str]] = {""}, {""}
    for pattern, (_, allows, line) in zip(patterns, written, strict=False):
        if pattern not in seen[allows]:
            seen[allows].add(pattern)
            rules.append(_rule(pattern, allows, line))
            if allows and (index_page := _INDEX_PAGE.fullmatch(pattern)):  # Google allows its folder too
                rules.append(_rule(index_page[1] + "$", allows, line))
    return rules


def _rule(pattern: str, allows: bool, line: int) -> _Rule:
    head, star, rest = pattern.rstrip("*").partition("*")
    if not star and head[-1:] == "$":
        head, rest = head[:-1], "$"
    return len(pattern), allows, -line, head, star + rest


def _fragments(text: str) -> list[str]:
    return [text[start : start + _FRAGMENT] for start in range(len(text) - _FRAGMENT + 1)]


def _matches(head: str, tail: str, path: str) -> bool:
    """Taking each piece at its first place never loses a match, so there is no backtracking."""
    if tail == "$":
        return path == head
    if not path.startswith(head):
        return False
    position = len(head)
    *pieces, last = tail.split("*")
    for piece in pieces:
        position = path.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return path.endswith(last[:-1], position) if last.endswith("$") else path.find(last, position) >= 0


ALLOW_ALL = Rules()
