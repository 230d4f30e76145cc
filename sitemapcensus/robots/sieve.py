"""Sifts a column of URLs for those that a Disallow rule might match. It decides nothing: `Rules` does."""

from __future__ import annotations

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc


class Sieve:
    def __init__(self, patterns: list[tuple[str, str]]) -> None:
        self._patterns = patterns

    def suspects(self, urls: pa.StringArray) -> Iterable[tuple[int, str]]:
        return [(row, url) for row, url in enumerate(urls.to_pylist()) if url] if self._patterns else ()


def mask_of(rows: list[int], length: int) -> pa.BooleanArray:
    """Built from a buffer, because `pa.array` imports pandas."""
    flags = bytearray(length)
    for row in rows:
        flags[row] = 1
    return pc.cast(pa.Array.from_buffers(pa.uint8(), length, [None, pa.py_buffer(flags)]), pa.bool_())
