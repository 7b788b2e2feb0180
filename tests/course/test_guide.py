"""The manual's commands for instructors, run as written, and the ready assignments."""

import ast
import json
import re
import shlex
from pathlib import Path

import pytest

from mahaedu.course import files, ready_assignments
from mahaedu.course.answers.page_file import blank_file
from mahaedu.course.answers.reasons import as_shown
from mahaedu.course.answers.results import saved_source
from mahaedu.course.assigning.plan import read_assignment
from mahaedu.course.grading import statuses
from mahaedu.course.record import Record
from mahaedu.practice.page.functions import starting_code
from tests.support.course import Notebook, command, grades, roster_file
from tests.support.manual import blocks, page

READY = {name: read_assignment(path) for name, path in ready_assignments().items()}


def model_page_file(record, question_set):
    """What the class page saves for the model answers."""

    def answer(part):
        if part.kind != "function":
            return {"text": part.answer}
        source = starting_code(part).replace(part.starter, part.source)
        return saved_source(source, part.name, part.cases)

    answers = {
        str(number): {letter: answer(part) for letter, part in question.parts.items()}
        for number, question in enumerate(question_set.questions(), start=1)
        if question
    }
    blank = blank_file(
        record.title, question_set.code, question_set.student, question_set.questions()
    )
    return json.dumps(blank | {"answers": answers}).encode()


def model_notebook(course, question_set):
    notebook = Notebook(course / "release" / question_set.file)
    for number, question in enumerate(question_set.questions(), start=1):
        if question is None:
            notebook.write("A written answer.")
            continue
        for letter, part in question.parts.items():
            if part.kind == "function":
                notebook.cell(part.starter)["source"] = part.source
            else:
                notebook.type(number, **{letter: part.answer})
    return notebook.run_functions()


def run(tmp_path, lines):
    for line in lines:
        program, *arguments = shlex.split(line)
        assert program == "mahaedu"
        if "submissions.zip" in arguments:
            record = Record.load(tmp_path / "week1")
            work = {"work.json": model_page_file(record, record.question_sets[0])}
            (tmp_path / "submissions.zip").write_bytes(files.zipped(work))
        command(*arguments)


@pytest.fixture
def lines(tmp_path, monkeypatch):
    """The guide's commands, in a folder with the guide's files."""
    monkeypatch.chdir(tmp_path)
    texts = [*blocks("instructor-guide", "text"), *blocks("instructor-guide", "toml")]
    texts += blocks("assignments", "toml")
    for name, text in zip(["roster.csv", "course.toml", "week2.toml"], texts, strict=True):
        (tmp_path / name).write_text(text, encoding="utf-8")
    (tmp_path / "site" / "_static").mkdir(parents=True)
    return "".join(blocks("instructor-guide", "bash")).splitlines()


def test_week_1_takes_two_commands(tmp_path, lines):
    run(tmp_path, lines[1:3])
    assert [row["score"] for row in grades(tmp_path / "week1").values()] == ["20", ""]
    feedback = (tmp_path / "week1" / "feedback" / "s001.html").read_text(encoding="utf-8")
    assert "Worked solution" not in feedback
    named = re.findall(r"`(?:week1/)?(\w+\.(?:html|json)|grades.csv)`", page("instructor-guide"))
    assert [name for name in named if not (tmp_path / "week1" / name).exists()] == []


@pytest.mark.slow
def test_every_other_command_runs_as_written(tmp_path, lines):
    others = "".join(
        block
        for name in ("assignments", "course-systems", "exams", "projects", "quizzes")
        for block in blocks(name, "bash")
    ).splitlines()
    (tmp_path / "site" / "_static").rmdir()
    with (tmp_path / "course.toml").open("a", encoding="utf-8") as course:
        course.write("chapters = [1]\n")  # for a quicker build
    # The commands that need students' work are run by test_whole_term.py.
    wanted = (line for line in lines + others if line.split()[1] not in ("grade", "term"))
    run(tmp_path, [*wanted, lines[0]])
    assert (tmp_path / "site" / "assignments" / "week1.html").is_file()  # after a rebuild
    for name in ("quiz.xml", "quiz.zip", "midterm/keys/key-3.pdf", "week2-open/class.zip"):
        assert (tmp_path / name).is_file()
    assert (tmp_path / "site" / "manual" / "student-guide.html").is_file()
    assert not (tmp_path / "site" / "manual" / "instructor-guide.html").exists()


def test_the_guide_is_short():
    assert len(page("instructor-guide").split()) <= 1_000


def test_the_page_on_grading_quotes_the_graders_own_words():
    sources = (path.read_bytes() for path in Path(files.__file__).parent.rglob("*.py"))
    nodes = (node for source in sources for node in ast.walk(ast.parse(source)))
    texts = {node.value for node in nodes if isinstance(node, ast.Constant)}
    shown = "\n".join(as_shown(text) for text in texts if isinstance(text, str))
    quoted = re.findall("“(.*?)”", page("grading") + page("marking-exams"))
    assert len(quoted) > 30
    assert [words for words in quoted if words not in shown] == []
    listed = re.findall(r"^\| `([a-z' ]+)` \|", page("grading"), re.MULTILINE)
    assert set(listed) == {value for name, value in vars(statuses).items() if name.isupper()}


@pytest.mark.slow
@pytest.mark.parametrize("name", READY)
def test_model_answers_earn_full_marks_in_a_ready_assignment(name, tmp_path):
    course = tmp_path / "course"
    command("assign", name, "--roster", roster_file(tmp_path, 2), "--out", course)
    record = Record.load(course)
    command(
        "check", model_notebook(course, record.question_sets[0]).save(tmp_path / "in" / "a.ipynb")
    )
    (tmp_path / "in" / "b.json").write_bytes(model_page_file(record, record.question_sets[1]))
    command("grade", course, tmp_path / "in", "--solutions")
    automatic = sum(item.points for item in record.items if item.pool)
    assert [float(row["points_so_far"]) for row in grades(course).values()] == [automatic] * 2
    for feedback in (course / "feedback").iterdir():
        assert "<code>\\" not in feedback.read_text(encoding="utf-8")  # LaTeX left unconverted
