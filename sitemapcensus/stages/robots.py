"""robots.txt at the landing origin: its pointers, its verdict and who may crawl."""

from __future__ import annotations

from sitemapcensus.fetching.answer import Answer
from sitemapcensus.findings import robots as rules
from sitemapcensus.items import CRAWLERS, Finding, Robots
from sitemapcensus.pages import looks_like_html
from sitemapcensus.robots import MAX_BYTES, RobotsFile, check, judge_pointers, verdict
from sitemapcensus.stages.threads import beside_the_loop
from sitemapcensus.stages.visit import Visit
from sitemapcensus.urls import origin_of

_ADVISED_REDIRECTS = 5
_POINTERS_AS_EVIDENCE = 3
_LARGE_BYTES = 32 * 1024


def allows_all(outcome: str | None, status: int | None) -> bool:
    """Whether the lack of a robots.txt leaves everything open (RFC 9309, 2.3.1). If not, nothing is."""
    return outcome in ("html", "bad_redirect") or (outcome == "http_error" and (status or 0) < 500)


async def fetch_robots(visit: Visit, url: str, own: bool) -> tuple[str, Answer]:
    """Fetch a robots.txt and give its outcome. One that is text is parsed into `visit.parsed` and gets its row."""
    answer = await visit.session.get(url, MAX_BYTES)
    if answer.damage and not answer.failure:
        answer.fail("protocol_error", answer.damage)
    outcome = answer.failure or ("html" if looks_like_html(answer.body) else "text")

    def parse() -> None:
        visit.parsed[url] = file = RobotsFile(answer.body, answer.cut)
        raw = None if file.text.encode() == answer.body else answer.body
        visit.site.children.robots.append(Robots(url=url, own=own, text=file.text, raw=raw, **file.access()))

    if outcome == "text":
        await beside_the_loop(parse, large=len(answer.body) > _LARGE_BYTES)
    return outcome, answer


async def robots(visit: Visit) -> None:
    site = visit.site
    assert site.landing_url
    url = f"{origin_of(site.landing_url)}/robots.txt"
    outcome, answer = await fetch_robots(visit, url, own=True)
    site.children.findings += _fetch_findings(url, outcome, answer)
    if outcome == "text":
        await beside_the_loop(lambda: _judge(visit, url), large=len(answer.body) > _LARGE_BYTES)
    elif allows_all(outcome, answer.status):
        for column in CRAWLERS:
            setattr(site, column, True)
    site.robots_outcome, site.robots_status, site.robots_error = outcome, answer.status, answer.error


def _judge(visit: Visit, url: str) -> None:
    site, file, platforms = visit.site, visit.parsed[url], visit.survey.platforms
    site.children.pointers = pointers = judge_pointers(file, site.landing_url)
    site.children.findings += check(file, pointers, url, site.homepage_assets or ())
    site.sitemap_lines, site.pointer_verdict = len(pointers), verdict(pointers)
    for column in CRAWLERS:
        setattr(site, column, getattr(site.children.robots[-1], column))
    visit.note_evidence(platforms.on_robots(file.text))
    for pointer in pointers[:_POINTERS_AS_EVIDENCE]:
        if pointer.url and pointer.kind not in ("same_site", "other_site"):
            visit.note_evidence(platforms.on_sitemap(pointer.url))


def _fetch_findings(url: str, outcome: str, answer: Answer) -> list[Finding]:
    found = []
    if (hops := len(answer.chain) - 1) > _ADVISED_REDIRECTS:
        found.append(rules.ROBOTS_TOO_MANY_REDIRECTS.found(url, example=f"{hops} redirects, to {answer.url}"))
    if outcome == "html":
        found.append(rules.ROBOTS_HTML.found(url, example=answer.url))
    elif outcome == "text":
        media_type = answer.headers.get("content-type", "").partition("\n")[0].partition(";")[0].strip().lower()
        if media_type != "text/plain":
            found.append(rules.ROBOTS_CONTENT_TYPE.found(url, example=media_type or "no Content-Type"))
    elif allows_all(outcome, answer.status):
        if (answer.status or 0) >= 400:
            found.append(rules.ROBOTS_MISSING.found(url, example=answer.error))
    elif outcome != "blocked" or answer.status == 429:  # a challenge tells nothing of what search engines get
        found.append(rules.ROBOTS_UNREACHABLE.found(url, example=answer.error))
    return found
