"""Two markers share a class in the marking page, and their files are merged."""

import base64
import io
import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.course import (
    SAMPLES,
    Notebook,
    PageFile,
    command,
    feedback,
    graded,
    hand_in,
    rows,
    set_course,
)
from tests.support.marking import save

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


@pytest.mark.slow
def test_sixty_written_answers_are_marked_in_two_files_and_merged(open_page, course):
    first, second = (marker(open_page, course, f"Marker {n}", n, 2) for n in (1, 2))
    expect(first.locator("article").first).to_contain_text("10 students, one mark")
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
    expect(page.locator(".work > pre")).to_contain_text("np.cov(Z.T)")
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
    expect(page.locator("article")).to_contain_text(["2 students, one mark"])
    page.keyboard.type("0")
    page.get_by_label("Show what the grader marked").check()
    page.locator("article", has_text="Take the root").get_by_label("Points").fill("3")
    page.keyboard.type("]]")
    choice = page.locator("article")
    expect(choice.locator("tr").first).to_contain_text("File 1: draft.ipynbFile 2: final.ipynb")
    expect(choice.locator("tr > th:first-child")).to_have_text(
        ["Dated", "Question 1(a)", "Question 1(b)"]
    )
    expect(choice.locator("tr").nth(1)).to_contain_text(re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d"))
    page.keyboard.type("2")
    page.get_by_role("button", name="Save marks").click()
    expect(page.get_by_role("status")).to_contain_text("Type your name first")
    page.keyboard.type("Marker 1")
    save(page, course)
    assert [score for _, score in graded(course).values()] == ["3", "3", "4", "4", "5"]


def write(course, *numbers):
    """These students hand in, and the class is graded. Returns the scores."""
    for n in numbers:
        student = f"s{n:03}"
        hand_in(course, student, PageFile(course, student).solve().write(f"Answer {n}: so."))
    return [score for _, score in graded(course).values()]


def box(page, n):
    return page.locator("article", has_text=f"Answer {n}:").get_by_label("Points")


def visit(page, path):
    page.goto(path.as_uri())
    page.get_by_role("button", name="Question 3").click()


@pytest.fixture
def small(tmp_path):
    return set_course(tmp_path, 12, "distance", "units", "written")


def test_reopening_an_earlier_page_loses_no_mark(open_page, small):
    write(small, 1, 2)
    first = (small / "marking.html").rename(small / "first.html")
    page = open_page(first.as_uri())
    page.get_by_label("Your name").fill("TA1")
    box(page, 1).fill("1")
    box(page, 2).fill("1")
    save(page, small)
    write(small, 3)
    visit(page, small / "marking.html")
    box(page, 3).fill("2")
    box(page, 2).fill("0")
    save(page, small)
    write(small)
    visit(page, small / "marking.html")
    visit(page, first)
    expect(box(page, 2)).to_have_value("0")
    box(page, 1).fill("2")
    assert len(rows(save(page, small))) == 3
    assert write(small)[:3] == ["7", "5", "7"]

    # A mark changed on another computer is the newer one, and a cleared mark is withdrawn.
    home = marker(open_page, small, "TA1")
    box(home, 1).fill("0.5")
    box(home, 2).fill("")
    save(home, small)
    assert write(small)[:3] == ["5.5", "", "7"]
    visit(page, small / "marking.html")
    expect(box(page, 1)).to_have_value("0.5")
    expect(box(page, 2)).to_have_value("")


@pytest.mark.parametrize("sample", ["version-2-browser", "version-3-browser"])
def test_marks_that_an_earlier_page_left_in_the_browser_open(open_page, tmp_path, sample):
    """TA1 had saved a mark for the second answer, and typed one for the first."""
    course = shutil.copytree(SAMPLES / sample, tmp_path / "course")
    command("grade", course, course / "in")
    page = open_page((course / "marking.html").as_uri())
    stored = json.loads((course / "marking-page-store.json").read_bytes())
    page.evaluate("(stored) => void Object.assign(localStorage, stored)", stored)
    visit(page, course / "marking.html")
    saved = {row["id"]: (row["points"], row["comment"]) for row in rows(save(page, course))}
    assert saved == {"s001": ("1.5", "Say why."), "s002": ("1", "")}


def become(page, name):
    page.get_by_label("Your name").fill(name)
    page.keyboard.press("Tab")


def test_two_markers_at_one_browser_keep_their_own_marks(open_page, small):
    write(small, 1, 2)
    page, asked = marker(open_page, small, "TA1"), []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    box(page, 1).fill("1")
    box(page, 2).fill("1")
    become(page, "")
    become(page, "TA2")
    assert "under the name “ta1” (2). Are they yours?" in asked[0]
    expect(box(page, 1)).to_have_value("")
    box(page, 2).fill("2")
    assert [(row["id"], row["points"]) for row in rows(save(page, small))] == [("s002", "2")]
    become(page, "TA1")
    assert [row["points"] for row in rows(save(page, small))] == ["1", "1"]
    assert write(small)[:2] == ["6", ""]  # They disagree on the second.


def test_marks_typed_under_no_name_outlive_a_name_typed_in_another_tab(open_page, small):
    write(small, 1)
    nameless = open_page((small / "marking.html").as_uri())
    named = nameless.context.new_page()
    visit(named, small / "marking.html")
    box(nameless, 1).fill("2")
    become(named, "TA2")
    named.reload()
    expect(box(named, 1)).to_have_value("")
    assert "s001" in named.evaluate("JSON.stringify(localStorage)")


def test_the_blanks_that_a_photo_may_answer_are_on_one_card(open_page, tmp_path):
    course = set_course(tmp_path, 1)
    path = hand_in(
        course, "s001", PageFile(course, "s001").solve().type(1, b="").type(2, a=""), "s001/a.json"
    )
    Image.new("RGB", (320, 90), "#ffe9a8").save(path.with_name("paper.png"))
    graded(course)
    page = open_page((course / "marking.html").as_uri())
    expect(page.locator("article")).to_contain_text(
        ["came with the work may answer these parts: 1(b), 2."]
    )
    expect(page.locator("article img")).to_have_js_property("naturalWidth", 320)
    page.keyboard.type("2")
    become(page, "TA1")
    save(page, course)
    assert graded(course) == {"s001": ("graded", "4")}


def test_shares_stay_put_when_late_work_arrives(open_page, small):
    def shares():
        pages = (marker(open_page, small, "TA1", part, 2) for part in (1, 2))
        return [set(re.findall(r"Answer (\d+)", page.inner_text("#question"))) for page in pages]

    write(small, *range(1, 7))
    before = shares()
    (small / "marks-ta2.csv").write_text("id,question,points\ns001,3,1\ns004,3,1\n", "utf-8")
    write(small, *range(7, 13))
    for earlier, now in zip(before, shares(), strict=True):
        assert (earlier < now, len(now)) == (True, 6)


def test_the_keys_outlive_an_empty_question_and_the_marks_a_corrected_name(open_page, small):
    write(small, 1)
    page = marker(open_page, small, "Anm")
    page.keyboard.press("Control+s")
    expect(page.get_by_role("status")).to_contain_text("not given any marks")
    page.keyboard.type("[[")
    expect(page.locator("[aria-current=true]")).to_contain_text("Question 1")
    page.keyboard.type("]]2")
    page.once("dialog", lambda dialog: dialog.accept())
    become(page, "TA1")
    expect(box(page, 1)).to_have_value("2")
    assert save(page, small).name == "marks-ta1.csv"
    assert write(small)[0] == "7"


# Linux counts the parent's memory in a child's ru_maxrss, so the child reads its own peak.
PEAK = """
import re, sys
from mahaedu.course import grade
grade(*sys.argv[1:])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It reads the peak of memory from /proc.")
def test_three_hundred_photos_make_a_small_page_in_little_memory(open_page, tmp_path):
    course, content = set_course(tmp_path, 150, "distance", "units", "written"), io.BytesIO()
    grain = np.random.default_rng(0).integers(200, 240, (1200, 1600), dtype=np.uint8)
    Image.fromarray(grain).save(content, "JPEG", quality=80)
    assert content.tell() > 400_000
    for student in (f"s{n:03}" for n in range(1, 151)):
        photos = (base64.b64encode(content.getvalue() + f"{student}{n}".encode()) for n in (1, 2))
        urls = (f"data:image/jpeg;base64,{photo.decode()}" for photo in photos)
        hand_in(course, student, PageFile(course, student).solve().write("", *urls))
    ran = subprocess.run([sys.executable, "-c", PEAK, course, tmp_path / "in"], capture_output=True)
    assert int(ran.stdout) < 400_000, ran.stderr
    assert (course / "marking.html").stat().st_size < 2e6
    page = open_page((course / "marking.html").as_uri())
    expect(page.locator("img")).to_have_count(300)
    expect(page.locator("img").first).to_have_js_property("naturalWidth", 1600)
    assert page.evaluate("[...document.images].filter((image) => image.naturalWidth).length") < 30
