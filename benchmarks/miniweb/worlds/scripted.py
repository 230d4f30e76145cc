"""Homepages that are only a script redirect. For `-a render=yes`; plain HTTP, since Chromium doesn't know our CA."""

from __future__ import annotations

import random

from benchmarks.miniweb import web as w
from benchmarks.miniweb.content import homepage
from benchmarks.miniweb.sites import working_site
from benchmarks.miniweb.web import Reply, Web


def build(web: Web, rng: random.Random, sites: int | None) -> None:
    for number in range(sites or 50):
        name = f"app{number}.pl"
        replies = working_site(web, name, "http", address=w.HTTP_ONLY).replies
        replies |= {"/": Reply(b"<!doctype html><script>location.href='/pl/'</script>"), "/pl/": homepage("wordpress")}
        web.expect(name, landing_url=f"http://{name}/pl/", platform_group="wordpress", sitemap_outcome="sitemap")
