"""Applying robots.txt rules to a column of URLs: the strongest rules first, many at a time, with RE2."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sitemapcensus.robots.paths import MAX_PATH, PLAIN_IN_PATHS, path_of
from sitemapcensus.robots.sieve import ODD, Sieve
from sitemapcensus.sitemaps import arrays
from sitemapcensus.sitemaps.arrays import BINARY, Ints
from sitemapcensus.urls import resolve

Pattern = tuple[bool, str, str]
"""Whether it allows, its part before the first wildcard, and the rest."""

MAX_STEPS = 1_000_000_000
"""The work spent on one column. A step is one byte of a URL against one wildcard, when RE2 is at its slowest."""

_FEW = 32  # suspects, which are judged sooner than the passes are compiled
_RESPELLING_STEPS = 100  # a byte, for a URL that is not yet normal
_PASS_CHARACTERS = 10_000  # of patterns; more would outgrow the memory in which RE2 is fast
_ORIGIN = r"^https?://(?:[a-z0-9-]+\.)+[a-z][a-z0-9-]*/"
_NORMAL = rf"{_ORIGIN}(?:[{re.escape(PLAIN_IN_PATHS.decode())}]|%[0-9A-F]{{2}})*$"


class Disallowed(NamedTuple):
    rows: Ints
    first_unjudged: int | None = None  # the row at which `MAX_STEPS` ran out


class _Pass(NamedTuple):
    allows: bool
    expression: str
    steps: int  # a byte


_NONE = Disallowed(np.empty(0, np.int64))


class ColumnRules:
    """Takes normalised patterns, the strongest first, and what gives the line that disallows one path."""

    def __init__(self, patterns: Sequence[Pattern], judge: Callable[[str], int | None]) -> None:
        self._patterns, self._judge = patterns, judge
        self._sieve = Sieve((head, tail) for allows, head, tail in patterns if not allows)

    def disallowed(self, urls: pa.StringArray, origin: str) -> Disallowed:
        rows = self._sieve.suspects(urls, origin)
        if not len(rows):
            return _NONE
        urls = arrays.take(urls, rows)
        if len(rows) <= _FEW:
            paths = (_respelt(url, origin) for url in urls.to_pylist())
            return Disallowed(rows[[bool(path and self._judge(path)) for path in paths]])
        is_own = arrays.starts_with(urls, origin + "/")
        is_odd = arrays.matches(urls, ODD)
        is_normal = is_own & ~is_odd & arrays.matches(urls, _NORMAL)
        needs_respelling = ~is_normal & (is_own | ~arrays.matches(urls, _ORIGIN))
        steps = sum(each.steps for each in self._passes) * (is_normal | needs_respelling)
        steps = (steps + _RESPELLING_STEPS * needs_respelling) * arrays.byte_lengths(urls).clip(30)
        judged = int(steps.cumsum().searchsorted(MAX_STEPS, "right"))

        normal, other = is_normal[:judged].nonzero()[0], needs_respelling[:judged].nonzero()[0]
        sliced = pc.binary_slice(arrays.take(urls, normal).view(BINARY), len(origin), len(origin) + MAX_PATH)
        respelt = [_respelt(url, origin).encode() for url in arrays.take(urls, other).to_pylist()]
        found = self._decide(pa.concat_arrays([sliced, arrays.from_list(respelt)]))
        return Disallowed(rows[np.append(normal, other)[found]], int(rows[judged]) if judged < len(rows) else None)

    def _decide(self, paths: pa.Array) -> Ints:
        """Which paths are disallowed. An empty one is on another origin."""
        found, undecided = [_NONE.rows], arrays.byte_lengths(paths).nonzero()[0]
        for allows, expression, _ in self._passes:
            if not len(undecided):
                break
            matched = arrays.mask(pc.match_substring_regex(arrays.take(paths, undecided), expression))
            if not allows:
                found.append(undecided[matched])
            undecided = undecided[~matched]
        return np.concatenate(found)

    @cached_property
    def _passes(self) -> list[_Pass]:
        """Neighbours in strength that give the same verdict share a pass."""
        return [
            _pass(allows, batch)
            for allows, run in groupby(self._patterns, lambda pattern: pattern[0])
            for batch in _batches(sorted(run))
        ]


def _respelt(written: str, origin: str) -> str:
    """The normal path, or nothing for a URL on another origin."""
    url = resolve(written)
    return path_of(url) if url and url.startswith(origin + "/") else ""


def _batches(patterns: list[Pattern]) -> Iterator[list[Pattern]]:
    start = size = 0
    for end, (_, head, tail) in enumerate(patterns, 1):
        size += len(head) + len(tail)
        if size >= _PASS_CHARACTERS or end == len(patterns):
            yield patterns[start:end]
            start, size = end, 0


def _pass(allows: bool, patterns: list[Pattern]) -> _Pass:
    """Patterns with one head share their first wildcard, so that only further wildcards add much work."""
    options, wildcards = [], 0
    for (head, is_wild), alike in groupby(patterns, lambda pattern: (pattern[1], pattern[2].startswith("*"))):
        tails = [tail.lstrip("*") for _, _, tail in alike]
        wildcards += sum(tail.count("*") for tail in tails)
        rest = "|".join(map(re.escape, tails)).replace(r"\*", ".*").replace(r"\$", "$")
        options.append(f"{re.escape(head)}{'.*' * is_wild}(?:{rest})")
    expression = f"^(?:{'|'.join(options)})"
    return _Pass(allows, expression, 1 + len(expression) // 1000 + 4 * wildcards)
