"""The figures of groups draw what the library computes."""

import numpy as np
import pytest

import mahaedu as me
from mahaedu.plots import groups, style


def test_the_drawn_boundary_is_where_the_classes_tie():
    birds = me.datasets.penguins()
    bills = birds[["bill_length_mm", "bill_depth_mm"]]
    classifier = me.Classifier.fit(bills, birds["sex"], covariance="separate")
    ax = style.axes()
    groups.clouds(ax, bills, birds["sex"], covariances=classifier.covariances)
    ellipse = classifier.squared_distances(ax.lines[0].get_xydata())[:, 0]
    assert ellipse == pytest.approx(4)
    groups.regions(ax, classifier.probabilities)
    boundary = ax.collections[-1].get_paths()[0].vertices
    assert classifier.probabilities(boundary) == pytest.approx(0.5, abs=0.001)


def test_a_point_pulls_the_line():
    ax = style.axes()
    groups.pulled_line(ax, [[-1, -1], [0, 0], [1, 1]], [4, 0])
    np.testing.assert_allclose([line.get_slope() for line in ax.lines], [1, 1 / 7])
