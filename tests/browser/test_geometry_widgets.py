"""What the widgets of Part I show, against the worked examples and the Python engine."""

import numpy as np
import pytest

import mahaedu as me
from mahaedu.widgets.values import Data
from tests.support import widgets as ui


@pytest.fixture
def show(open_page, tmp_path):
    return lambda widget, **options: ui.mount(open_page, tmp_path, widget, **options)


def test_a_dragged_point_follows_the_pointer_on_equal_scales(show):
    page = show(me.widgets.EllipseExplorer(point=(0, 0)))
    handle = page.locator("[data-handle]")
    before = handle.bounding_box()
    ui.drag(page, handle, 80, -80)
    x, y = ui.values(page)["point"]
    assert x == y > 0
    assert handle.bounding_box()["x"] - before["x"] == pytest.approx(80, abs=3)
    twin = me.widgets.EllipseExplorer(**ui.values(page))
    assert list(ui.readouts(page).values()) == [f"{np.hypot(x, y):.2f}", f"{twin.distance:.2f}"]


def test_the_drawn_ellipse_passes_through_the_point(show):
    page = show(me.widgets.EllipseExplorer(point=(2, 1.5), rho=-0.6))
    assert page.locator("path.mw-mahalanobis").evaluate(
        """(path) => {
          const { left, top } = document.querySelector("[data-handle]").style;
          return path.isPointInStroke(new DOMPoint(parseFloat(left), parseFloat(top)));
        }"""
    )


def test_rankings_start_at_the_worked_example_and_flip(show):
    page = show(me.widgets.Ranking())
    assert [text.split() for text in ui.readouts(page).values()] == [
        ["C1", "(2.24),", "C2", "(3.16)"],
        ["C1", "(1.00),", "C2", "(1.53)"],
    ]
    ui.set_values(page, controls=[[8, 3], [11.5, 3.5]])
    assert "Euclidean distance chooses C2, and Mahalanobis distance C1" in page.inner_text("main")
    ui.set_values(page, controls=[[8, 3], [12, 7], [6, 9]])
    assert "both choose C1 and C2" in page.inner_text("main")
    ui.set_values(page, controls=[[8, 3], [12, 7]])
    assert page.locator("[data-handle]").count() == 6


def test_of_two_overlapping_handles_the_nearer_one_moves(show):
    page = show(me.widgets.Ranking(controls=[(8, 4), (8.3, 4)]))
    ui.drag(page, page.locator("[data-handle^=C1]").first, 0, 40)
    first, second = ui.values(page)["controls"]
    assert first[1] < 4
    assert second == [8.3, 4]


def test_whitening_keeps_d_and_brings_the_ruler_to_it(show):
    widget = me.widgets.Whitening()
    page = show(widget, reduced_motion="reduce")
    for step in (0, 0.5, 1.5, 2.5):
        ui.set_values(page, step=step)
        ruler, distance = ui.readouts(page).values()
        assert ruler != distance == f"{widget.distance:.2f}"
    ui.set_values(page, step=0)
    page.get_by_role("button", name="Whiten").click()
    assert ui.values(page)["step"] == 3  # at once, for a reader who asked for less motion
    ui.settle(page)
    assert set(ui.readouts(page).values()) == {f"{widget.distance:.2f}"}


def test_an_animation_can_be_paused(show):
    page = show(me.widgets.Whitening())
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.get_by_role("button", name="Whiten").dispatch_event("click")
    page.clock.run_for(1000)
    page.get_by_role("button", name="Pause").dispatch_event("click")
    page.clock.run_for(1000)
    assert ui.values(page)["step"] == pytest.approx(0.5, abs=0.02)


def test_collapse_ends_with_no_distance(show):
    page = show(me.widgets.Collapse(rho=0.99, point=(2, -2)))
    assert list(ui.readouts(page).values()) == ["0.3184", "199.0", "14.14"]
    page.get_by_role("slider", name="Correlation").press("End")
    ui.settle(page)
    assert list(ui.readouts(page).values()) == ["0.0000", "∞", "undefined"]


def test_text_in_the_state_stays_text(show):
    class Noted(me.widgets.EllipseExplorer):
        note = Data()

    note = "</script><h1>Heading</h1><!--"
    page = show(Noted(note=note))
    assert page.locator("h1").count() == 0
    assert page.locator(".mahaedu-widget").evaluate("(el) => el.model.get('note')") == note


def test_collapse_explains_a_point_at_the_centre(show):
    page = show(me.widgets.Collapse(point=(0, 0)))
    assert "D is 0" in page.locator(".mw-panels").text_content()
    assert ui.readouts(page)["Distance D"] == "0.00"
