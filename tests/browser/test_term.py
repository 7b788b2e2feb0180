"""The term's report and a student's page, opened from a folder with no site."""

import pytest
from playwright.sync_api import expect

from mahaedu.practice.page.exercise import variants_in
from tests.support.course import command
from tests.support.term import roster, week

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    work = {"s1": "right", "s2": "took-root", "s3": "blank"}
    for name in ("week1", "week2", "week3"):
        week(root, name, roster(work), work)
    command("term", root / "week1", root / "week2", root / "week3", "--out", root / "term")
    return root / "term"


def test_the_table_of_students_narrows_and_leads_to_their_pages(open_page, term):
    page = open_page((term / "report.html").as_uri())
    names = page.locator("#students tbody th:visible")
    expect(names).to_have_count(3)
    page.get_by_label("Find a name").fill("took-root")
    expect(names).to_have_text(["Student 2 (s2)"])
    page.get_by_label("Find a name").fill("")
    page.get_by_label("Which students").select_option(label="Needs help in chapter 2")
    expect(names).to_have_text(["Student 2 (s2)", "Student 3 (s3)"])
    names.get_by_role("link").last.click()
    expect(page.get_by_text("For Student 3 (s3)")).to_be_visible()


def test_a_page_on_its_own_checks_practice_and_names_the_mistake(open_page, term, tmp_path):
    html = (term / "students" / "s2.html").read_text(encoding="utf-8")
    (tmp_path / "attachment.html").write_text(html, encoding="utf-8")
    page = open_page(
        (tmp_path / "attachment.html").as_uri(), viewport={"width": 375, "height": 700}
    )
    parts = variants_in(html)["rank-two-controls"][0]["parts"]
    exercise = page.locator("#exercise-rank-two-controls")
    slip = next(m["answer"] for m in parts["a"]["mistakes"] if m["name"] == "took-root")
    exercise.locator("[name=a]").fill(str(slip))
    exercise.get_by_role("button", name="Check").click()
    expect(exercise.locator(".mx-feedback").first).to_contain_text("do not take the square root")
    for letter, part in parts.items():
        exercise.locator(f"[name={letter}]").fill(str(part["answer"]))
    exercise.get_by_role("button", name="Check").click()
    expect(exercise.locator(".mx-state")).to_have_text("✓ Solved")
    exercise.get_by_role("button", name="Solution").click()
    expect(exercise.locator(".mx-shown math").first).to_be_visible()
    assert "\\(" not in page.inner_text("main")
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_hints_and_solutions_can_be_read_where_scripts_do_not_run(open_page, term):
    page = open_page((term / "students" / "s2.html").as_uri(), java_script_enabled=False)
    page.get_by_text("Hints and solution").first.click()
    expect(page.locator(".mx-solution").first).to_be_visible()
