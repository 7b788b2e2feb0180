"""What tired instructors and hurried students do. None of it may cost a mark or go unseen."""

from pathlib import Path

import pytest

from mahaedu.course import files
from tests.support.course import (
    Notebook,
    add_mark,
    assignment_file,
    command,
    feedback,
    graded,
    grades,
    hand_in,
    roster_file,
    rows,
    set_course,
)

pytestmark = pytest.mark.usefixtures("no_handouts")


def assign_again(course, roster=None, code=0):
    plan, path = course.parent / "week1.toml", course.parent / "roster.csv"
    if roster:
        path.write_text(roster, encoding="utf-8")
    return command("assign", plan, "--roster", path, "--out", course, code=code)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_blank_notebooks_are_not_graded_as_zeros(tmp_path):
    course = set_course(tmp_path, 2)
    assert "what you handed out" in command("grade", course, course / "release", code=1)
    assert not (course / "grades.csv").exists()


def test_another_assignments_download_replaces_nothing(tmp_path):
    course, other = set_course(tmp_path, 1), tmp_path / "other"
    hand_in(course, "s001")
    graded(course)
    before = contents(course)
    command("assign", "part1", "--roster", tmp_path / "roster.csv", "--out", other)
    assert "answer another assignment" in command("grade", course, other / "release", code=1)
    assert contents(course) == before


def test_another_class_list_replaces_nothing(tmp_path):
    course = set_course(tmp_path, 2)
    before = contents(course)
    assert "lists none of" in assign_again(course, "id,name\nx1,Student 11\n", code=1)
    assert contents(course) == before


def test_a_lost_record_is_not_drawn_afresh(tmp_path):
    course = set_course(tmp_path, 1)
    (course / "record.json").unlink()
    before = contents(course)
    assert "Restore record.json" in assign_again(course, code=1)
    assert contents(course) == before


def test_arguments_in_the_wrong_place(tmp_path):
    plan, roster = assignment_file(tmp_path), roster_file(tmp_path, 1)
    swapped = command("assign", roster, "--roster", plan, "--out", tmp_path / "c", code=1)
    assert "goes after --roster" in swapped
    assert "Give a folder" in command("assign", plan, "--out", roster, code=1)


def test_a_student_who_drops_is_not_missing_and_can_come_back(tmp_path):
    course = set_course(tmp_path, 3)
    notebook = (course / "release" / "week-1-s002.ipynb").read_bytes()
    assert "No longer on the roster: s002, s003." in assign_again(course, "id\ns001\n")
    hand_in(course, "s003")
    assert [status for status, _ in graded(course).values()] == ["missing", "dropped", "graded"]
    assert grades(course)["s003"]["notes"] == "No longer on the roster."
    assign_again(course, "id\ns001\ns002\n")
    assert graded(course)["s002"] == ("missing", "")
    assert (course / "release" / "week-1-s002.ipynb").read_bytes() == notebook


def test_someone_who_dropped_needs_no_email_for_gradescope(tmp_path):
    course = set_course(tmp_path, 1)
    assign_again(course, "id,name,email\ns001,A,s001@example.org\nx,B,\n")
    assign_again(course, "id,name,email\ns001,A,s001@example.org\n")
    assert "Upload" in command("gradescope", course)


def test_points_edited_after_release_count_once_assigned_again(tmp_path):
    course, plan = set_course(tmp_path, 1), tmp_path / "week1.toml"
    work = hand_in(course, "s001")
    plan.write_text(plan.read_text("utf-8").replace("points = 4", "points = 9"), "utf-8")
    assert "the old ones were used" in command("grade", course, work)
    assign_again(course)
    assert "the old ones" not in command("grade", course, work)
    assert grades(course)["s001"]["score"] == "10"


def test_marks_typed_into_the_grades_survive_every_regrade(tmp_path):
    course = set_course(tmp_path, 3)
    work = hand_in(course, "s001")
    assert "grades-edited" not in command("grade", course, work)
    typed = (course / "grades.csv").read_bytes().replace(b",,5,missing", b",4,5,missing")
    (course / "grades.csv").write_bytes(typed)
    assert "use marking.html or marks.csv" in command("grade", course, work)
    for student in ("s002", "s003"):
        hand_in(course, student)
        graded(course)
    assert [path.read_bytes() for path in course.glob("grades-edited*")] == [typed]


def test_grading_the_late_work_alone_names_who_was_left_out(tmp_path):
    course = set_course(tmp_path, 2)
    command("grade", course, hand_in(course, "s001"))
    assert "last time but not now: s001." in command("grade", course, hand_in(course, "s002"))


def test_a_file_that_a_spreadsheet_has_locked(tmp_path, monkeypatch):
    def locked(self, target):
        raise PermissionError

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(PermissionError, match=r"grades\.csv cannot be written.*Close it"):
        files.write(tmp_path / "grades.csv", "new")
    assert not list(tmp_path.iterdir())


def test_a_faulty_question_is_given_to_everyone_in_one_row(tmp_path):
    course = set_course(tmp_path, 3)
    for student in ("s001", "s002"):
        hand_in(course, student, Notebook.of(course, student).type(2, a="none"))
    add_mark(course, "*,1,4,The question was unclear.\ns002,1,2")
    assert [score for _, score in graded(course).values()] == ["5", "3", ""]
    assert "The question was unclear." in feedback(course, "s001")
    add_mark(course, "*,total,0")
    assert "line 4, is for everyone" in command("grade", course, tmp_path / "in", code=1)


def test_an_answer_typed_into_the_questions_own_cell_is_marked(tmp_path):
    course = set_course(tmp_path, 1, "distance", "units", "written")
    notebook = Notebook.of(course, "s001").solve()
    notebook.cell("Why whiten?")["source"] += "\n\nTo remove the units."
    hand_in(course, "s001", notebook)
    assert graded(course) == {"s001": ("needs review", "")}
    assert rows(course / "marks.csv")[0]["answer"] == "To remove the units."


def test_feedback_links_to_the_courses_site_and_shows_an_import_once(tmp_path):
    course = set_course(
        tmp_path, 1, "distance", "units", "norm", top='book = "https://example.edu"'
    )
    notebook = Notebook.of(course, "s001").type(1, a="0.001").add("import numpy as np")
    hand_in(course, "s001", notebook.define("def norm(z): return np.sum(z)"))
    graded(course)
    page = feedback(course, "s001")
    assert 'href="https://example.edu/chapters/03-correlation.html#scale"' in page
    assert page.count("import numpy as np") == 1
    assert "hint" not in page


def test_feedback_says_how_much_of_a_matrix_was_right(tmp_path):
    course, plan = tmp_path / "course", tmp_path / "plan.toml"
    (tmp_path / "own.py").write_text(
        "from mahaedu.practice import ask, define\n"
        "@define('four', 'Four')\n"
        "def four(draw):\n"
        "    part = ask.array('Which?', [[1, 2], [3, 4]])\n"
        "    return ask.question('Count.', part, hints=['One.', 'Two.'], solution='So.')\n",
        encoding="utf-8",
    )
    question = '[[question]]\nexercise = "four"\npoints = 1'
    plan.write_text(f'title = "Week 1"\nexercises = "own.py"\n{question}', encoding="utf-8")
    command("assign", plan, "--roster", roster_file(tmp_path, 1), "--out", course)
    hand_in(course, "s001", Notebook.of(course, "s001").type(1, a="1, 2; 3, 9"))
    graded(course)
    assert "3 of the 4 entries are right" in feedback(course, "s001")
