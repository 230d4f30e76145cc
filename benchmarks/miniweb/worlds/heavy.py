"""Sites that all serve a sitemap of almost 50 MB at once. For the memory budget."""

from __future__ import annotations

import random

from benchmarks.miniweb import web as w
from benchmarks.miniweb.sites import listed_site
from benchmarks.miniweb.web import Reply, Web


def build(web: Web, rng: random.Random, sites: int | None) -> None:
    body = w.urlset(f"https://catalogue.pl/{rng.randbytes(480).hex()}" for _ in range(50_000))
    for number in range(sites or 100):
        listed_site(web, f"heavy{number}.pl", {"/sitemap.xml": Reply(body, w.XML)}, sitemap_entries=50_000)
