"""Marking by a rubric, and deciding on late work, in the marking page."""

import pytest
from playwright.sync_api import expect

from tests.support import exports
from tests.support.course import (
    Notebook,
    add_mark,
    assignment_file,
    command,
    feedback,
    graded,
    hand_in,
)
from tests.support.marking import save

pytestmark = pytest.mark.slow


@pytest.fixture
def course(tmp_path):
    """Three students earn 5 from the grader, and up to 6 by the rubric. Two of them are late."""
    plan = assignment_file(tmp_path, "distance", "units", "rubric", top="due = 2027-01-02")
    course = tmp_path / "course"
    command("assign", plan, "--roster", exports.saved(tmp_path, exports.CANVAS), "--out", course)
    for n in (1, 2, 3):
        work = Notebook.of(course, f"s{n}").solve().write(f"Report {n}.")
        hand_in(course, "", work, f"0{n}student_{'LATE_' * (n > 1)}400{n}_1{n}_a.ipynb")
    graded(course)
    return course


def opened(open_page, course, tab, name="ta"):
    page = open_page((course / "marking.html").as_uri())
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name=tab).click()
    return page


def test_levels_are_chosen_by_key_or_by_click_and_points_may_lie_between(open_page, course):
    add_mark(course, "*,late,0")
    page = opened(open_page, course, "Question 3")
    keys = {"1": ["a", "a"], "2": ["b", "b"], "3": ["3", "Tab", "+", "Enter", "a"]}
    for left in (3, 2, 1):
        expect(page.get_by_role("button", name="Question 3")).to_contain_text(f"{left} left")
        number = page.locator("article:focus-within .work").inner_text().strip()[-2]
        for key in keys[number]:
            page.keyboard.press(key)
        page.keyboard.type(f"On report {number}.\n")
    second = page.locator("article", has_text="Report 2.")
    second.get_by_role("button", name="Names <b>one").click()
    expect(second.locator("[aria-pressed=true] b")).to_have_text(["2", "2"])
    expect(second.locator("output")).to_have_text("4 / 6")
    work, rubric = (second.locator(each).bounding_box() for each in (".work", ".rubric"))
    assert work["x"] + work["width"] <= rubric["x"]
    save(page, course)
    assert [score for _, score in graded(course).values()] == ["11", "9", "10"]
    assert "On report 2." in feedback(course, "s2")
    assert "On report 2." not in feedback(course, "s3")

    again = opened(open_page, course, "Question 3", "another")
    expect(again.locator("article.done")).to_have_count(3)
    expect(again.locator("article", has_text="Report 1.").locator("output")).to_have_text("6 / 6")


def test_late_work_takes_one_decision_and_an_exception(open_page, course):
    add_mark(course, "*,3,6")
    page = opened(open_page, course, "Late work")
    expect(page.get_by_role("button", name="Late work")).to_contain_text("1 left")
    expect(page.locator("article").first).to_contain_text("2 students, one mark")
    page.keyboard.type("10")
    expect(page.get_by_role("status")).to_contain_text("such as -10%")
    page.keyboard.press("Control+a")
    page.keyboard.type("-10%")
    page.locator("article", has_text="An exception").filter(has_text="(s3)").get_by_label(
        "Penalty"
    ).fill("0")
    save(page, course)
    assert [score for _, score in graded(course).values()] == ["11", "9.9", "11"]
