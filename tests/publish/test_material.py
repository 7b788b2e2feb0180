"""An instructor's data and pictures in their edition."""

import nbformat
from pypdf import PdfReader

from mahaedu.publish import build_pdf
from tests.support.material import KEPT_BACK, LAKES, held_in, write_material

PICTURES = {"map.png", "pictures/shore line.jpg", "round.svg", "small.svg"}


def test_the_site_the_notebook_and_the_pdf_have_the_data_and_pictures(book, tmp_path):
    own, site = write_material(tmp_path / "own").parent, tmp_path / "site"
    edition = tmp_path / "edition.toml"
    edition.write_text('chapters = [2]\nexercises = "own/lakes.py"', encoding="utf-8")
    build_pdf(tmp_path / "course.pdf", out=site, edition=edition, book=book)

    page = (site / "more-exercises.html").read_text(encoding="utf-8")
    assert held_in(page, own) == {*PICTURES, *KEPT_BACK, "lakes.csv"}
    assert not {path.name for path in site.rglob("*")} & {"unused.png", "lakes.py"}

    path = site / "notebooks" / "more-exercises.ipynb"
    assert held_in(path.read_text(encoding="utf-8"), own) == PICTURES
    names = {}
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    assert names["survey"].to_csv(index=False, lineterminator="\n") == LAKES

    pages = PdfReader(tmp_path / "course.pdf").pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    assert "Lake 39 27.5 42" in text
    assert {(40, 40), (24, 24)} <= {each.image.size for page in pages for each in page.images}
