"""Attaching files in the class page, and reading them in the marking page, where none may run."""

import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, TextStringObject
from selenium.webdriver.common.by import By
from selenium.webdriver.support.expected_conditions import frame_to_be_available_and_switch_to_it
from selenium.webdriver.support.wait import WebDriverWait

from mahaedu.course import files
from tests.support.browsers import firefox
from tests.support.class_page import download, load, saved, sign_in
from tests.support.course import command
from tests.support.uploads import encoded, notebook, pdf, png, set_project

CHOOSER = "[data-part=files] [type=file]"


def choose(page, name, content):
    page.locator(CHOOSER).set_input_files({"name": name, "mimeType": "", "buffer": content})
    expect(page.locator("[data-part=files] .reading")).to_contain_text(name)
    return page.inner_text("[data-part=files] .reading")


def test_a_file_is_attached_kept_handed_in_and_shown(tmp_path, open_page):
    course, report = set_project(tmp_path, "report", "written"), pdf("red", "blue")
    address, name = (course / "class.html").as_uri(), "<b>Student 001.pdf"
    page = sign_in(open_page(address), "s001")
    page.locator("#question-2 textarea").fill("To remove the units.")
    download(page, tmp_path)
    expect(page.locator("#findings li")).to_have_text(
        ["Question 1: No file is attached. Attach it, or hand it in with this one."]
    )
    assert "is empty" in choose(page, "empty.pdf", b"")
    assert "30 MB" in choose(page, "film.mp4", bytes(30_000_001))
    assert choose(page, name, pdf("green")).startswith("Attached")
    choose(page, "notes.txt", b"notes")
    assert choose(page, name, report).startswith("Replaced")
    page.get_by_role("button", name="Remove notes.txt").click()
    saved(page)
    page.reload()
    sign_in(page, "s001")
    expect(page.locator(".attached span")).to_contain_text([name])
    assert Axe().run(page).violations_count == 0
    handed_in = download(page, tmp_path / "in")
    expect(page.locator("#findings")).to_contain_text("Every answer is there")
    stored = json.loads(handed_in.read_text("utf-8"))
    assert (stored["version"], stored["uploads"]) == (2, [1])
    assert stored["answers"]["1"]["files"]["files"] == [{"name": name, "content": encoded(report)}]

    elsewhere = sign_in(open_page(address), "s001")
    assert "2 of the 2 answers" in load(elsewhere, handed_in)
    expect(elsewhere.locator(".attached span")).to_contain_text([name])

    command("grade", course, tmp_path / "in")
    marking = open_page((course / "marking.html").as_uri())
    expect(marking.locator("img.page")).to_have_count(2)
    expect(marking.locator("img.page").first).to_have_js_property("naturalWidth", 1200)
    assert name in marking.inner_text("#question")
    marking.get_by_label("Hide names").check()
    assert "Student 001" not in marking.inner_text("#question")
    with marking.expect_download() as downloading:
        marking.get_by_role("link", name="Download the original").click()
    with zipfile.ZipFile(downloading.value.path()) as original:
        assert original.read("original.pdf") == report


@pytest.fixture
def listener():
    """The address of a server of the test's own, and the paths that are asked of it."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.fixture
def lively(tmp_path, listener):
    """The marking page of files that would change their title and call the listener if they ran."""
    url = listener[0]
    run = f"document.title='ran';fetch('{url}/script')"
    markup = f"""<p>Visible</p><script>{run}</script><img src="{url}/img" onerror="{run}">
        <link rel="stylesheet" href="{url}/css"><style>@import "{url}/import";</style>
        <iframe src="{url}/frame"></iframe><meta http-equiv="refresh" content="0;url={url}/go">
        <a href="javascript:{run}">link</a><p style="background:url({url}/style)">styled</p>
        <form action="{url}/form"><button>Go</button></form><video poster="{url}/video"></video>"""
    svg = f"""<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30" onload="{run}">
        <script>{run}</script><image href="{url}/svg" width="9" height="9"/></svg>"""
    outputs = [{"text/html": markup}, {"application/javascript": run}, {"image/svg+xml": svg}]
    outputs += [{"image/png": f'x" onerror="{run}'}, {"image/png": encoded(png())}]
    cells = [
        markup,
        f"![a]({url}/md) $\\href{{{url}}}{{x}}$",
        ("a", *({"data": o} for o in outputs)),
    ]
    writer, scripted = PdfWriter(io.BytesIO(pdf("red"))), io.BytesIO()
    action = {"/S": NameObject("/JavaScript"), "/JS": TextStringObject(f"app.launchURL('{url}')")}
    on_opening = DictionaryObject({NameObject(key): value for key, value in action.items()})
    writer.root_object[NameObject("/OpenAction")] = on_opening
    writer.write(scripted)
    sent = {
        "a.ipynb": notebook(*cells),
        "b.html": markup.encode(),
        "c.svg": svg.encode(),
        "d.pdf": scripted.getvalue(),
    }
    course = set_project(tmp_path)
    files.write(tmp_path / "in" / "s001.zip", files.zipped(sent))
    command("grade", course, tmp_path / "in")
    return (course / "marking.html").as_uri()


SCROLL_TO = "(n) => document.querySelectorAll('.document')[n].scrollIntoView()"
ACTIVE = "main :is(script, a, iframe, form, link, meta, style, video, [style], [onerror], [href])"


def test_nothing_runs_or_is_fetched_in_chromium(lively, listener, open_page):
    page = open_page(lively)
    expect(page.locator(".document")).to_have_count(3)
    for number, frame in enumerate(page.locator(".document").all()):
        page.evaluate(SCROLL_TO, number)
        expect(frame).to_have_attribute("sandbox", "")
        expect(frame.content_frame.locator("main > *").first).to_be_attached()
        assert ("Visible" in frame.content_frame.locator("main").inner_text()) == (number < 2)
        assert frame.content_frame.locator(ACTIVE).count() == 0
    page.locator("img.page").click()
    expect(page.locator("img.page")).to_have_js_property("naturalWidth", 1200)
    assert [frame.title() for frame in page.frames[1:]] == ["A student's file"] * 3
    assert listener[1] == []


@pytest.mark.slow
def test_nothing_runs_or_is_fetched_in_firefox(lively, listener):
    with firefox() as driver:
        wait = WebDriverWait(driver, 60)
        driver.get(lively)
        assert len(wait.until(lambda _: driver.find_elements(By.CLASS_NAME, "document"))) == 3
        for number in range(3):
            driver.execute_script(f"({SCROLL_TO})({number})")
            place = f"details:nth-of-type({number + 1}) iframe"
            wait.until(frame_to_be_available_and_switch_to_it((By.CSS_SELECTOR, place)))
            main = wait.until(lambda _: driver.find_element(By.TAG_NAME, "main"))
            assert ("Visible" in main.text) == (number < 2)
            assert driver.find_elements(By.CSS_SELECTOR, ACTIVE) == []
            assert "<title>A student's file</title>" in driver.page_source
            driver.switch_to.default_content()
        drawn = driver.find_element(By.CSS_SELECTOR, "img.page")
        driver.execute_script("arguments[0].scrollIntoView()", drawn)
        wait.until(lambda _: drawn.get_property("naturalWidth") == 1200)
    assert listener[1] == []
