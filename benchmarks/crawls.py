"""The census beside its peers, and each way of crawling."""

from __future__ import annotations

import sys
from pathlib import Path

from benchmarks.measure import census, costs, heading, in_miniweb, row

PEERS = Path(__file__).parent / "peers"
PEERS_PYTHON = Path(sys.prefix, "peers", "bin", "python")


def peers(scratch: Path) -> None:
    for world, depth in (("study", "first"), ("deep", "all")):
        heading(f"`{world}`", "Tool", "Wall, s", "CPU, s", "Peak, MB", "Wall over ours", "CPU over ours")
        ours = census(world, f"sitemaps={depth}")
        row("sitemapcensus", *costs(ours), "", "")
        others = {
            "Plain Scrapy": [sys.executable, PEERS / "plain_scrapy.py", "{list}", scratch / "plain.jsonl", depth],
            "advertools": [PEERS_PYTHON, PEERS / "libraries.py", "advertools", "{list}", depth],
        }
        if depth == "all":  # it can only walk whole sites
            others["ultimate-sitemap-parser"] = [PEERS_PYTHON, PEERS / "libraries.py", "usp", "{list}"]
        else:
            others["libcurl, fetching only"] = [sys.executable, PEERS / "fetch_only.py", "{list}"]
        for name, words in others.items():
            theirs = in_miniweb(world, *words)
            row(name, *costs(theirs), *(f"{theirs[cost] / ours[cost]:.1f}×" for cost in ("wall_s", "cpu_s")))


def interfaces(scratch: Path) -> None:
    heading("Ways of crawling", "Crawl", "World", "Wall, s", "CPU, s", "Peak, MB")
    for spider in ("homepage", "robots", "sitemap"):
        for world in ("study --sites 200", "study --sites 4000"):
            row(f"`{spider}`", f"`{world}`", *costs(census(world, spider=spider)))
    for arguments, worlds in {
        "sitemaps=all urls=yes": ("deep --sites 3", "deep --sites 120"),
        "pages=10": ("study --sites 200", "study --sites 2000"),
        "render=no": ("study --sites 2000",),
        "render=yes": ("study --sites 2000", "scripted --sites 3", "scripted --sites 100"),
        "workers=2": ("heavy",),
    }.items():
        for world in worlds:
            row(f"`census {arguments}`", f"`{world}`", *costs(census(world, *arguments.split())))


def scale(scratch: Path) -> None:
    heading("Ten times the sites", "Sites", "Wall, s", "CPU, s", "Peak, MB", "CPU a site, ms")
    for sites in (9000, 90_000):
        figures = census(f"study --sites {sites}")
        row(f"{sites:,}", *costs(figures), f"{figures['cpu_s'] / sites * 1000:.2f}")
