"""Due dates, penalties for late work, percentages off a total, and excused students."""

import os

import openpyxl
import pytest

from mahaedu.course.assigning.plan import read_assignment
from mahaedu.course.record import Record
from tests.support import exports
from tests.support.course import (
    Notebook,
    add_mark,
    assign_again,
    assignment_file,
    command,
    feedback,
    fill_marks,
    graded,
    grades,
    hand_in,
    open_rows,
    rows,
    set_course,
)

pytestmark = pytest.mark.usefixtures("no_handouts")

DUE = "due = 2027-01-02 10:00:00"
HELD = ("needs review", "")


def from_system(tmp_path, export, names, top=DUE):
    """A class of three, who all earn 5 out of 5 and whose files have these names."""
    course, roster = tmp_path / "course", exports.saved(tmp_path, export, "roster.csv")
    command("assign", assignment_file(tmp_path, top=top), "--roster", roster, "--out", course)
    for question_set, name in zip(Record.load(course).question_sets, names, strict=False):
        hand_in(course, "", Notebook(course / "release" / question_set.file).solve(), name)
    return course


CANVAS_NAMES = [
    "01student_4001_11_a.ipynb",
    "02student_LATE_4002_12_a.ipynb",
    "03student_LATE_4003_13_a.ipynb",
]


@pytest.fixture
def canvas(tmp_path):
    return from_system(tmp_path, exports.CANVAS, CANVAS_NAMES)


def imported(course):
    return {row["SIS Login ID"]: row["Week 1 (512)"] for row in rows(course / "canvas-import.csv")}


def test_one_row_settles_all_late_work_and_an_extension_is_an_exception(canvas):
    assert graded(canvas) == {"s1": ("graded", "5"), "s2": HELD, "s3": HELD}
    (row,) = open_rows(canvas)
    assert (row["id"], row["question"], row["why"][-7:]) == ("*", "late", "s2, s3.")
    assert "still to decide" in feedback(canvas, "s2")
    fill_marks(canvas, points="-10%")
    add_mark(canvas, "s3,late,0,You had an extension.")
    assert [score for _, score in graded(canvas).values()] == ["5", "4.5", "5"]
    assert imported(canvas) == {"": "20", "s1": "20", "s2": "18", "s3": "20"}
    assert "taken off 10% for late work" in feedback(canvas, "s2")
    assert "You had an extension." in feedback(canvas, "s3")
    assert rows(canvas / "marks.csv")[0]["points"] == "-10%"
    assert not open_rows(canvas)


def test_the_rule_and_an_extension_can_be_entered_before_the_work_arrives(tmp_path):
    course = from_system(tmp_path, exports.CANVAS, CANVAS_NAMES[:1])
    add_mark(course, "*,late,-20%\ns3,late,0")
    assert [status for status, _ in graded(course).values()] == ["graded", "missing", "missing"]
    for n in (2, 3):
        hand_in(course, f"s{n}", name=CANVAS_NAMES[n - 1])
    assert [score for _, score in graded(course).values()] == ["5", "4", "5"]


def test_with_no_due_date_the_decision_is_offered_and_nothing_waits_for_it(tmp_path):
    course = from_system(tmp_path, exports.CANVAS, CANVAS_NAMES, top="")
    assert "Late work: s2, s3. Nothing is taken off" in command("grade", course, tmp_path / "in")
    assert [row["score"] for row in grades(course).values()] == ["5"] * 3
    fill_marks(course, points="-50%")
    assert [score for _, score in graded(course).values()] == ["5", "2.5", "2.5"]


def test_a_penalty_is_never_taken_twice(canvas):
    add_mark(canvas, "*,late,-10%\ns2,total,-20%\ns3,total,3")
    assert [score for _, score in graded(canvas).values()] == ["5", "4", "3"]


@pytest.mark.parametrize(
    ("export", "name", "times"),
    [
        (
            exports.BLACKBOARD,
            "Week 1_s{n}_attempt_2027-01-02-{time}_a.ipynb",
            ["09-59-59", "10-00-40", "10-01-00"],
        ),
        (
            exports.BRIGHTSPACE,
            "7100{n}-55001 - Student 0{n} - Jan 2, 2027 {time}/a.ipynb",
            ["1205 AM", "1000 AM", "115 PM"],
        ),
    ],
)
def test_the_course_systems_time_is_compared_with_the_due_date(tmp_path, export, name, times):
    names = [name.format(n=n, time=time) for n, time in enumerate(times, start=1)]
    course = from_system(tmp_path, export, names)
    assert [status for status, _ in graded(course).values()] == ["graded", "graded", HELD[0]]
    assert "received it late, on 2027-01-02" in grades(course)["s3"]["notes"]


def test_moodles_worksheet_says_whose_work_was_late(tmp_path):
    names = [f"Student 0{n}_5{n}_assignsubmission_file/a.ipynb" for n in (1, 2, 3)]
    course = from_system(tmp_path, exports.WORKSHEET, names)
    assert "cannot tell whether these were late" in command("grade", course, tmp_path / "in")
    newer = exports.WORKSHEET.replace("Submitted", "Submitted for grading - 2 hours late", 1)
    found = graded(course, "--export", exports.saved(tmp_path, newer))
    assert list(found.values()) == [HELD, ("graded", "5"), ("graded", "5")]
    add_mark(course, "*,late,-10%")
    assert next(iter(graded(course).values())) == ("graded", "4.5")  # with no --export this time
    extended = graded(course, "--export", exports.saved(tmp_path, exports.WORKSHEET))
    assert set(extended.values()) == {("graded", "5")}


def test_a_moodle_groups_number_is_not_a_late_participants(tmp_path):
    late = exports.WORKSHEET_GROUPS.replace("Submitted", "Submitted - 1 day late", 2)
    folder = "Team {}_assignsubmission_file/a.ipynb"
    names = [folder.format("Blue_7"), folder.format("Blue_7"), folder.format("Red_51")]
    assert list(graded(from_system(tmp_path, late, names)).values()) == [
        HELD,
        HELD,
        ("graded", "5"),
    ]


def test_a_files_own_date_makes_nobody_late_or_punctual(canvas):
    punctual, late, _ = sorted((canvas.parent / "in").iterdir())
    os.utime(punctual, (4e9, 4e9))
    os.utime(late, (1e9, 1e9))
    assert list(graded(canvas).values())[:2] == [("graded", "5"), HELD]


def test_only_the_work_that_is_graded_can_be_late(canvas):
    hand_in(canvas, "s1", name="01student_LATE_4001_21_again.ipynb")
    assert graded(canvas)["s1"] == ("graded", "5")
    worse = Notebook.of(canvas, "s1").solve().type(2, a="metres")
    hand_in(canvas, "s1", worse, "01student_LATE_4001_21_again.ipynb")
    add_mark(canvas, "*,late,-10%")
    graded(canvas)
    place = next(n for n, r in enumerate(rows(canvas / "marks.csv")) if "4001_11" in r["answer"])
    fill_marks(canvas, row=place, points="1")
    assert graded(canvas)["s1"] == ("graded", "5")


@pytest.fixture
def course(tmp_path):
    course = set_course(tmp_path, 2)
    hand_in(course, "s001", Notebook.of(course, "s001").solve().type(2, a="metres"))
    return course


@pytest.mark.parametrize("typed", ["-10%", "−10%", "'-10%", '"-10,00 %"', "- 10 %"])
def test_a_percentage_off_follows_an_appeal_and_a_change_of_points(course, typed):
    add_mark(course, f"s001,total,{typed}")
    assert graded(course)["s001"] == ("graded", "3.6")
    add_mark(course, "s001,2,1")
    assert graded(course)["s001"] == ("graded", "4.5")
    assign_again(course, "points = 4", "points = 9")
    assert graded(course)["s001"] == ("graded", "9")


def test_a_percentage_typed_into_a_workbook_is_a_percentage(course):
    book = openpyxl.Workbook()
    book.active.append(["id", "question", "points"])
    book.active.append(["s001", "total", -0.125])
    book.active["C2"].number_format = "0%"
    book.save(course / "marks-ta.xlsx")
    assert graded(course)["s001"] == ("graded", "3.5")


def test_a_percentage_off_gives_no_score_for_work_that_is_missing_or_held(course):
    hand_in(course, "s001", Notebook.of(course, "s001").solve().type(1, a="not sure"))
    add_mark(course, "s001,total,-10%\ns002,total,-10%")
    assert graded(course) == {"s001": HELD, "s002": ("missing", "")}


def test_an_excused_student_has_no_score_and_is_excused_in_canvas(canvas):
    (canvas.parent / "in" / CANVAS_NAMES[2]).unlink()
    add_mark(canvas, "s2,total,EX\ns3,total,ex,Get well soon.")
    assert list(graded(canvas).values()) == [("graded", "5"), ("excused", ""), ("excused", "")]
    assert imported(canvas) == {"": "20", "s1": "20", "s2": "EX", "s3": "EX"}
    assert "Get well soon." in feedback(canvas, "s3")
    assert not open_rows(canvas)
    hand_in(canvas, "s3", name=CANVAS_NAMES[2])
    assert graded(canvas)["s3"] == HELD
    assert "(it had EX, in marks.csv)" in grades(canvas)["s3"]["notes"]


def test_a_system_that_cannot_import_an_excuse_is_told_of_it(tmp_path):
    course = from_system(tmp_path, exports.BLACKBOARD, ["s1.ipynb", "s2.ipynb"])
    add_mark(course, "s2,total,EX")
    assert "remove any score: s2." in command("grade", course, tmp_path / "in")
    assert [row["Username"] for row in rows(course / "blackboard-import.csv")] == ["s1"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("s001,total,10%", "with its minus sign"),
        ("s001,total,0%", "with its minus sign"),
        ("s001,total,-0.1", "with its minus sign"),
        ("s001,total,-101%", "The most is -100%"),
        ("*,late,10", "For no penalty, give 0"),
        ("s001,late,EX", "For no penalty, give 0"),
        ("s001,1,-10%", "Give a number"),
        ("*,total,-10%", "late for the penalty"),
    ],
)
def test_a_mark_that_could_mean_two_things_is_refused(course, row, message):
    add_mark(course, row)
    assert message in command("grade", course, course.parent / "in", code=1)


def test_two_markers_who_disagree_on_the_penalty_hold_the_late_work(canvas):
    add_mark(canvas, "*,late,-10%")
    (canvas / "marks-ta.csv").write_text("id,question,points\n*,late,-20%\n", encoding="utf-8")
    assert list(graded(canvas).values()) == [("graded", "5"), HELD, HELD]
    assert "-10% in marks.csv, line 2 and -20% in marks-ta.csv" in grades(canvas)["s2"]["notes"]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("2027-02-05", "Friday 5 February 2027 at 23:59."),
        ('"2027-02-05 17:00"', "Friday 5 February 2027 at 17:00."),
        ("2027-02-05T17:00:00+01:00", "Friday 5 February 2027 at 17:00 (UTC+01:00)."),
    ],
)
def test_the_due_date_is_shown_and_can_be_moved_without_holding_anyone(tmp_path, typed, shown):
    course = set_course(tmp_path, 1, top=f"due = {typed}")
    notebook = Notebook.of(course, "s001")
    assert f"Due on {shown}" in notebook.cells[0]["source"]
    hand_in(course, "s001", notebook)
    assign_again(course, "2027-02-05", "2027-02-12")
    assert graded(course) == {"s001": ("graded", "0")}


@pytest.mark.parametrize("typed", ['"5/2/2027"', '"Friday"', "17:00:00", "5", '"2027-02-30"'])
def test_a_due_date_that_could_be_misread_is_refused(tmp_path, typed):
    with pytest.raises(ValueError, match="due must be a date"):
        read_assignment(assignment_file(tmp_path, top=f"due = {typed}"))
