"""The matching widgets show the library's numbers, and the report suits every reader."""

from itertools import combinations

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe

import mahaedu as me
from tests.support import widgets

SETTINGS = [
    {"order": "closest"},
    {"order": "data"},
    {"order": "farthest"},
    {"method": "optimal"},
    {"replace": True},
]


def number(text):
    return float(text.replace("−", "-"))


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_the_playground_pairs_as_the_library_does(open_page, tmp_path, settings):
    playground = me.widgets.MatchingPlayground(**settings)
    page = widgets.mount(open_page, tmp_path, playground)
    rng = np.random.default_rng(0)
    for trial in range(24):
        # Whole numbers make ties, and units that stand on each other.
        treated, controls = (
            (rng.random((rng.integers(*sizes), 2)) * [7, 5]).round(0 if trial % 2 else 6).tolist()
            for sizes in [(2, 6), (5, 9)]
        )
        state = {"treated": treated, "controls": controls, "rho": [0, 0.6, -0.85][trial % 3]}
        widgets.set_values(page, **state)
        for name, value in state.items():
            setattr(playground, name, value)
        design = playground.design
        total = number(widgets.readouts(page)["Total distance"])
        assert total == pytest.approx(design.total_distance, abs=0.0051)
        if not (trial % 2 and playground.method == "optimal"):  # which has many tied answers
            said = page.locator(".mw-sentence").inner_text().replace("\u2060", "")
            pairs = said.split(": ")[1].split(".")[0].split(", ")
            assert set(pairs) == set(design.pairs["treated"] + "–" + design.pairs["control"])


def test_the_playground_starts_where_every_setting_differs():
    totals = [me.widgets.MatchingPlayground(**each).design.total_distance for each in SETTINGS]
    assert np.diff(np.sort(totals)).min() > 0.05


def test_the_playground_takes_units_that_lie_on_a_line():
    treated, controls = [(1, 2), (3, 2)], [(x, 2) for x in (0, 2.5, 5, 6, 7)]
    playground = me.widgets.MatchingPlayground(treated=treated, controls=controls)
    assert playground.design.total_distance == pytest.approx(1.5)
    assert playground.picture().png()


def test_the_caliper_slider_shows_the_design_at_each_width(open_page, tmp_path):
    slider = me.widgets.CaliperSlider()
    page = widgets.mount(open_page, tmp_path, slider)
    for slider.caliper in (0.1, 0.333, 1, 1.65, 2.5):
        widgets.set_values(page, caliper=slider.caliper)
        shown, design = widgets.readouts(page), slider.design
        kept = design.study.data.loc[design.pairs["treated"]]
        assert shown.pop("Treated kept") == f"{len(kept)} of 80"
        want = {
            "Largest mean gap, in SDs": design.balance()["smd_after"].abs().max(),
            "Estimate": design.effect("y", bias_correction=False).estimate,
            "True effect in those kept": (kept["y1"] - kept["y0"]).mean(),
        }
        assert {name: number(shown[name]) for name in shown} == pytest.approx(want, abs=0.0051)


@pytest.mark.parametrize("estimand", ["ATE", "ATT"])
def test_stratification_shows_the_coarsened_design(open_page, tmp_path, estimand):
    widget = me.widgets.Stratification(estimand=estimand)
    page = widgets.mount(open_page, tmp_path, widget)
    for widget.strata in range(1, 31):
        widgets.set_values(page, strata=widget.strata)
        shown, design = widgets.readouts(page), widget.design
        assert number(shown["Estimate"]) == pytest.approx(
            design.effect("y", bias_correction=False).estimate, abs=0.0051
        )
        assert shown["Strata with both arms"] == f"{design.sets.nunique()} of {widget.strata}"
        assert shown["Units dropped"] == f"{len(design.unmatched)} of 400"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    covariates = me.datasets.NHEFS_COVARIATES
    study = me.Study(me.datasets.nhefs(), treatment="qsmk", covariates=covariates)
    design = study.nearest(replace=True, caliper=3, score_caliper=2)
    return design.report(tmp_path_factory.mktemp("report") / "design.html")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1000), ("dark", 375)])
def test_the_report_is_accessible_and_fits_the_screen(open_page, report, scheme, width):
    viewport = {"width": width, "height": 800}
    page = open_page(report.as_uri(), color_scheme=scheme, viewport=viewport)
    assert page.evaluate("[...document.images].filter((image) => image.naturalWidth).length") == 5
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert [fault["id"] for fault in Axe().run(page).response["violations"]] == []


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_the_playgrounds_labels_keep_apart_on_a_phone(open_page, tmp_path, settings):
    page = widgets.mount(open_page, tmp_path, me.widgets.MatchingPlayground(**settings), width=360)
    labels = [label.bounding_box() for label in page.locator("text.mw-text").all()]
    assert len(labels) == 14
    for a, b in combinations(labels, 2):
        across = min(a["x"] + a["width"], b["x"] + b["width"]) - max(a["x"], b["x"])
        assert across <= 3 or abs(a["y"] - b["y"]) >= 12  # a label's pale outline may be touched


def test_a_choice_that_can_change_nothing_is_disabled(open_page, tmp_path):
    page = widgets.mount(open_page, tmp_path, me.widgets.MatchingPlayground())
    farthest = page.get_by_role("button", name="Farthest")
    assert farthest.is_enabled()
    widgets.set_values(page, method="optimal")
    assert farthest.is_disabled()
