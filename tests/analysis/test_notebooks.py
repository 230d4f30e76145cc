"""A real kernel, and real crawls of loopback sites."""

import os
import signal
import threading
import time
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from demo.web import Reply
from sitemapcensus import CensusError, crawl, open_run

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def settings(lab, tmp_path, monkeypatch):
    """Those that lead a crawl from this process to the lab."""
    for name in set(os.environ) - set(lab.web.environment):
        monkeypatch.delenv(name)
    monkeypatch.setenv("SSL_CERT_FILE", lab.web.environment["SSL_CERT_FILE"])
    monkeypatch.chdir(tmp_path)
    return lab.web.settings


def test_the_notebook_runs_on_the_demo_and_a_cell_can_crawl(demo_run, lab, settings, tmp_path):
    notebook = nbformat.read(ROOT / "notebooks/study.ipynb", as_version=4)
    call = f"sitemapcensus.crawl([{lab.site('shop.pl')!r}], {str(tmp_path / 'cell')!r}, {settings!r})"
    notebook.cells.append(nbformat.v4.new_code_cell(call))
    client = NotebookClient(notebook, timeout=120, resources={"metadata": {"path": demo_run.parents[1]}})
    client.execute(env=os.environ | {"PYTHONPATH": str(ROOT)})
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in cells:
        assert ("image/png" if cell.source.endswith(".chart()") else "text/html") in cell.outputs[-1].data
    assert cells[0].outputs[-1].data["text/plain"].startswith(str(demo_run))
    assert "1 of 1 sites, finished" in cells[-1].outputs[-1].data["text/plain"]


def test_two_crawls_from_python_show_what_broke_between_them(lab, settings, capsys):
    domains = [lab.site("steady.pl"), lab.site("breaks.pl"), lab.site("dies.pl")]
    old = crawl(domains, settings=settings, urls=True, tld=["pl", "de"])
    assert old.path.parent == Path("output").resolve()
    assert len(old.urls)
    assert "Sites done: 3," in capsys.readouterr().out

    lab.site("breaks.pl", {"/robots.txt": Reply("Sitemap: /sitemap.xml\n")})
    del lab.web.hosts["dies.pl"]
    changes = crawl(lab.write_list(domains), "new", settings).diff(old).changes
    assert [row[:3] for row in changes if row[0] != "finding_came"] == [
        ("broke", "breaks.pl", "Sitemap line"),
        ("unreachable", "dies.pl", "homepage"),
    ]


def test_a_crawl_that_fails_raises_its_message(settings):
    with pytest.raises(CensusError, match=r"missing\.csv"):
        crawl("missing.csv", settings=settings)


def test_an_interrupt_stops_the_crawl_and_it_says_how_to_resume(lab, settings, capsys):
    def interrupt():
        deadline = time.monotonic() + 60
        while not lab.hits("slow.pl") and time.monotonic() < deadline:
            time.sleep(0.02)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    lab.site("slow.pl", {"/": Reply(delay=25)})
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        crawl(["slow.pl"], "run", settings)
    signal.signal(signal.SIGINT, handler)
    assert "To resume it" in capsys.readouterr().out
    assert not open_run("run").finished
