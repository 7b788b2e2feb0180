import copy
import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import mahaedu as me
from mahaedu.practice import Mistake, Outputs, Question, ask, run, slips
from mahaedu.practice.markup import unescape
from tests.support.typed_answers import DATA


def asking(*parts):
    return ask.question("", *parts, hints=["One.", "Two."], solution="Because.")


@pytest.fixture
def chained():
    return asking(
        ask.number(
            "D²?", "7/3", mistakes=slips.squared_distance([[4, 2], [2, 4]], [1, 3]), weight=3
        ),
        ask.number("D?", "sqrt(7/3)", follow="sqrt(a)"),
    )


@pytest.mark.parametrize(
    ("answer", "given", "mistake", "correct"),
    [
        ("7/3", "2.33", None, True),
        ("7/3", "2,333", None, False),
        ("7/3", "2.3", "rounding", False),
        ("7/3", "2.34", "rounding", False),
        ("7/3", "2", None, False),
        (1.125, "1.13", None, True),
        (1.125, "1.12", None, True),
        (1924, "1920", None, True),
        (1924, "1900", "rounding", False),
        (0.115, "11.5", "as-percentage", False),
        (0.115, "11.5%", None, True),
        (11.5, "0.115", "as-proportion", False),
        (0.115, "12.5", None, False),
        (115, "11500", None, False),
        (1.23e-12, "0", None, False),
        (0, "0.001", None, False),
        (0, 1e-16, None, True),
    ],
)
def test_the_rounding_rule(answer, given, mistake, correct):
    feedback = asking(ask.number("", answer)).check(given)
    assert (feedback.correct, feedback.mistake) == (correct, mistake)


def test_a_wide_tolerance_does_not_make_every_number_a_percentage():
    question = asking(ask.number("", 0.004, tolerance=0.005))
    assert [question.check(given).mistake for given in (0.4, 0.7)] == ["as-percentage", None]


def test_a_stated_tolerance():
    count, rough = ask.number("", 1924, tolerance=0), ask.number("", 10, tolerance=0.5)
    assert asking(count, rough).check(1924, 10.5).correct
    assert asking(count, rough).check(1923, 10.6).score == 0
    assert "within 0.5" in rough.instruction


@pytest.mark.parametrize(
    ("given", "mistake"),
    [
        ("1.53", "took-root"),
        ("52", "no-inverse"),
        ("10", "euclidean"),
        ("10/4", "correlation-ignored"),
        ("(4 - 12 - 12 + 36)/12", "cross-terms-doubled"),
        ("(4 + 6 + 6 + 36)/12", "cross-term-sign"),
    ],
)
def test_known_mistakes_worked_by_hand(chained, given, mistake):
    assert chained.check(given).mistake == mistake


def test_the_doubled_cross_term_is_recognised():
    question = me.exercise("find-the-slip")
    assert question.check("4", "1").correct
    assert question.check("4", "1/3").mistake == "cross-terms-doubled"


def test_the_chapters_diagonal_example_is_shown_first():
    question = me.exercise("diagonal-distance")
    assert "9 & 0" in question.prompt
    assert question.check("2", "√2").correct


def test_partial_credit_and_follow_through(chained):
    assert chained.check("7/3").score == 0.75
    feedback = chained.check("10", "3.16")
    assert [mark.status for mark in feedback.marks.values()] == ["wrong", "follow"]
    assert (feedback.score, feedback.correct) == (0.25, False)
    assert chained.check("10", "3.5").score == 0
    assert chained.check("", "3.16").score == 0
    assert chained.check("-4", "2").score == 0


@pytest.mark.parametrize("guess", [0, 1])
def test_a_trivial_guess_earns_no_follow_through(chained, guess):
    assert chained.check(guess, guess).score == 0


def test_rounding_carried_forward_is_right():
    question = asking(ask.number("", "7/3"), ask.number("", "(7/3)^8", follow="a^8"))
    assert question.check("2.33", "2.33^8").correct


def test_unreadable_is_not_wrong_and_text_stays_text(chained):
    feedback = chained.check("1,528")
    assert [mark.status for mark in feedback.marks.values()] == ["unreadable", "blank"]
    assert feedback.mistake is None
    assert "not marked wrong" in feedback.message
    formula = asking(ask.formula("", "x", variables={"x": (0, 1)}))
    assert r"(2\*x)\*x" in formula.check("2 x x")._repr_markdown_()


def test_answers_in_order_in_a_list_or_by_letter(chained):
    assert chained.check(["7/3", 1.53]) == chained.check({"b": 1.53, "a": "7/3"})
    assert chained.check(["7/3", 1.53]).correct
    for extra in [(1, 2, 3), ({"c": 1},)]:
        with pytest.raises(ValueError, match=r"one answer for each part .*\(a, b\)"):
            chained.check(*extra)


def test_arrays_and_formulas():
    question = asking(
        ask.array("", [[1, 2], [3, 4]]), ask.formula("", "2/(1+r)", variables={"r": (-0.9, 0.9)})
    )
    assert question.check(np.array([[1, 2], [3, 4]]), "(2 - 2r)/(1 - r^2)").correct
    feedback = question.check("1 2; 3 9", "2/sqrt(r)")
    assert "3 of the 4 entries" in feedback.marks["a"].comment
    assert feedback.marks["b"].status == "wrong"


def test_hints_come_one_at_a_time(chained):
    assert [chained.hint()[-4:] for _ in range(2)] == ["One.", "Two."]
    assert "no more hints" in chained.hint()
    assert chained.solution() == "Because."


def test_the_public_view_reads_but_holds_nothing_to_mark_with():
    for id in ["square-to-distance", "write-the-distance", "one-common-covariance"]:
        question = me.exercise(id, seed="a-secret")
        record = question.public().to_record()
        assert (record["hints"], record["working"]) == ([], "")
        assert "a-secret" not in json.dumps(question.to_record())
        for part in record["parts"].values():
            assert not any(part[key] for key in ["answer", "mistakes", "follow", "source", "cases"])
        public = Question.from_record(record)
        assert public.read("7/3") == question.read("7/3")
        assert public.markdown() == question.markdown()
        assert public._repr_html_() is None
        with pytest.raises(ValueError, match="holds no answers"):
            public.check("7/3")


def test_a_version_1_record_is_marked_as_it_was():
    record = json.loads((DATA / "question_v1.json").read_text(encoding="utf-8"))
    question = Question.from_record(record)
    assert question.check("2", "1.41").correct
    feedback = question.check("10", "3.16")
    assert (feedback.mistake, feedback.score) == ("euclidean", pytest.approx(1 / 3))
    with pytest.raises(ValueError, match=r"version 3.*Upgrade"):
        Question.from_record(record | {"version": 3})
    with pytest.raises(ValueError, match="damaged"):
        Question.from_record(record | {"parts": 3})


def mean_gap(table, column):
    """The treated mean minus the control mean."""
    means = table.groupby("treat")[column].mean()
    return means[1] - means[0]


@pytest.fixture
def coding():
    table = pd.DataFrame({"treat": [1, 1, 0], "age": [30, 40, 20]}, index=["x", "y", "z"])
    flipped = Mistake("flipped", lambda table, column: -mean_gap(table, column), "Swap them.")
    return asking(ask.function("", mean_gap, cases=[(table, "age")], mistakes=[flipped]))


def test_a_function_is_run_apart_from_its_key(coding):
    cases = json.loads(json.dumps(coding.parts["a"].cases))
    results = json.loads(json.dumps(run(mean_gap, cases)))
    assert results == [{"value": 15}]
    assert coding.check(Outputs(results)).correct
    assert coding.parts["a"].starter.splitlines()[::2] == [
        "def mean_gap(table, column):",
        "    ...",
    ]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda table, column: -15, "Swap them"),
        (lambda table, column: 3, "column = age, it returned 3, but should return 15"),
        (lambda table, column: np.nan, "returned nan"),
        (lambda table, column: None, "return statement"),
        (lambda table, column: table["height"], "the error KeyError"),
        (lambda table, column: sys.exit(), "the error SystemExit"),
        (lambda table, column: {1}, "not a set"),
        (15, "Pass the function itself"),
        (Outputs("15"), "one result for each case"),
        (Outputs([{"value": 10**5000}]), "a huge number"),
        (Outputs([{"value": {"a": []}}]), "passes 0 of 1"),
    ],
)
def test_a_failing_function_is_explained(coding, answer, words):
    feedback = coding.check(answer)
    assert not feedback.correct
    assert words in feedback.message


def failure(answer, *case, tolerance=None):
    def doubled(x):
        return 2 * x

    question = asking(ask.function("", doubled, cases=[case], tolerance=tolerance))
    return unescape(question.check(answer).marks["a"].comment)


def test_a_failed_case_has_named_inputs_and_rounded_numbers_and_is_not_cut_off():
    assert failure(lambda x: x * 3, np.array([0.1, 1 / 3, 70000])).endswith(
        "Given x = [0.1, 0.3333333, 70000], it returned [0.3, 1, 210000], "
        "but should return [0.2, 0.6666667, 140000]."
    )
    assert "..." not in failure(lambda x: x, np.arange(60).reshape(30, 2) / 7)


def test_of_a_long_result_the_first_wrong_entry_is_shown():
    said = failure(lambda x: np.minimum(2 * x, 300), np.arange(400).reshape(200, 2))
    assert "x = [[0, 1], [2, 3], [4, 5], ... 200 rows in all]" in said
    assert said.endswith("entry [75, 1] of its result is 300, but should be 302.")


def test_rounding_never_hides_a_difference():
    assert "returned 2.000000001, but" in failure(lambda x: 2 + 1e-9, 1.0, tolerance=1e-12)


def test_a_function_cannot_change_the_cases(coding):
    coding.check(lambda table, column: table.drop(columns=column, inplace=True))
    assert coding.check(mean_gap).correct


def test_an_exercise_needs_neither_scipy_nor_matplotlib():
    code = (
        "import sys, mahaedu as me; q = me.exercise('rank-two-controls'); q.check('7/3');"
        "q._repr_html_(); assert not {'scipy', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_editors_that_typeset_only_markdown_get_markdown(monkeypatch):
    question = me.exercise("find-the-slip")
    assert 'class="mahaedu-exercise"' in question._repr_html_()
    monkeypatch.setattr(sys.modules["__main__"], "__vsc_ipynb_file__", "a.ipynb", raising=False)
    assert question._repr_html_() is None
    assert "`check(a, b)`" in question._repr_markdown_()


@pytest.mark.parametrize("id", ["rank-two-controls", "write-the-distance"])
def test_a_question_can_be_pickled_and_copied(id):
    question = me.exercise(id, seed=7)
    for twin in (pickle.loads(pickle.dumps(question)), copy.deepcopy(question)):
        assert twin == question
        assert twin.check(question.answer).correct


@pytest.mark.parametrize("vector", ["3 -2", "[ 3. -2.]", "3,-2", [3, -2]])
def test_a_list_of_answers_is_not_taken_for_the_first_parts_vector(vector):
    question = asking(ask.array("", [3, -2]), ask.number("", 5))
    assert question.check([vector, 5]).correct
    assert [mark.status for mark in question.check([3, -2]).marks.values()] == ["correct", "blank"]
