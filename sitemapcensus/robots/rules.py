"""Which URLs one crawler may fetch (RFC 9309, section 2.2)."""

from __future__ import annotations

import re
import string
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from sitemapcensus.urls import resolve

if TYPE_CHECKING:
    import pyarrow as pa

    from sitemapcensus.robots.sieve import Sieve

WrittenRule = tuple[bytes, bool, int]
"""A pattern as written, whether it allows, and its line."""

_Rule = tuple[int, bool, int, str]
"""Length and whether it allows, so that the greater rule wins; its line; the pattern from its first wildcard on."""

MAX_STEPS = 10_000_000
"""Comparisons of a URL with a rule that `disallowed` makes in one call."""

_UNRESERVED = (string.ascii_letters + string.digits + "-._~").encode()
_PLAIN = _UNRESERVED + b"/?:@!&()+,;=*$\n"
_SPELT_TWO_WAYS = re.compile(b"%[0-9A-Fa-f]{2}|[^" + re.escape(_PLAIN) + b"]")


class Rules:
    """The longest matching pattern decides, and Allow wins a tie. Safe to share between threads."""

    def __init__(self, written: Sequence[WrittenRule] = (), crawl_delay: float | None = None) -> None:
        self.crawl_delay = crawl_delay
        self._by_head: dict[str, list[_Rule]] = {}  # a head is what a pattern has before its first wildcard
        patterns = _normalise(b"\n".join([rule[0] for rule in written])).split("\n")
        for pattern, (_, allows, line) in zip(patterns, written, strict=False):
            if pattern:
                self._add(pattern, allows, line)
                if allows and pattern.rpartition("/")[2].startswith("index.htm"):  # Google allows its folder too
                    self._add(pattern.rpartition("/")[0] + "/$", allows, line)
        self._head_lengths = sorted(set(map(len, self._by_head)))
        self.homepage_block = self._judge("/")[0]
        """The line that disallows `/`, if one does."""

    def allows(self, url: str) -> bool:
        """Whether a URL that came from `urls.resolve` may be fetched."""
        return self.blocking_line(url) is None

    def blocking_line(self, url: str) -> int | None:
        """The line of the rule that disallows such a URL, if one does."""
        return self._judge(_path_of(url))[0]

    def disallowed(self, urls: pa.StringArray, origin: str) -> pa.BooleanArray | None:
        """Which of these URLs, as written in a sitemap, are on `origin` and disallowed. None if none is.

        The column is sifted for the few URLs that a Disallow rule might match, and those are judged one by one.
        Any that are left after `MAX_STEPS` are not reported.
        """
        from sitemapcensus.robots.sieve import mask_of  # pyarrow is slow to import

        rows = []
        steps = 0
        root = origin + "/"
        for row, written in self._sieve.suspects(urls):
            url = resolve(written)
            if url and url.startswith(root):
                line, cost = self._judge(_path_of(url))
                if line is not None:
                    rows.append(row)
                steps += cost
                if steps > MAX_STEPS:
                    break
        return mask_of(rows, len(urls)) if rows else None

    @cached_property
    def _sieve(self) -> Sieve:
        from sitemapcensus.robots.sieve import Sieve

        return Sieve([(head, rule[3]) for head, rules in self._by_head.items() for rule in rules if not rule[1]])

    def _add(self, pattern: str, allows: bool, line: int) -> None:
        length = len(pattern)
        pattern = pattern.rstrip("*") if pattern[-1] == "*" and "$" not in pattern else _escape_inner_dollars(pattern)
        head, star, rest = pattern.partition("*")
        tail = star + rest
        if not star and head.endswith("$"):
            head, tail = head[:-1], "$"
        self._by_head.setdefault(head, []).append((length, allows, line, tail))

    def _judge(self, path: str) -> tuple[int | None, int]:
        """The line of the rule that disallows a normalised path, if any, and the steps that it took to tell."""
        best: _Rule = (0, True, 0, "")
        steps = 0
        for length in self._head_lengths:
            if length > len(path):
                break
            steps += 1
            for rule in self._by_head.get(path[:length], ()):
                steps += 1
                if rule > best and (not rule[3] or _tail_matches(rule[3], path, length)):
                    best = rule
        return None if best[1] or path == "/robots.txt" else best[2], steps * (1 + len(path) // 100)


def _tail_matches(tail: str, path: str, position: int) -> bool:
    """Taking each piece at its first place never loses a match, so there is no backtracking."""
    if tail == "$":
        return position == len(path)
    *pieces, last = tail.split("*")
    for piece in pieces:
        position = path.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return path.endswith(last[:-1], position) if last.endswith("$") else path.find(last, position) >= 0


def _escape_inner_dollars(pattern: str) -> str:
    return pattern[:-1].replace("$", "%24") + pattern[-1]


def _path_of(url: str) -> str:
    """Path and query. A `*` or `$` there is matched by its escape (RFC 9309, section 2.2.3)."""
    return _normalise(url[url.index("/", 8) :].encode()).replace("*", "%2A").replace("$", "%24")


def _normalise(path: bytes) -> str:
    """One spelling: unreserved characters plain, delimiters as they are, all else escaped in upper case."""
    if path.translate(None, _PLAIN):
        path = _SPELT_TWO_WAYS.sub(_respell, path)
    return path.decode()


def _respell(match: re.Match[bytes]) -> bytes:
    byte = int(match[0][1:], 16) if len(match[0]) == 3 else match[0][0]
    return b"%c" % byte if byte in _UNRESERVED else b"%%%02X" % byte


ALLOW_ALL = Rules()
