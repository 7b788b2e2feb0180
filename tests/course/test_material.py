"""An instructor's data and pictures, from `assign` to the feedback."""

import base64
import json
import re
import shutil
import subprocess
import sys

import pytest

from mahaedu.course.answers.notebook import enclosed
from mahaedu.course.answers.notebook.saved_answers import read_notebook
from mahaedu.course.assigning import limits
from mahaedu.course.record import Record
from mahaedu.practice.material import File
from tests.support.course import SAMPLES, Notebook, command, grades, roster_file
from tests.support.material import ASKED, KEPT_BACK, LAKES, held_in, noise, write_material


def assign(own, students=2, code=0):
    course, roster = own.parent / "course", roster_file(own.parent, students)
    return command("assign", own / "week1.toml", "--roster", roster, "--out", course, code=code)


def in_new_python(*arguments, folder):
    """Nothing that this process has read can help the command."""
    code = "from mahaedu.cli import app; app()"
    subprocess.run([sys.executable, "-c", code, *map(str, arguments)], cwd=folder, check=True)


@pytest.fixture
def own(tmp_path, no_handouts):
    return write_material(tmp_path / "own").parent


@pytest.fixture
def course(own):
    assign(own)
    return own.parent / "course"


def run(notebook):
    """Run a notebook's code in the working folder, and return its names."""
    names = {}
    for cell in notebook.cells[:-1]:
        if cell["cell_type"] == "code":
            exec(cell["source"], names)
    return names


def test_a_notebook_needs_no_other_file_and_holds_nothing_more(own, course, tmp_path, monkeypatch):
    notebook = Notebook.of(course, "s001")
    assert held_in(json.dumps(notebook.json), own) == set(ASKED)
    (tmp_path / "student").mkdir()
    monkeypatch.chdir(tmp_path / "student")
    names = run(notebook)
    assert names["survey"].to_csv(index=False, lineterminator="\n") == LAKES
    saved = {path.name: path.read_text("utf-8") for path in (tmp_path / "student").iterdir()}
    assert saved == {"lakes.csv": LAKES, "notes.txt": "Notes."}
    assert notebook.cell("[the survey](lakes.csv)")


def test_saving_a_file_never_loses_another(course, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lakes.csv").write_text("last week's", encoding="utf-8")
    for _ in range(2):
        run(Notebook.of(course, "s001"))
    saved = {path.name: path.read_text("utf-8") for path in tmp_path.glob("lakes*")}
    assert saved == {"lakes.csv": LAKES, "lakes-earlier-1.csv": "last week's"}


def test_files_that_share_a_name_each_get_their_own():
    files = [File.of(name, bytes([n])) for n, name in enumerate(["d.csv", "D.csv", "d_1.csv"])]
    names = enclosed.names_of(["", files[0].address, files[1].address + " " + files[2].address])
    assert list(names.values()) == ["d_1_1.csv", "D_2.csv", "d_1.csv"]


def test_our_pictures_and_cells_are_not_the_students_work(own, course):
    noise(own / "plot.png", 30)  # A student may hold the notebook from before this change.
    first = Notebook.of(course, "s001")
    assign(own)
    record = Record.load(course)
    for notebook in (first, Notebook.of(course, "s001")):
        for known in (record, None):
            submission = read_notebook("", json.dumps(notebook.json), known)
            answers = [a for parts in submission.answers.values() for a in parts.values()]
            assert len(answers) == 3
            assert not any(a.given or a.stray or a.doubt or a.pictures for a in answers)

    theirs = File.picture(".png", (own / "unused.png").read_bytes()).data_uri
    first.cell("Describe this plot")["source"] += f"\n\n![mine]({theirs})"
    (answer,) = read_notebook("", json.dumps(first.json), record).answers[2].values()
    assert answer.pictures == (theirs,)


def test_grading_shows_the_pictures_after_the_files_have_gone(own, course, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    for student, sign in [("s001", 1), ("s002", -1)]:
        notebook = Notebook.of(course, student)
        notebook.type(1, a=sign * run(notebook)["lakes"]["depth"].sum(), b="A")
        notebook.write("It rises.")
        (tmp_path / "in" / f"{student}.ipynb").write_text(json.dumps(notebook.json), "utf-8")
    moved = own.rename(tmp_path / "moved")
    in_new_python("grade", course, "in", folder=tmp_path)

    def held(pattern):
        (page,) = course.glob(pattern)
        assert "mahaedu-file" not in page.read_text("utf-8")
        return held_in(page.read_text("utf-8"), moved)

    asked = {*ASKED, "lakes.csv"} - {"logo.png"}
    assert asked <= held("mark*.html")
    assert "message.png" in held("report.html")
    assert held("feedback/*s001*.html") - {"logo.png", "notes.txt"} == asked
    assert held("feedback/*s002*.html") & set(KEPT_BACK) == {"message.png"}
    in_new_python("grade", course, "in", "--solutions", folder=tmp_path)
    assert held("feedback/*s001*.html") & set(KEPT_BACK) == {"solution.png"}


def test_the_record_holds_each_file_and_table_once(own):
    assign(own, students=5)
    text = (own.parent / "course" / "record.json").read_text("utf-8")
    for name in [*ASKED, *KEPT_BACK, "lakes.csv", "unused.png"]:
        encoded = base64.b64encode((own / name).read_bytes()).decode()
        assert text.count(encoded) == (name != "unused.png"), name
    assert "survey = " not in text
    assert all(
        "survey = " in s.questions()[0].given
        for s in Record.load(own.parent / "course").question_sets
    )


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("solution.png", "lakes: There is no file solution.png"),
        ("lakes.csv", "lakes.py, line 7: FileNotFoundError.*lakes.csv"),
        ("logo.png", "week1.toml: There is no file logo.png"),
        ("plot.png", "week1.toml, question 2: There is no file plot.png"),
    ],
)
def test_a_missing_file_is_refused_before_anything_is_written(own, name, said):
    (own / name).unlink()
    assert re.search(said, assign(own, code=1))
    assert not (own.parent / "course").exists()


@pytest.mark.parametrize(
    ("limit", "value", "said"),
    [
        ("MAX_CHARACTERS", 500, "The largest is that of lakes"),
        ("MAX_STUDENT_BYTES", 5_000, "The largest is a picture in lakes"),
        ("MAX_CLASS_BYTES", 35_000, r"pass that after \d+ students"),
    ],
)
def test_too_much_is_refused_before_anything_is_written(own, monkeypatch, limit, value, said):
    monkeypatch.setattr(limits, limit, value)
    assert re.search(said, assign(own, students=20, code=1))
    assert not (own.parent / "course").exists()


def test_a_notebook_too_large_to_hand_in_is_never_written(own):
    noise(own / "plot.png", 800)
    question = '[[question]]\nwritten = "![A plot](plot.png)"\npoints = 1\n'
    (own / "week1.toml").write_text(f'title = "Week 1"\n{question * 20}', encoding="utf-8")
    assert "each time that it is shown" in assign(own, code=1)
    assert not (own.parent / "course").exists()


def test_a_record_stored_in_version_4_opens_with_its_material(tmp_path):
    course = shutil.copytree(SAMPLES / "version-4-material", tmp_path / "course")
    in_new_python("grade", course, course / "in", "--solutions", folder=tmp_path)
    assert grades(course)["s001"]["score"] == "4"
    (feedback,) = course.glob("feedback/*s001*.html")
    pictures = re.findall(
        r'<img src="data:image/(\w+)[^>]*alt="([^"]*)"', feedback.read_text("utf-8")
    )
    assert {
        ("png", "A map"),
        ("jpeg", "The shore"),
        ("svg", "One circle"),
        ("png", "The working"),
    } <= {*pictures}
    assert "'Lake 39'" in Record.load(course).question_sets[0].questions()[0].given


def test_a_damaged_picture_in_the_record_is_noticed(course):
    stored = json.loads((course / "record.json").read_text("utf-8"))
    stored["files"][min(stored["files"])] = "AAAA"
    (course / "record.json").write_text(json.dumps(stored), "utf-8")
    with pytest.raises(ValueError, match="damaged"):
        Record.load(course)
