"""Quiz files, read back and marked as each system would."""

import re

import pytest

from mahaedu import course, practice
from mahaedu.course.assigning.plan import Assignment, Item
from mahaedu.course.exams import canvas_qti, moodle_xml, selecting
from mahaedu.course.exams.answers import decimal, ranges
from mahaedu.course.exams.carrying import Group, Variant
from mahaedu.practice import Mistake, ask, to_html
from tests.support.course import assignment_file, command
from tests.support.quizzes import (
    boxes,
    canvas_accepts,
    canvas_boxes,
    canvas_feedback,
    canvas_quiz,
    moodle_categories,
)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MAHAEDU_CACHE", str(tmp_path / "cache"))


def plan_of(folder, *exercises):
    tables = (f'[[question]]\nexercise = "{name}"\npoints = 2\n' for name in exercises)
    (folder / "quiz.toml").write_text('title = "Quiz 1/2"\n' + "".join(tables), encoding="utf-8")
    return folder / "quiz.toml"


def squared_distance(text):
    """The sample exercise's answer, from its prompt."""
    d1, d2, v1, v2 = map(int, re.findall(r"\d+", re.search("Here .*", text)[0])[:4])
    return d1**2 / v1 + d2**2 / v2, d1**2 * v1 + d2**2 * v2


def test_moodle_gets_a_category_of_variants_for_each_question(tmp_path):
    plan = assignment_file(tmp_path, "distance", "units", "norm", "written")
    said = command("quiz", plan, "--for", "Moodle", "--variants", 12, "--out", tmp_path / "q.xml")
    assert "Left out question 3 (own-norm)" in said
    assert "add up to 7 points" in said
    assert "no follow-through credit: question 1." in said
    categories = moodle_categories(tmp_path / "q.xml")
    assert {path.rpartition("/")[2]: len(found) for path, found in categories.items()} == {
        "Q01 A diagonal covariance (4 points)": 12,
        "Q02 Units (1 point)": 1,
        "Q04 Written answer (2 points)": 1,
    }
    distances, _, (essay,) = categories.values()
    assert (essay.get("type"), essay.findtext("defaultgrade")) == ("essay", "2")
    texts = {question.findtext("questiontext/text") for question in distances}
    assert len(texts) == 12
    for text in texts:
        (squared, multiplied), (first, second) = squared_distance(text), boxes(text)
        assert first.mark(f"{squared:.3g}") == second.mark(f"{squared**0.5:.3g}") == (True, "")
        assert first.mark(squared * 1.011) == (False, "")
        assert first.mark(multiplied) == (False, "Divide by each variance.")
        assert r"\(D^2\)" in second.mark(squared)[1]


def test_canvas_draws_one_variant_of_each_part(tmp_path):
    plan = assignment_file(tmp_path, "distance", "units", "written", top='instructions = "Go."')
    said = command("quiz", plan, "--for", "canvas", "--variants", 12, "--out", tmp_path / "q.zip")
    assert "each part is a separate question, with its own numbers: question 1." in said
    quiz = canvas_quiz(tmp_path / "q.zip")
    first, second, units = groups = quiz.findall("section")
    drawn = [(g.findtext(".//selection_number"), g.findtext(".//points_per_item")) for g in groups]
    assert drawn == [("1", "2"), ("1", "2"), ("1", "1")]
    kinds = [item.findtext(".//fieldentry") for item in quiz.findall("item")]
    assert kinds == ["text_only_question", "essay_question"]
    for group, power in [(first, 1), (second, 0.5)]:
        assert len(group.findall("item")) == 12
        for item in group.findall("item"):
            squared, multiplied = squared_distance(item.findtext("presentation/material/mattext"))
            assert canvas_accepts(item, f"{squared**power:.3g}")
            assert not canvas_accepts(item, squared**power * 1.011)
            assert not canvas_accepts(item, multiplied)
    assert "Take the root" in canvas_feedback(second.find("item"))["general_incorrect_fb"]
    options = {o.findtext(".//mattext"): o.get("ident") for o in units.iter("response_label")}
    assert canvas_accepts(units.find("item"), options["none"])
    assert canvas_feedback(units.find("item"))[options["metres"] + "_fb"] == "The units cancel."


def written_by(form, tmp_path, question):
    plan = Assignment("Quiz", (Item(1, "x"),), "")
    group = Group(1, plan.items[0], 1, (Variant(question, tuple(question.parts)),))
    (tmp_path / "quiz").write_bytes(form.write(plan, [group]))
    return tmp_path / "quiz"


def cloze_of(tmp_path, question):
    ((found,),) = moodle_categories(written_by(moodle_xml, tmp_path, question)).values()
    return found.findtext("questiontext/text")


def tries(part):
    """For the right answer and each known mistake: what is typed in each box, and the message."""
    for answer, message in [(part.answer, ""), *((m.answer, m.message) for m in part.mistakes)]:
        typed = answer.split(", ") if part.labels else [e.value for e in ranges(part, answer)]
        yield typed, to_html(message, inline=True)


@pytest.mark.slow
def test_both_systems_mark_every_exercise_of_the_book_as_we_do(tmp_path):
    carried = {moodle_xml: 0, canvas_qti: 0}
    for exercise in practice.load().values():
        question = exercise.draw(3)
        if not any(map(moodle_xml.obstacle, question.parts.values())):
            carried[moodle_xml] += 1
            left = boxes(cloze_of(tmp_path, question))
            for part in question.parts.values():
                for number, (typed, message) in enumerate(tries(part)):
                    if part.kind == "choice":
                        typed = [to_html(part.options[part.labels.index(*typed)], inline=True)]
                    marks = [box.mark(entry) for box, entry in zip(left, typed, strict=False)]
                    assert all(right for right, _ in marks) == (number == 0), exercise.id
                    assert len(typed) > 1 or marks[0][1] == message, exercise.id
                left = left[len(typed) :]
            assert left == []
        if not any(map(canvas_qti.obstacle, question.parts.values())):
            carried[canvas_qti] += 1
            items = canvas_quiz(written_by(canvas_qti, tmp_path, question)).findall("section/item")
            for item, part in zip(items, question.parts.values(), strict=True):
                for number, (typed, _) in enumerate(tries(part)):
                    if part.kind == "choice":
                        is_right = canvas_accepts(item, str(part.labels.index(*typed) + 1))
                    elif part.kind == "number":
                        is_right = canvas_accepts(item, *typed)
                    else:
                        texts = [t.lower() if part.labels else decimal(t, 3) for t in typed]
                        pairs = zip(texts, canvas_boxes(item), strict=True)
                        is_right = all(text in taken for text, taken in pairs)
                    assert is_right == (number == 0), exercise.id
    assert min(carried.values()) >= 100


def one(part):
    recipe = practice.define("one", "One ]]> <b>")(
        lambda draw: ask.question("A `]]>` $x$ **y**", part, hints=[], solution="")
    )
    return recipe.draw()


def test_what_means_something_to_moodle_stays_text(tmp_path):
    awkward = r"=50% # of $\{x^{2} < a~b\}$ ~ & }"
    text = cloze_of(
        tmp_path, one(ask.choice("?", "right", mistakes=[Mistake("m", awkward, awkward)]))
    )
    (box,) = boxes(text)
    expected = to_html(awkward.replace("a~b", r"a\ b"), inline=True)
    assert sorted(box.alternatives) == [(False, expected, expected), (True, "right", "")]


def test_a_matrixs_boxes_share_its_weight(tmp_path):
    question = practice.exercise("invert-a-covariance")
    determinant, *entries = boxes(cloze_of(tmp_path, question))
    ratio = question.parts["b"].weight / question.parts["a"].weight
    assert (len(entries), sum(box.weight for box in entries)) == (4, ratio * determinant.weight)


def test_what_a_system_would_mark_wrongly_is_an_obstacle():
    third, small = ask.number("?", "1/3", tolerance=0), ask.number("?", 0.00123)
    assert "cannot be written as a short one" in moodle_xml.obstacle(third)
    assert "4 decimal places" in canvas_qti.obstacle(small)
    assert moodle_xml.obstacle(small) == canvas_qti.obstacle(ask.number("?", 0.0123)) == ""


def test_an_exercise_with_one_variant_is_written_once():
    recipe = practice.define("one", "One")(lambda draw: one(ask.number("?", 2)))
    assert len(selecting.variants(recipe, "seed", 30)) == 1


@pytest.mark.parametrize(("system", "name"), [("moodle", "q.xml"), ("canvas", "q.zip")])
def test_the_same_quiz_is_written_again_and_another_file_is_kept(tmp_path, system, name):
    plan, out = assignment_file(tmp_path), tmp_path / name
    first = course.quiz(plan, out, system=system, variants=2).path.read_bytes()
    assert course.quiz(plan, out, system=system, variants=2).path.read_bytes() == first
    with pytest.raises(ValueError, match="exists, and is not this quiz"):
        course.quiz(plan, out, system=system, variants=3)
    assert out.read_bytes() == first


@pytest.mark.parametrize(
    ("exercise", "options", "message"),
    [
        ("rank-two-controls", "--for moddle --out q.xml", "Did you mean 'moodle'"),
        ("rank-two-controls", "--for canvas --out q.xml", "Canvas imports a .zip file"),
        ("rank-two-controls", "--for moodle --out q.xml --variants 0", "from 1 to 1,000"),
        ("rank-two-control", "--for moodle --out q.xml", "Did you mean 'rank-two-controls'"),
        (
            "derive-the-whitening",
            "--for moodle --out q.xml",
            "two formulas are equal.\nNo question",
        ),
        ("write-the-ranking", "--for canvas --out q.zip", "cannot run a function"),
    ],
)
def test_a_refusal_names_the_cause(tmp_path, monkeypatch, exercise, options, message):
    monkeypatch.chdir(tmp_path)
    assert message in command("quiz", plan_of(tmp_path, exercise), *options.split(), code=1)
    assert not list(tmp_path.glob("q.*"))
