"""The autograder's own scripts, run on Gradescope's folder layout in a temporary folder."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pytest

from mahaedu.course.lms import gradescope
from tests.support.course import Notebook, PageFile, assignment_file, command, set_course

is_root = sys.platform == "linux" and os.geteuid() == 0
needs_root = pytest.mark.skipif(not is_root, reason="Gradescope runs its scripts as root")


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n", encoding="utf-8")
    path.chmod(0o755)


def readable_copy(source, target):
    """The test's Python may live where another user cannot look, unlike Gradescope's."""

    def link(old, new):
        try:
            os.link(old, new)
        except OSError:
            shutil.copy2(old, new)

    unneeded = shutil.ignore_patterns("site-packages", "test", "idlelib", "config-3*")
    return shutil.copytree(source, target, ignore=unneeded, copy_function=link)


@pytest.fixture(scope="module")
def layout():
    """/autograder after setup.sh. Only apt-get and downloads are stood in for."""
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        top.chmod(0o755)
        root, tools = top / "autograder", top / "tools"
        course = set_course(top, 2, "distance", "units", "norm", "written")
        command("gradescope", course)
        with zipfile.ZipFile(course / "autograder.zip") as archive:
            archive.extractall(root / "source")
        shutil.copy(root / "source" / "run_autograder", root)

        python = top / "python" / "bin" / "python3"
        python.parent.mkdir(parents=True)
        shutil.copy2(Path(sys.executable).resolve(), python)
        library = Path(sysconfig.get_path("stdlib"))
        readable_copy(library, top / "python" / "lib" / library.name)
        tools.mkdir()
        script(tools / "apt-get", "true")
        environment = {"PATH": f"{tools}:{python.parent}:{os.environ['PATH']}", "HOME": name}
        offline = {"PIP_NO_INDEX": "1", "PIP_NO_DEPS": "1", "PIP_NO_COMPILE": "0"}
        subprocess.run(
            ["bash", root / "source" / "setup.sh"], env=environment | offline, check=True
        )
        site = next((root / "venv" / "lib").glob("python*/site-packages"))
        # The grader finds its libraries where the tests do. Students' code needs readable copies.
        (site / "downloads.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
        for needed in ("numpy", "numpy.libs", "lazy_loader", "lark"):
            if (installed := Path(sysconfig.get_path("purelib")) / needed).exists():
                readable_copy(installed, site / needed)
        yield root, course, tools, environment


def submit(layout, notebook, email, file="work.ipynb", **user):
    root, _, _, environment = layout
    shutil.rmtree(root / "submission", ignore_errors=True)
    notebook.save(root / "submission" / file)
    metadata = json.dumps({"users": [{"email": email, **user}]})
    (root / "submission_metadata.json").write_text(metadata, encoding="utf-8")
    subprocess.run(["bash", root / "run_autograder"], env=environment, check=True)
    return json.loads((root / "results" / "results.json").read_text(encoding="utf-8"))


@pytest.mark.slow
@needs_root
def test_a_student_is_found_by_email_and_sees_no_score_before_publication(layout):
    notebook = Notebook.of(layout[1], "s002").solve().type(2, a="metres")
    results = submit(layout, notebook, "S002@Example.org")
    shown, *hidden, _ = results["tests"]
    assert results["score"] == 7
    assert [(test["score"], test["max_score"]) for test in hidden] == [(4, 4), (0, 1), (3, 3)]
    assert {test["visibility"] for test in hidden} == {"after_published"}
    assert "score" not in shown
    assert "Read as metres" in shown["output"]


@pytest.mark.slow
@needs_root
@pytest.mark.parametrize(
    ("email", "reason"), [("s002@example.org", "classmate"), ("x@example.org", "not on the roster")]
)
def test_what_cannot_be_graded_scores_0_and_says_why(layout, email, reason):
    results = submit(layout, Notebook.of(layout[1], "s001").solve(), email)
    assert results["score"] == 0
    assert reason in results["output"]


@pytest.mark.slow
@needs_root
@pytest.mark.parametrize("user", [{"sid": "S002"}, {"name": "Student 002"}], ids=str)
def test_a_page_file_from_another_address(layout, user):
    work = PageFile(layout[1], "s002").solve()
    assert submit(layout, work, "alias@example.org", "a.json", **user)["score"] == 8


@pytest.mark.slow
@needs_root
def test_a_pdf_scores_0_and_says_what_to_hand_in(layout):
    work = PageFile(layout[1], "s002")
    work.bytes = lambda: b"%PDF-1.7"
    results = submit(layout, work, "s002@example.org", "work.pdf")
    assert results["score"] == 0
    assert "Hand in your own work" in results["output"]


@pytest.mark.slow
@needs_root
def test_a_missing_import_costs_only_its_own_question(layout):
    code = "import not_installed\ndef norm(z):\n    return not_installed.norm(z)"
    work = PageFile(layout[1], "s001").solve().put(3, "a", source=code)
    results = submit(layout, work, "s001@example.org", "a.json")
    assert results["score"] == 5
    assert results["tests"][3]["name"] == "Question 3 (needs review)"


def test_a_fault_of_the_graders_still_gives_a_score(tmp_path):
    results = gradescope.results(tmp_path)
    assert results["score"] == 0
    assert "the grader failed" in results["output"]


@pytest.mark.slow
@needs_root
def test_where_bubblewrap_cannot_start_the_code_cannot_reach_the_key_or_results(layout):
    root, course, tools, _ = layout
    code = f"""
import os
def refused(path, mode):
    try:
        open(path, mode).close()
    except PermissionError:
        return True
def norm(z):
    assert os.getuid() != 0
    assert refused({str(root / "source" / "record.json")!r}, "r")
    assert refused({str(root / "results" / "results.json")!r}, "w")
    return (z @ z) ** 0.5
"""
    script(tools / "bwrap", "exit 1")
    results = submit(layout, Notebook.of(course, "s001").define(code), "s001@example.org")
    (tools / "bwrap").unlink()
    assert results["score"] == 3, results


def test_the_zip_holds_no_secret(tmp_path):
    course = set_course(tmp_path, 1)
    command("gradescope", course)
    with zipfile.ZipFile(course / "autograder.zip") as archive:
        assert json.loads(archive.read("record.json"))["secret"] == ""


def test_a_roster_without_emails_is_refused(tmp_path):
    (tmp_path / "roster.csv").write_text("id,name\ns001,Student 001\n", encoding="utf-8")
    plan, course = assignment_file(tmp_path), tmp_path / "course"
    command("assign", plan, "--roster", tmp_path / "roster.csv", "--out", course)
    assert "Add an email column" in command("gradescope", course, code=1)
