"""What the widgets of Part IV show, against the library and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm

import mahaedu as me
from tests.support import widgets as ui


@pytest.fixture
def show(open_page, tmp_path):
    return lambda widget, **options: ui.mount(open_page, tmp_path, widget, **options)


def written(value, digits=2):
    return f"{value:.{digits}f}".replace("-", "−")


def test_two_groups_shows_the_librarys_comparison(show):
    page = show(me.widgets.TwoGroups())
    for n_a, n_b, rho in [(5, 9, -0.3), (40, 7, 0.6), (100, 100, 0.95)]:
        ui.set_values(page, mean_b=[-0.6, -0.7], sd=1.3, n_a=n_a, n_b=n_b, rho=rho)
        found = me.widgets.TwoGroups(**ui.values(page)).comparison
        shown = [f"{found.distance:.2f}", f"{found.t2:.1f} ({found.p_value:.3f})"]
        assert list(ui.readouts(page).values()) == shown


@pytest.mark.parametrize(("separate", "covariance"), [(0, "pooled"), (1, "separate")])
def test_the_boundary_is_the_classifiers(show, separate, covariance):
    widget = me.widgets.Boundary(separate=separate, prior_b=0.3, point=(0.2, 0.9), mean_b=(2, -1))
    priors = {"A": 0.7, "B": 0.3}
    classifier = me.Classifier.fit(*widget._rows(), covariance=covariance, priors=priors)
    chance = classifier.probabilities(widget.point)["B"]
    page = show(widget)
    assert widget.probability_b == pytest.approx(chance)
    assert ui.readouts(page)["Probability of B"] == f"{chance:.3f}"

    for point in np.random.default_rng(0).uniform(-3.9, 3.9, (12, 2)).round(1).tolist():
        ui.set_values(page, point=point)
        shaded = page.locator("path.mw-area").evaluate(
            """(path) => {
              const { left, top } = document.querySelector("[data-handle='A new row']").style;
              return path.isPointInFill(new DOMPoint(parseFloat(left), parseFloat(top)));
            }"""
        )
        assert shaded == (classifier.predict(point) == "B")


def test_leverage_is_the_hat_value(show):
    page = show(me.widgets.Leverage())
    ui.drag(page, page.locator("[data-handle]"), -70, 40)
    widget = me.widgets.Leverage(**ui.values(page))
    x, y = np.vstack([widget._rows, widget.point]).T
    fit = sm.OLS(y, sm.add_constant(x)).fit()
    hat = fit.get_influence().hat_matrix_diag[-1]
    assert widget.leverage == pytest.approx(hat)
    expected = [11 * (hat - 1 / 12), hat, fit.fittedvalues[-1], fit.params[1]]
    assert list(ui.readouts(page).values()) == [written(value) for value in expected]
    assert f"({written(x[-1], 1)}, {written(y[-1], 1)})" in page.inner_text("main")


@pytest.mark.parametrize("name", ["TwoGroups", "Boundary", "Leverage"])
def test_it_fits_on_a_phones_screen(show, name):
    page = show(getattr(me.widgets, name)(), width=375)
    assert page.locator(".mw-live").bounding_box()["height"] < 560
