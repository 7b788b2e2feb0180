"""`mahaedu term`, on folders that `assign`, `exam` and `grade` wrote."""

import json
import os
import re
import shutil
from fractions import Fraction

import pytest

from mahaedu import course, practice
from mahaedu.course.grading.output.results_file import read_results
from mahaedu.course.record import Record
from mahaedu.practice.page.exercise import variants_in
from tests.support.course import SAMPLES, add_mark, command, fill_marks, rows
from tests.support.paper import fill_sheet
from tests.support.term import roster, week

pytestmark = pytest.mark.usefixtures("no_handouts", "no_audits")

CLASS = ["s1", "s2", "s3", "s4", "s5", "s6"]
RIGHT = dict.fromkeys(CLASS, "right")


@pytest.fixture(scope="module")
def built(tmp_path_factory, no_handouts, no_audits):
    """Three weeks out of 6. Each student has another story, which `test_scores...` spells out."""
    root = tmp_path_factory.mktemp("course")
    work = RIGHT | {"s2": "took-root"}
    week(root, "week1", roster(CLASS), work, marks=["s1,total,-50%"])
    del work["s3"], work["s5"]
    week(root, "week2", roster(CLASS), work | {"s4": "unreadable"}, marks=["s5,total,EX"])
    del work["s6"]
    week(root, "week3", roster([*CLASS[:5], "s7"]), work | {"s7": "blank"})
    return root


@pytest.fixture
def root(built, tmp_path):
    return shutil.copytree(built, tmp_path / "course")


def term(root, *names, out="term", code=0):
    folders = [root / name for name in names or ("week1", "week2", "week3")]
    return " ".join(command("term", *folders, "--out", root / out, code=code).split())


def page(root, student):
    return (root / "term" / "students" / f"{student}.html").read_text(encoding="utf-8")


def words(html):
    html = re.sub(r"<(script|style).*?</\1>", "", html, flags=re.DOTALL)
    return " ".join(re.sub(r"<[^>]*>|&nbsp;", " ", html).split())


def test_scores_say_what_became_of_work_that_has_none(root):
    said = term(root)
    table = rows(root / "term" / "scores.csv")
    weeks = [f"week{n} (out of 6)" for n in (1, 2, 3)]
    assert list(table[0]) == ["id", "name", "email", *weeks, "status"]
    assert {row["id"]: list(row.values())[3:] for row in table if row["id"] != "s2"} == {
        "s1": ["3", "6", "6", "enrolled"],
        "s3": ["6", "missing", "missing", "enrolled"],
        "s4": ["6", "held", "6", "enrolled"],
        "s5": ["6", "excused", "missing", "enrolled"],
        "s6": ["6", "6", "not enrolled", "left"],
        "s7": ["not enrolled", "not enrolled", "0", "enrolled"],
    }
    assert [table[1][name] for name in weeks] == [
        rows(root / f"week{n}" / "grades.csv")[1]["score"] for n in (1, 2, 3)
    ]
    assert "Stopped handing in: s3." in said
    mean = (6 + float(table[1][weeks[1]]) + 6) / 3
    report = words((root / "term" / "report.html").read_text(encoding="utf-8"))
    assert f"week2 {mean:.3g} / 6 3 1 1 1 1" in report


def test_lateness_and_absent_work_do_not_lower_mastery(root):
    term(root, "week1")
    assert "Mastered 100% on 3 questions" in words(page(root, "s1"))
    term(root)
    for student, questions in {"s3": 3, "s4": 6, "s5": 3}.items():
        assert f"Mastered 100% on {questions} questions" in words(page(root, student))
    assert "Needs help 0% on 3 questions, 3 left blank" in words(page(root, "s7"))


def test_a_mistake_is_listed_until_a_marker_overrules_it(root):
    term(root)
    assert "Mistakes that keep coming back" in page(root, "s2")
    assert "Mistakes that" not in page(root, "s1")

    def made(marks):
        for line in marks:
            add_mark(root / "week1", line)
        command("grade", root / "week1", root / "week1-in")
        return [name for name, _ in read_results(root / "week1").rows[1].answers[0].mistakes]

    assert made([]) == ["took-root"]
    assert made(["s2,1,1"]) == ["took-root"]  # Partial credit leaves the mistake standing.
    fill_marks(root / "week1", row=-1, points="2")
    assert made([]) == []


def test_a_total_that_the_questions_cannot_explain_sets_them_aside(tmp_path):
    work, marks = {"s1": "blank", "s2": "right"}, ["s1,total,6", "s2,total,5"]
    week(tmp_path, "week1", roster(work), work, marks=marks)
    term(tmp_path, "week1")
    assert "6 out of 6" in page(tmp_path, "s1")
    assert "Needs help" not in words(page(tmp_path, "s1"))
    assert "Mastered 100% on 3 questions" in words(page(tmp_path, "s2"))


@pytest.fixture
def exam(tmp_path):
    """A paper exam for one student. Each of its four questions can reveal took-root."""
    tables = ['[[question]]\nexercise = "rank-two-controls"\npoints = 2'] * 4
    (tmp_path / "exam.toml").write_text("\n".join(['title = "Exam"', *tables]), encoding="utf-8")
    (tmp_path / "roster.csv").write_text(roster(["s1"]), encoding="utf-8")
    course.exam(tmp_path / "exam.toml", tmp_path / "exam", roster=tmp_path / "roster.csv", seed="a")
    return tmp_path / "exam"


def test_full_points_on_paper_count_as_a_chance_to_make_a_mistake(exam):
    typed = {"3 points": 2, "4 points": 2}
    for number, question in enumerate(Record.load(exam).question_sets[0].questions()[:2], start=1):
        (root,) = [each for each in question.parts["a"].mistakes if each.name == "took-root"]
        typed[f"{number} answer"] = root.answer
    command("grade", exam, fill_sheet(exam / "answers.xlsx", {"s1": typed}))
    term(exam.parent, "exam")
    assert "in 2 of the 4 questions" in words(page(exam.parent, "s1"))


def test_only_an_answer_known_to_be_blank_is_called_blank(exam):
    typed = {"1 answer": "-", "2 points": 0, "3 answer": "07-Mar", "4 points": 2}
    (exam / "marks-ta.csv").write_text("id,question,points\ns1,3,0\n", encoding="utf-8")
    command("grade", exam, fill_sheet(exam / "answers.xlsx", {"s1": typed}))
    term(exam.parent, "exam")
    assert "25% on 4 questions, 1 left blank" in words(page(exam.parent, "s1"))


def test_an_answer_that_is_only_badly_rounded_is_no_named_mistake(exam):
    right = Fraction(Record.load(exam).question_sets[0].questions()[0].parts["a"].answer)
    typed = {"1 answer": f"{float(right) * 1.0051:.6f}", "2 answer": "-"}
    command("grade", exam, fill_sheet(exam / "answers.xlsx", {"s1": typed}))
    assert read_results(exam).rows[0].answers[0].mistakes == ()
    term(exam.parent, "exam")
    assert "0% on 2 questions" in words(page(exam.parent, "s1"))


def test_a_page_claims_no_more_than_the_folders_show(tmp_path):
    work = {"s1": "right", "s2": "right"}
    week(tmp_path, "week1", roster([*work, "s3"]), work, marks=["s1,total,EX", "s3,total,4"])
    week(tmp_path, "make-up", roster(["s2"]), {"s2": "right"})
    term(tmp_path, "week1", "make-up")
    excused, by_total = (words(page(tmp_path, id)) for id in ("s1", "s3"))
    assert "were in missing or excused work" in excused
    assert "make-up Not set for you" in excused
    assert "4 out of 6" in by_total
    assert "until some of your work has been marked" not in by_total


def test_a_report_on_no_chapters_has_no_empty_table_of_them(tmp_path):
    plan, listed = tmp_path / "essay.toml", tmp_path / "roster.csv"
    plan.write_text('title = "Essay"\n[[question]]\nwritten = "Why?"\npoints = 2', encoding="utf-8")
    listed.write_text(roster(["s1"]), encoding="utf-8")
    course.exam(plan, tmp_path / "essay", roster=listed)
    sheet = fill_sheet(tmp_path / "essay" / "answers.xlsx", {"s1": {"1 points": 1}})
    command("grade", tmp_path / "essay", sheet)
    term(tmp_path, "essay")
    report = words((tmp_path / "term" / "report.html").read_text(encoding="utf-8"))
    assert "No marked work" not in report
    assert "No question on the book's chapters has been handed in" in report


def test_students_who_cannot_be_emailed_are_named(tmp_path):
    listed = "id,name,email\ns1,Student 1,s1@example.org\ns2,Student 2,\n"
    week(tmp_path, "week1", listed, {"s1": "right"})
    assert "mail-merge.csv has no email for s2." in term(tmp_path, "week1")


def test_points_for_everyone_are_no_evidence(root):
    add_mark(root / "week3", "*,1,2")
    command("grade", root / "week3", root / "week3-in")
    term(root)
    assert "Too few questions 0% on 2 questions" in words(page(root, "s7"))


def test_a_page_does_not_depend_on_anyone_elses_results(root):
    term(root)
    before = page(root, "s2")
    assert not re.search(r"\bs[13-7]\b|Student [13-7]", words(before))
    for line in ("s1,1,0", "s4,total,1"):
        add_mark(root / "week3", line)
    command("grade", root / "week3", root / "week3-in")
    term(root)
    assert page(root, "s2") == before
    merge = rows(root / "term" / "mail-merge.csv")
    assert [row["id"] for row in merge] == ["s1", "s2", "s3", "s4", "s5", "s7"]
    assert all(row["attachment"].endswith(f"{row['id']}.html") for row in merge)


def test_practice_has_the_mistake_to_catch_and_numbers_that_nobody_was_set(tmp_path):
    # Forty students use up most of the numbers of the second exercise.
    ids = [f"s{n}" for n in range(40)]
    questions = ["rank-two-controls", "best-distance-of-five", "square-to-distance"]
    week(tmp_path, "week1", roster(ids), dict.fromkeys(ids, "took-root"), questions=questions)
    week(tmp_path, "week2", roster(ids), dict.fromkeys(ids, "took-root"), questions=questions)
    term(tmp_path, "week1", "week2")
    shown = variants_in(page(tmp_path, "s0"))
    first = next(iter(shown.values()))[0]
    assert len(shown) >= 3
    assert "took-root" in [m["name"] for part in first["parts"].values() for m in part["mistakes"]]
    code = read_results(tmp_path / "week2").code
    set_before = {
        question.markdown()
        for name in ("week1", "week2")
        for each in Record.load(tmp_path / name).question_sets
        for question in each.questions()
    }
    for id, (variant,) in shown.items():
        draws = (practice.exercise(id, seed=f"practice/2/{code}/{n}") for n in range(4))
        answers = [part["answer"] for part in variant["parts"].values()]
        drawn = [q for q in draws if [part.answer for part in q.parts.values()] == answers]
        assert {question.markdown() for question in drawn} - set_before


def test_practice_never_uses_an_exams_exercises_or_the_instructors(tmp_path):
    bank = practice.load()
    secret = [id for id, each in bank.items() if each.file.name.startswith("exam_")]
    questions = [*secret[:3], "own-distance"]
    week(tmp_path, "week1", roster(["s1"]), {"s1": "blank"}, questions=questions)
    term(tmp_path, "week1")
    shown = variants_in(page(tmp_path, "s1"))
    chapters = {3, *(bank[id].chapter for id in secret[:3])}
    assert shown and all(bank[id].chapter in chapters and id not in secret for id in shown)
    assert "The working gives" not in page(tmp_path, "s1")


def test_links_follow_the_address_that_is_set_when_term_runs(root):
    assert "without links" in term(root)
    for address in ("http://127.0.0.1:8000", "http://localhost/book"):
        (root / "course.toml").write_text(f'book = "{address}"', encoding="utf-8")
        assert "without links" in term(root)
        assert "Chapter 2, “By hand”" in page(root, "s2")
        assert 'href="http' not in page(root, "s2")
    (root / "course.toml").write_text('book = "https://example.edu/c/"', encoding="utf-8")
    term(root)
    assert 'href="https://example.edu/c/chapters/02-ranking.html#by-hand"' in page(root, "s2")


def test_a_rerun_removes_its_old_pages_and_keeps_everything_else(root):
    term(root, "week1")
    mine, scores = root / "term" / "students" / "notes.html", root / "term" / "scores.csv"
    mine.write_text("Mine", encoding="utf-8")
    assert page(root, "s6")
    assert "edited" not in term(root)
    assert not (root / "term" / "students" / "s6.html").exists()
    edited = scores.read_bytes() + b"a weighted total"
    scores.write_bytes(edited)
    assert "kept as scores-edited.csv" in term(root)
    assert (root / "term" / "scores-edited.csv").read_bytes() == edited
    assert mine.read_text(encoding="utf-8") == "Mine"


@pytest.mark.parametrize("name", ["report.html", "scores.csv", "students/s1.html"])
def test_another_file_of_the_same_name_is_never_replaced(root, name):
    path = root / "term" / name
    path.parent.mkdir(parents=True)
    shutil.copy(root / "week1" / "report.html", path)
    assert name in term(root, code=1)
    assert [each for each in (root / "term").rglob("*") if each.is_file()] == [path]
    assert path.read_bytes() == (root / "week1" / "report.html").read_bytes()


def test_an_assignments_folder_is_refused_as_the_output(root):
    before = (root / "week1" / "report.html").read_bytes()
    assert "is an assignment's folder" in term(root, out="week1", code=1)
    assert (root / "week1" / "report.html").read_bytes() == before


def test_every_folder_that_needs_grading_is_named_at_once(root):
    add_mark(root / "week1", "s3,1,0")
    (root / "week2" / "results.json").unlink()
    for name in ("results.json", "grades.csv"):
        (root / "week3" / name).unlink()
    with pytest.raises(ValueError, match="has changed") as raised:
        course.term(*(root / f"week{n}" for n in (1, 2, 3, 4)), out=root / "term")
    first, second, third, fourth = str(raised.value).splitlines()
    assert "(marks.csv)" in first and f"mahaedu grade {root / 'week1'}" in first
    assert "an earlier mahaedu" in second
    assert "has not been graded" in third
    assert "There is no folder" in fourth
    assert not (root / "term").exists()


def test_content_and_not_time_shows_that_a_folder_has_changed(root):
    os.utime(root / "week1" / "record.json", (0, 0))
    assert read_results(root / "week1").changed == ()
    (root / "week1" / "marks-ta.csv").write_text("id,question,points\n", encoding="utf-8")
    with (root / "week1" / "record.json").open("a", encoding="utf-8") as record:
        record.write(" ")
    assert read_results(root / "week1").changed == ("marks-ta.csv", "record.json")


def test_a_copy_a_damaged_file_and_a_later_version_are_refused(root):
    shutil.copytree(root / "week1", root / "copy")
    assert "the same assignment" in term(root, "week1", "copy", code=1)
    for content, words in [
        ("[", "damaged"),
        ('{"version": 1}', "damaged"),
        ('{"version": 2}', "Up"),
    ]:
        (root / "copy" / "results.json").write_text(content, encoding="utf-8")
        assert words in term(root, "copy", code=1)


def test_names_and_titles_stay_text(tmp_path):
    listed = "id,name,email\n../s1,=<img src=x onerror=alert(1)>,s1@example.org\n"
    week(tmp_path, "week1", listed, {"../s1": "right"}, title="=<b>Week</b>")
    term(tmp_path, "week1")
    for html in (page(tmp_path, "s1"), (tmp_path / "term" / "report.html").read_text("utf-8")):
        assert "<img" not in html and "<b>Week" not in html
    assert not re.search(r",\"?=", (tmp_path / "term" / "scores.csv").read_text("utf-8"))


def test_version_1_of_the_results_and_of_the_output_folder_still_opens(tmp_path):
    root = shutil.copytree(SAMPLES / "term-version-1", tmp_path / "course")
    assert json.loads((root / "week1" / "results.json").read_bytes())["version"] == 1
    assert "edited" not in term(root, "week1")
    scores = [row["week1 (out of 2)"] for row in rows(root / "term" / "scores.csv")]
    assert scores == ["2", "0", "missing"]
    assert "0% on 1 question" in words(page(root, "s2"))
