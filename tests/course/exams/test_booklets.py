"""What the papers and the keys show, and how they are laid out."""

import re

import pytest
from bs4 import BeautifulSoup

from mahaedu import practice
from mahaedu.course.assigning.plan import Assignment, Item
from mahaedu.course.exams import booklets, key
from mahaedu.practice import ask


@pytest.mark.parametrize(
    ("part", "sentence"),
    [
        (ask.number("", "7/3"), "Accept 2.32833 to 2.33833."),
        (ask.number("", -1924.5), "Accept −1929.5 to −1919.5."),
        (ask.number("", 4, tolerance=0), "Accept only the exact value."),
        (ask.array("", [1, 2], tolerance=0.1), "Accept, in order, 0.9 to 1.1; 1.9 to 2.1."),
    ],
)
def test_the_accepted_range(part, sentence):
    assert key.accepted(part).startswith(sentence)


def page_of(plan, questions):
    return BeautifulSoup(booklets.exam_page(plan, [questions], "seed", "a4"), "html.parser")


def test_the_instructors_text_stays_text():
    plan = Assignment("</style><script>", (Item(1, written="<img src=x> $a<b$"),), "", "<script>")
    page = page_of(plan, [None])
    assert page.select("script, img") == []
    assert page.select_one("h1 a").text == "</style><script>"


@pytest.mark.slow
def test_every_exercise_of_the_book_can_be_printed():
    questions = [exercise.draw(1) for exercise in practice.load().values()]
    page = page_of(Assignment("All", tuple(Item(2, q.id) for q in questions), ""), questions)
    assert [code.text for code in page.select("code") if code.text.startswith("\\")] == []
    assert not re.search(r"typed like|separated by commas", page.select_one(".paper").text)
    assert len(page.select(".key .marking")) == sum(len(q.parts) for q in questions)
