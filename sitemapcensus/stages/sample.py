"""A reproducible sample of a site's listed pages."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sitemapcensus.lists import positions
from sitemapcensus.sitemaps import Examined
from sitemapcensus.urls import resolve


class Listed(NamedTuple):
    position: int
    url: str  # to request
    sitemap_url: str
    line: int
    loc: str  # as written


class Sample:
    """The pages whose addresses hash lowest: the same in every run, whatever order the files come in."""

    def __init__(self, size: int) -> None:
        self._size = size
        self.pages: list[Listed] = []

    def offer(self, sitemap_url: str, file: Examined) -> None:
        hashes = positions(pa.table({"domain": file.locs})).to_numpy()
        offered: dict[str, Listed] = {}
        for entry in map(int, np.argsort(hashes, kind="stable")):
            position = int(hashes[entry])
            if len(offered) == self._size or (len(self.pages) == self._size and position > self.pages[-1].position):
                break
            loc = file.locs[entry].as_py()
            if (url := resolve(loc)) and url not in offered:
                offered[url] = Listed(position, url, sitemap_url, file.line_of(entry), loc)
        lowest = {page.url: page for page in sorted([*self.pages, *offered.values()], reverse=True)}
        self.pages = sorted(lowest.values())[: self._size]
