"""The instructor guide's files and commands, run as written, and the ready assignments."""

import re
import shlex

import pytest

from mahaedu.content import BOOK
from mahaedu.course import files, ready_assignments
from mahaedu.course.grading import whole_class as grading
from mahaedu.course.record import Record
from tests.support.course import Notebook, command, grades, roster_file, rows

GUIDE = (BOOK / "manual" / "instructor-guide.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


def model_notebook(course, copy):
    """A copy filled in with its model answers."""
    notebook = Notebook(course / "release" / copy.file)
    for number, question in enumerate(copy.questions(), start=1):
        if question is None:
            notebook.write("A written answer.")
            continue
        for letter, part in question.parts.items():
            if part.kind == "function":
                notebook.cell(part.starter)["source"] = part.source
            else:
                notebook.type(number, **{letter: part.answer})
    return notebook.run_functions()


def test_the_guide_goes_from_roster_to_grades(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    course, (roster, overrides) = tmp_path / "week1", blocks("text")
    (tmp_path / "roster.csv").write_text(roster, encoding="utf-8")
    (tmp_path / "week1.toml").write_text(blocks("toml")[0], encoding="utf-8")
    for line in "".join(blocks("bash")).splitlines():
        program, *arguments = shlex.split(line)
        assert program == "mahaedu"
        if line.endswith("submissions.zip"):
            work = model_notebook(course, Record.load(course).copies[0]).bytes()
            (tmp_path / "submissions.zip").write_bytes(files.zipped({"work.ipynb": work}))
        if "--solutions" in arguments:
            (row,) = rows(course / "marks.csv")
            marked = files.csv_file([list(row), list((row | {"points": "2"}).values())])
            (course / "marks.csv").write_bytes(marked + overrides.partition("\n")[2].encode())
        if arguments[0] == "grade":
            arguments.append("--trust-code")  # It counts only on a machine with no sandbox.
        command(*arguments, code=1 if "check" in arguments else 0)
    assert [row["score"] for row in grades(course).values()] == ["8.5", "0"]
    assert "Worked solution" in (course / "feedback" / "s001.html").read_text(encoding="utf-8")
    assert (course / "autograder.zip").is_file()
    assert len(list((tmp_path / "quiz" / "release").glob("*.ipynb"))) == 3


@pytest.mark.parametrize("name", ready_assignments())
def test_model_answers_earn_full_marks_in_a_ready_assignment(name, tmp_path):
    course = tmp_path / "course"
    command("assign", name, "--roster", roster_file(tmp_path, 3), "--out", course)
    record = Record.load(course)
    for copy in record.copies:
        command("check", model_notebook(course, copy).save(tmp_path / "in" / copy.file))
    command("grade", course, tmp_path / "in", "--solutions", "--trust-code")
    automatic = sum(item.points for item in record.items if item.exercise)
    assert [float(row["points_so_far"]) for row in grades(course).values()] == [automatic] * 3
    for page in (course / "feedback").iterdir():
        assert "<code>\\" not in page.read_text(encoding="utf-8")  # LaTeX that was not converted


@pytest.mark.parametrize("name", ["part1", "part2", "part3"])
def test_two_commands_give_final_grades_with_no_sandbox(name, tmp_path, monkeypatch):
    monkeypatch.setattr(grading, "bubblewrap", lambda seconds: None)
    course = tmp_path / "course"
    command("assign", name, "--roster", roster_file(tmp_path, 1), "--out", course)
    work = model_notebook(course, Record.load(course).copies[0]).save(tmp_path / "work.ipynb")
    command("grade", course, work)
    assert grades(course)["s001"]["score"] == "16"
