"""Runs that are stopped, run twice at once, or short of disk, and what Windows cannot do."""

import errno
import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest

from mahaedu.course import assign, files, grade
from mahaedu.course.answers.notebook.writing import notebook_text
from mahaedu.course.record import Record
from tests.support.course import (
    Notebook,
    PageFile,
    add_mark,
    assignment_file,
    command,
    graded,
    hand_in,
    roster_file,
    set_course,
)

pytestmark = pytest.mark.usefixtures("no_handouts")


def is_stopped(monkeypatch, writes, run, *arguments, **options):
    """Whether a run is stopped if it may write only so many files."""
    write, count = files.write, itertools.count()

    def limited(*given, **named):
        if next(count) == writes:
            raise KeyboardInterrupt
        write(*given, **named)

    with monkeypatch.context() as patch:
        patch.setattr(files, "write", limited)
        try:
            run(*arguments, **options)
        except KeyboardInterrupt:
            return True
    return False


def test_assign_stopped_at_any_point_finishes_when_run_again(tmp_path, monkeypatch):
    course, plan = set_course(tmp_path, 2), tmp_path / "week1.toml"
    work, text = hand_in(course, "s001"), plan.read_text("utf-8")
    roster = roster_file(tmp_path, 3)
    for writes in range(7):
        plan.write_text(text.replace("points = 4", f"points = {10 + writes}"), "utf-8")
        assert is_stopped(monkeypatch, writes, assign, plan, course, roster=roster)
        assert ("was stopped" in repr(grade(course, work))) == (writes > 0)
        plan.write_text(text.replace("points = 4", f"points = {20 + writes}"), "utf-8")
        assert assign(plan, course, roster=roster).edited == ()
        record = Record.load(course)
        for question_set in record.question_sets:
            assert (course / "release" / question_set.file).read_text("utf-8") == notebook_text(
                record, question_set
            )


def test_grade_stopped_at_any_point_gives_the_same_grades_when_run_again(tmp_path, monkeypatch):
    course = set_course(tmp_path, 1, "distance", "units", "written")
    add_mark(course, "s001,3,1")
    for writes in range(9):
        notebook = Notebook.of(course, "s001").solve().write("Because.")
        work = hand_in(course, "s001", notebook.type(2, a=["none", "metres"][writes % 2]))
        assert is_stopped(monkeypatch, writes, grade, course, work)
        assert graded(course) == {"s001": ("graded", str(6 - writes % 2))}
    assert not list(course.glob("grades-edited*"))


def test_two_runs_cannot_work_in_one_folder_at_once(tmp_path):
    course = set_course(tmp_path, 1)
    work, refused = hand_in(course, "s001"), []
    again = (
        "assign",
        tmp_path / "week1.toml",
        "--roster",
        roster_file(tmp_path, 2),
        "--out",
        course,
    )

    def meanwhile(stage, done, total):
        refused.extend([command(*again, code=1), command("grade", course, work, code=1)])

    grade(course, work, progress=meanwhile)
    assign(again[1], course, roster=again[3], progress=meanwhile)
    assert {message.split(" is working")[0] for message in refused} == {"Another mahaedu command"}
    assert "2 (0 new)" in command(*again)


def test_a_full_disk_is_reported_with_the_path_and_leaves_the_old_file(tmp_path, monkeypatch):
    def full(self, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "grades.csv"
    files.write(path, "old")
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(OSError, match=r"grades\.csv cannot be written: No space left on device"):
        files.write(path, "new")
    assert [file.read_text("utf-8") for file in tmp_path.iterdir()] == ["old"]


def test_ids_that_windows_reserves_or_cannot_print(tmp_path):
    roster, course = tmp_path / "roster.csv", tmp_path / "course"
    ids = ["prn", "AUX", "com1", "学生"]
    roster.write_text("id,name\n" + "".join(f"{who},A\n" for who in ids), "utf-8")
    command("assign", assignment_file(tmp_path), "--roster", roster, "--out", course)
    sent = [PageFile(course, who).save(tmp_path / "in" / f"{n}.json") for n, who in enumerate(ids)]
    graded(course)
    assert {path.stem for path in course.glob("feedback/*")} == {"prn_", "AUX_", "com1_", "学生"}
    run = subprocess.run(
        [sys.executable, "-c", "from mahaedu.cli import app; app()", "grade", course, *sent[:3]],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert rb"not now: \u5b66\u751f." in run.stdout
