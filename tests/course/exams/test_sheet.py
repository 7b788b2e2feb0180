"""Marking a paper exam through its answer sheet. The papers themselves are not printed here."""

import csv
import datetime
import random
import re
import shutil

import openpyxl
import pytest

from mahaedu.course.exams import papers
from mahaedu.course.grading.intake.wrong_version import Keys
from mahaedu.course.record import Record
from tests.support import exports
from tests.support.course import (
    SAMPLES,
    add_mark,
    assignment_file,
    command,
    feedback,
    grades,
    open_rows,
    roster_file,
    rows,
)
from tests.support.paper import fill_sheet


@pytest.fixture(autouse=True)
def no_printing(monkeypatch):
    monkeypatch.setattr(papers, "find_browser", str)
    monkeypatch.setattr(papers, "print_booklets", lambda _, drawn, *rest: [b""] * 2 * len(drawn))


def set_exam(tmp_path, *questions, roster=None, versions=2, code=0):
    plan = assignment_file(tmp_path, *questions or ["distance", "units", "rubric"])
    listed = [] if roster is False else ["--roster", roster or roster_file(tmp_path, 3)]
    options = ["--versions", versions, "--seed", "x", "--out", tmp_path / "exam"]
    return command("exam", plan, *listed, *options, code=code)


@pytest.fixture
def exam(tmp_path):
    """Out of 11: two parts worth 2 each, a choice worth 1, and criteria worth 4 and 2."""
    set_exam(tmp_path)
    return tmp_path / "exam"


def numbers(exam, version):
    prompt = Record.load(exam).question_sets[version - 1].questions()[0].prompt
    return [int(n) for n in re.findall(r"\d+", prompt)]


def right(exam, version=1):
    """A perfect paper, worked out from the question's own numbers."""
    d1, d2, v1, v2 = numbers(exam, version)
    return {
        "version": version,
        "1a answer": f"{d1**2 * v2 + d2**2 * v1}/{v1 * v2}",
        "1b answer": f"{(d1**2 / v1 + d2**2 / v2) ** 0.5:.4f}",
        "2 answer": "none",
        "3a points": 4,
        "3b points": 2,
    }


def graded(exam, typed, code=0):
    said = command("grade", exam, fill_sheet(exam / "answers.xlsx", typed), code=code)
    return said if code else {w: (row["status"], row["score"]) for w, row in grades(exam).items()}


def test_the_sheet_has_a_row_for_each_student_and_keeps_answers_as_text(exam):
    sheet = openpyxl.load_workbook(exam / "answers.xlsx")["Answers"]
    assert [cell.value for cell in sheet[1]][:-1] == [
        *("id", "name", "version", "1a answer", "1a points (of 2)", "1b answer"),
        *("1b points (of 2)", "2 answer", "2 points (of 1)", "3a points (of 4)"),
        "3b points (of 2)",
    ]
    assert [cell.value for cell in sheet["A"][1:]] == ["s001", "s002", "s003"]
    assert {sheet[cell].number_format for cell in ("A2", "D2", "F4", "H3")} == {"@"}


def test_typed_answers_are_marked_as_homework_is(exam):
    d1, d2, v1, v2 = numbers(exam, 2)
    slip = d1**2 * v1 + d2**2 * v2
    slipped = right(exam, 2) | {"1a answer": slip, "1b answer": f"sqrt({slip})", "3a points": 3}
    assert graded(exam, {"s001": right(exam), "s002": slipped}) == {
        "s001": ("graded", "11"),
        "s002": ("graded", "8"),
        "s003": ("missing", ""),
    }
    page = feedback(exam, "s002")
    for words in ("version 2", "Divide by each variance", "Follows from", "above this level: Stan"):
        assert words in page


def test_points_count_before_an_answer_which_still_names_the_mistake(exam):
    d1, d2, v1, v2 = numbers(exam, 1)
    typed = {"1a answer": d1**2 * v1 + d2**2 * v2, "1a points": "1,5", "2 answer": "-"}
    assert graded(exam, {"s001": right(exam) | typed})["s001"] == ("graded", "9.5")
    assert "Divide by each variance" in feedback(exam, "s001")
    assert "The marker gave 1.5 / 2" in feedback(exam, "s001")


@pytest.mark.parametrize(("points", "found"), [(2, ("graded", "9")), (0, ("needs review", ""))])
def test_follow_through_cannot_be_judged_from_points_alone(exam, points, found):
    typed = {"1a answer": None, "1a points": points, "1b answer": "123"}
    assert graded(exam, {"s001": right(exam) | typed})["s001"] == found


def test_an_empty_cell_is_held_for_that_student_alone_until_it_is_filled_in(exam):
    unmarked = right(exam) | {"2 answer": None, "3b points": None}
    found = graded(exam, {"s001": unmarked, "s002": unmarked, "s003": {"version": 2}})
    assert set(found.values()) == {("needs review", "")}
    asked = [(row["id"], row["question"]) for row in open_rows(exam)]
    assert asked[:4] == [("s001", "2"), ("s001", "3(b)"), ("s002", "2"), ("s002", "3(b)")]
    add_mark(exam, "s002,2,1\ns002,3b,0")
    found = graded(exam, {"s001": right(exam)})
    assert (found["s001"], found["s002"]) == (("graded", "11"), ("graded", "9"))


def test_an_appeal_is_a_mark_like_any_other_and_lapses_if_the_sheet_changes(exam):
    graded(exam, {"s001": right(exam) | {"3a points": 0}})
    add_mark(exam, "s001,3(a),2\ns002,total,EX")
    assert list(graded(exam, {}).values())[:2] == [("graded", "9"), ("excused", "")]
    assert graded(exam, {"s001": {"3a points": 4}})["s001"] == ("needs review", "")


@pytest.mark.parametrize(
    "date",
    [
        datetime.datetime(2027, 7, 3),
        *("03-Jul", "Jul-03", "7/3/2027", "07/03/27", "2027-07-03", "07.03.2027", "07. Mär"),
        *("3-Jul-27", "07-mars", "07-ago", 46571),
    ],
)
def test_a_fraction_that_became_a_date_is_never_marked_wrong(exam, date):
    assert graded(exam, {"s001": right(exam) | {"1a answer": date}})["s001"][0] == "needs review"


@pytest.mark.parametrize(
    ("separator", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")]
)
def test_a_sheet_saved_as_text_reads_like_the_workbook(exam, separator, encoding):
    clean = graded(exam, {"s001": right(exam), "s003": right(exam, 2) | {"3a points": 2.5}})
    table = list(openpyxl.load_workbook(exam / "answers.xlsx")["Answers"].values)
    cells = [["" if cell is None else str(cell) for cell in row] for row in table]
    cells = [[c.replace(".", ",") if separator == ";" else c for c in row] for row in cells]
    with (exam / "saved.csv").open("w", encoding=encoding, newline="") as file:
        header = [*map(str.upper, cells[0]), "Marked by"]
        csv.writer(file, delimiter=separator).writerows([["Midterm"], [], header, *cells[:0:-1]])
    command("grade", exam, exam / "saved.csv")
    assert {who: (row["status"], row["score"]) for who, row in grades(exam).items()} == clean


def test_markers_can_share_the_sheet_by_question(exam):
    typed, blank = right(exam), exam / "answers.xlsx"
    halves = [{k: v for k, v in typed.items() if k[0] in starts} for starts in ("v12", "3")]
    copies = [fill_sheet(blank, {"s001": h}, exam / f"ta{n}.xlsx") for n, h in enumerate(halves)]
    command("grade", exam, *copies)
    assert grades(exam)["s001"]["score"] == "11"
    fill_sheet(copies[0], {"s001": {"3a points": 2}})
    assert "but ta0.xlsx, row 2, has '2'" in command("grade", exam, *copies, code=1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": None}, "answers.xlsx, row 2, has no version"),
        ({"version": 3}, "from 1 to 2"),
        ({"1a points": 2.33}, "under '1a points (of 2)', gives '2.33' points"),
        ({"3a points": datetime.datetime(2027, 1, 2)}, "gives '2027-01-02' points"),
        ({"id": None}, "has no id"),
        ({"name": "Student 002"}, "on the roster that is Student 001"),
        ({"id": "1.23457E+11"}, "a spreadsheet has rewritten"),
    ],
)
def test_a_slip_in_the_sheet_is_named_and_nothing_is_written(exam, change, message):
    assert message in graded(exam, {"s001": right(exam) | change}, code=1)
    assert not (exam / "grades.csv").exists()


def test_the_wrong_file_is_refused(exam, tmp_path):
    assert "Nothing is filled in" in command("grade", exam, exam / "answers.xlsx", code=1)
    assert "not an answer sheet" in command("grade", exam, tmp_path / "roster.csv", code=1)
    assert "is a paper exam" in command("grade", exam, exam / "papers", code=1)
    other = shutil.move(fill_sheet(exam / "answers.xlsx", {"s001": right(exam)}), tmp_path)
    shutil.rmtree(exam)
    set_exam(tmp_path)
    assert "sheet of another exam" in command("grade", exam, other, code=1)


def test_a_mistyped_version_holds_the_paper(exam):
    assert graded(exam, {"s001": right(exam) | {"version": 2}})["s001"] == ("needs review", "")
    assert "version 1, and not version 2" in grades(exam)["s001"]["notes"]


def test_the_version_is_doubted_when_it_is_wrong_and_seldom_otherwise(tmp_path):
    """In the ready midterm, a simulated student is right with some chance, and otherwise errs."""
    command("exam", "midterm", "--versions", 4, "--seed", "x", "--out", tmp_path)
    keys, chance = Keys(Record.load(tmp_path)), random.Random(0)

    def paper(version, skill):
        return {
            (number, letter): part.answer
            if chance.random() < skill
            else chance.choice([*(m.answer for m in part.mistakes), str(chance.randint(1, 9))])
            for number, question in enumerate(keys.questions[version], start=1)
            for letter, part in (question.parts if question else {}).items()
        }

    needless = sum(bool(keys.doubt(n % 4, paper(n % 4, chance.random()))) for n in range(200))
    found = sum(bool(keys.doubt((n + 1) % 4, paper(n % 4, 0.5))) for n in range(200))
    assert needless <= 2
    assert found >= 190


def test_printing_again_keeps_a_filled_sheet_and_renews_an_empty_one(exam, tmp_path):
    set_exam(tmp_path, roster=roster_file(tmp_path, 4))
    assert openpyxl.load_workbook(exam / "answers.xlsx")["Answers"]["A5"].value == "s004"
    filled = fill_sheet(exam / "answers.xlsx", {"s001": right(exam)}).read_bytes()
    said = set_exam(tmp_path, roster=roster_file(tmp_path, 5), versions=3)
    assert "a row for each of these: s005" in said
    assert (exam / "answers.xlsx").read_bytes() == filled
    found = graded(exam, {"s005": right(exam, 3), "s999": right(exam)})
    assert [found[who][0] for who in ("s001", "s005", "s999")] == ["graded"] * 2 + ["not on roster"]


def test_with_no_roster_the_marker_types_the_ids(tmp_path):
    set_exam(tmp_path, roster=False, versions=1)
    typed = right(tmp_path / "exam") | {"version": None}
    assert graded(tmp_path / "exam", {"007": typed}) == {"007": ("graded", "11")}


def test_an_export_as_the_roster_gives_an_import_file(tmp_path):
    set_exam(tmp_path, roster=exports.saved(tmp_path, exports.CANVAS))
    graded(tmp_path / "exam", {"s2": right(tmp_path / "exam") | {"3a points": 0}})
    last = rows(tmp_path / "exam" / "canvas-import.csv")[-1]
    assert (last["SIS Login ID"], last["Week 1 (512)"]) == ("s2", "12.73")


def test_a_name_that_looks_like_a_formula_stays_text(tmp_path):
    set_exam(tmp_path, roster=exports.saved(tmp_path, "id,name\ns1,=1+1\n"))
    cell = openpyxl.load_workbook(tmp_path / "exam" / "answers.xlsx")["Answers"]["B2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_a_pool_whose_exercises_have_different_parts(tmp_path):
    set_exam(tmp_path, "pool", "written")
    exam = tmp_path / "exam"
    sets = Record.load(exam).question_sets
    version = next(n for n, s in enumerate(sets, 1) if s.questions()[0].id == "own-units")
    typed = {"version": version, "1a answer": "none", "2 points": 1}
    assert graded(exam, {"s001": typed})["s001"] == ("graded", "3")
    assert "has nothing that goes in" in graded(exam, {"s001": {"1b answer": "2"}}, code=1)


def test_homework_and_an_exam_cannot_share_a_folder(exam, tmp_path):
    plan = tmp_path / "week1.toml"
    assert "holds a paper exam" in command("assign", plan, "--out", exam, code=1)
    shutil.copytree(SAMPLES / "version-2", tmp_path / "homework")
    assert "not on paper" in command("exam", plan, "--out", tmp_path / "homework", code=1)


def test_an_exam_stored_in_version_1_can_be_marked_once_it_is_printed_again(tmp_path):
    exam = shutil.copytree(SAMPLES / "exam-version-1", tmp_path / "exam")
    assert "run `exam` again" in command("grade", exam, exam / "answers.xlsx", code=1)
    command("exam", assignment_file(tmp_path), "--out", exam)
    typed = {"1a answer": "200", "1b answer": "14.14", "2 answer": "none"}
    assert graded(exam, {"s001": typed}) == {"s001": ("graded", "5")}


def test_an_exam_stored_in_version_2_regrades_to_the_same_rows(tmp_path):
    exam = shutil.copytree(SAMPLES / "exam-version-2", tmp_path / "exam")
    command("grade", exam, exam / "answers.xlsx")
    assert [row["score"] for row in grades(exam).values()] == ["9.9", "8", ""]
    assert "left as it is" in set_exam(tmp_path)


@pytest.mark.parametrize("answer", [None, "right", "1", "about 3", "03-Jul", "-"])
@pytest.mark.parametrize("points", [0, 1, 2])
def test_typed_points_count_whatever_the_answer_beside_them(exam, answer, points):
    typed = right(exam)
    typed |= {"1b answer": typed["1b answer"] if answer == "right" else answer, "1b points": points}
    assert graded(exam, {"s001": typed})["s001"] == ("graded", str(9 + points))


def test_a_decimal_point_that_was_taken_for_a_thousands_separator_is_held(exam):
    typed = right(exam)
    lost = f"{float(typed['1b answer']):.3f}".replace(".", "")
    found = graded(exam, {"s001": typed | {"1b answer": lost}, "s002": typed | {"1b answer": 1234}})
    assert (found["s001"], found["s002"]) == (("needs review", ""), ("graded", "9"))


@pytest.mark.parametrize("column", ["1a answer", "1a points"])
def test_a_dash_in_either_column_is_an_empty_box(exam, column):
    typed = right(exam) | {"1a answer": None, "1b answer": "1"} | {column: "-"}
    assert graded(exam, {"s001": typed})["s001"] == ("graded", "7")


def test_points_typed_before_a_question_was_reweighted_have_to_be_checked(exam, tmp_path):
    graded(exam, {"s001": right(exam) | {"2 points": 1}})
    plan = tmp_path / "week1.toml"
    plan.write_text(plan.read_text("utf-8").replace("points = 1", "points = 3"), "utf-8")
    command("exam", plan, "--out", exam)
    assert "out of 1, but that part is now worth 3" in graded(exam, {}, code=1)
    assert graded(exam, {"s001": {"2 points": None}})["s001"] == ("graded", "13")


def test_filling_in_one_cell_leaves_the_other_marks_alone(exam):
    unmarked = right(exam) | {"3a points": None, "3b points": None}
    graded(exam, {"s001": unmarked, "s002": unmarked})
    add_mark(exam, "s001,3a,2\ns002,total,EX")
    graded(exam, {})
    found = graded(exam, {"s001": {"3b points": 2}, "s002": {"3b points": 2}})
    assert (found["s001"], found["s002"]) == (("graded", "9"), ("excused", ""))
