"""Limits on a host and on an address."""

from time import monotonic

import pytest

from demo.content import redirect, working_site
from demo.web import Host, Reply

SHARED = "127.0.0.3"
SETTINGS = {"CENSUS_ALLOW_NETWORKS": "127.0.0.0/24"}


@pytest.mark.parametrize("workers", [1, 3])
def test_two_requests_at_once_on_a_host_however_many_sites_land_there(lab, workers):
    lab.site("hub.pl")
    for reply in lab.web.hosts["hub.pl"].routes.values():
        reply.delay = 0.05
    aliases = [lab.site(f"alias{n}.pl", {"/": redirect("https://hub.pl/")}) for n in range(18)]
    crawl = lab.crawl(aliases, workers=workers)
    assert {site["sitemap_outcome"] for site in crawl.sites.values()} == {"sitemap"}
    assert lab.web.most_at_once["hub.pl"] == 2


def test_an_address_gets_no_more_than_its_rate(lab):
    lab.crawl([lab.site(f"s{n}.pl") for n in range(30)], settings={"CENSUS_ADDRESS_RATE": 30})
    assert lab.web.hits[-1].time - lab.web.hits[0].time > 2


@pytest.mark.parametrize("status", [429, 503])
def test_throttled_shops_are_waited_for_and_hold_up_nobody(lab, status):
    lab.web.listen(SHARED)
    served = []

    def platform(hit):
        if sum(time > monotonic() - 1 for time in served) >= 15:
            return Reply(status=status, headers={"Retry-After": "2"})
        served.append(monotonic())
        return working_site(f"https://{hit.host}")[hit.path]

    shops = [f"shop{n}.pl" for n in range(20)]
    lab.web.hosts |= dict.fromkeys(shops, Host({"*": platform}, SHARED))
    others = [lab.site(f"other{n}.pl") for n in range(20)]
    crawl = lab.crawl(shops + others, settings=SETTINGS | {"CENSUS_ADDRESS_RATE": 50, "CONCURRENT_REQUESTS": 10})
    assert {(site["landing_url"][:5], site["sitemap_outcome"]) for site in crawl.sites.values()} == {
        ("https", "sitemap")
    }
    assert max(lab.hits(domain)[-1].time for domain in others) < served[-1]


def test_a_429_that_persists_is_blocked_and_retry_after_is_kept(lab):
    lab.web.hosts["no.pl"] = Host({"*": Reply(status=429, headers={"Retry-After": "1"})})
    crawl = lab.crawl(["no.pl"])
    times = [hit.time for hit in lab.hits("no.pl")]
    assert crawl.sites["no.pl"]["homepage_outcome"] == "blocked"
    assert len(times) == 5 and times[-1] - times[0] >= 4
