"""What a person types, and sees."""

import csv
import fcntl
import json
import os
import pty
import signal
import struct
import subprocess
import sys
import termios
from contextlib import suppress

import pytest

from demo.content import robots
from demo.web import Host, Reply
from sitemapcensus.items import columns
from tests.conftest import ROOT
from tests.crawl.troubles import HANG


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({"sitemap": "all"}, "did you mean `sitemaps`"),
        ({"sitemaps": "some"}, "`first` or `all`"),
        ({"shard": "9/8"}, "such as `2/8`"),
        ({"top": "0"}, "`top` takes"),
        ({"list": None}, "-a list="),
        ({"list": "no-such.csv"}, "no-such.csv"),
        ({"list": "tests"}, "not a run folder"),
        ({"tld": "de"}, "no domains under de"),
        ({"spider": "censsu"}, "the spiders are"),
        ({"settings": {"CENSUS_ALLOW_NETWORKS": "all"}}, "CENSUS_ALLOW_NETWORKS must look like"),
        ({"settings": {"DOWNLOAD_TIMEOUT": "soon"}}, "DOWNLOAD_TIMEOUT must be a number"),
        ({"settings": {"CENSUS_CONTACT": "a\r\nX: y"}}, "one line of ASCII"),
    ],
)
def test_misuse_gets_one_line_and_touches_nothing(lab, arguments, told):
    feed = lab.folder / "sites.csv"
    feed.write_text("precious")
    crawl = lab.crawl(["a.pl"], words=["-O", str(feed)], status=2, **arguments)
    assert told in crawl.output and len(crawl.output.splitlines()) == 1
    assert not crawl.out.exists() and feed.read_text() == "precious"


def test_rows_without_a_domain_are_reported_by_line(lab):
    crawl = lab.crawl([lab.site("a.pl"), "not a domain", lab.site("b.pl")], _job="1", _version="2")
    assert "Line 2 of the list" in crawl.output and set(crawl.sites) == {"a.pl", "b.pl"}


def test_a_list_is_downloaded_and_its_token_is_not_published(lab):
    lab.web.hosts["lists.pl"] = Host({"/top.csv?token=secret": Reply(f"7,{lab.site('a.pl')}\r\n")})
    crawl = lab.crawl("https://lists.pl/top.csv?token=secret")
    assert crawl.sites["a.pl"]["rank"] == 7 and crawl.manifest["list"] == "https://lists.pl/top.csv"
    assert "HTTP 404" in lab.crawl("https://lists.pl/other.csv", status=2).output


@pytest.mark.parametrize("workers", [1, 2])
def test_feeds_hold_the_sites_and_no_formula(lab, workers):
    domains = [lab.site("a.pl"), lab.site("b.pl", {"/robots.txt": robots("=1+1 x")})]
    as_csv, as_json = lab.folder / "sites.csv", lab.folder / "sites.json"
    lab.crawl(domains, workers=workers, words=["-O", str(as_csv), "-O", str(as_json)])
    rows = {row["domain"]: row for row in csv.DictReader(as_csv.read_text().splitlines())}
    assert list(rows["a.pl"]) == [column.name for column in columns("sites")]
    assert (rows["a.pl"]["platform_group"], rows["b.pl"]["sitemap_url"]) == ("none", "'=1+1 x")
    assert {site["sitemap_url"] for site in json.loads(as_json.read_text())} == {"https://a.pl/sitemap.xml", "=1+1 x"}


def test_a_users_pipeline_runs_beside_ours_once_a_site(lab):
    seen = lab.folder / "seen.txt"
    (lab.folder / "mine.py").write_text(
        f"class Note:\n    def process_item(self, item):\n        print(item.domain, file=open({str(seen)!r}, 'a'))\n"
    )
    domains = [lab.site("a.pl"), lab.site("b.pl")]
    settings = {"ITEM_PIPELINES": '{"mine.Note": 300}'}
    crawl = lab.crawl(domains, workers=2, settings=settings, env={"PYTHONPATH": str(lab.folder)})
    assert sorted(seen.read_text().split()) == sorted(crawl.sites) == domains


def test_a_terminal_gets_a_bar_and_the_run_goes_under_output(lab):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    settings = [f"--set={name}={value}" for name, value in lab.web.settings.items()]
    command = [
        sys.executable,
        "-m",
        "sitemapcensus",
        "crawl",
        "census",
        "-a",
        f"list={lab.write_list([lab.site('a.pl')])}",
    ]
    env = lab.web.environment | {"PYTHONPATH": str(ROOT)}
    subprocess.run([*command, *settings], cwd=lab.folder, env=env, stdout=theirs, stderr=theirs, check=True)
    os.close(theirs)
    screen = b""
    with suppress(OSError):
        while piece := os.read(ours, 65536):
            screen += piece
    os.close(ours)
    [run] = (lab.folder / "output").iterdir()
    assert run.name.startswith("list-1-20")
    for part in ("100%|", " sites/s", "names no sitemap", f"Run folder: output/{run.name}"):
        assert part in screen.decode()


def test_ctrl_c_ends_a_slow_download_of_the_list(lab):
    lab.web.hosts["lists.pl"] = Host({"*": HANG})
    crawl = lab.start("https://lists.pl/top.csv")
    crawl.until(lambda: lab.web.hits)
    crawl.process.send_signal(signal.SIGINT)
    assert crawl.wait(timeout=30).status == -signal.SIGINT and not crawl.out.exists()
