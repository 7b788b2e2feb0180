"""The page shows the numbers that the library's simulations gave."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import mahaedu as me
from tests.support import widgets


def test_dimension_against_brute_force(open_page, tmp_path):
    X = np.random.default_rng(11).standard_normal((10_200, 16))
    X[:200, 0] += 1
    page = widgets.mount(open_page, tmp_path, me.widgets.Dimension())
    for p, m in [(1, 30), (4, 1000), (16, 10_000)]:
        distances = cdist(X[:200, :p], X[200 : 200 + m, :p])
        bias = (X[:200, 0] - X[200 + distances.argmin(axis=1), 0]).mean()
        widgets.set_values(page, p=p, controls=m)
        shown = [float(text.replace("−", "-")) for text in widgets.readouts(page).values()]
        assert shown == pytest.approx([distances.min(axis=1).mean(), bias], abs=6e-4)


def test_repeated_samples_counts_as_python_does(open_page, tmp_path):
    page = widgets.mount(open_page, tmp_path, me.widgets.RepeatedSamples())
    for method, controls, bias, samples in [
        ("paired", 25, 0, 100),
        ("abadie_imbens", 1000, 0.3, 60),
    ]:
        values = {"method": method, "controls": controls, "hidden_bias": bias, "samples": samples}
        widgets.set_values(page, **values)
        hits = round(samples * me.widgets.RepeatedSamples(**values).coverage)
        assert widgets.readouts(page)["Contain the truth"] == f"{hits} of {samples}"


def test_only_the_simulated_settings_are_accepted():
    with pytest.raises(ValueError, match="p must be one of 1, 2, 3, 4, 6"):
        me.widgets.Dimension(p=5)


def test_misses_are_blamed_on_their_real_cause(open_page, tmp_path):
    page = widgets.mount(open_page, tmp_path, me.widgets.RepeatedSamples())
    anyway = round(100 * (1 - me.widgets.RepeatedSamples().coverage))
    widgets.set_values(page, hidden_bias=0.05)
    assert f"too short: {anyway} would miss" in page.inner_text(".mw-sentence")
    widgets.set_values(page, method="abadie_imbens", controls=1000, hidden_bias=0.5)
    assert "too short" not in page.inner_text(".mw-sentence")
    assert "without the hidden bias" in page.inner_text(".mw-sentence")


@pytest.mark.parametrize("name", ["Dimension", "RepeatedSamples"])
def test_on_a_phone_the_controls_and_their_effect_are_in_view_together(open_page, tmp_path, name):
    page = widgets.mount(open_page, tmp_path, getattr(me.widgets, name)(), width=360)
    top, last = (
        page.locator(".mw-panels").bounding_box(),
        page.locator(".mw-controls").bounding_box(),
    )
    assert last["y"] + last["height"] - top["y"] < 640
