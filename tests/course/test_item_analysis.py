"""The report's comparison of versions and analysis of questions, against NumPy and SciPy."""

import numpy as np
import pytest
from scipy import stats

from mahaedu.course.assigning.plan import Item
from mahaedu.course.grading.output import item_analysis
from mahaedu.course.grading.scores.scoring import Outcome, PartOutcome
from mahaedu.course.grading.scores.settling import Result
from mahaedu.course.lms import Student

OUT_OF = 4


def results(points, versions=3):
    """A result for each row of points. The versions go round the class in turn."""

    def outcome(number, earned):
        part = PartOutcome(str(number), "", None, None, OUT_OF, points=earned)
        return Outcome(number, Item(OUT_OF, written="?"), None, (part,), "")

    return [
        Result(
            Student(str(n)),
            "graded",
            outcomes=[outcome(*each) for each in enumerate(row, start=1)],
            version=n % versions + 1,
        )
        for n, row in enumerate(np.asarray(points).tolist())
    ]


def simulated(rng, students=60, harder_by=0.0):
    """Ten questions of two parts each. ``harder_by`` applies to question 1 of version 1."""
    logit = rng.normal(size=(students, 1)) + np.linspace(0, 2, 10)
    logit[::3, 0] -= harder_by
    return rng.binomial(2, 1 / (1 + np.exp(-logit))) * OUT_OF / 2


def compared(points):
    return item_analysis.compare_versions(item_analysis.by_version(results(points)))


def test_the_figures_equal_numpys_and_scipys():
    points = simulated(np.random.default_rng(0))
    for column, found in zip(
        points.T, item_analysis.analyse_questions(results(points)), strict=True
    ):
        assert found.share == pytest.approx(column.mean() / OUT_OF)
        rest = points.sum(axis=1) - column
        assert found.discrimination == pytest.approx(np.corrcoef(column, rest)[0, 1])
    for column, found in zip([points.sum(axis=1), *points.T], compared(points), strict=True):
        groups = [column[start::3] for start in range(3)]
        assert found.p_value == pytest.approx(stats.f_oneway(*groups).pvalue)
        assert list(found.means.values()) == pytest.approx([group.mean() for group in groups])


def test_a_figure_that_cannot_be_worked_out_is_left_out():
    assert {each.p_value for each in compared(np.full((30, 2), 4.0))} == {None}
    assert {each.p_value for each in compared(np.eye(5))} == {None}
    assert {a.discrimination for a in item_analysis.analyse_questions(results(np.eye(9)))} == {None}
    assert item_analysis.by_version(results(np.eye(12), versions=1)) == {}
    assert len(item_analysis.fully_marked(results([[1, 2], [1, None]]))) == 1


@pytest.mark.slow
def test_equal_versions_are_seldom_said_to_differ_and_a_much_harder_question_usually_is():
    rng = np.random.default_rng(1)
    alarms = [any(c.differs for c in compared(simulated(rng, 120))) for _ in range(400)]
    found = [compared(simulated(rng, 120, harder_by=2))[1].differs for _ in range(100)]
    assert np.mean(alarms) < 0.07
    assert np.mean(found) > 0.9
