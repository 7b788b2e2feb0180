"""What is written for the marking page from each kind of file."""

import io
import subprocess
import zipfile

import pytest
from bs4 import BeautifulSoup
from PIL import Image
from pypdf import PdfWriter

from mahaedu.course import files
from mahaedu.course.answers.enclosures import as_url
from mahaedu.course.answers.submission import Submission, digest
from mahaedu.course.grading.output import pictures
from tests.support.uploads import encoded, notebook, pdf, png


@pytest.fixture
def shown(tmp_path):
    def show(name, content):
        stored = tmp_path / digest(content.hex())[:24]
        stored.write_text(as_url(content), "ascii")
        return pictures.linked(stored, tmp_path, name)

    return show


@pytest.fixture
def page(shown, tmp_path):
    def read(name, content):
        markup = (tmp_path / shown(name, content).document).read_text("utf-8")
        return BeautifulSoup(markup, "html.parser").main

    return read


def test_a_pdf_is_drawn_page_by_page_and_only_once(shown, tmp_path, monkeypatch):
    content = pdf("red", "blue")
    link = shown("Student 01.pdf", content)
    for (address, *size), colour in zip(link.pictures, [(255, 0, 0), (0, 0, 255)], strict=True):
        with Image.open(tmp_path / address) as drawn:
            assert drawn.getpixel((600, 700)) == pytest.approx(colour, abs=3)
            assert list(drawn.size) == size == [1200, 1500]
    with zipfile.ZipFile(tmp_path / link.original) as original:
        assert {name: original.read(name) for name in original.namelist()} == {
            "original.pdf": content
        }
    with monkeypatch.context() as patch:
        patch.delattr(subprocess, "run")
        assert shown("renamed.PDF", content) == link
    (tmp_path / link.pictures[1][0]).unlink()
    assert (tmp_path / shown("a.pdf", content).pictures[1][0]).exists()


def test_many_files_are_prepared_together(tmp_path, monkeypatch):
    enclosed = [Submission(f"{n}.txt", attachment=tmp_path / str(n)) for n in range(3)]
    for file in enclosed:
        file.attachment.write_text(as_url(file.path.encode()), "ascii")
    pictures.prepare([*enclosed, *enclosed, Submission("empty.pdf")], tmp_path)
    monkeypatch.delattr(pictures, "_prepared")
    for file in enclosed:
        link = pictures.linked(file.attachment, tmp_path, file.path)
        assert file.path in (tmp_path / link.document).read_text("utf-8")


def written(writer):
    content = io.BytesIO()
    writer.write(content)
    return content.getvalue()


def test_a_locked_long_or_slow_pdf_says_so(shown, monkeypatch):
    writer = PdfWriter()
    for _ in range(101):
        writer.add_blank_page(600, 6)
    assert shown("a.pdf", written(writer)).notice.startswith("Only 100 of its 101 pages")
    writer.encrypt("secret", algorithm="AES-128")
    assert "needs a password" in shown("a.pdf", written(writer)).notice
    monkeypatch.setattr(pictures, "SECONDS_FOR_A_PDF", 0)
    assert "cannot be shown" in shown("a.pdf", pdf("red")).notice


def test_a_notebook_shows_text_mathematics_code_and_every_kind_of_output(page):
    pasted = {"a b.png": {"image/png": encoded(png())}}
    table = "<style>td {}</style><table><tr><th>age</th><td>&lt;31</td></tr></table>"
    main = page(
        "lab.ipynb",
        notebook(
            "# Results\nPay rose from $5 to $6, and $D^2 < 3$.\n\n$$\n\\frac12\n$$",
            {"cell_type": "markdown", "source": "![](<attachment:a b.png>)", "attachments": pasted},
            ("if a < b: print('<b>')", {"text": ["10%\r100%\n", "\x1b[1m<b>\x1b[0m"]}),
            ("rows", {"data": {"text/html": table, "text/plain": "plain"}}),
            ("plot()", {"data": {"image/png": encoded(png()) + "\n"}}),
            ("draw()", {"data": {"image/svg+xml": ["<svg ", "/>"]}}),
            ("S", {"data": {"text/latex": "$\\displaystyle x^{2}$", "text/plain": "x**2"}}),
            ("live()", {"data": {"text/html": "<script>a()</script>", "text/plain": "Live()"}}),
            ("1 / 0", {"ename": "ZeroDivisionError", "evalue": "division by zero"}),
        ),
    )
    assert main.h1.text == "Results"
    assert main.p.text.startswith("Pay rose from $5 to $6, and ")
    assert [formula.text for formula in main("math")] == ["D2<3", "12", "x2"]
    assert [cell.text for cell in main.table(["th", "td"])] == ["age", "<31"]
    assert [image["src"].partition(";")[0] for image in main("img")] == [
        *["data:image/png"] * 2,
        "data:image/svg+xml",
    ]
    printed = [each.text for each in main("pre")]
    assert printed[:2] == ["if a < b: print('<b>')", "100%\n<b>"]
    assert {"Live()", "ZeroDivisionError: division by zero"} <= set(printed)
    assert "needs a script" in main.text
    assert not main(["b", "style", "script"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_stays_text_in_any_usual_encoding(page, encoding):
    text = "café <- c(1, 2) # </pre><b>*so*</b>"
    assert page("analysis.R", text.encode(encoding)).pre.text == text


def test_a_long_text_is_cut_and_says_so(page):
    assert "The rest is too long" in page("data.csv", b"1,2\n" * 60_000).text


def test_a_word_document_shows_its_text_tables_and_pictures(page):
    def paragraph(text):
        return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"

    body = f"{paragraph('a &lt;b&gt;')}<w:tbl><w:tr><w:tc>{paragraph('31')}</w:tc></w:tr></w:tbl>"
    members = {
        "word/document.xml": f'<w:document xmlns:w="w"><w:body>{body}<w:p><w:blip w:embed="r1"/>'
        "</w:p></w:body></w:document>",
        "word/_rels/document.xml.rels": '<all><one Id="r1" Target="media/a.png"/></all>',
    }
    content = {name: text.encode() for name, text in members.items()}
    main = page("report.docx", files.zipped(content | {"word/media/a.png": png()}))
    assert (main("p")[1].text, main.td.text) == ("a <b>", "31")
    assert main.img["src"].endswith(encoded(png()))


def test_a_picture_is_shown_and_any_other_kind_can_be_downloaded(shown, tmp_path):
    assert shown("figure.png", png()).pictures[0][1:] == (40, 30)
    link = shown("model.pkl", b"\x80\x04\0\0")
    assert "cannot be shown" in link.notice
    assert zipfile.is_zipfile(tmp_path / link.original)
