import json
import shutil
import zipfile

import pytest

from mahaedu.course import files, grade
from mahaedu.course.grading import whole_class as grading
from mahaedu.course.sandbox.parent import Sandbox, SandboxError
from tests.support.course import (
    RIGHT_FUNCTION,
    SAMPLES,
    Notebook,
    add_mark,
    assignment_file,
    command,
    feedback,
    fill_marks,
    graded,
    grades,
    hand_in,
    rows,
    set_course,
)

pytestmark = pytest.mark.usefixtures("no_handouts")


def test_a_written_answer_waits_for_its_mark_which_regrading_keeps(tmp_path):
    course = set_course(tmp_path, 3, "distance", "units", "written")
    hand_in(course, "s001", Notebook.of(course, "s001").solve().write("To remove\nthe units."))
    hand_in(course, "s002")
    assert graded(course) == {
        "s001": ("needs review", ""),
        "s002": ("graded", "5"),
        "s003": ("missing", ""),
    }
    assert [row["answer"] for row in rows(course / "marks.csv")] == ["To remove\nthe units."]

    fill_marks(course, ";", points="1,5", comment="And <correlation>.")
    saved = (course / "marks.csv").read_bytes()
    hand_in(course, "s003", Notebook.of(course, "s003").write("Late."))
    assert graded(course)["s001"] == ("graded", "6.5")
    assert "And &lt;correlation&gt;." in feedback(course, "s001")
    assert (course / "marks.csv").read_bytes().startswith(saved)
    assert [row["id"] for row in rows(course / "marks.csv")] == ["s001", "s003"]

    hand_in(course, "s001", Notebook.of(course, "s001").solve().write("Another answer."))
    assert graded(course)["s001"] == ("needs review", "")


def test_a_written_answer_whose_heading_is_gone_is_not_a_zero(tmp_path):
    course = set_course(tmp_path, 1, "distance", "units", "written")
    notebook = Notebook.of(course, "s001").solve()
    notebook.cell("Your answer to question")["source"] = "Because of the units."
    hand_in(course, "s001", notebook)
    assert graded(course) == {"s001": ("needs review", "")}
    assert rows(course / "marks.csv")[0]["answer"] == "Because of the units."


def test_overrides_of_a_question_and_of_a_total(tmp_path):
    course = set_course(tmp_path, 2)
    hand_in(course, "s001")
    add_mark(course, "S001,1,2.5\ns002,total,3,Handed in on paper\ns02,total,1")
    said = command("grade", course, tmp_path / "in")
    assert [row["score"] for row in grades(course).values()] == ["3.5", "3"]
    assert "line 4: no student has the id 's02'" in said


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("s001,1,5", "line 2, gives '5' points"),
        ("s001,7,1", "line 2, has the question '7'"),
    ],
)
def test_a_faulty_mark_stops_before_anything_is_written(tmp_path, line, message):
    course = set_course(tmp_path, 1)
    hand_in(course, "s001")
    add_mark(course, line)
    assert message in command("grade", course, tmp_path / "in", code=1)
    assert not (course / "grades.csv").exists()


def test_the_instructor_chooses_between_two_submissions(tmp_path):
    course = set_course(tmp_path, 1)
    hand_in(course, "s001", Notebook.of(course, "s001").type(2, a="none"), "draft.ipynb")
    hand_in(course, "s001", name="final.ipynb")
    hand_in(course, "s001", Notebook.of(course, "s001"), "untouched.ipynb")
    assert graded(course) == {"s001": ("two submissions", "")}
    fill_marks(course, points="1")
    assert graded(course) == {"s001": ("graded", "1")}


def test_a_classmates_notebook_touches_only_the_sender(tmp_path):
    course = set_course(tmp_path, 2)
    hand_in(course, "s001", name="mine.ipynb")
    hand_in(course, "s001", name="s002/work.ipynb")
    assert graded(course) == {"s001": ("graded", "5"), "s002": ("classmate's notebook", "")}
    assert "s001" not in feedback(course, "s002")
    fill_marks(course, points="1")
    assert graded(course)["s002"] == ("graded", "5")


def test_a_moodle_download_returns_as_a_worksheet_and_a_feedback_zip(tmp_path):
    course, export = set_course(tmp_path, 3), tmp_path / "worksheet.csv"
    people = (f"Participant 5{n},Student 00{n},s00{n}@example.org,,,10.00,Yes\n" for n in (1, 2, 3))
    header = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed\n"
    export.write_text(header + "".join(people), encoding="utf-8")
    prefixes = ["Student 001_51_assignsubmission_file/", "Student 002_52_assignsubmission_file_/"]
    sent = [Notebook.of(course, "s001").solve(), Notebook.of(course, "s002").type(2, a="none")]
    members = {f"{p}hw.ipynb": n.bytes() for p, n in zip(prefixes, sent, strict=True)}
    (tmp_path / "in.zip").write_bytes(files.zipped(members | {"__MACOSX/._hw.ipynb": b"\0"}))
    command("grade", course, tmp_path / "in.zip", "--export", export)
    filled = rows(course / "moodle-worksheet-import.csv")
    assert [(r["Identifier"], r["Grade"]) for r in filled] == [
        ("Participant 51", "10"),
        ("Participant 52", "2"),
    ]
    with zipfile.ZipFile(course / "moodle-feedback.zip") as archive:
        assert archive.namelist() == [f"{prefix}feedback.html" for prefix in prefixes]
        assert archive.read(archive.namelist()[1]).decode() == feedback(course, "s002")


def test_a_canvas_download_with_a_plain_roster_goes_by_name_then_by_notebook(tmp_path):
    course = set_course(tmp_path, 3)
    hand_in(course, "s001", name="001student_LATE_71_1_hw.ipynb")
    hand_in(course, "s001", name="002student_72_2_hw.ipynb")
    hand_in(course, "s003", name="nickname_73_3_hw.ipynb")
    hand_in(course, "s001", name="visitor_74_4_hw.ipynb")
    assert [status for status, _ in graded(course).values()] == [
        "graded",
        "classmate's notebook",
        "graded",
        "not on roster",
    ]
    assert "late" in grades(course)["s001"]["notes"]


def test_without_a_roster_students_sign_or_are_known_by_their_files(tmp_path):
    course = tmp_path / "course"
    command("assign", assignment_file(tmp_path), "--out", course, "--versions", 2)
    signed = Notebook.of(course, "v1").solve()
    signed.cell("sheet.sign")["source"] = 'sheet.sign("ab12")'
    hand_in(course, "", signed, "x.ipynb")
    hand_in(course, "v2", name="cd34.ipynb")
    assert graded(course) == {"ab12": ("graded", "5"), "cd34": ("graded", "5")}


def test_solutions_appear_only_when_released(tmp_path):
    course = set_course(tmp_path, 1)
    notebook = Notebook.of(course, "s001")
    hand_in(course, "s001", notebook)
    for options in ([], ["--solutions"]):
        graded(course, *options)
        assert (f"{notebook.squared:.6f}" in feedback(course, "s001")) == bool(options)


def test_names_and_answers_stay_text(tmp_path):
    roster, course = tmp_path / "roster.csv", tmp_path / "course"
    roster.write_text("id,name\ns001,=1+1 <i>x</i>\n", encoding="utf-8")
    plan = assignment_file(tmp_path, "distance", "units", "norm", "written")
    command("assign", plan, "--roster", roster, "--out", course)
    notebook = Notebook.of(course, "s001").type(1, a="<i>$x$").write("@SUM(A1) <i>")
    hand_in(course, "s001", notebook.define("def norm(z):\n    return '<i>[a](b) $x$'"))
    graded(course)
    assert grades(course)["s001"]["name"] == "'=1+1 <i>x</i>"
    assert rows(course / "marks.csv")[-1]["answer"] == "'@SUM(A1) <i>"
    for page in (feedback(course, "s001"), (course / "report.html").read_text(encoding="utf-8")):
        assert "&lt;i&gt;" in page
        assert "<i>" not in page
        assert page.count("<a ") == page.count('<a href="http://127.0.0.1:8642/chapters/')


def test_without_a_sandbox_no_code_runs_unless_it_is_trusted(tmp_path, monkeypatch):
    monkeypatch.setattr(grading, "bubblewrap", lambda seconds: None)
    course, trace = set_course(tmp_path, 1, "distance", "units", "norm"), tmp_path / "ran"
    code = f"def norm(z):\n    open({str(trace)!r}, 'w').close()\n    return (z @ z) ** 0.5"
    hand_in(course, "s001", Notebook.of(course, "s001").solve().define(code))
    assert graded(course) == {"s001": ("needs review", "")}
    assert grades(course)["s001"]["points_so_far"] == "5"
    assert not trace.exists()
    assert graded(course, "--trust-code") == {"s001": ("graded", "8")}
    assert trace.exists()


def test_a_package_that_the_instructor_lacks_is_no_zero(tmp_path):
    course = set_course(tmp_path, 1, "distance", "units", "norm")
    code = "from absent import length\ndef norm(z):\n    return length(z)"
    hand_in(course, "s001", Notebook.of(course, "s001").define(code))
    assert graded(course, "--trust-code") == {"s001": ("needs review", "")}
    assert "No module named 'absent'" in grades(course)["s001"]["notes"]


@pytest.mark.parametrize("fault", [SandboxError("no child"), KeyError("a bug")])
def test_a_grader_failure_is_no_zero(tmp_path, monkeypatch, fault):
    def fail(self, jobs):
        raise fault

    course = set_course(tmp_path, 2, "distance", "units", "norm")
    hand_in(course, "s001", Notebook.of(course, "s001").define(RIGHT_FUNCTION))
    hand_in(course, "s002", Notebook.of(course, "s002").type(2, a="none"))
    monkeypatch.setattr(Sandbox, "run", fail)
    assert graded(course, "--trust-code") == {"s001": ("grader error", ""), "s002": ("graded", "1")}


def test_an_interrupted_run_keeps_the_old_grades(tmp_path):
    def interrupt(stage, done, total):
        if (stage, done) == ("Grading", total):
            raise KeyboardInterrupt

    course = set_course(tmp_path, 2, "distance", "units", "norm")
    hand_in(course, "s001")
    graded(course, "--trust-code")
    before = (course / "grades.csv").read_bytes()
    hand_in(course, "s002")
    with pytest.raises(KeyboardInterrupt):
        grade(course, tmp_path / "in", trust_code=True, progress=interrupt)
    assert (course / "grades.csv").read_bytes() == before
    assert set(graded(course, "--trust-code").values()) == {("graded", "8")}
    assert (course / "grades-previous.csv").read_bytes() == before


def test_a_wrong_folder_is_refused(tmp_path):
    course = set_course(tmp_path, 1)
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.zip").write_bytes(files.zipped({"a.ipynb": b"{}"})[:40])
    assert "no notebook" in command("grade", course, tmp_path / "empty", code=1)
    assert "damaged, or is not a zip" in command("grade", course, tmp_path / "cut.zip", code=1)
    assert "the assignment's own folder" in command("grade", course, tmp_path, code=1)
    assert "has no record.json" in command("grade", tmp_path / "empty", course, code=1)


def test_a_course_stored_in_version_1_is_graded_without_its_exercises(tmp_path):
    course = shutil.copytree(SAMPLES / "version-1", tmp_path / "course")
    command("check", course / "in" / "work.ipynb")
    command("grade", course, course / "in", "--trust-code")
    row = grades(course)["s001"]
    assert [row[key] for key in ("q1", "q2", "q3", "q4", "score")] == ["4", "0", "3", "1.5", "8.5"]


def test_a_later_version_is_refused(tmp_path):
    course = shutil.copytree(SAMPLES / "version-1", tmp_path / "course")
    marks, record = course / "marks.csv", course / "record.json"
    marks.write_bytes(marks.read_bytes().replace(b"check_v1", b"check_v3"))
    assert "marks.csv was written by a later" in command("grade", course, course / "in", code=1)
    record.write_text(json.dumps({"version": 99}), encoding="utf-8")
    assert "record.json was written by a later" in command("grade", course, course / "in", code=1)
