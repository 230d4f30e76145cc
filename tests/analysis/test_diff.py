import csv
import json
import subprocess
import sys

import pytest

from benchmarks.synthetic_run import make_run
from sitemapcensus import open_run
from tests.analysis.runs import dead, landed, site, without_robots, write_run

D = "site.pl"
ERROR = "lastmod-invalid"


def walked(pages, child="sitemap", findings=(), **columns):
    """A site under sitemaps=all, whose index lists one file."""
    found = [{"code": code, "url": f"https://{D}/child.xml"} for code in findings]
    row = site(D, findings=found, sitemap_format="index", entries=1, total_pages=pages, **columns)
    row["sitemaps"].append({"url": f"https://{D}/child.xml", "outcome": child})
    return row


def sampled(outcome="ok", **options):
    return site(D, pages_checked=1, pages=[{"outcome": outcome}], **options)


CASES = {
    "nothing changed": (site(D, findings=[ERROR]), site(D, findings=[ERROR]), []),
    "still dead": (dead(D), dead(D, "timeout"), []),
    "line went wrong": (site(D), site(D, ["www_twin"]), ["broke"]),
    "line got worse": (site(D, ["www_twin"]), site(D, ["relative"]), ["broke"]),
    "line got less wrong": (site(D, ["relative"]), site(D, ["www_twin"]), []),
    "line was lost": (site(D), site(D, []), ["broke"]),
    "robots.txt was lost": (site(D), without_robots(D), ["broke"]),
    "wrong line was only removed": (site(D, ["www_twin"]), site(D, []), []),
    "line was put right": (site(D, ["relative"], findings=["pointer-relative"]), site(D), ["fixed", "finding_went"]),
    "right line leads nowhere": (site(D, ["template"], "unusable"), site(D, sitemap="http_error"), []),
    "sitemap is a 404": (site(D, findings=[ERROR]), site(D, sitemap="http_error"), ["broke"]),
    "sitemap is back": (site(D, sitemap="html", findings=["sitemap-html"]), site(D), ["fixed", "finding_went"]),
    "an error came": (site(D), site(D, findings=[ERROR]), ["broke", "finding_came"]),
    "a notice came": (site(D), site(D, findings=["loc-duplicate"]), ["finding_came"]),
    "the last error went": (site(D, findings=[ERROR]), site(D), ["fixed", "finding_went"]),
    "one error of two went": (site(D, findings=[ERROR, "loc-invalid"]), site(D, findings=[ERROR]), ["finding_went"]),
    "dead is not fixed": (site(D, ["relative"], findings=["pointer-relative", ERROR]), dead(D), ["unreachable"]),
    "blocked is not fixed": (site(D, findings=[ERROR], platform_group="shoper"), dead(D, "blocked"), ["unreachable"]),
    "robots.txt gave no answer": (
        site(D, findings=["pointer-relative"], platform_group="shoper"),
        without_robots(D, "timeout", allows=None),
        ["unreachable"],
    ),
    "sitemap is blocked": (site(D, findings=[ERROR]), site(D, sitemap="blocked"), ["unreachable"]),
    "sitemap is a 503": (site(D), site(D, sitemap="http_error", sitemap_status=503), ["unreachable"]),
    "back is neither fixed nor broke": (dead(D), site(D, findings=[ERROR]), ["reachable"]),
    "a fault of ours fixes nothing": (site(D, findings=[ERROR]), site(D, bug="KeyError"), []),
    "pages halved": (site(D), site(D, entries=50), ["pages_fell"]),
    "pages dipped": (site(D), site(D, entries=51), []),
    "a few pages became fewer": (site(D, entries=4), site(D, entries=1), []),
    "a urlset became an index": (site(D), site(D, entries=3, sitemap_format="index"), []),
    "another of several files came first": (site(D, ["own"] * 2), site(D, ["own"] * 2, path="b.xml", entries=1), []),
    "the walk found fewer": (walked(900), walked(9), ["pages_fell"]),
    "the walk hit our limit": (walked(900), walked(9, limit_reached="files"), []),
    "a child gave no answer": (walked(900, findings=[ERROR]), walked(0, "timeout"), []),
    "a child was mended": (walked(900, findings=[ERROR]), walked(900), ["fixed", "finding_went"]),
    "only the old run walked": (walked(900, findings=[ERROR]), site(D, sitemap_format="index", entries=1), []),
    "only the new run walked": (site(D, sitemap_format="index", entries=1), walked(900, findings=[ERROR]), []),
    "a page was mended": (sampled(findings=["page-redirects"]), sampled(), ["finding_went"]),
    "a page gave no answer": (sampled(findings=["page-noindex"]), sampled("timeout"), []),
    "no pages were sampled": (sampled(findings=["page-noindex"]), site(D), []),
    "platform moved": (site(D, platform_group="shoper"), site(D, platform_group="shopify"), ["platform_moved"]),
    "platform moved within its group": (
        site(D, platform_group="other_cms", platforms=["drupal"]),
        site(D, platform_group="other_cms", platforms=["joomla"]),
        ["platform_moved"],
    ),
    "only one run rendered it": (
        site(D, needs_browser=True),
        site(D, ["www_twin"], needs_browser=True, rendered=True, platform_group="shopify"),
        [],
    ),
}


def renamed(row, name):
    return json.loads(json.dumps(row).replace(D, name))


@pytest.fixture(scope="module")
def changes(tmp_path_factory):
    old, new = ([renamed(case[side], name) for name, case in CASES.items()] for side in (0, 1))
    return list(
        write_run(tmp_path_factory.mktemp("new"), new).diff(write_run(tmp_path_factory.mktemp("old"), old)).changes
    )


@pytest.mark.parametrize("name", CASES)
def test_what_counts_as_a_change(changes, name):
    assert [change for change, domain, *_ in changes if domain == name] == CASES[name][2]


def test_an_unfinished_run_adds_and_drops_nothing(tmp_path):
    whole = write_run(tmp_path / "whole", [site("a.pl"), site("b.pl")])
    part = write_run(tmp_path / "part", [site("a.pl"), site("c.pl")], sites_listed=3)
    assert [row[:2] for row in part.diff(whole).changes] == [("added", "c.pl")]
    assert [row[:2] for row in whole.diff(part).changes] == [("dropped", "c.pl")]
    assert "unfinished" in part.diff(whole).text()


def test_runs_are_compared_only_on_the_stages_that_both_made(tmp_path):
    old = write_run(tmp_path / "old", [site("a.pl", findings=[ERROR], platform_group="shoper"), site("b.pl")])
    new = write_run(tmp_path / "new", [landed("a.pl"), dead("b.pl")], stages=("homepage",))
    diff = new.diff(old)
    assert list(diff.changes) == [("unreachable", "b.pl", "homepage", "ok", "dns_error")]
    assert diff.summary.get("fixed") is None
    assert any("robots.txt is not compared" in note for note in diff.notes)


def test_samples_of_different_sizes_are_not_compared(tmp_path):
    old = write_run(tmp_path / "old", [sampled(findings=["page-noindex"])], {"pages": 9})
    assert not len(write_run(tmp_path / "new", [sampled()], {"pages": 1}).diff(old).changes)


def test_a_change_of_our_platform_rules_is_no_move(tmp_path):
    old = write_run(tmp_path / "old", [site(D)])
    new = write_run(tmp_path / "new", [site(D, platform_group="shoper")], settings={"CENSUS_PLATFORM_RULES": "my.toml"})
    assert not len(new.diff(old).changes)


def test_swapping_two_runs_swaps_their_changes(tmp_path):
    one, other = (open_run(make_run(tmp_path / str(seed), 600, seed)) for seed in (0, 1))
    forth, back = other.diff(one).summary, one.diff(other).summary
    for kind, opposite in [("finding_came", "finding_went"), ("added", "dropped"), ("dropped", "added")]:
        assert forth[kind].count == back[opposite].count > 0


def test_the_command_prints_text_csv_and_json(tmp_path):
    write_run(tmp_path / "old", [site("a.pl"), site("-b.pl")])
    write_run(tmp_path / "new", [site("a.pl", ["relative"])])

    def diff(*words):
        command = [sys.executable, "-m", "sitemapcensus", "diff", tmp_path / "old", tmp_path / "new", *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert "Broke: 1 site\n  a.pl  Sitemap line: own -> broken\n" in diff()
    broke = {"change": "broke", "domain": "a.pl", "what": "Sitemap line", "old": "own", "new": "broken"}
    first, second = csv.DictReader(diff("--csv").splitlines())
    assert (first, second["domain"]) == (broke, "'-b.pl")
    document = json.loads(diff("--json"))
    assert (document["changes"][0], document["sites"]["dropped"]) == (broke, 1)
