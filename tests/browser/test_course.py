"""An assignment as a student meets it: the class page, JupyterLab, and the feedback."""

import json
import os
import subprocess
import sys
import time

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.support.course import Notebook, command, grades, set_course
from tests.support.processes import stop

PATIENCE = 180  # seconds


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    return set_course(folder, 3, "distance", "units", "norm", "written")


@pytest.fixture
def lab(tmp_path):
    """The address of a JupyterLab that serves ``tmp_path`` on loopback."""
    private = ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"]
    environment = os.environ | {name: str(tmp_path / f".{name}") for name in private}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options.append("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
    start = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(start, cwd=tmp_path, env=environment) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not any(tmp_path.glob("*/jpserver-*.html")):
                assert process.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.2)
            server = json.loads(next(tmp_path.glob("*/jpserver-*.json")).read_bytes())
            yield f"{server['url']}lab/tree/work.ipynb?token={server['token']}"
        finally:
            stop(process)


def test_a_student_works_in_jupyterlab_and_is_graded(browser, course, lab, open_page, tmp_path):
    notebook = Notebook.of(course, "s001")
    path = notebook.save(tmp_path / "work.ipynb")
    d1, d2, v1, v2 = notebook.numbers
    page = open_page(lab, viewport={"width": 1200, "height": 3600})
    page.set_default_timeout(PATIENCE * 1000)

    def cell(text):
        return page.locator(".jp-Notebook:visible .jp-CodeCell", has_text=text).last

    def run(text, source=None):
        editor = cell(text).locator(".cm-content")
        editor.click()
        if source:
            page.keyboard.press("ControlOrMeta+a")
            page.keyboard.insert_text(source)
        page.keyboard.press("Control+Enter")

    page.get_by_text("| Idle").wait_for()
    run("me.course.Sheet")
    distance = f"me.Metric(np.diag([{v1}, {v2}])).distance([{d1}, {d2}], [0, 0])"
    run('b=""', f'sheet.answer(1, a="{d1}^2/{v1} + {d2}^2/{v2}", b={distance})')
    page.get_by_text("(b) Read as").wait_for()
    run("def norm", "def norm(z): return np.linalg.norm(z)")
    run("sheet.check()")
    page.get_by_text("Question 1(b)  UNSAVED").wait_for()

    page.keyboard.press("ControlOrMeta+s")
    deadline = time.monotonic() + PATIENCE
    while b"UNSAVED" not in path.read_bytes():
        assert time.monotonic() < deadline
        page.wait_for_timeout(200)
    run("sheet.check()")
    page.get_by_text("Question 1(b)  ok").wait_for()
    assert "Question 2(a)  BLANK" in cell("sheet.check()").inner_text()

    command("grade", course, path, "--trust-code")
    row = grades(course)["s001"]
    assert [row[key] for key in ("q1", "q2", "q3", "q4", "score")] == ["4", "0", "3", "0", "7"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_pages_are_accessible_and_fit_a_phone(course, open_page, tmp_path, scheme):
    notebook = Notebook.of(course, "s002").solve().type(2, a="metres").write("x" * 200)
    command("grade", course, notebook.save(tmp_path / "work.ipynb"), "--solutions")
    for name in ("class.html", "report.html", "feedback/s002.html"):
        address = (course / name).as_uri()
        page = open_page(address, color_scheme=scheme, viewport={"width": 375, "height": 700})
        assert [fault["id"] for fault in Axe().run(page).response["violations"]] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.locator("math").count() > 3
    assert "$" not in page.inner_text("main")
