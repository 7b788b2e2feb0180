"""An instructor's data and pictures, as a browser shows them."""

import base64
import json

import pytest
from axe_playwright_python.sync_playwright import Axe

import mahaedu as me
from mahaedu.publish import build_site
from tests.support.class_page import download, sign_in
from tests.support.course import Notebook, command, roster_file
from tests.support.material import ASKED, KEPT_BACK, LAKES, held_in, write_material

WIDTHS = "images => images.map((image) => image.naturalWidth)"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Eight students, who share a map of about 300 kB."""
    folder = tmp_path_factory.mktemp("material")
    plan = write_material(folder / "own", map_side=320)
    (folder / "site" / "_static").mkdir(parents=True)
    site = ["--site", folder / "site", "--book", "https://example.org"]
    command("assign", plan, "--roster", roster_file(folder, 8), "--out", folder / "course", *site)
    return folder


def clicked(page, name):
    with page.expect_download() as downloading:
        page.get_by_role("link", name=name, exact=True).first.click()
    return downloading.value.suggested_filename, downloading.value.path().read_text("utf-8")


def test_the_class_page_shows_the_pictures_and_gives_the_data(folder, open_page, tmp_path):
    page = sign_in(open_page((folder / "course" / "class.html").as_uri()), "s003")
    assert held_in(page.inner_html("#questions"), folder / "own") == {
        *ASKED,
        "lakes.csv",
        "notes.txt",
    }
    assert all(page.eval_on_selector_all("#questions img", WIDTHS))
    assert clicked(page, "the survey") == ("lakes.csv", LAKES)
    assert clicked(page, "survey.csv") == ("survey.csv", LAKES)
    assert page.locator("#question-1 table").first.locator("tbody tr").count() == 4
    assert not Axe().run(page).response["violations"]
    notebook = download(page, tmp_path, "Download my notebook")
    assert notebook.read_bytes() == (folder / "course" / "release" / notebook.name).read_bytes()


def test_the_hosted_page_holds_the_shared_picture_once_and_encrypted(folder):
    hosted = (folder / "site" / "assignments" / "course.html").read_text("utf-8")
    data = json.loads(hosted.partition('type="application/json">')[2].partition("</script>")[0])
    size = (folder / "own" / "map.png").stat().st_size
    sealed = [base64.b64decode(piece) for piece in (data["shared"] | data["entries"]).values()]
    assert size < sum(map(len, sealed)) < 2 * size
    for name in [*ASKED, *KEPT_BACK, "lakes.csv"]:
        content = (folder / "own" / name).read_bytes()
        assert base64.b64encode(content)[:200].decode() not in hosted
        assert not any(content[:200] in piece for piece in sealed)
    assert "Lake 3" not in hosted


def test_the_marking_page_holds_once_what_every_card_shows(folder, open_page):
    (folder / "in").mkdir()
    for student in range(1, 7):
        notebook = Notebook.of(folder / "course", f"s00{student}").type(1, a=f"about {student}?")
        (folder / "in" / f"{student}.ipynb").write_text(json.dumps(notebook.json), "utf-8")
    command("grade", folder / "course", folder / "in")
    (marking,) = (folder / "course").glob("mark*.html")
    encoded = base64.b64encode((folder / "own" / "map.png").read_bytes()).decode()
    assert marking.read_text("utf-8").count(encoded) == 1
    page = open_page(marking.as_uri())
    page.locator("#question summary").first.click()
    page.wait_for_selector("#question img[alt='A map']")
    box = page.get_by_alt_text("A map").first.bounding_box()
    assert (box["width"], box["height"]) == (320, 320)
    assert clicked(page, "lakes.csv") == ("lakes.csv", LAKES)


def test_new_numbers_keep_the_shared_pictures(folder, open_page, tmp_path):
    html = me.exercise("lakes", file=folder / "own" / "lakes.py")._repr_html_()
    typesetter = "<script>MathJax = { typesetPromise: async () => {} }</script>"
    (tmp_path / "page.html").write_text(f"<meta charset=utf-8>{typesetter}{html}", "utf-8")
    page = open_page((tmp_path / "page.html").as_uri())
    first = page.get_by_alt_text("Your lakes").get_attribute("src")
    page.get_by_role("button", name="New numbers").click()
    assert page.get_by_alt_text("Your lakes").get_attribute("src") != first
    assert held_in(page.inner_html("form"), folder / "own") >= {"map.png", "round.svg", "lakes.csv"}
    assert clicked(page, "the survey") == ("lakes.csv", LAKES)


@pytest.mark.slow
def test_todays_review_loads_a_shared_picture_once(folder, open_page, tmp_path):
    own, edition = folder / "own", folder / "edition.toml"
    edition.write_text('exercises = "own/lakes.py"', encoding="utf-8")
    site = build_site(tmp_path / "site", edition=edition, only=["more-exercises", "progress"])
    encoded = base64.b64encode((own / "map.png").read_bytes()).decode()
    assert (site / "_static" / "review" / "lakes.js").read_text("ascii").count(encoded) == 1
    page = open_page((site / "more-exercises.html").as_uri())
    seen = page.get_by_alt_text("Your lakes").get_attribute("src")
    page.locator(".mx-part input").first.fill("1")
    page.get_by_role("button", name="Check").click()
    page.goto((site / "progress.html").as_uri())
    page.get_by_role("button", name="Today's review").click()
    assert page.get_by_alt_text("Your lakes").get_attribute("src") != seen
    assert held_in(page.inner_html(".mx-review form"), own) >= {"map.png", "lakes.csv"}
