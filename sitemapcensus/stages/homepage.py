"""Where the homepage lands, and what it shows of its platform."""

from __future__ import annotations

from collections.abc import Sequence

from sitemapcensus.fetching.answer import Answer
from sitemapcensus.fetching.resolver import literal
from sitemapcensus.items import FAILURES, Site
from sitemapcensus.pages import Page
from sitemapcensus.stages.visit import Visit
from sitemapcensus.urls import origin_of, resolve

MAX_BYTES = 2 * 2**20
MAX_ASSETS = 40


def candidates(domain: str) -> list[str]:
    host = f"[{domain.strip('[]')}]" if ":" in domain else domain
    hosts = [host] if host.startswith("www.") or literal(host) else [host, f"www.{host}"]
    return [f"{scheme}://{host}/" for scheme in ("https", "http") for host in hosts]


async def homepage(visit: Visit, urls: Sequence[str] = ()) -> None:
    site, furthest = visit.site, None
    for url in urls or candidates(site.domain):
        answer, page = await _open(visit, url)
        if page:
            await _land(visit, answer, page)
            return
        answer.body = b""
        if answer.failure == "blocked":
            site.landing_url, furthest = answer.url, answer
            break
        if not furthest or FAILURES.index(answer.failure) > FAILURES.index(furthest.failure):
            furthest = answer
    assert furthest
    _record(site, furthest, furthest.failure, furthest.error)


async def _open(visit: Visit, url: str) -> tuple[Answer, Page | None]:
    """Follow redirects and meta refreshes. There is a page unless the answer is a failure."""
    page, reloaded = None, False

    def refresh(answer: Answer) -> str | None:
        nonlocal page, reloaded
        if answer.damage and not answer.body:
            answer.fail("protocol_error", answer.damage)
            return None
        page = Page(answer.url, answer.headers, answer.body)
        target = resolve(page.refresh, answer.url) if page.refresh else None
        if target == answer.url:  # a page that reloads itself has landed, unless it is only setting a cookie
            if reloaded or "set-cookie" not in answer.headers:
                return None
            reloaded = True
        if target:
            page = None
        return target

    return await visit.session.get(url, MAX_BYTES, onward=refresh), page


async def _land(visit: Visit, answer: Answer, page: Page) -> None:
    site, render = visit.site, visit.survey.render
    site.needs_browser = not page.parked and page.needs_browser
    site.rendered = False if render else None
    if render and site.needs_browser:
        shown = await render(answer.url)
        if shown.failure and shown.failure != "blocked":
            site.render_error = f"{shown.failure}: {shown.error}"
        else:
            shown.chain = answer.chain[:-1] + shown.chain
            answer, page, site.rendered = shown, Page(shown.url, shown.headers, shown.body), True
    site.landing_url = answer.url
    if answer.failure:  # the browser was led to a challenge
        _record(site, answer, answer.failure, answer.error)
    elif page.parked:
        _record(site, answer, "parked", page.parked)
    else:
        site.platform_evidence = visit.survey.platforms.on_page(page)
        site.homepage_assets = _own_assets(page, answer.url)
        _record(site, answer, "ok", None)


def _own_assets(page: Page, landing_url: str) -> list[str]:
    root = origin_of(landing_url) + "/"
    urls = (resolve(asset, landing_url) for asset in page.assets[: 2 * MAX_ASSETS])
    return [url for url in dict.fromkeys(urls) if url and url.startswith(root) and len(url) < 2048][:MAX_ASSETS]


def _record(site: Site, answer: Answer, outcome: str | None, error: str | None) -> None:
    site.homepage_outcome, site.homepage_status, site.homepage_error = outcome, answer.status, error
    site.redirect_chain = answer.chain
