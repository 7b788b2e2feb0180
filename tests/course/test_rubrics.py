"""Questions with a rubric, questions drawn from a pool, and the site's address."""

from collections import Counter

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from mahaedu.course.assigning.plan import read_assignment
from mahaedu.course.record import Record
from tests.support.course import (
    Notebook,
    PageFile,
    add_mark,
    assign_again,
    assignment_file,
    command,
    feedback,
    graded,
    grades,
    hand_in,
    open_rows,
    set_course,
)

pytestmark = pytest.mark.usefixtures("no_handouts")


@pytest.fixture
def course(tmp_path):
    """Out of 11, of which the rubric has 4 and 2. The second student leaves it blank."""
    course = set_course(tmp_path, 2, "distance", "units", "rubric")
    hand_in(course, "s001", Notebook.of(course, "s001").solve().write("I whitened."))
    hand_in(course, "s002")
    return course


def table(html, selector):
    found = BeautifulSoup(html, "html.parser").select(f"{selector} tr")
    return [[" ".join(cell.text.split()) for cell in row.select("td")] for row in found[1:]]


def test_each_criterion_is_marked_and_the_feedback_shows_its_level(course):
    assert graded(course) == {"s001": ("needs review", ""), "s002": ("graded", "5")}
    assert [(r["question"], r["out_of"], r["why"][:6]) for r in open_rows(course)] == [
        ("3(a)", "4", "Method"),
        ("3(b)", "2", "Limits"),
    ]
    add_mark(course, "s001,3a,2,Use <i>all</i> of S.")
    assert graded(course)["s001"] == ("needs review", "")
    add_mark(course, "s001,3b,2\ns001,3,,Well argued.")
    assert graded(course)["s001"] == ("graded", "9")
    page = feedback(course, "s001")
    assert table(page, ".rubric") == [
        ["Method", "Standardises. From your instructor. Use <i>all</i> of S.", "2 / 4"],
        ["Limits", "Names <b>one</b>.", "2 / 2"],
    ]
    assert (page.count("I whitened."), page.count("Well argued.")) == (1, 1)


def test_the_best_level_is_kept_from_students_until_the_solutions_are_given(course):
    add_mark(course, "s001,3a,2\ns001,3b,0")
    graded(course)
    seen = [feedback(course, "s001"), feedback(course, "s002")]
    assert not any(
        "Whitens" in text for text in [*seen, Notebook.of(course, "s001").bytes().decode()]
    )
    graded(course, "--solutions")
    assert "For full points: Whitens" in feedback(course, "s001")


def test_a_mark_for_the_whole_question_overrides_its_criteria(course):
    add_mark(course, "s001,3a,0\ns001,3,5")
    assert graded(course)["s001"] == ("graded", "10")


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        ("Standardises.", "Only standardises.", ""),
        ('"Method"', '"Figures"', "The rubric has changed"),
        ('[2, "Stand', '[3, "Stand', "The rubric has changed"),
        ("[4, ", "[5, ", "The points that it is worth have changed"),
    ],
)
def test_a_mark_lasts_only_while_its_criterion_does(course, old, new, note):
    add_mark(course, "s001,3a,2\ns001,3b,0")
    graded(course)
    assign_again(course, old, new)
    assert graded(course)["s001"] == (("needs review", "") if note else ("graded", "7"))
    assert note in grades(course)["s001"]["notes"]


def test_a_picture_in_a_rubric_is_kept_with_the_assignment(course):
    Image.new("RGB", (9, 9)).save(course.parent / "model.png")
    assign_again(course, "Standardises.", "Looks like ![a sketch](model.png)")
    (course.parent / "model.png").unlink()
    add_mark(course, "s001,3a,2")
    graded(course)
    assert '<img src="data:image/png;base64,' in feedback(course, "s001")
    with pytest.raises(ValueError, match=r"question 3, criterion 1: .*model\.png"):
        read_assignment(course.parent / "week1.toml")


def test_a_rubric_can_be_added_after_the_work_is_in(tmp_path):
    course = set_course(tmp_path, 1, "distance", "units", "written")
    hand_in(course, "s001", PageFile(course, "s001").solve().write("Because."), "s001.json")
    rubric = '[[question.rubric]]\ncriterion = "Reason"\nlevels = [[2, "Yes"], [1, "Half"]]'
    assign_again(course, "points = 2", f"points = 2\n{rubric}")
    add_mark(course, "s001,3,1")
    assert graded(course) == {"s001": ("graded", "6")}
    assert table(feedback(course, "s001"), ".rubric") == [["Reason", "Half", "1 / 2"]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('on it."', 'on it."\npoints = 5', "add up to 6"),
        ('[2, "Standardises."]', '[4, "Standardises."]', "two levels with the same points"),
        ('[2, "Standardises."]', '["Standardises.", 2]', "its points and a description"),
        ('[2, "Standardises."]', '[-1, "Standardises."]', "its points and a description"),
        ('[0, "Names none."], ', "", "from 2 to 9 levels"),
        ('"Limits"', '"Limits"\npoints = 2', "above its first"),
        ('written = "Report on it."', 'exercise = "own-units"', "Only a question with written"),
        ("points = 2\n", 'points = 2\nexercise = "own-units"\n', "needs either"),
        ('"own-units"]', "2]", "one_of must be a list of ids"),
    ],
)
def test_a_faulty_question_is_refused_with_its_cause(tmp_path, old, new, message):
    path = assignment_file(tmp_path, "pool", "rubric")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(ValueError, match=message):
        read_assignment(path)


def test_homework_draws_from_the_whole_pool_and_reports_each_exercise(tmp_path):
    course = set_course(tmp_path, 60, "pool", "units")
    sets = Record.load(course).question_sets
    drawn = Counter(each.questions()[0].id for each in sets)
    assert min(drawn["own-distance"], drawn["own-units"]) >= 10  # Fails one time in 30 million.
    for each in sets:
        parts = each.questions()[0].parts
        work = PageFile(course, each.student).type(1, **{x: parts[x].answer for x in parts})
        hand_in(course, each.student, work, f"{each.student}.json")
    assert set(graded(course).values()) == {("graded", "2")}
    assert (course / "report.html").read_text("utf-8").count("<h2>Question 1:") == 2
    plan = tmp_path / "week1.toml"
    plan.write_text(plan.read_text("utf-8").replace('"own-units"]', '"own-norm"]'), "utf-8")
    options = ["--roster", tmp_path / "roster.csv", "--out", course]
    assert "other questions" in command("assign", plan, *options, code=1)


def test_the_sites_address_is_set_once_even_after_the_work_was_assigned(tmp_path):
    (tmp_path / "roster.csv").write_text("id,name\ns001,Student 01\n", "utf-8")
    course = tmp_path / "homework" / "week2"
    command("assign", "chapter2", "--roster", tmp_path / "roster.csv", "--out", course)
    work = course / "release" / "chapter-2-s001.ipynb"
    assert "course.toml" in command("grade", course, work)
    assert 'href="http' not in feedback(course, "s001")
    (tmp_path / "course.toml").write_text('book = "https://example.edu/stat301/"', "utf-8")
    assert "course.toml" not in command("grade", course, work)
    assert 'href="https://example.edu/stat301/chapters/02-' in feedback(course, "s001")
