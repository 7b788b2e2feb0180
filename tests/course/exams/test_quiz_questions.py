"""Vectors, orderings, pools, uploads and an instructor's files in a quiz."""

import base64
import io
import re
import shutil
import zipfile
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from itertools import permutations
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image

from mahaedu import course
from mahaedu.course.exams import blanks, drawing, moodle_xml
from mahaedu.course.exams.answers import ranges
from mahaedu.practice import ask
from tests.support.quizzes import (
    boxes,
    canvas_boxes,
    canvas_kind,
    canvas_points,
    canvas_quiz,
    moodle_categories,
)

RUBRIC = (
    '[[question.rubric]]\ncriterion = "Reason"\nlevels = [[3, "Names <confounding>"], [0, "No"]]'
)


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a quiz of these questions, and give what the command says and the file's content."""
    monkeypatch.setenv("MAHAEDU_CACHE", str(tmp_path / "cache"))
    shutil.copyfile(Path(__file__).with_name("quiz_exercises.py"), tmp_path / "own.py")
    (tmp_path / "lake data+é.dat").write_bytes(b"depth\n12\n")
    for width, name in enumerate(["map", "right", "clue", "solved", "rules"], start=1):
        Image.new("RGB", (width, 1)).save(tmp_path / f"{name}.png")

    def written(system, *questions, top="", variants=6):
        tables = "".join(f"[[question]]\n{question}\n" for question in questions)
        plan = f'title = "Quiz"\nexercises = "own.py"\n{top}\n{tables}'
        (tmp_path / "quiz.toml").write_text(plan, encoding="utf-8")
        out = tmp_path / {"canvas": "quiz.zip", "moodle": "quiz.xml"}[system]
        done = course.quiz(tmp_path / "quiz.toml", out, system=system, variants=variants)
        return repr(done), (canvas_quiz if system == "canvas" else moodle_categories)(out)

    return written


def text_of(question):
    return question.findtext("questiontext/text") or question.findtext(".//mattext")


@pytest.mark.slow
def test_canvas_carries_300_of_the_chapters_400_points(tmp_path, monkeypatch):
    monkeypatch.setattr(drawing, "private_seed", lambda plan: "the same in every run")
    carried = named = 0
    for number in range(1, 21):
        out = tmp_path / f"{number}.zip"
        done = course.quiz(f"chapter{number}", out, system="canvas", variants=3)
        carried += canvas_points(canvas_quiz(out))
        named += sum(map(float, re.findall(r"Left out .*, ([\d.]+) points?:", repr(done))))
    assert carried >= 300
    assert carried + named == pytest.approx(400)


def test_a_matrix_is_four_blanks_in_canvas(write):
    _, quiz = write("canvas", 'exercise = "matrix"\npoints = 2')
    (item,) = quiz.iter("item")
    assert canvas_kind(item) == "fill_in_multiple_blanks"
    assert "three significant figures" in text_of(item)
    right = [
        "0.5 .5 0.50 0.500 +.5 1/2",
        "-2 −2 -2.0 -2.00 -2.",
        "0 0.0 0.00 -0",
        ".667 0.6667 2/3",
    ]
    wrong = ["5 -0.5 0.05 0.501", "2 -2.01 -20 -.2", "0.001 . -", "0.67 0.666 0.7 0.668 3/2"]
    for taken, good, bad in zip(canvas_boxes(item), right, wrong, strict=True):
        assert taken >= set(good.split())
        assert taken.isdisjoint(bad.split())


def ways_to_type(number):
    """As it is rounded, with each zero at its end left off in turn, and with no zero in front."""
    texts = [f"{number:f}"]
    while "." in texts[-1] and texts[-1][-1] in "0.":
        texts.append(texts[-1][:-1])
    texts += [re.sub(r"^(-?)0(\.\d)", r"\1\2", text) for text in texts]
    return {*texts, *(text.replace("-", "−") for text in texts if number)}


@settings(deadline=None, max_examples=300)
@given(
    st.fractions(-20_000, 20_000, max_denominator=5_000),
    st.sampled_from([1, 100, 100_000]),
    st.sampled_from([None, None, 0.002, 0.05, 0.1, 1, 50]),
)
@example(Fraction(3, 16), 1, None)  # halfway between 0.187 and 0.188
@example(Fraction(9_996), 100_000, None)  # rounds up to 0.100
@example(Fraction(-12_350), 1, None)
@example(Fraction(-1), 100_000, 0.1)  # rounds to zero
def test_a_blank_takes_all_that_the_instruction_allows_and_nothing_wrong(value, divisor, tolerance):
    value /= divisor
    part = ask.array("?", [str(value), 1], tolerance=tolerance)
    taken = blanks.spellings(ranges(part, part.answer)[0], tolerance)
    exact = Decimal(value.numerator) / value.denominator
    for rounding in (ROUND_HALF_UP, ROUND_HALF_DOWN):
        if tolerance:
            step = Decimal(re.search(r"nearest ([\d.]*\d)", blanks.instruction(tolerance))[1])
            rounded = (exact / step).quantize(1, rounding) * step
        else:
            rounded = Context(3, rounding).plus(exact)
            rounded = rounded.quantize(Decimal(10) ** (rounded.adjusted() - 2))
        assert ways_to_type(rounded) <= set(taken)
    allowed = tolerance or (5 * Fraction(10) ** (exact.adjusted() - 3) if value else 0)
    assert all(abs(Fraction(t.replace("−", "-")) - value) <= allowed * 1.00001 for t in taken)


@pytest.mark.parametrize("system", ["canvas", "moodle"])
def test_an_ordering_is_a_drop_down_for_each_place(write, system):
    _, quiz = write(system, 'exercise = "order"\npoints = 3')
    for question in quiz.iter("item") if system == "canvas" else next(iter(quiz.values())):
        text = text_of(question)
        label = {w: x for x, w in re.findall(r"<strong>(\w)\.</strong>.* (\w+)</li>", text)}
        for order in permutations("ABC"):
            if system == "canvas":
                assert canvas_kind(question) == "multiple_dropdowns"
                marks = [
                    {x.lower()} == box for x, box in zip(order, canvas_boxes(question), strict=True)
                ]
            else:
                assert {box.kind for box in boxes(text)} == {"MULTICHOICE"}
                marks = [box.mark(x)[0] for x, box in zip(order, boxes(text), strict=True)]
            assert marks == [
                x == label[w] for x, w in zip(order, ["first", "next", "last"], strict=True)
            ]


def test_a_part_that_cannot_be_marked_leaves_the_others(write):
    said, quiz = write("canvas", 'exercise = "mixed"\npoints = 6')
    assert "part of question 1 (mixed part a), 3 points: Canvas cannot mark it" in said
    assert [group.findtext(".//points_per_item") for group in quiz] == ["1.5", "1.5"]
    said, categories = write("moodle", 'exercise = "mixed"\npoints = 6')
    assert "add up to 3 points, out of 6" in said
    ((name, (question,)),) = categories.items()
    assert name.endswith("(3 points)")
    assert "Code it." in text_of(question)
    first, second = boxes(text_of(question))
    assert (first.mark(8)[0], second.mark(5)[0], first.weight) == (True, True, second.weight)


def test_moodle_draws_each_exercise_of_a_pool_equally_often(write):
    said, categories = write("moodle", 'one_of = ["two", "three", "fixed", "mixed"]\npoints = 6')
    assert "Question 1 is not drawn from mixed" in said
    ((name, questions),) = categories.items()
    assert name.endswith("(6 points)")
    assert [len(boxes(text_of(question))) for question in questions] == [2, 2, 3, 3, 1, 1]


def test_canvas_gives_everyone_the_same_points_from_a_pool_with_different_parts(write):
    said, quiz = write("canvas", 'one_of = ["two", "three"]\npoints = 6')
    assert "only as many parts as the shortest variant has: question 1" in said
    assert canvas_points(quiz) == 6
    texts = [[text_of(item) for item in group.iter("item")] for group in quiz]
    asked = [
        {(re.search(r"In (\w+)", t)[1], re.findall(r"n\+\d", t)[-1]) for t in g} for g in texts
    ]
    assert asked == [
        {("two", "n+0"), ("three", "n+0")},
        {("two", "n+1"), ("three", "n+1"), ("three", "n+2")},
    ]


def test_an_upload_asks_for_a_file_and_only_the_marker_sees_its_rubric(write):
    question = f'written = "Your report."\nupload = true\n{RUBRIC}'
    said, quiz = write("canvas", question)
    assert (canvas_kind(quiz.find("item")), canvas_points(quiz)) == ("file_upload", 3)
    assert "no place for a rubric" in said
    assert b"confounding" not in ElementTree.tostring(quiz)
    ((essay,),) = write("moodle", question)[1].values()
    fields = ["responseformat", "responserequired", "attachmentsrequired", "defaultgrade"]
    assert list(map(essay.findtext, fields)) == ["noinline", "0", "1", "3"]
    holding = [e.tag for e in essay if "3: Names &lt;confounding&gt;" in e.findtext("text", "")]
    assert holding == ["graderinfo"]


LAKES = 'exercise = "lakes"\npoints = 2'
RULES = 'instructions = "![Rules](rules.png)"'
MANY = "m\n" + "".join(f"{n}\n" for n in range(900))


def described(content):
    """A picture's width, which says which it is, or a data file's text."""
    return Image.open(io.BytesIO(content)).width if b"PNG" in content else content.decode()


def addresses(html):
    return [unquote(address) for address in re.findall(r'(?:src|href)="([^"]*)"', html)]


def test_pictures_and_data_reach_moodle(write):
    def shown(field):
        held = {f"@@PLUGINFILE@@{f.get('path')}{f.get('name')}": f.text for f in field.iter("file")}
        assert set(held) == set(addresses(field.findtext("text")))
        return {described(base64.b64decode(text)) for text in held.values()}

    (instructions,), questions = write("moodle", LAKES, top=RULES)[1].values()
    assert shown(instructions.find("questiontext")) == {5}
    assert len(questions) == 6
    for question in questions:
        deepest = re.search(r">(10\d\d)</td>", text_of(question))[1]
        number, choice = boxes(text_of(question))
        assert number.mark(deepest)[0]
        assert "PLUGINFILE" not in str(choice)  # Moodle gives a box no files
        expected = {1, 2, "depth\n12\n", f"depth\n{deepest}\n7\n", MANY}
        assert shown(question.find("questiontext")) == expected
        assert shown(question.find("generalfeedback")) >= {3, 4}


def test_pictures_and_data_reach_canvas(write, tmp_path):
    _, quiz = write("canvas", LAKES, top=RULES)
    with zipfile.ZipFile(tmp_path / "quiz.zip") as archive:
        listed = ElementTree.fromstring(archive.read("imsmanifest.xml")).findall(".//{*}file")
        held = {f"$IMS-CC-FILEBASE$/{f.get('href')}": archive.read(f.get("href")) for f in listed}

    def shown(element):
        html = "".join(text.text for text in element.iter("mattext"))
        return {described(held[address]) for address in addresses(html)}

    assert shown(quiz.find("item")) == {5}
    for item in quiz.findall("section")[1].iter("item"):
        deepest = re.search(r">(10\d\d)</td>", text_of(item))[1]
        expected = {1, 2, "depth\n12\n", f"depth\n{deepest}\n7\n", MANY}
        assert shown(item.find("presentation")) == expected
        assert shown(item) == expected | {3, 4}


def test_what_is_too_large_is_refused(write, tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="Q01 Written answer” is too long for Canvas"):
        write("canvas", f'written = "{"word " * 4_000}"\npoints = 1')
    monkeypatch.setattr(moodle_xml, "MAX_FILE_BYTES", 10_000)
    with pytest.raises(ValueError, match="Ask for fewer with --variants"):
        write("moodle", LAKES)
    assert not [*tmp_path.glob("quiz.zip"), *tmp_path.glob("quiz.xml")]
