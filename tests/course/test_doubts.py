"""Zero is final only for what is certainly blank or wrong, and every file is accounted for."""

import base64
import io
import re

import pytest
from PIL import Image

from mahaedu import __version__
from mahaedu.course import files
from mahaedu.course.grading.output.pictures import LONGEST_SIDE, linked
from tests.support.course import (
    RIGHT_FUNCTION,
    Notebook,
    PageFile,
    assign_again,
    assignment_file,
    command,
    fates,
    feedback,
    fill_marks,
    graded,
    grades,
    hand_in,
    open_rows,
    set_course,
)

pytestmark = pytest.mark.usefixtures("no_handouts", "no_audits")

HELD = ("needs review", "")
WRITTEN = ("distance", "units", "written")


def picture(colour, size=(8, 8), kind="PNG"):
    content = io.BytesIO()
    Image.new("RGB", size, colour).save(content, kind)
    return base64.b64encode(content.getvalue()).decode()


def asked(course):
    return [(row["id"], row["question"], row["answer"]) for row in open_rows(course)]


def test_one_row_settles_unreadable_answers_that_are_alike(tmp_path):
    course = set_course(tmp_path, 5)
    typed = ["no idea", "No  idea", "about 40ish", "about 40ish"]
    for n, text in enumerate(typed, start=1):
        hand_in(course, f"s00{n}", Notebook.of(course, f"s00{n}").solve().type(1, b=text))
    assert [*graded(course).values()][:4] == [HELD] * 4
    # The same number is not the same answer, as each student has numbers of their own.
    assert asked(course) == [
        ("s001 and 1 more", "1(b)", "no idea"),
        ("s003", "1(b)", "about 40ish"),
        ("s004", "1(b)", "about 40ish"),
    ]
    assert grades(course)["s001"]["points_so_far"] == "3"
    fill_marks(course, points="0", comment="Take the root of (a).")
    fill_marks(course, row=1, points="2")
    hand_in(course, "s005", PageFile(course, "s005").solve().type(1, b="no idea"), "s005.json")
    assert [score for _, score in graded(course).values()] == ["3", "3", "5", "", "3"]
    assert "Take the root of (a)." in feedback(course, "s002")


def test_a_part_that_may_follow_from_an_unreadable_one_is_held_too(tmp_path):
    course = set_course(tmp_path, 1)
    hand_in(course, "s001", Notebook.of(course, "s001").type(1, a="nine-ish", b="3"))
    graded(course)
    assert [question for _, question, _ in asked(course)] == ["1(a)", "1(b)"]


def failed(notebook):
    notebook.put(1, b="root(x)").answer_cell(1)["outputs"] = [{"ename": "NameError"}]


def python_power(notebook):
    line = 'Recorded for question 1 (): {"b": "1"}'
    notebook.put(1, b="2^3").answer_cell(1)["outputs"] = [{"text": line}]


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        (lambda n: n.put(1, b="root(x)"), "root(x)"),
        (failed, "root(x)"),
        (python_power, "2 ^ 3"),
        (lambda n: n.add('sheet.answer(1, b="0.5")', -1), "answers it twice"),
        (lambda n: n.type(1, b="").add("(b) is 31.4", 4, "markdown"), "(b) is 31.4"),
        (lambda n: n.type(1, b="").add("print(D2 ** 0.5)", 4), "print(D2 ** 0.5)"),
        (lambda n: n.put(1, b='"",  # 31.4'), "# 31.4"),
        (lambda n: n.type(1, b="").add("Question 1: D is 31.4", -2, "markdown"), "D is 31.4"),
        (lambda n: n.answer_cell(2).update(source='sheet.answer(2, "none")'), '"none"'),
    ],
)
def test_what_may_be_right_is_held_with_the_text(tmp_path, change, shown):
    course = set_course(tmp_path, 1)
    notebook = Notebook.of(course, "s001").solve()
    change(notebook)
    hand_in(course, "s001", notebook)
    assert graded(course) == {"s001": HELD}
    (row,) = open_rows(course)
    assert shown in row["answer"] + row["why"]


def test_what_is_certainly_blank_is_a_final_zero(tmp_path):
    course = set_course(tmp_path, 3, "distance", "units", "norm", "written")
    notebook = Notebook.of(course, "s001").type(2, a="none")
    notebook.add("A note on units.", 5, "markdown").add("%pip install x\nimport math")
    hand_in(course, "s001", notebook.write("Because."))
    hand_in(course, "s002", Notebook.of(course, "s002").run_functions())
    hand_in(course, "s003", PageFile(course, "s003"), "s003.json")
    assert graded(course) == {"s001": HELD, "s002": ("graded", "0"), "s003": ("graded", "0")}
    assert asked(course) == [("s001", "4", "Because.")]


@pytest.mark.parametrize(
    ("text", "position", "kind"),
    [
        ("To remove the units.", -2, "markdown"),
        ("To remove the units.", -1, "markdown"),
        ("To remove the units.", 99, "raw"),
        ("To remove the units.", 0, "markdown"),
        ("To remove the units.", -4, "markdown"),
        ("# To remove the units, as in the worksheet.", -2, "code"),
        ("# To remove the units, as in the worksheet.", -4, "code"),
    ],
)
def test_a_written_answer_in_a_new_cell_reaches_the_marker(tmp_path, text, position, kind):
    course = set_course(tmp_path, 1, *WRITTEN)
    hand_in(course, "s001", Notebook.of(course, "s001").solve().add(text, position, kind))
    assert graded(course) == {"s001": HELD}
    assert asked(course) == [("s001", "3", text)]


def test_a_prompt_is_never_taken_for_the_answer(tmp_path):
    prompt = "Look at your answer to question 1.\\n\\nYour answer to question 3: keep it short."
    plan = assignment_file(tmp_path, *WRITTEN, top='instructions = "Work alone."')
    course = set_course(tmp_path, 3, *WRITTEN, top='instructions = "Work alone."')
    assign_again(course, "Why whiten?", prompt)
    hand_in(course, "s001")
    hand_in(course, "s002", Notebook.of(course, "s002").solve().write("It grew."))
    assign_again(course, prompt, "Reworded.")
    assign_again(course, "Work alone.", "Work in pairs.")
    assign_again(course, "Week 1", "First week")
    assert "Reworded." in plan.read_text("utf-8")
    assert graded(course) == {"s001": ("graded", "5"), "s002": HELD, "s003": ("missing", "")}
    assert asked(course) == [("s002", "3", "It grew.")]


def attached(course, content):
    notebook = Notebook.of(course, "s001").solve().write("![a](attachment:a.png)")
    notebook.cell("attachment:")["attachments"] = {"a.png": {"image/png": content}}
    hand_in(course, "s001", notebook)


def inline(course, content):
    text = f"![a](data:image/png;base64,{content})"
    hand_in(course, "s001", Notebook.of(course, "s001").solve().write(text))


def in_page(course, content):
    work = PageFile(course, "s001").solve().write("", f"data:image/png;base64,{content}")
    hand_in(course, "s001", work, "s001.json")


def beside(course, content):
    path = hand_in(course, "s001", name="my work/work.ipynb")
    path.with_name("photo.png").write_bytes(base64.b64decode(content))


@pytest.mark.parametrize("send", [attached, inline, in_page, beside])
def test_a_picture_reaches_the_marker_and_a_new_one_is_marked_anew(tmp_path, send):
    course = set_course(tmp_path, 1, *WRITTEN)
    send(course, picture("red"))
    assert graded(course) == {"s001": HELD}
    page = (course / "marking.html").read_text(encoding="utf-8")
    (address,) = re.findall('<img src="(.*?)"', page)
    assert (course / address).read_bytes() == base64.b64decode(picture("red"))
    fill_marks(course, points="2")
    assert graded(course) == {"s001": ("graded", "7")}
    send(course, picture("blue"))
    assert graded(course) == {"s001": HELD}


def test_a_large_picture_is_made_smaller_and_a_damaged_one_is_left_out(tmp_path):
    (tmp_path / "a").write_text(
        f"data:image/bmp;base64,{picture('red', (3200, 200), 'BMP')}", "ascii"
    )
    (tmp_path / "b").write_text("data:image/heic;base64,AAAA", "ascii")
    with Image.open(tmp_path / linked(tmp_path / "a", tmp_path).pictures[0][0]) as small:
        assert small.size == (LONGEST_SIDE, 100)
    assert linked(tmp_path / "b", tmp_path).pictures == ()


@pytest.fixture
def numbered(tmp_path):
    roster, course = tmp_path / "roster.csv", tmp_path / "course"
    roster.write_text("id,name\n1,Student 01\n2,Student 02\n3,Student 03\n", "utf-8")
    command("assign", assignment_file(tmp_path), "--roster", roster, "--out", course)
    return course


def test_a_name_that_only_looks_like_a_course_systems_or_an_id_misleads_nobody(numbered):
    hand_in(numbered, "1", name="1/first.ipynb")
    hand_in(numbered, "2", name="1/second.ipynb")
    hand_in(numbered, "3", name="week_1_2027_final.ipynb")
    assert graded(numbered) == dict.fromkeys("123", ("graded", "5"))
    assert set(fates(numbered).values()) == {"Graded."}


def test_a_copy_filed_under_another_id_is_offered_to_its_owner(numbered):
    hand_in(numbered, "1")
    hand_in(numbered, "2", name="1/work.ipynb")
    assert [*graded(numbered).values()] == [("graded", "5"), HELD, ("missing", "")]
    assert asked(numbered) == [("2", "file", "1/work.ipynb")]
    fill_marks(numbered, points="1")
    assert graded(numbered)["2"] == ("graded", "5")


def test_a_damaged_file_beside_a_sound_one_may_be_the_later(numbered):
    path = hand_in(numbered, "1", name="1/draft.ipynb")
    path.with_name("final.ipynb").write_bytes(path.read_bytes()[:900])
    assert graded(numbered)["1"] == ("unreadable", "")
    fill_marks(numbered, points="1")
    assert graded(numbered)["1"] == ("graded", "5")


def test_every_file_is_named_with_what_became_of_it(numbered):
    work = hand_in(numbered, "1").read_bytes()
    inside = {"again.ipynb": work, "notes.txt": b"", "__MACOSX/._again.ipynb": b""}
    more = {"1.zip": files.zipped(inside), "readme.pdf": b"%PDF", "2.pdf": b"%PDF", ".hidden": b""}
    for name, content in more.items():
        (numbered.parent / "in" / name).write_bytes(content)
    assert "Not graded: readme.pdf." in command("grade", numbered, numbered.parent / "in")
    assert {name: fate.split(":")[0] for name, fate in fates(numbered).items()} == {
        "1.ipynb": "Graded.",
        "1.zip/again.ipynb": "The same answers as 1.ipynb.",
        **dict.fromkeys(["1.zip/notes.txt", "1.zip/__MACOSX/._again.ipynb"], "Not graded"),
        **dict.fromkeys(["readme.pdf", "2.pdf", ".hidden"], "Not graded"),
    }


def test_a_photo_whose_name_holds_an_id_goes_to_that_student(tmp_path):
    course = set_course(tmp_path, 2, *WRITTEN)
    hand_in(course, "s001")
    hand_in(course, "s002").with_name("s002_q3.jpg").write_bytes(b"a photo")
    assert graded(course) == {"s001": ("graded", "5"), "s002": HELD}


def test_a_photo_that_names_nobody_holds_the_blank_written_answers(tmp_path):
    course = set_course(tmp_path, 2, *WRITTEN)
    hand_in(course, "s001")
    photo = hand_in(course, "s002").with_name("IMG_4471.jpg")
    photo.write_bytes(b"a photo")
    assert graded(course) == {"s001": HELD, "s002": HELD}
    (row,) = open_rows(course)
    assert "IMG_4471.jpg" in row["answer"]
    fill_marks(course, points="0")
    assert graded(course) == {"s001": ("graded", "5"), "s002": ("graded", "5")}
    photo.rename(photo.with_name("s002 IMG_4471.jpg"))
    assert graded(course) == {"s001": ("graded", "5"), "s002": HELD}


def test_a_wrong_value_is_held_if_its_inputs_were_worked_out_again(tmp_path):
    course = set_course(tmp_path, 2)
    for student, position in [("s001", 2), ("s002", -2)]:  # Below it, d is for something else.
        notebook = Notebook.of(course, student).solve().put(1, b="root").add("root = d**0.5")
        notebook.add("d = 9", position).cell("d = 9")["execution_count"] = 7
        line = f'Recorded for question 1 (): {{"b": "1", "mahaedu": "{__version__}"}}'
        notebook.answer_cell(1).update(outputs=[{"text": line}], execution_count=5)
        said = command("check", hand_in(course, student, notebook), code=int(position > 0))
        assert ("UNSAVED" in said) == (position > 0)
    assert graded(course) == {"s001": HELD, "s002": ("graded", "3")}


def test_a_later_attempt_replaces_no_photo_and_a_blank_one_replaces_nothing(tmp_path):
    course = set_course(tmp_path, 2, *WRITTEN)
    folder = "7100{0}-55001 - Student 00{0} - Jan {1}, 2027 915 AM/work.ipynb"
    hand_in(course, "s001", name=folder.format(1, 2))
    hand_in(course, "s001", Notebook.of(course, "s001"), folder.format(1, 3))
    first = hand_in(course, "s002", Notebook.of(course, "s002").type(2, a="?"), folder.format(2, 2))
    first.with_name("photo.jpg").write_bytes(b"a photo")
    hand_in(course, "s002", name=folder.format(2, 3))
    assert graded(course) == {"s001": ("graded", "5"), "s002": HELD}
    assert [question for _, question, _ in asked(course)] == ["3"]


def test_words_that_name_a_blank_question_hold_it_wherever_they_are(tmp_path):
    course = set_course(tmp_path, 3, "distance", "units", "norm", "written")
    page = PageFile(course, "s001").solve().type(2, a="").write("For question 2, none.")
    hand_in(course, "s001", page, "s001.json")
    for student, line in [("s002", "# Question 4: because."), ("s003", "q4 = 0  # A variable.")]:
        notebook = Notebook.of(course, student).solve().define(f"{line}\n{RIGHT_FUNCTION}")
        hand_in(course, student, notebook.run_functions())
    graded(course)
    assert [row[:2] for row in asked(course)] == [("s001", "2"), ("s001", "4"), ("s002", "4")]
