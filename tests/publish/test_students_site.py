"""A course's site, and the course's wheel, hold nothing that is for the instructor alone."""

import io
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import mahaedu
from mahaedu._tools.content import BOOK, EXERCISES
from mahaedu._tools.wheel import WHEEL_NAME, build_wheel
from mahaedu._tools.withholding import Withheld, is_for_instructors, may_be_withheld
from mahaedu.course.assigning.plan import read_assignment
from mahaedu.publish import BuildError, build_site
from mahaedu.publish.edition import choose
from mahaedu.publish.print.document import read_article

FOR_STUDENTS = {"student-guide", "api", "speed", "calibration"}


def course_file(folder, text='book = "https://example.edu/stat301"'):
    (folder / "course.toml").write_text(text, encoding="utf-8")
    return folder / "course.toml"


def manual_of(pages):
    return {page.removeprefix("manual/") for page in pages if page.startswith("manual/")}


def unzipped(wheel):
    with zipfile.ZipFile(io.BytesIO(wheel)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_an_address_alone_is_the_whole_book_with_the_students_manual(tmp_path):
    whole, course = choose(), choose(file=course_file(tmp_path))
    assert manual_of(course.pages) == FOR_STUDENTS
    assert {"instructor-guide", "teaching", "grading"} <= manual_of(whole.pages)
    assert all(page.startswith("manual/") for page in set(whole.pages) - set(course.pages))
    assert choose(file=course_file(tmp_path, 'leave_out = ["manual/grading"]')) == course


@pytest.mark.parametrize("address", ['"example.edu/stat301"', '"https://"', '""', "301"])
def test_the_address_is_checked(tmp_path, address):
    with pytest.raises(BuildError, match=r"In course\.toml, book must be an address"):
        choose(file=course_file(tmp_path, f"book = {address}"))


@pytest.mark.parametrize(
    "link",
    [
        "[it](../manual/grading.md)",
        "[it](../manual/grading.md#blanks)",
        "[it](#grading)",
        "{ref}`grading`",
        "{ref}`the page\non grading <grading>`",
        "{doc}`it <../manual/grading>`",
        "{doc}`/manual/grading`",
    ],
)
def test_only_the_paragraph_with_the_link_goes(link):
    before = "See [grading](https://example.org/manual/grading.md).\n\n"
    after = f"```text\nAn example:\n\n{link}\n```\n\nSee {{ref}}`speed`.\n"
    text = f"{before}Teachers,\nsee {link}. It is long.\n\n{after}"
    assert Withheld(BOOK, ["manual/grading"]).cut_from("labs/geometry", text) == before + after


def test_the_books_pages_lose_only_short_signposts():
    """If this fails, move the link to a paragraph of its own, so that students keep the rest."""
    pages = choose().pages
    withheld = Withheld(BOOK, list(filter(may_be_withheld, pages)))
    for page in (page for page in pages if not may_be_withheld(page)):
        text = (BOOK / f"{page}.md").read_text(encoding="utf-8")
        left = withheld.cut_from(page, text)
        for lost in (block for block in text.split("\n\n") if block.strip() not in left):
            assert len(lost.split()) < 50, (page, lost)
        # A link inside a box, such as a note, would be left behind.
        unboxed = re.sub("(?m)^[`:]{3,}", "", left)
        assert withheld.cut_from(page, unboxed) == unboxed, page


def test_the_wheel_has_no_instructors_page_and_no_marking_points():
    members = unzipped(build_wheel(choose().pages))
    assert {Path(name).stem for name in members if "/_book/manual/" in name} == FOR_STUDENTS
    assert "mahaedu/course/assigning/ready/chapter1.toml" in members
    everything = b" ".join(b" ".join(members.values()).split())
    for exam in ("midterm", "final"):
        essays = [item for item in read_assignment(Path(exam)).items if item.written]
        best = [criterion.levels[0].text for essay in essays for criterion in essay.rubric]
        assert best
        assert not [text for text in best if text.encode() in everything]


@pytest.mark.parametrize("shown", [[], ["labs/groups-report"]])
def test_the_wheel_has_only_the_model_reports_that_the_site_shows(shown):
    members = unzipped(build_wheel(shown))
    reports = [name for name in members if name.endswith("-report.md")]
    assert reports == [f"mahaedu/_book/{page}.md" for page in shown]
    assert (b"groups-report" in members["mahaedu/_book/labs/groups.md"]) == bool(shown)


def test_an_installed_copy_keeps_back_as_much_as_a_checkout(tmp_path):
    # Installing from the source puts the whole book, and every exercise, inside the package.
    package, skipped = tmp_path / "mahaedu", shutil.ignore_patterns("__pycache__", "_build")
    shutil.copytree(Path(mahaedu.__file__).parent, package, ignore=skipped)
    for name, folder in {"_book": BOOK, "_exercises": EXERCISES}.items():
        shutil.copytree(folder, package / name, ignore=skipped, dirs_exist_ok=True)
    script = (
        "from mahaedu._tools.wheel import EXERCISES, build_wheel\n"
        "assert EXERCISES.name == '_exercises'\n"
        "open('course.whl', 'wb').write(build_wheel())"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    members = unzipped((tmp_path / "course.whl").read_bytes())
    assert [name for name, data in members.items() if b'"exam-who-chose"' in data] == []
    assert members.keys() == unzipped(build_wheel()).keys()


def test_the_wheels_own_copy_of_the_book_is_whole_without_them(tmp_path):
    with zipfile.ZipFile(io.BytesIO(build_wheel())) as archive:
        archive.extractall(tmp_path)
    course_file(tmp_path, 'leave_out = ["labs/*-report"]')
    script = (
        "from mahaedu.publish.edition import choose\n"
        "assert choose().book.name == '_book'\n"
        "assert choose().pages == choose(file='course.toml').pages\n"
        "print(*choose().pages)"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert said.decode().split() == [page for page in choose().pages if not may_be_withheld(page)]


@pytest.mark.slow
def test_a_courses_site_built_over_the_whole_book_loses_the_instructors_pages(book, tmp_path):
    assert is_for_instructors("manual/guide")  # as any new page is
    (book / "manual/guide.md").write_text("# Guide\n\nGive a zygomorphic mark.\n", encoding="utf-8")
    index = "# Welcome\n\nBegin here.\n\nTeachers, read the [guide](manual/guide.md).\n"
    (book / "index.md").write_text(index, encoding="utf-8")

    def holding(words):
        files = (path for path in site.rglob("*") if path.is_file() and path.name != WHEEL_NAME)
        return [path.name for path in files if re.search(words, path.read_bytes())]

    site = build_site(tmp_path / "site", book=book)
    assert len(holding(b"zygomorphic")) > 1  # the page and the search
    build_site(site, edition=course_file(tmp_path), book=book)
    assert holding(b"zygomorphic|Teachers, read|manual/guide") == []
    assert "Begin here." in read_article(site, "index").get_text()
