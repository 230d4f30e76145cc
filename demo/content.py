"""Replies for made-up sites."""

from __future__ import annotations

from collections.abc import Iterable

from demo.web import Reply, Route

NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
_TEXT = "<p>Tea, coffee and cocoa from small farms, roasted on Mondays and sent the same day.</p>" * 8


def page(head: str = "", body: str = _TEXT, **headers: str) -> Reply:
    html = f"<!doctype html><html><head><title>Home</title>{head}</head><body>{body}</body></html>"
    return Reply(html, headers={"Content-Type": "text/html; charset=utf-8"} | headers)


def redirect(location: str, status: int = 301, **headers: str) -> Reply:
    return Reply(status=status, headers={"Location": location} | headers)


def robots(*pointers: str, rules: str = "Disallow: /cart/") -> Reply:
    text = f"User-agent: *\n{rules}\n" + "".join(f"Sitemap: {value}\n" for value in pointers)
    return Reply(text, headers={"Content-Type": "text/plain"})


def urlset(locs: Iterable[str], more: str = "") -> Reply:
    """`more` stands in every entry, after its address."""
    return _xml("urlset", "".join(f"<url><loc>{loc}</loc>{more}</url>\n" for loc in locs))


def index(locs: Iterable[str]) -> Reply:
    return _xml("sitemapindex", "".join(f"<sitemap><loc>{loc}</loc></sitemap>\n" for loc in locs))


def working_site(origin: str) -> dict[str, Route]:
    """A homepage, a robots.txt that names /sitemap.xml, and two pages in that."""
    return {
        "/": page(),
        "/robots.txt": robots(f"{origin}/sitemap.xml"),
        "/sitemap.xml": urlset([f"{origin}/a", f"{origin}/b"]),
    }


def _xml(root: str, entries: str) -> Reply:
    text = f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} xmlns="{NAMESPACE}">\n{entries}</{root}>\n'
    return Reply(text, headers={"Content-Type": "application/xml"})
