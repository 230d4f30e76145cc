"""The manual is current, and its links lead somewhere."""

import re

import pytest

from docs.generate import pages
from tests.conftest import ROOT

GENERATED = pages()
ALL = sorted([ROOT / "README.md", *(ROOT / "docs").glob("*.md")])


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.+)", path.read_text())
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("path", GENERATED, ids=lambda path: path.name)
def test_a_generated_page_is_not_stale(path):
    assert path.read_text() == GENERATED[path], "run `make docs`"


@pytest.mark.parametrize("path", ALL, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    assert path.name == "README.md" or f"(docs/{path.name})" in (ROOT / "README.md").read_text()
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", path.read_text()):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), anchor
