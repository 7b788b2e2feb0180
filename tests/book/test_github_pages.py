"""The manual's recipe for GitHub Pages. Its shell commands are read from the file, and run."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
import yaml

from mahaedu._tools.content import BOOK
from mahaedu._tools.wheel import WHEEL_NAME, build_wheel
from mahaedu._tools.withholding import STUDENTS_MANUAL
from mahaedu.course.record import Record
from tests.support.class_page import download, sign_in
from tests.support.course import command, graded, grades, roster_file
from tests.support.journey import served

MANUAL = (BOOK / "manual" / "github-pages.md").read_text(encoding="utf-8")
RECIPE = BOOK / "manual" / "github-pages"
STEPS = yaml.safe_load((RECIPE / "site.yml").read_bytes())["jobs"]["build"]["steps"]
CHECK, INSTALL, *_ = SCRIPTS = [step["run"] for step in STEPS if "run" in step]

pytestmark = pytest.mark.skipif(
    sys.platform == "win32" or not shutil.which("git"), reason="the workflow needs Bash and Git"
)


def shell(script, folder, code=0, **environment):
    """Run a step as GitHub does, and return what it printed."""
    done = subprocess.run(
        ["bash", "-e", "-c", script],
        cwd=folder,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == code, done.stdout[-3000:]
    return done.stdout


def add(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "site"
    (folder / ".github" / "workflows").mkdir(parents=True)
    shutil.copyfile(RECIPE / "site.yml", folder / ".github" / "workflows" / "site.yml")
    shutil.copyfile(RECIPE / "gitignore.txt", folder / ".gitignore")
    shell("git init", folder)
    return folder


def test_git_adds_only_what_is_public(repository):
    public = ["course.toml", WHEEL_NAME, "assignments/week1.html", "pages/labs/data.csv"]
    add(repository, *public, "class-list.xlsx", "submissions.zip", "week2.toml", "own.py")
    add(repository, "week1/record.json", "week1/feedback/s001.html", "midterm/keys/key-1.pdf")
    add(repository, "assignments/class.html", "assignments/week1/marks.csv", "pages/roster.csv")
    added = shell("git add . && git ls-files", repository).split()
    assert set(added) == {*public, ".gitignore", ".github/workflows/site.yml"}
    shell(CHECK, repository)


def test_the_build_stops_at_a_private_file_or_a_missing_one(repository):
    add(repository, "week1/record.json")
    shell("git add --force .", repository)  # as an upload through GitHub's pages does
    assert "week1/record.json" in shell(CHECK, repository, code=1)
    (repository / ".gitignore").unlink()
    assert ".gitignore is missing" in shell(CHECK, repository, code=1)
    assert "exactly one" in shell(INSTALL, repository, code=1)
    add(repository, WHEEL_NAME, "mahaedu-0.1.0-py3-none-any.whl")
    assert "exactly one" in shell(INSTALL, repository, code=1)


def test_the_manual_names_this_releases_wheel():
    assert set(re.findall(r"mahaedu-\d[\w.-]*\.whl", MANUAL)) == {WHEEL_NAME}


@pytest.mark.slow
def test_the_whole_books_site_offers_the_recipes_files(site):
    offered = {path.name: path.read_bytes() for path in site.folder.glob("_downloads/*/*")}
    assert all(offered[path.name] == path.read_bytes() for path in RECIPE.iterdir())


@pytest.mark.slow
def test_the_workflow_builds_a_site_where_a_link_leads_to_a_grade(
    repository, tmp_path, monkeypatch, open_page
):
    """This installs the wheel and its packages into a new environment, so it needs the network."""
    edition = 'title = "STAT 301"\nchapters = [1]\npages = ["pages/syllabus.md"]\n'
    edition += 'book = "https://ACCOUNT.github.io/stat301"\n'
    edition += 'leave_out = ["labs/*", "*-template"]\n'
    (repository / "course.toml").write_text(edition, encoding="utf-8")
    add(repository, "pages/syllabus.md")
    (repository / "pages" / "syllabus.md").write_text("# Syllabus\n", encoding="utf-8")
    (repository / WHEEL_NAME).write_bytes(build_wheel())
    shutil.copy(Path(__file__).parents[2] / "constraints.txt", repository)
    roster_file(tmp_path, 2)
    monkeypatch.chdir(tmp_path)
    (weekly,) = re.findall(r"```bash\nmahaedu (.*)\n```", MANUAL)
    (link,) = re.findall(r"https://\S+", command(*shlex.split(weekly)))

    runner = tmp_path / "runner"
    shell(
        f"git init ../runner && git add . && git checkout-index -a --prefix={runner}/", repository
    )
    shell("git add --force .", runner)
    venv.create(tmp_path / "python", with_pip=True)
    for script in SCRIPTS:
        shell(script, runner, PATH=f"{tmp_path / 'python' / 'bin'}{os.pathsep}{os.environ['PATH']}")

    site = runner / STEPS[-1]["with"]["path"]
    for name in ("course/pages/syllabus.html", "slides/01-euclidean.html", "lite/lab/index.html"):
        assert (site / name).is_file()
    assert {path.stem for path in site.glob("manual/*")} == set(STUDENTS_MANUAL)

    record = Record.load(tmp_path / "week1")
    (function,) = record.question_sets[0].questions()[-1].parts.values()
    with served(stat301=site) as address:
        assert "STAT 301" in open_page(f"{address}/stat301/index.html").title()
        page = sign_in(open_page(link.replace("https://ACCOUNT.github.io", address)), "s001")
        page.locator("#questions textarea").fill(function.source)
        download(page, tmp_path / "in")
    graded(tmp_path / "week1", "--no-rerun")
    assert float(grades(tmp_path / "week1")["s001"]["score"]) == record.items[-1].points
