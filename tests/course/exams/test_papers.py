"""Exam papers and keys. The PDFs are printed by a real browser, and read back."""

import json
import re
import shutil

import pytest
from pypdf import PdfReader

from mahaedu import course
from mahaedu.course.assigning.plan import read_assignment
from mahaedu.course.exams import drawing
from tests.support.course import assignment_file, command


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MAHAEDU_CACHE", str(tmp_path / "cache"))


def pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


@pytest.fixture(scope="module")
def printed(tmp_path_factory, browser_path):
    folder = tmp_path_factory.mktemp("exam")
    plan = assignment_file(folder, "distance", "units", "norm", "written", "written")
    command(
        "exam", plan, "--versions", 2, "--paper", "Letter", "--seed", "x", "--out", folder / "e"
    )
    return folder


@pytest.fixture
def copy(printed, tmp_path):
    """The plan, and a copy of the printed exam."""
    return shutil.copy(printed / "week1.toml", tmp_path), shutil.copytree(
        printed / "e", tmp_path / "e"
    )


def numbers_asked(path):
    return [int(n) for n in re.findall(r"\d+", re.search(r"Here(.*?)\(a\)", pages(path)[0])[1])]


@pytest.mark.slow
def test_versions_differ(printed):
    first, second = map(numbers_asked, sorted((printed / "e" / "papers").iterdir()))
    assert first != second


@pytest.mark.slow
def test_the_same_command_gives_the_same_files(printed, tmp_path):
    again = course.exam(printed / "week1.toml", tmp_path, versions=2, paper="letter", seed="x")
    for path in again.papers + again.keys:
        assert path.read_bytes() == (printed / "e" / path.relative_to(tmp_path)).read_bytes()


def test_the_default_seed_repeats_here_and_cannot_be_worked_out_elsewhere(tmp_path, monkeypatch):
    midterm, final = (
        read_assignment(path) for path in map(course.ready_assignments().get, ["midterm", "final"])
    )
    here = drawing.private_seed(midterm)
    assert here == drawing.private_seed(midterm) != drawing.private_seed(final)
    monkeypatch.setenv("MAHAEDU_CACHE", str(tmp_path / "elsewhere"))
    assert drawing.private_seed(midterm) != here


@pytest.mark.slow
def test_an_annotated_key_is_not_overwritten(copy):
    plan, folder = copy
    (folder / "keys" / "key-2.pdf").write_bytes(b"my notes")
    assert "key-2.pdf has been edited" in command("exam", plan, "--out", folder, code=1)
    assert (folder / "keys" / "key-2.pdf").read_bytes() == b"my notes"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"exercises": ["own-units"]}, "an exam with other questions"),
        ({"seed": "y"}, "an exam with another seed"),
        ({"version": 99}, "a later mahaedu"),
        ({"unknown": 1}, "is damaged"),
    ],
)
@pytest.mark.slow
def test_another_exams_folder_is_left_alone(copy, change, message):
    plan, folder = copy
    stored = json.dumps(json.loads((folder / "exam.json").read_bytes()) | change)
    (folder / "exam.json").write_text(stored, encoding="utf-8")
    assert message in command("exam", plan, "--seed", "x", "--out", folder, code=1)
    assert (folder / "exam.json").read_text(encoding="utf-8") == stored


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("midterm --versions 0 --out e", "from 1 to 200"),
        ("midterm --paper leter --out e", "Did you mean 'letter'"),
        ("midterm --out week1.toml", "is a file"),
        ("midtrm --out e", "midterm"),
    ],
)
def test_a_refusal_names_the_cause(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(assignment_file(tmp_path).parent)
    assert message in command("exam", *options.split(), code=1)
    assert not (tmp_path / "e").exists()
