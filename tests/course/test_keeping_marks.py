"""No mark is lost or ignored in silence, and none goes to the wrong student."""

import json
import re

import pytest

from mahaedu.course import files
from mahaedu.course.grading.marks.decisions import Decisions, Subject
from mahaedu.course.grading.marks.marks_file import read_marks
from mahaedu.course.record import Record
from mahaedu.course.templating import typeset
from tests.support.course import (
    Notebook,
    PageFile,
    add_mark,
    assign_again,
    command,
    fill_marks,
    graded,
    grades,
    hand_in,
    open_rows,
    roster_file,
    rows,
    set_course,
)

pytestmark = pytest.mark.usefixtures("no_handouts")

HELD = ("needs review", "")
WRITTEN = ("distance", "units", "written")


def said(course, **options):
    return command("grade", course, course.parent / "in", **options)


def written_by(folder, count):
    folder.mkdir(exist_ok=True)
    course = set_course(folder, count, *WRITTEN)
    for student in (f"s{n:03}" for n in range(1, count + 1)):
        hand_in(course, student, Notebook.of(course, student).solve().write(f"{student} says."))
    graded(course)
    return course


def save(path, table):
    path.write_bytes(files.csv_file([list(table[0]), *(list(row.values()) for row in table)]))


def scores(course):
    return [score for _, score in graded(course).values()]


@pytest.mark.parametrize("name", ["marks-ta1.csv", "marks-ta1 (1).csv"])
def test_marks_that_a_replaced_file_has_lost_are_kept_and_reported(tmp_path, name):
    course = written_by(tmp_path, 3)
    first, second, third = (row | {"points": "2"} for row in open_rows(course))
    override = dict.fromkeys(first, "") | {"id": "s001", "question": "2", "points": "0"}
    save(course / "marks-ta1.csv", [first, second, third, override])
    assert scores(course) == ["6", "7", "7"]
    (course / "marks-ta1.csv").unlink()
    save(course / name, [third | {"points": "1"}])
    lost = "lost marks that it had before: s001 question 3, s002 question 3, s001 question 2."
    assert lost in said(course)
    assert scores(course) == ["6", "7", "6"]
    # An emptied row withdraws a mark, and a row that has moved to another file is not lost.
    save(course / name, [third, second | {"points": ""}, override | {"points": ""}])
    save(course / "marks-ta2.csv", [first])
    assert "lost" not in said(course)
    assert scores(course) == ["7", "", "7"]


def test_a_row_whose_mistyped_id_is_put_right_is_not_lost(tmp_path):
    course = written_by(tmp_path, 1)
    for student, is_stray in [("s0o1", True), ("s001", False)]:
        (course / "marks-ta1.csv").write_text(f"id,question,points\n{student},3,1\n", "utf-8")
        told = said(course)
        assert ("no student has" in told, "lost" in told) == (is_stray, False)


def test_a_row_deleted_from_marks_csv_is_reported_and_can_be_restored(tmp_path):
    course = written_by(tmp_path, 1)
    before = (course / "marks.csv").read_bytes()
    add_mark(course, "s001,1,3,A slip")
    graded(course)
    (course / "marks.csv").write_bytes(before)
    assert "Deleted from marks.csv, and no longer counted: s001 question 1." in said(course)
    assert "Deleted" not in said(course)
    assert [row["comment"] for row in rows(course / "removed-marks.csv")] == ["A slip"]


@pytest.mark.parametrize("later", ["s001-final.json", "s001/2.json", "week-1-s001 (1).json"])
@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda work: work[:9], lambda work: work.decode().encode("utf-16"), None],
)
def test_a_damaged_later_answers_file_holds_the_grade(tmp_path, later, damage):
    course = set_course(tmp_path, 1)
    work = hand_in(course, "s001", PageFile(course, "s001").solve(), "s001/1.json").read_bytes()
    with (tmp_path / "in" / later).open("wb") as file:
        file.write(damage(work)) if damage else file.truncate(50_000_001)
    assert graded(course) == {"s001": ("unreadable", "")}


@pytest.mark.parametrize(
    "attempt",
    [
        "71001-55001 - Student 001 - Jan {}, 2027 915 AM/work.json",
        "Week 1_s001_attempt_2027-01-0{}-09-15-00_work.json",
    ],
)
@pytest.mark.parametrize("kept", [0, 9, -9])
def test_a_damaged_later_attempt_in_a_course_system_holds_the_grade(tmp_path, attempt, kept):
    course = set_course(tmp_path, 1)
    work = PageFile(course, "s001").solve()
    hand_in(course, "s001", work, attempt.format(2))
    hand_in(course, "s001", work, attempt.format(3)).write_bytes(work.bytes()[:kept])
    assert graded(course) == {"s001": ("unreadable", "")}


def test_a_total_is_held_when_an_appeal_changes_a_question(tmp_path):
    course = set_course(tmp_path, 1)
    hand_in(course, "s001", Notebook.of(course, "s001").solve().type(2, a="metres"))
    add_mark(course, "s001,total,3,Late")
    assert scores(course) == scores(course) == ["3"]
    add_mark(course, "s001,2,1,Appeal upheld")
    assert "Held: s001. The student's marks on the questions have changed" in said(course)
    (row,) = open_rows(course)
    assert "They added up to 4 then. The marks add up to 5 so far." in row["why"]
    fill_marks(course, row=2, points="4")
    assert scores(course) == scores(course) == ["4"]
    fill_marks(course, row=1, points="0.5")
    assert graded(course) == {"s001": HELD}


def test_marks_for_a_student_with_no_file_bring_a_complaint_until_a_total_is_set(tmp_path):
    course = set_course(tmp_path, 2)
    hand_in(course, "s001")
    add_mark(course, "s002,1,4,On paper\ns002,2,1")
    complaint = "Not counted: s002 question 1, s002 question 2. No file was accepted for s002"
    assert complaint in said(course)
    assert complaint in said(course)
    assert "has no file to grade" in grades(course)["s002"]["notes"]
    for page in ("report.html", "marking.html"):
        assert "has no file to grade" in (course / page).read_text("utf-8")
    fill_marks(course, row=2, points="5")
    assert "Not counted" not in said(course)
    assert grades(course)["s002"]["score"] == "5"
    typed = [(row["question"], row["points"], row["comment"]) for row in rows(course / "marks.csv")]
    assert typed == [("1", "4", "On paper"), ("2", "1", ""), ("total", "5", "")]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "s001,Student 01,none@x.org\ns002,Student 02,b@x.org",
            "s003,Student 03,none@x.org\ns002,Student 02,b@x.org",
        ),
        ("s001,,none@x.org\ns002,,b@x.org", "s003,,none@x.org\ns002,,b@x.org"),
        ("s001,,none@x.org\ns002,,none@x.org", "s003,,none@x.org\ns002,,none@x.org"),
    ],
)
def test_a_joiner_with_a_leavers_placeholder_email_is_a_new_student(tmp_path, before, after):
    course = set_course(tmp_path, 2)
    for listed in (before, after):
        (tmp_path / "roster.csv").write_text(f"id,name,email\n{listed}\n", "utf-8")
        assign_again(course)
    assert [each.student for each in Record.load(course).question_sets] == ["s001", "s002", "s003"]
    hand_in(course, "s001")
    assert graded(course)["s003"] == ("missing", "")


def test_a_corrected_id_is_announced(tmp_path):
    course = set_course(tmp_path, 1)
    roster = tmp_path / "roster.csv"
    roster.write_text(roster.read_text("utf-8").replace("s001,", "x9,"), "utf-8")
    assert "s001 is now x9" in assign_again(course)


VARYING = """
from itertools import count
from mahaedu.practice import ask, define
drawn = count()
@define("varies", "Varies")
def varies(draw):
    parts = [ask.number("?", 7) for _ in range(1 + next(drawn) % 3)]
    return ask.question("Say.", *parts, hints=[], solution="So.")
"""


def test_an_exercise_whose_number_of_parts_varies_can_be_marked(tmp_path):
    (tmp_path / "own.py").write_text(VARYING, "utf-8")
    plan, course = tmp_path / "plan.toml", tmp_path / "course"
    question = '[[question]]\nexercise = "varies"\npoints = 6'
    plan.write_text(f'title = "Week 1"\nexercises = "own.py"\n{question}', "utf-8")
    command("assign", plan, "--roster", roster_file(tmp_path, 3), "--out", course)
    for student in ("s001", "s002", "s003"):
        work = PageFile(course, student)
        work.type(1, **dict.fromkeys(work.questions[0].parts, f"ask {student}"))
        hand_in(course, student, work, f"{student}.json")
    graded(course)
    save(course / "marks.csv", [row | {"points": "1"} for row in open_rows(course)])
    assert sorted(scores(course)) == ["1", "2", "3"]


def test_two_chosen_files_are_named_and_one_new_choice_settles_it(tmp_path):
    course = set_course(tmp_path, 1)
    hand_in(course, "s001", name="final.ipynb")
    hand_in(course, "s001", Notebook.of(course, "s001").type(2, a="none"), "draft.ipynb")
    graded(course)
    for name, row in zip(["ta1", "ta2"], open_rows(course), strict=True):
        save(course / f"marks-{name}.csv", [row | {"points": "1"}])
    assert "Held: s001. More than one file was chosen." in said(course)
    assert "draft.ipynb in marks-ta1.csv, line 2 and final" in open_rows(course)[0]["why"]
    fill_marks(course, row=1, points="1")
    assert graded(course) == {"s001": ("graded", "5")}


def test_the_report_counts_a_settled_doubt_as_marked_by_hand(tmp_path):
    def table():
        page = (course / "report.html").read_text("utf-8").partition("<h2>Question 1")[2]
        page = page.partition("</table>")[0]
        headings = re.findall('<th class="number">(.*?)</th>', page)
        return dict(
            zip(headings, re.findall(r'number">(\d+)<', page.partition("(b)")[2]), strict=True)
        )

    course = set_course(tmp_path, 1)
    hand_in(course, "s001", Notebook.of(course, "s001").solve().type(1, b="no idea"))
    graded(course)
    assert (table()["Held"], table()["Marked by hand"]) == ("1", "0")
    fill_marks(course, points="0")
    graded(course)
    assert (table().get("Held"), table()["Marked by hand"]) == (None, "1")


def test_another_weeks_marks_file_is_named_and_none_of_it_counts(tmp_path):
    last_week, course = written_by(tmp_path / "a", 1), written_by(tmp_path / "b", 1)
    fill_marks(last_week, points="2")
    add_mark(last_week, "*,2,0")
    graded(last_week)
    save(course / "marks-old.csv", rows(last_week / "marks.csv"))
    from_page = {"id": "*", "question": "9", "points": "0", "assignment": "mahaedu-0123"}
    save(course / "marks-ta1.csv", [from_page])
    told = said(course)
    assert "marks-old.csv is from another assignment" in told
    assert "marks-ta1.csv is from another assignment" in told
    assert (grades(course)["s001"]["q2"], "no student" in told) == ("1", False)
    (course / "marks-old.csv").replace(course / "marks.csv")
    assert "marks.csv is from another assignment" in said(course, code=1)


def test_another_weeks_file_that_replaces_a_markers_loses_no_mark(tmp_path):
    course = set_course(tmp_path, 1)
    hand_in(course, "s001")
    save(course / "marks-ta1.csv", [{"id": "s001", "question": "2", "points": "0"}])
    assert scores(course) == ["4"]
    other = {"id": "s001", "question": "9", "points": "1", "assignment": "mahaedu-0123"}
    save(course / "marks-ta1.csv", [other])
    assert "lost marks that it had before: s001 question 2" in said(course)
    assert scores(course) == ["4"]


def test_asking_about_a_mark_changes_no_row(tmp_path):
    (tmp_path / "marks.csv").write_text("id,question,points\n007,1,2\n", "utf-8")
    table = read_marks(tmp_path / "marks.csv", ["1"]).rows
    before = json.dumps([row.cells for row in table])
    decisions, subject = Decisions(table, {"7": "key"}), Subject("key", "7", "1", "work", 4)
    assert decisions.on(subject) == decisions.on(subject)
    assert decisions.on(subject).edits[0].basis == subject.basis
    assert json.dumps([row.cells for row in table]) == before


@pytest.mark.parametrize("kind", ["aligned", "gathered", "align", "equation*"])
def test_equations_on_several_lines_are_typeset(kind):
    block = rf"\begin{{{kind}}} a &= b \\ &= c \end{{{kind}}}"
    assert typeset(f"$${block}$$").count("<mtr>") == 2
    assert typeset(block).count("<mtr>") == (0 if kind.endswith("ed") else 2)


@pytest.mark.parametrize("kind", [PageFile, Notebook.of])
def test_the_marker_sees_past_a_per_cent_sign_and_is_told_of_a_cut(tmp_path, kind):
    course = set_course(tmp_path, 2, *WRITTEN)
    hand_in(course, "s001", kind(course, "s001").write("$r = 90% so q$"))
    hand_in(course, "s002", kind(course, "s002").write("word " * 20_001))
    graded(course)
    page = (course / "marking.html").read_text("utf-8")
    assert "<mi>q</mi>" in page
    assert "As it was typed</summary><pre>$r = 90% so q$</pre>" in page
    assert page.count('<p class="why">This answer is too long') == 1
