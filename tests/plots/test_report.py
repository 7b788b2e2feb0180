"""The report agrees with its design, keeps text as text, and destroys nothing."""

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import mahaedu as me
from mahaedu.plots import matching

MARKUP = '<b id="mine">{{ 7 * 7 }} & $x$</b>'


def design_of(data, **options):
    return me.Study(data, treatment="treat", covariates=["x"]).nearest(**options)


def page_of(design, path, **options):
    return BeautifulSoup(design.report(path, **options).read_text(encoding="utf-8"), "html.parser")


def rows(table):
    return {
        row.th.text: [cell.text for cell in row.select("td")] for row in table.select("tbody tr")
    }


@pytest.fixture
def five():
    columns = {"treat": [1, 1, 1, 0, 0], "x": [0, 2, 10, 1, 3], "outcome": 987_654.0}
    return pd.DataFrame(columns, index=["a", "b", "far", "d", "e"])


def test_the_page_holds_the_hand_values_and_nothing_from_outside(five, tmp_path):
    page = page_of(design_of(five, order="data"), tmp_path / "new folder" / "design.html")
    standardised, raw, left_out = map(rows, page.select("table"))
    assert left_out == {"x": ["1.000", "10.000", "1.70", "1"]}
    assert standardised == {"x": ["0.516", "−0.258", "14.00", "1.00", "0.333", "0.500"]}
    assert raw == {"x": ["4.000", "1.000", "2.000", "2.000", "2.000", "−1.000", "3.873", "3.873"]}
    assert "no longer the ATT" in page.header.text
    assert "Rows far." in page.text
    assert "987" not in page.text
    assert not page.select("script, link, a")
    assert [image["src"][:15] for image in page.select("img")] == ["data:image/png;"] * 2


def test_three_pairs_are_six_rows_in_every_view(tmp_path):
    data = pd.DataFrame({"treat": [1, 1, 1, 0, 0, 0, 0], "x": [0, 10, 20, 1, 11, 21, 99]})
    design = design_of(data)
    cards = page_of(design, tmp_path / "design.html").select(".cards b")
    assert [card.text for card in cards[:2]] == ["3", "3"]
    assert design.sets.count() == (design.weights > 0).sum() == 2 * len(design.pairs) == 6


def test_users_text_stays_text(tmp_path):
    rng = np.random.default_rng(0)
    columns = {MARKUP: rng.normal(size=30), "年齢": rng.choice([MARKUP, "b"], 30)}
    data = pd.DataFrame({"treat": np.arange(30) < 20, **columns})
    data.index = [f"{MARKUP}{i}" for i in range(30)]
    design = me.Study(data, treatment="treat", covariates=list(columns)).nearest()
    page = page_of(design, tmp_path / "design.html", title=MARKUP)
    assert not page.select("#mine")
    assert page.h1.text == page.title.text == MARKUP
    assert list(rows(page.table)) == [MARKUP, f"年齢[{MARKUP}]", "年齢[b]"]
    assert design.unmatched.index[0] in page.text


def test_a_design_that_matched_nobody_is_reported(five, tmp_path):
    page = page_of(design_of(five, caliper=0.001), tmp_path / "design.html")
    assert "none of the 3" in page.header.text
    assert rows(page.table)["x"][:2] == ["0.516", "–"]


def test_only_an_earlier_report_is_replaced(five, tmp_path):
    design, report = design_of(five, caliper=0.001), tmp_path / "design.html"
    design.report(report, title="First")
    assert page_of(design, report, title="Second").h1.text == "Second"
    for name, message in [("data.csv", "ends in .html"), ("essay.html", "is not a report")]:
        (tmp_path / name).write_text("mine", encoding="utf-8")
        with pytest.raises(ValueError, match=message):
            design.report(tmp_path / name)
        assert (tmp_path / name).read_text(encoding="utf-8") == "mine"
    with pytest.raises(ValueError, match="not among the columns"):
        design.report(report, terms=["nothing"])
    assert "Second" in report.read_text(encoding="utf-8")


def test_equal_means_do_not_hide_an_unequal_spread(tmp_path):
    x = np.linspace(-1, 1, 200)
    data = pd.DataFrame({"treat": np.repeat([1, 0], 200), "x": [*2.1 * x, *x]})
    page = page_of(design_of(data), tmp_path / "design.html")
    assert page.select_one(".alert b").text == "1"
    assert "x: variance ratio 4.41; eCDF gap 0.27" in page.select_one("#flagged").text
    assert [cell.text for cell in page.select(".flag")] == ["4.41", "0.265"]


def test_everyone_who_left_is_named_by_arm_and_id_and_described(tmp_path):
    rng, ids = np.random.default_rng(0), pd.Index([f"P{i}" for i in range(900)], name="patient")
    seen = pd.Timestamp("2021-04-01") + pd.to_timedelta(np.arange(900) % 2, unit="D")
    columns = {"arm": ["drug", "usual care"] * 450, "x": rng.normal(size=900), "seen": seen}
    data = pd.DataFrame(columns, index=ids).assign(age=rng.integers(20, 80, 900), y=1.0)
    data.loc[data["age"] >= 45, "x"] = np.nan
    data.loc[["P0", "P1", "P2"], ["x", "age"]] = 0
    data.loc["P0", "y"], data.loc["P1", "arm"] = np.nan, None
    options = {"treatment": "arm", "treated": "drug", "missing": "drop", "require": ["y"]}
    study = me.Study(data, covariates=["x", "age", "seen"], **options)
    page = page_of(study.nearest(on=["x", "age"], replace=True), tmp_path / "design.html")

    assert "arm is “drug”" in " ".join(page.header.text.split())
    assert "Every unit" not in page.text
    assert (
        rows(page.select("table")[1])["seen (days)"][:4] == ["2021-04-01"] * 2 + ["2021-04-02"] * 2
    )
    old = data[(data["age"] >= 45) & (data["arm"] == "drug")]
    assert len(old) > 200
    listed = {part.summary.text: part.p.text for part in page.select("details")}
    assert listed[f"{len(old)}: missing x"] == f"patient {', '.join(old.index)}."
    assert (listed["1: missing y"], listed["1: missing arm"]) == ("patient P0.", "patient P1.")
    kept, left, gap, known = rows(page.select_one(".left-out"))["age"]
    assert float(left) == pytest.approx(old["age"].sum() / (len(old) + 1), abs=0.01)
    assert (float(kept) < 45, float(gap) > 1, int(known)) == (True, True, len(old) + 1)


def test_figures_show_dates_as_dates():
    days = np.random.default_rng(0).integers(0, 2000, 40)
    data = pd.DataFrame({"treat": [0, 1] * 20, "x": range(40)})
    data["seen"] = pd.Timestamp("2018") + pd.to_timedelta(days, unit="D")
    design = me.Study(data, treatment="treat", covariates=["seen", "x"]).nearest()
    for figure in (matching.distributions(design, ["seen"]), matching.pairs(design, ["seen", "x"])):
        assert "2020" in [label.get_text() for label in figure.axes[0].get_xticklabels()]
