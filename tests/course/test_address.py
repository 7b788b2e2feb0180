"""The site's address is set once, wherever the manual puts course.toml."""

import pytest

from mahaedu.course.address import course_address
from tests.support.course import command, feedback, roster_file


def set_address(path, address):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'book = "{address}"', encoding="utf-8")


@pytest.mark.parametrize("place", ["course.toml", "site/course.toml"])
def test_work_that_was_not_posted_on_the_site_still_links_to_it(tmp_path, place):
    set_address(tmp_path / place, "https://account.github.io/stat301")
    course = tmp_path / "homework" / "week2"
    command("assign", "chapter2", "--roster", roster_file(tmp_path, 1), "--out", course)
    command("grade", course, course / "release" / "chapter-2-s001.ipynb")
    assert 'href="https://account.github.io/stat301/chapters/02-' in feedback(course, "s001")


def test_the_nearest_file_counts(tmp_path):
    set_address(tmp_path / "course.toml", "https://example.edu/old")
    set_address(tmp_path / "stat301" / "site" / "course.toml", "https://example.edu/new")
    assert course_address(tmp_path / "stat301" / "midterm") == "https://example.edu/new"
    assert course_address(tmp_path / "stat302" / "midterm") == "https://example.edu/old"
