"""Two markers share a class in the marking page, and their files are merged."""

import base64
import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.course import (
    Notebook,
    PageFile,
    command,
    feedback,
    graded,
    hand_in,
    set_course,
)

CLASS = 60
MARKUP = r"""<script>document.title = 'ran'</script> <img src=x> ![](https://example.org/x.png)
$\text{<b>bold</b>}$ $\href{https://example.org}{x}$ a*b*c </template></article>"""


def photo():
    content = io.BytesIO()
    Image.new("RGB", (320, 90), "#ffe9a8").save(content, "PNG")
    return f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"


def worth(n):
    """What the markers think of student n's answer. The first ten gave the same one."""
    return 2 if n <= 10 else n % 3


def answer(n):
    if n <= 10:
        return "To remove the units." if n % 2 else "to remove  the units"
    return rf"Answer {n}: since $z = S^{{-1/2}}(x - \mu)$, the covariance is $I$."


@pytest.fixture
def course(tmp_path):
    course = set_course(tmp_path, CLASS, "distance", "units", "written")
    for n in range(1, CLASS + 1):
        student = f"s{n:03}"
        if n % 2:
            work = PageFile(course, student).solve().write(answer(n), *[photo()][: n == 11])
        else:
            work = Notebook.of(course, student).solve().write(answer(n) + MARKUP * (n == 12))
            if n == 14:
                work.add("Z = np.linalg.solve(L, X.T).T\nnp.cov(Z.T)", -2)
        hand_in(course, student, work, f"{student}.{'json' if n % 2 else 'ipynb'}")
    graded(course)
    return course


def marker(open_page, course, name, part=1, parts=1):
    page = open_page((course / "marking.html").as_uri())
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Parts in all").fill(str(parts))
    page.get_by_label("My share").fill(str(part))
    page.get_by_role("button", name="Question 3").click()
    return page


def mark_share(page):
    """By keyboard alone. The comment is typed once, and then given by its letter."""
    has_comment = False
    for _ in range(page.locator("article").count()):
        text = page.locator("article:focus-within .work").inner_text()
        points = worth(int(text.split()[1].rstrip(":")) if text.startswith("Answer") else 1)
        if points == 1:
            page.keyboard.type("a" if has_comment else "1")
            if not has_comment:
                page.keyboard.press("Tab")
                page.keyboard.insert_text('-1: say why, "briefly".')
            has_comment = True
        else:
            page.keyboard.type(str(points))
        page.keyboard.press("Enter")


def save(page, folder):
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    download.value.save_as(folder / download.value.suggested_filename)
    return folder / download.value.suggested_filename


@pytest.mark.slow
def test_sixty_written_answers_are_marked_in_two_files_and_merged(open_page, course):
    first, second = (marker(open_page, course, f"Marker {n}", n, 2) for n in (1, 2))
    expect(first.locator("article").first).to_contain_text("10 alike")
    assert [page.locator("article").count() for page in (first, second)] == [26, 25]
    mark_share(first)
    mark_share(second)
    second.on("dialog", lambda dialog: dialog.accept())
    second.reload()
    expect(second.get_by_role("button", name="Question 3")).to_contain_text("✓")
    save(first, course)
    theirs = save(second, course.parent)
    assert theirs.name == "marks-marker-2.csv"
    expected = {f"s{n:03}": ("graded", str(5 + worth(n))) for n in range(1, CLASS + 1)}
    assert graded(course, "--marks", theirs) == expected
    for n in (13, 16, 19, 22):
        assert "</b> -1: say why, &#34;briefly&#34;." in feedback(course, f"s{n:03}")

    # A third marker differs on one answer. It is held until somebody has seen both marks.
    third = marker(open_page, course, "Marker 3")
    third.locator("article", has_text="Answer 15:").get_by_label("Points").fill("1,5")
    save(third, course)
    said = command("grade", course, course.parent / "in", "--marks", theirs)
    assert "Held: s015. The marks disagree." in said
    settler = marker(open_page, course, "Marker 1")
    expect(settler.locator("article:focus-within")).to_contain_text("1.5 in marks-marker-3.csv")
    settler.keyboard.type("7")
    settler.keyboard.press("Control+s")
    expect(settler.get_by_role("status")).to_contain_text("Not saved. Give a number from 0 to 2.")
    settler.keyboard.type("1")
    save(settler, course)
    assert graded(course, "--marks", theirs) == expected | {"s015": ("graded", "6")}

    page = marker(open_page, course, "Marker 4")
    typed = page.locator("article", has_text="Answer 12:").locator(".work")
    for text in ("<script>document.title", "![](https", "<b>bold</b>", "a*b*c </template>"):
        expect(typed).to_contain_text(text)
    assert typed.locator("script, img, a, b, [href]").count() == 0
    assert typed.locator("math").count() == 2
    expect(page.locator("article pre")).to_contain_text("np.cov(Z.T)")
    page.locator("article img").scroll_into_view_if_needed()
    expect(page.locator("article img")).to_have_js_property("naturalWidth", 320)
    assert "Student 011 (s011)" in page.locator("main").inner_text()
    page.get_by_label("Hide names").check()
    assert "s011" not in page.locator("main").inner_text()


def test_doubts_and_the_graders_own_marks_are_settled_in_the_page(open_page, tmp_path):
    course = set_course(tmp_path, 5)
    for student in ("s001", "s002"):
        hand_in(course, student, Notebook.of(course, student).solve().type(1, b="no idea"))
    for student in ("s003", "s004"):
        notebook = Notebook.of(course, student).solve()
        hand_in(course, student, notebook.type(1, b=notebook.squared))
    hand_in(course, "s005", name="final.ipynb")
    hand_in(course, "s005", Notebook.of(course, "s005").type(2, a="none"), "draft.ipynb")
    graded(course)
    page = open_page((course / "marking.html").as_uri())
    expect(page.locator("article")).to_contain_text(["2 alike"])
    page.keyboard.type("0")
    page.get_by_label("Show what the grader marked").check()
    page.locator("article", has_text="Take the root").get_by_label("Points").fill("3")
    page.keyboard.type("]]")
    page.locator("article", has_text="File: final.ipynb").get_by_label("Points").fill("1")
    page.get_by_role("button", name="Save marks").click()
    expect(page.get_by_role("status")).to_contain_text("Type your name first")
    page.keyboard.type("Marker 1")
    save(page, course)
    assert [score for _, score in graded(course).values()] == ["3", "3", "4", "4", "5"]
