"""The demo's sample sites: made up, with the kinds of platform and fault that real ones have."""

from __future__ import annotations

import random

from demo.content import index, page, redirect, robots, urlset
from demo.web import Host, Reply, Route, Web

_WORDPRESS = '<meta name="generator" content="WordPress 6.7"><script src="/wp-includes/js/jquery.js"></script>'
_YOAST = _WORDPRESS + '<script type="application/ld+json" class="yoast-schema-graph">{}</script>'
# (markup in the head, path of the sitemap, chance that robots.txt names it) -> weight
_PLATFORMS = {
    ("", "/sitemap.xml", 0.55): 38,
    (_WORDPRESS, "/wp-sitemap.xml", 0.7): 10,
    (_YOAST, "/sitemap_index.xml", 0.8): 14,
    (_WORDPRESS + '<script class="rank-math-schema"></script>', "/sitemap_index.xml", 0.9): 4,
    (_YOAST + '<meta name="generator" content="WooCommerce 9.4">', "/sitemap_index.xml", 0.85): 8,
    ("<script>Shopify.theme = {};</script>", "/sitemap.xml", 1): 5,
    ("<script>var prestashop = {};</script>", "/1_index_sitemap.xml", 0.6): 9,
    ('<script type="text/x-magento-init">{}</script>', "/media/sitemap.xml", 0.7): 4,
    ('<script src="https://cdn.dcsaas.net/js/front-api-1.js"></script>', "/sitemap.xml", 0.45): 5,
    ('<meta name="generator" content="Drupal 10">', "/sitemap.xml", 0.4): 3,
}
_POINTERS = {
    "https://HOST": 88,
    "https://cdn.HOST": 2,
    "http://HOST": 3,
    "https://TWIN": 3,
    "": 2,
    "https://staging.HOST": 1,
    "{site_url}": 1,
}
_RULES = {
    "Disallow: /cart/": 78,
    "Disallow: /cart/\n\nUser-agent: GPTBot\nUser-agent: CCBot\nDisallow: /": 12,
    "Disallow:\n\nUser-agent: GPTBot\nUser-agent: ClaudeBot\nUser-agent: Google-Extended\nDisallow: /": 5,
    "Crawl-delay: 1": 3,
    "Disallow: /": 2,
}
# (text in a sitemap, what it becomes) -> weight
_FLAWS = {
    ("", ""): 70,
    ("-1<", "-1?size=s&colour=red<"): 6,
    ("<loc>https", "<loc>http"): 5,
    ("2025-03-14", "14.03.2025"): 6,
    ("<?xml", "\n<?xml"): 4,
    ("/page-2<", "/cart/2<"): 4,
    ("</urlset>", ""): 2,
    ("http://www.sitemaps", "https://www.sitemaps"): 3,
}
_FATES = {"ok": 88, "gone": 5, "missing": 3, "parked": 2, "blocked": 2}
_WORDS = ("amber", "birch", "cedar", "dune", "ember", "fjord", "grove", "heath", "iris", "juniper", "kelp", "larch")
_TRADES = ("bakery", "books", "cycles", "dental", "gardens", "hotel", "news", "optics", "pottery", "tools", "travel")
_CHALLENGE = Reply("<!doctype html><title>Just a moment...</title>", 403, {"cf-mitigated": "challenge"})


def populate(web: Web, count: int = 200, seed: int = 1) -> list[str]:
    """Put `count` sites on `web`, and return their domains."""
    rng = random.Random(seed)
    domains = [f"sample-{rng.choice(_WORDS)}-{rng.choice(_TRADES)}-{number}.pl" for number in range(1, count + 1)]
    for domain in domains:
        fate = _pick(rng, _FATES)
        host, twin = rng.sample([domain, f"www.{domain}"], 2)
        if fate != "gone":
            web.hosts[twin] = Host({"*": lambda hit, host=host: redirect(f"https://{host}{hit.path}")})
            web.hosts[host] = Host(_routes(rng, fate, host, twin))
    return domains


def _routes(rng: random.Random, fate: str, host: str, twin: str) -> dict[str, Route]:
    if fate != "ok":
        parked = Reply("<!doctype html><title>This domain is for sale</title>")
        return {"missing": {}, "parked": {"*": parked}, "blocked": {"*": _CHALLENGE}}[fate]
    head, path, naming = _pick(rng, _PLATFORMS)
    routes: dict[str, Route] = {"/": page(head)}
    names_one = rng.random() < naming
    if rng.random() < 0.9:
        base = _pick(rng, _POINTERS).replace("HOST", host).replace("TWIN", twin)
        more = [f"https://{host}/news-{number % 5}.xml" for number in range(_pick(rng, {0: 85, 1: 9, 3: 4, 8: 2}))]
        routes["/robots.txt"] = robots(*[base + path, *more] * names_one, rules=_pick(rng, _RULES))
    if rng.random() < (0.96 if names_one else 0.4):
        if "index" in path:
            routes[path] = index(f"https://{host}/part-{number}.xml" for number in range(rng.randint(2, 9)))
        else:
            pages = (f"https://{host}/page-{number}" for number in range(rng.randint(3, 400)))
            routes[path] = reply = urlset(pages, "<lastmod>2025-03-14</lastmod>")
            reply.body = reply.body.replace(*_pick(rng, _FLAWS))
    return routes


def _pick(rng: random.Random, weights: dict):
    return rng.choices(list(weights), list(weights.values()))[0]
