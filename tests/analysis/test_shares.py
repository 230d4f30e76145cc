import csv
import random

import pytest

from sitemapcensus.analysis.shares import Share, Shares, Z, percent
from tests.analysis.runs import counts, dead, site, write_run


@pytest.mark.parametrize(
    ("count", "n", "published"),
    [
        (2423, 6834, "35% (34–37%, n = 6,834)"),
        (106, 227, "47% (40–53%, n = 227)"),
        (211, 6834, "3.1% (2.7–3.5%, n = 6,834)"),
        (14, 36, "39% (25–55%, n = 36, small group)"),
    ],
)
def test_intervals_are_those_that_the_outofplace_study_published(count, n, published):
    assert repr(Share("", count, n, "")) == published


def test_each_end_of_a_wilson_interval_is_z_standard_errors_from_the_share():
    rng = random.Random(1)
    for _ in range(300):
        n = rng.randint(1, 10 ** rng.randint(1, 7))
        row = Share("", rng.choice([0, n, rng.randint(0, n)]), n, "")
        assert 0 <= row.low <= row.share <= row.high <= 1
        for end in (row.low, row.high):
            assert (row.share - end) ** 2 == pytest.approx(Z * Z * end * (1 - end) / n, rel=1e-6)


@pytest.mark.parametrize(
    ("share", "shown"),
    [(0, "0%"), (1e-6, "<0.1%"), (0.03, "3%"), (0.0999, "10%"), (216 / 217, "99.5%"), (0.99999, ">99.9%"), (1, "100%")],
)
def test_only_none_is_shown_as_0_and_only_all_as_100(share, shown):
    assert percent(share) == shown


def test_a_narrow_interval_gets_digits_until_its_ends_differ():
    assert Share("", 350_000, 1_000_000, "").interval == "34.9–35.1%"


def test_a_csv_item_cannot_become_a_formula(tmp_path):
    Shares("", [Share("=1+1", 1, 4, "")]).to_csv(tmp_path / "shares.csv")
    (row,) = csv.DictReader((tmp_path / "shares.csv").read_text().splitlines())
    assert list(row) == ["item", "count", "n", "share", "low", "high"]
    assert (row["item"], float(row["share"])) == ("'=1+1", 0.25)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    sites = [
        site("a.pl", platform_group="yoast", platforms=["wordpress", "yoast"]),
        site("b.pl", kinds=(), platform_group="wordpress", platforms=["wordpress"]),
        site("c.de", kinds=("relative", "own")),
        site("d.de"),
        dead("e.pl", "blocked"),
    ]
    return write_run(tmp_path_factory.mktemp("run"), sites)


def test_null_is_never_no(run):
    assert counts(run.share("sitemap_lines > 0")) == {"all": (3, 4)}
    assert not run.share("rendered")


def test_a_condition_by_any_expression(run):
    assert counts(run.share("sitemap_lines > 0", by="right(domain, 2)")) == {"de": (2, 2), "pl": (1, 2)}
    assert counts(run.share("sitemap_lines > 0", among="domain LIKE '%.pl'")) == {"all": (1, 2)}
    assert counts(run.share("kind = 'own'", table="pointers")) == {"all": (3, 4)}


def test_a_column_gives_the_share_of_each_value(run):
    assert counts(run.share("pointer_verdict")) == {"own": (2, 4), "none": (1, 4), "broken": (1, 4)}
    assert counts(run.share("pointer_verdict", by=["right(domain, 2)"]))["de, broken"] == (1, 2)


def test_a_site_counts_once_for_each_value_of_a_list(run):
    assert counts(run.share("sitemap_lines > 0", by="platforms")) == {"wordpress": (1, 2), "yoast": (1, 1)}
    assert counts(run.share("platforms")) == {"wordpress": (2, 4), "yoast": (1, 4)}


def test_shares_come_as_pandas_arrow_and_a_chart(run):
    shares = run.share("sitemap_lines > 0", by="right(domain, 2)")
    assert shares.pandas().set_index("item").share.to_dict() == {"de": 1, "pl": 0.5}
    assert shares.arrow()["n"].to_pylist() == [2, 2]
    chart = shares.chart()
    assert {"50%", "9.5–91%", "* 2"} <= {text.get_text() for text in chart.texts}
    assert chart._repr_png_().startswith(b"\x89PNG")
