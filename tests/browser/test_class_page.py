"""Answering in the class page. The journey from there to a grade is in test_journey.py."""

import io
import json
import re
import shutil
from base64 import b64decode

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from mahaedu._tools.wheel import WHEEL_NAME
from mahaedu.practice import inpage
from tests.support.class_page import LONG, download, leave, load, saved, sign_in
from tests.support.course import RIGHT_FUNCTION, SAMPLES, assignment_file, command, set_course

FIRST, WRITTEN = "#question-1 [data-part=a] input", "#question-3 textarea"
STORE = """(records) => new Promise((resolve) => {
  const request = indexedDB.open("mahaedu-class");
  request.onupgradeneeded = () => {
    const answers = request.result.createObjectStore("answers");
    for (const [key, record] of Object.entries(records)) {
      const sealed = Uint8Array.from(atob(record.sealed), (letter) => letter.charCodeAt(0));
      answers.put({ ...record, sealed }, key);
    }
  };
  request.onsuccess = () => resolve();
})"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return set_course(tmp_path_factory.mktemp("course"), 3, "distance", "units", "written")


@pytest.fixture
def opened(open_page, course):
    """A fresh browser, with one student's questions open."""

    def open_as(student, folder=course, **options):
        return sign_in(open_page((folder / "class.html").as_uri(), **options), student)

    return open_as


def test_each_id_gets_its_own_notebook_and_the_wheel(course, open_page, tmp_path):
    page = open_page((course / "class.html").as_uri())
    page.get_by_label("Your id").fill("s004")
    page.keyboard.press("Enter")
    expect(page.get_by_label("it is mine")).to_be_focused()  # The page does not guess.
    page.keyboard.press("Space")
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text("no questions for the id “s004”", timeout=LONG)
    page.get_by_label("Your id").fill(" S002 ")
    for button, name in [("my notebook", "week-1-s002.ipynb"), ("course's copy", WHEEL_NAME)]:
        path = download(page, tmp_path, button)
        assert path.read_bytes() == (course / "release" / name).read_bytes()


def test_the_page_holds_no_key_and_no_python_that_it_does_not_need(course, open_page):
    assert (course / "class.html").stat().st_size < 3e6
    page = open_page((course / "class.html").as_uri())
    page.evaluate(
        """() => {
          const { json } = Response.prototype;
          Response.prototype.json = function () { return (window.copy = json.call(this)); };
        }"""
    )
    held = json.dumps(sign_in(page, "s001").evaluate("copy"))
    frozen = json.loads((course / "record.json").read_bytes())["question_sets"][0]["frozen"][0]
    secrets = [frozen["parts"]["b"]["answer"], "The working", "Divide", "The units cancel"]
    assert "Here" in held
    assert [secret for secret in secrets if secret in held] == []


def test_the_download_lists_faults_and_loads_on_another_device(opened, tmp_path):
    page = opened("s001")
    page.fill(FIRST, "7/2")
    expect(page.locator(".reading").first).to_have_text("Read as 3.5.")
    page.fill("#question-1 [data-part=b] input", "(2")
    page.fill(WRITTEN, r"For $5 or $6, <img src=x> $\frac{a}{b}$ and $\frac{$")
    expect(page.locator(".preview mfrac")).to_have_count(1, timeout=LONG)
    expect(page.locator(".preview")).to_contain_text("For $5 or $6, <img src=x>")
    page.fill(WRITTEN, r"$r = 90% q$ \begin{align} a &= b \\ &= c \end{align}")
    expect(page.locator(".preview mtr")).to_have_count(2, timeout=LONG)
    expect(page.locator(".preview math").first).to_have_text(re.compile(r"90\s*%\s*q"))
    Image.new("RGB", (4000, 3000), "grey").save(tmp_path / "photo.png")
    page.locator("#question-3 [type=file]").set_input_files(tmp_path / "photo.png")

    path = download(page, tmp_path)
    bracket = "A bracket is missing. Each opening bracket needs a closing one."
    expect(page.locator("#findings li")).to_have_text(
        [f"Question 1(b): Unreadable. {bracket}", "Question 2: Blank."]
    )
    answers = json.loads(path.read_bytes())["answers"]
    (photo,) = answers["3"]["written"]["pictures"]
    assert Image.open(io.BytesIO(b64decode(photo.partition(",")[2]))).size == (1600, 1200)
    assert "Answers to fix: 2" in command("check", path, code=1)
    page.fill(FIRST, "7/3")
    expect(page.locator("#findings")).to_contain_text("Download again")

    other = opened("s001")
    other.get_by_role("radio", name="none").check()
    assert load(other, path).startswith("Loaded")
    again = json.loads(download(other, tmp_path / "again").read_bytes())["answers"]
    assert again == answers | {"2": {"a": {"text": "none"}}}


def test_a_file_of_another_student_or_kind_is_not_loaded(opened, tmp_path):
    page = opened("s001")
    page.fill(FIRST, "1")
    mine = json.loads(download(page, tmp_path).read_bytes())
    page.fill(FIRST, "2")
    for number, (changes, said) in enumerate(
        [
            ({"copy": "mahaedu-copy-0123456789abcdef"}, "another assignment"),
            ({"version": 3}, "newer"),
            ({"format": None}, "not an answers file"),
            ({"answers": {"3": {"written": {"pictures": ["x.png"]}}}}, "damaged"),
        ]
    ):
        path = tmp_path / f"file-{number}.json"
        path.write_text(json.dumps(mine | changes), encoding="utf-8")
        assert said in load(page, path)
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.locator("#chosen").set_input_files(tmp_path / "week-1-s001.json")
    expect(page.locator("#loaded")).to_have_text("Nothing was loaded.", timeout=LONG)
    expect(page.locator(FIRST)).to_have_value("2")


def test_one_browser_keeps_each_students_work_apart(opened):
    page = opened("s001")
    page.fill(WRITTEN, "Mine")
    saved(page)
    page.reload()
    expect(page.get_by_label("Your id")).to_have_value("")
    expect(sign_in(page, "s002").locator(WRITTEN)).to_have_value("")
    page.fill(WRITTEN, "Theirs")
    leave(page, "Close my questions")
    expect(sign_in(page, "s001").locator(WRITTEN)).to_have_value("Mine")

    tab = page.context.new_page()
    tab.goto(page.url)
    sign_in(tab, "s001").fill(FIRST, "4")
    expect(page.locator(FIRST)).to_have_value("4", timeout=LONG)
    leave(page, "Remove my work")
    expect(tab.get_by_label("Your id")).to_be_visible(timeout=LONG)
    expect(sign_in(page, "s001").locator(WRITTEN)).to_have_value("")
    leave(page, "Close my questions")
    expect(sign_in(page, "s002").locator(WRITTEN)).to_have_value("Theirs")


def test_a_shared_device_keeps_nothing_but_a_copy_brings_the_work_back(course, open_page, tmp_path):
    page = sign_in(open_page((course / "class.html").as_uri()), "s001", "it is shared")
    page.fill(WRITTEN, "Mine")
    expect(page.locator("#saved")).to_contain_text("Not saved")
    asked = []
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.get_by_role("button", name="Close my questions").click()
    assert asked == ["Your work is not saved, and will be lost. Close it?"]
    copy = download(page, tmp_path, "Keep a copy")
    assert copy.name == "week-1-s001-draft.json"
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0

    page.reload()
    expect(sign_in(page, "s001").locator(WRITTEN)).to_have_value("")
    load(page, copy)
    expect(page.locator(WRITTEN)).to_have_value("Mine")


def test_a_shared_device_shows_earlier_work_until_it_is_removed(opened):
    page = opened("s001")
    page.fill(WRITTEN, "Earlier")
    leave(page, "Close my questions")
    expect(sign_in(page, "s001", "it is shared").locator(WRITTEN)).to_have_value("Earlier")
    expect(page.get_by_text("saved in this browser under your id before")).to_be_visible()
    leave(page, "Remove my work")
    expect(sign_in(page, "s001").locator(WRITTEN)).to_have_value("")


def test_the_page_says_when_work_is_forgotten_and_where_it_may_be(opened):
    page = opened("s001", viewport={"width": 375, "height": 700})
    expect(page.get_by_text("Safari does after seven days")).to_be_visible()
    page.get_by_text("Are your earlier answers missing?").click()
    expect(page.get_by_text("class(1).html")).to_be_visible()
    page.locator(WRITTEN).scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="Keep a copy")).to_be_in_viewport()


def test_a_faulty_formula_and_a_faulty_photo_each_have_their_message(opened, tmp_path):
    page = opened("s001")
    page.fill(WRITTEN, r"$\frac{1}{2$")
    expect(page.locator(".preview")).to_contain_text("Missing close brace", timeout=LONG)
    (tmp_path / "photo.png").write_text("no picture", encoding="utf-8")
    page.locator("#question-3 [type=file]").set_input_files(tmp_path / "photo.png")
    expect(page.locator("#question-3 p.reading")).to_contain_text("is not a picture", timeout=LONG)
    expect(page.locator(".preview")).to_have_text(r"\frac{1}{2 (Missing close brace)")


def test_a_preview_says_what_to_do_on_each_device(course, open_page):
    page = open_page((course / "class.html").as_uri(), java_script_enabled=False)
    said = page.inner_text("main")
    assert "On an iPhone or iPad, a downloaded page cannot run" in said
    assert "Your id" not in said
    assert "not running" not in open_page(page.url).inner_text("main")


def test_work_stored_at_version_1_opens(open_page, tmp_path):
    """The sample is what Chromium held after two students had used that release's page."""
    sample = SAMPLES / "version-2-browser"
    shutil.copytree(sample, tmp_path / "course")
    course = set_course(tmp_path, 2, "distance", "units", "written")
    page = open_page((course / "class.html").as_uri())
    page.evaluate(STORE, json.loads((sample / "class-page-store.json").read_bytes()))
    expect(sign_in(page, "s001").locator(FIRST)).to_have_value("7/3")
    then = json.loads((sample / "in" / "s001.json").read_bytes())["answers"]
    assert json.loads(download(page, tmp_path).read_bytes())["answers"] == then


def test_a_browser_that_cannot_save_says_so(course, open_page, tmp_path):
    page = open_page((course / "class.html").as_uri())
    page.evaluate("() => { IDBFactory.prototype.open = () => { throw new Error('blocked'); }; }")
    sign_in(page, "s001").fill(FIRST, "3")
    expect(page.get_by_role("alert")).to_contain_text("not saving")
    assert json.loads(download(page, tmp_path).read_bytes())["answers"] == {
        "1": {"a": {"text": "3"}}
    }


def test_without_a_roster_or_the_runtime(open_page, tmp_path, monkeypatch):
    def offline():
        raise inpage.FetchError("there is no network")

    monkeypatch.setattr(inpage, "pieces", offline)
    plan, course = assignment_file(tmp_path, "units", "norm"), tmp_path / "course"
    assert "there is no network" in command("assign", plan, "--versions", 2, "--out", course)
    page = open_page((course / "class.html").as_uri())
    page.get_by_label("Your version").select_option("Version 2")
    sign_in(page, "Student 07").fill("#question-2 textarea", RIGHT_FUNCTION)
    expect(page.get_by_role("button", name="Run")).to_have_count(0)
    file = json.loads(download(page, tmp_path).read_bytes())
    second = json.loads((course / "record.json").read_bytes())["question_sets"][1]["code"]
    assert (file["student"], file["copy"]) == ("Student 07", second)
    assert file["answers"] == {"2": {"a": {"source": RIGHT_FUNCTION}}}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_accessible_on_a_phone(opened, tmp_path, scheme):
    page = opened("s001", color_scheme=scheme, viewport={"width": 375, "height": 700})
    page.fill(FIRST, "1/")
    page.fill(WRITTEN, "x" * 200 + " $a^2$")
    page.locator(".preview math").wait_for()
    download(page, tmp_path)
    assert [fault["id"] for fault in Axe().run(page).response["violations"]] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
