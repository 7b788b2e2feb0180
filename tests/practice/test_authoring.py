import random
import re

import numpy as np
import pytest

import mahaedu as me
from mahaedu._tools.content import BOOK
from mahaedu.practice import Draw, Mistake, ask, define, load, table, to_html
from tests.support.material import write_material


def exercise_of(make_parts):
    return define("trial", "Trial")(
        lambda draw: ask.question("", *make_parts(draw), hints=[], solution="")
    )


def test_draws_use_only_the_stream_that_python_keeps_stable():
    unit = random.Random("seed").random
    assert Draw("seed").integer(0, 9, size=5).tolist() == [int(10 * unit()) for _ in range(5)]


def test_a_seed_gives_the_same_question_everywhere():
    assert me.exercise("invert-a-covariance", seed=7).given.endswith(
        "S = np.array([[6, -4], [-4, 11]])"
    )
    assert len({me.exercise("rank-two-controls", seed=s).prompt for s in range(20)}) == 20


def test_draws_have_their_distributions():
    draw = Draw(0)
    assert set(draw.nonzero(2, size=200)) == {-2, -1, 1, 2}
    normal = draw.normal(3, 2, size=4000)
    assert (normal.mean(), normal.std()) == pytest.approx((3, 2), abs=0.1)
    assert all(np.linalg.eigvalsh(draw.covariance(p)).min() > 0.99 for p in [1, 2, 3, 5, 8])


def test_a_variant_where_a_mistake_is_right_is_redrawn():
    def parts(draw):
        x = draw.integer(2, 3)
        return [ask.number("", x * x, mistakes=[Mistake("doubled", 2 * x, "")])]

    assert {exercise_of(parts).draw(seed).answer for seed in range(30)} == {"9"}


def test_options_are_shuffled_but_names_are_sorted():
    def parts(draw):
        return [
            ask.choice("", "It is so.", mistakes=[Mistake("no", "It is not.", "")]),
            ask.ordering("", ["C10", "C2", "C1"]),
        ]

    questions = [exercise_of(parts).draw(seed) for seed in range(20)]
    assert {question.answer["a"] for question in questions} == {"A", "B"}
    assert all(q.check("It is so.", ["C10", "C2", "C1"]).correct for q in questions)
    assert questions[0].parts["b"].labels == ["C1", "C2", "C10"]


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        (lambda d: [ask.number("", 1, mistakes=[Mistake("same", 1.001, "")])], "'same' cannot be"),
        (lambda d: d.require(False), "never met"),
        (lambda d: [], "from 1 to 26 parts"),
        (lambda d: [7], "ask.number"),
        (lambda d: [ask.number("", "x")], "answer 'x' cannot be read"),
        (lambda d: [ask.number("", 1, weight=0)], "weight"),
        (lambda d: [ask.number("", 1, tolerance=-1)], "tolerance"),
        (lambda d: [ask.array("", 3)], "vector or a matrix"),
        (lambda d: [ask.array("", [1, 2], mistakes=[Mistake("m", 1, "")])], "'m' cannot be read"),
        (lambda d: [ask.number("", 4), ask.number("", 3, follow="sqrt(a)")], "gives 2.0, not 3"),
        (lambda d: [ask.number("", 4, follow="b")], "“b” is not known"),
        (lambda d: [ask.formula("", "s", variables={"s": (0, 1), "S": (0, 1)})], "case"),
        (lambda d: [ask.formula("", "sqrt(x)", variables={"x": (-2, 1)})], "undefined"),
        (lambda d: [ask.choice("", "A", mistakes=[])], "wrong option"),
        (lambda d: [ask.function("", exercise_of, cases=[])], "some cases"),
    ],
)
def test_an_author_is_told_what_is_wrong(parts, words):
    with pytest.raises(ValueError, match=words):
        exercise_of(parts).draw()


def test_indented_text_with_a_table_in_it_renders():
    prompt = f"""
        Before <b>. {table({"x": [1]})}
        After.
        """
    page = to_html(ask.question(prompt, ask.number("", 1), hints=[], solution="").prompt)
    assert "Before &lt;b&gt;" in page
    assert "<table>" in page
    assert "<p>After.</p>" in page


def test_the_manual_example_works_as_an_instructors_file(tmp_path, monkeypatch):
    manual = (BOOK / "manual/writing-exercises.md").read_text(encoding="utf-8")
    first, usage, *others = re.findall(r"(?s)```python\n(.*?)```", manual)
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "my_exercises.py"
    write_material(tmp_path)
    file.write_text("\n\n".join([first, *others]), encoding="utf-8")
    exec(usage, {})
    own = [exercise for exercise in load(file).values() if exercise.file == file]
    assert len(own) == 3
    for question in (exercise.draw(seed) for exercise in own for seed in range(20)):
        assert question.check(question.answer).correct

    file.write_text(first.replace("height-gap", "find-the-slip"), encoding="utf-8")
    with pytest.raises(ValueError, match=r"'find-the-slip' is used in ch02.* my_exercises"):
        load(file)


def test_a_faulty_file_is_named_with_its_line(tmp_path):
    file = tmp_path / "mine.py"
    with pytest.raises(ValueError, match="no exercise file"):
        load(file)
    file.write_text("x = 1\n", encoding="utf-8")
    with pytest.raises(ValueError, match=r"mine\.py defines no exercise"):
        load(file)
    file.write_text("x = 1\ny = z\n", encoding="utf-8")
    with pytest.raises(ValueError, match=r"mine\.py, line 2: NameError"):
        load(file)


def test_the_catalog():
    catalog = me.catalog()
    assert list(catalog.columns) == ["chapter", "kind", "title"]
    assert catalog.loc["rank-two-controls", "chapter"] == 2
    kinds = {
        kind for kinds in catalog.loc[catalog.chapter <= 5, "kind"] for kind in kinds.split(", ")
    }
    assert kinds == {"number", "vector", "matrix", "formula", "choice", "ordering", "function"}
    with pytest.raises(ValueError, match="Did you mean 'rank-two-controls'"):
        me.exercise("rank-2-controls")


def test_steps_are_never_shown_already_in_order():
    exercise = exercise_of(lambda draw: [ask.ordering("", ["Do this.", "Then this.", "Now stop."])])
    answers = {exercise.draw(seed).answer for seed in range(60)}
    assert len(answers) == 5
    assert "A, B, C" not in answers


def test_the_catalog_lists_a_broken_exercise_with_the_rest(tmp_path):
    file = tmp_path / "mine.py"
    recipe = "@define('{0}', 'Mine')\ndef {0}(draw):\n    return ask.question('', {1}, {2})\n"
    parts = {"sound": "ask.array('', [1, 2])", "faulty": "ask.number('', 1 / 0)"}
    recipes = [recipe.format(*pair, "hints=[], solution=''") for pair in parts.items()]
    file.write_text("from mahaedu.practice import *\n" + "".join(recipes), encoding="utf-8")
    assert me.catalog(file)["kind"].tail(2).to_dict() == {"sound": "vector", "faulty": "broken"}
    with pytest.raises(ValueError, match="line 7: ZeroDivisionError"):
        me.exercise("faulty", file=file)
