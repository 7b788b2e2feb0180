"""The ready assignments, and what the book and the manual say of them."""

import re
from collections import Counter

import pytest

from mahaedu import practice
from mahaedu._input.tomlfile import read_toml
from mahaedu._tools.content import BOOK
from mahaedu.course import ready_assignments
from mahaedu.course.assigning.plan import READY as FOLDER
from mahaedu.course.assigning.plan import read_assignment
from mahaedu.course.exams.answers import share
from mahaedu.practice.page.functions import in_page

READY = {name: read_assignment(path) for name, path in ready_assignments().items()}
EXAMS = ["midterm", "final"]
PAGE_OF = {
    "lab1": "labs/geometry",
    "lab2": "labs/matching",
    "lab3": "labs/anomalies",
    "lab4": "labs/groups",
    "project-plan": "project-template",
    "project": "project-template",
    "project-outliers": "outliers-template",
    "project-groups": "groups-template",
}


@pytest.fixture(scope="module")
def bank():
    return practice.load()


def source(page):
    return (BOOK / f"{page}.md").read_text(encoding="utf-8")


def exercises_of(name):
    return [id for item in READY[name].items for id in item.pool]


@pytest.mark.parametrize("chapter", range(1, 21))
def test_a_chapters_assignment_is_its_own_and_can_be_done_in_the_page(bank, chapter):
    items = READY[f"chapter{chapter}"].items
    questions = [bank[id].draw(1) for id in exercises_of(f"chapter{chapter}")]
    assert sum(item.points for item in items) == 20
    assert all(item.pool for item in items)
    assert all(q.chapter == chapter or q.id.startswith("review") for q in questions)
    parts = [part for question in questions for part in question.parts.values()]
    assert all(map(in_page, parts))
    assert [part.kind for part in parts].count("function") == 1
    # An exercise that loads data or calls the library would send the student to a notebook.
    assert not [q.id for q in questions if "`me." in q.prompt and q.kind != "function"]


@pytest.mark.parametrize(("name", "points"), [("midterm", 50), ("final", 100)])
def test_a_sample_exam_can_be_sat_and_added_up_on_paper(bank, name, points):
    assert sum(item.points for item in READY[name].items) == points
    for item in READY[name].items:
        assert item.pool or item.rubric
        for question in (bank[id].draw(1) for id in item.pool):
            assert "function" not in question.kind
            assert "`" not in question.prompt
            assert all(each % 1 == 0 for each in share(item.points, question.parts).values())


@pytest.mark.parametrize(("name", "last"), [("midterm", 10), ("final", 20)])
def test_every_version_of_a_sample_exam_has_a_question_on_each_chapter(bank, name, last):
    chapters = [{bank[id].chapter for id in item.pool} for item in READY[name].items if item.pool]
    assert chapters == [{chapter} for chapter in range(1, last + 1)]


@pytest.mark.parametrize("name", EXAMS)
def test_the_exercises_of_a_pool_have_the_same_parts(bank, name):
    pools = [item.one_of for item in READY[name].items if item.one_of]
    assert len(pools) >= 3
    for pool in pools:
        parts = {tuple((p.kind, p.weight) for p in bank[id].draw(1).parts.values()) for id in pool}
        assert len(parts) == 1, pool


def test_an_exams_exercises_are_in_no_other_assignment_and_on_no_page(bank):
    uses = Counter(id for name in READY for id in exercises_of(name))
    examined = {id for name in EXAMS for id in exercises_of(name)}
    assert [id for id in examined if uses[id] > 1] == []
    assert examined == {id for id in bank if bank[id].file.name.startswith("exam_")}
    text = "".join(path.read_text(encoding="utf-8") for path in BOOK.rglob("*.md"))
    assert [id for id in examined if f'me.exercise("{id}"' in text] == []


def test_no_page_has_an_exams_written_question_or_its_marking_points():
    text = " ".join(" ".join(p.read_text(encoding="utf-8") for p in BOOK.rglob("*.md")).split())
    for item in (item for name in EXAMS for item in READY[name].items if item.written):
        secrets = [" ".join(item.written.split()), *(each.levels[0].text for each in item.rubric)]
        assert [secret for secret in secrets if secret in text] == []


def test_the_formula_sheet_has_something_for_each_chapter():
    formulas = read_toml(FOLDER.parents[1] / "exams" / "formulas.toml")["formula"]
    assert {chapter for each in formulas for chapter in each["chapters"]} == set(range(1, 21))


def as_table(rubric):
    """A rubric as a page shows it. The page is also a notebook, which has no ready assignments."""
    rows = ["| Points | For |", "|---|---|"]
    for criterion in rubric:
        best, *rest = criterion.levels
        fewer = (f"<br>*{p:g} point{'' if p == 1 else 's'}:* {text}" for p, text in rest)
        rows.append(f"| {best.points:g} | **{criterion.name}.** {best.text}{''.join(fewer)} |")
    return "\n".join(rows)


@pytest.mark.parametrize(("name", "page"), PAGE_OF.items())
def test_a_lab_or_project_asks_for_a_file_and_its_page_shows_its_rubric(name, page):
    (item,) = READY[name].items
    assert item.upload
    table = as_table(item.rubric)
    assert table in source(page).split("\n\n") or source(page).endswith(f"\n\n{table}\n"), table
    title = re.search("(?m)^# (?:Lab .: )?(.+)", source(page))[1]
    assert title in " ".join(READY[name].instructions.split())


def test_the_manual_lists_every_ready_assignment_with_its_points():
    listed = {}
    for names, points in re.findall(r"(?m)^\| (`.*?) \| (\d+) \|", source("manual/teaching")):
        named = re.findall("`(.*?)`", names)
        if " to " in names:
            last = int(re.search(r"\d+", named[1])[0])
            named = [named[0].replace("1", str(number)) for number in range(1, last + 1)]
        listed |= dict.fromkeys(named, int(points))
    assert listed == {name: sum(i.points for i in plan.items) for name, plan in READY.items()}


def test_each_schedule_teaches_a_chapter_before_whatever_needs_it_and_sets_what_exists(bank):
    text = source("manual/teaching")
    listed = re.findall(r"^\| \{numref\}.*?\| (.*?) \|", text, re.MULTILINE)
    needs = {n: set(map(int, re.findall(r"\d+", cell))) for n, cell in enumerate(listed, start=1)}
    assert len(needs) == 20
    for schedule in text.partition("## The chapters")[0].split("### ")[1:]:
        taught = set()
        for week, chapters, names in re.findall(r"^\| (\d.*?) \| (.*?) \| (.*)", schedule, re.M):
            if "," in week:  # One of several routes through the second week.
                taught &= {1, 2, 3, 4, 5}
            named = set(re.findall("`(.*?)`", names))
            assert named <= READY.keys()
            if "midterm" in named:
                assert {bank[id].chapter for id in exercises_of("midterm")} == taught
                assert chapters == f"Review of 1 to {max(taught)}"
                continue
            for chapter in map(int, re.findall(r"\d+", chapters)):
                assert needs[chapter] <= taught, (week, chapter)
                taught.add(chapter)
    assert taught == needs.keys()
