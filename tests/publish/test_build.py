"""The sample book, through the site, the notebooks and the PDF."""

import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import nbformat
import numpy as np
import pytest
from pypdf import PdfReader

import mahaedu as me
from mahaedu.publish import BuildError, build_pdf, build_site, copy_notebooks, local_server
from mahaedu.publish.notebooks.export import read_article
from mahaedu.publish.notebooks.sheets import sheet
from mahaedu.publish.print import document as printed


def read_notebook(site, name):
    notebook = nbformat.read(site / "notebooks" / f"{name}.ipynb", as_version=4)
    nbformat.validate(notebook)
    return notebook


def prose(notebook):
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def print_pdf(book, file):
    """In a process of its own, since Playwright cannot run twice in one thread."""
    code = (
        "import sys, pathlib, mahaedu.publish as p; book, file = map(pathlib.Path, sys.argv[1:]);"
        "p.build_pdf(file, book=book)"
    )
    return subprocess.run([sys.executable, "-c", code, book, file], capture_output=True, text=True)


def test_values_are_those_at_their_place_in_the_page(built):
    text = read_article(built, "chapters/01-first").get_text()
    assert r"At first it is −2.3, and the distance is \(\frac{\sqrt{21}}{3}\)." in text
    assert "It costs $5 or $7, said Mahalanobis (1936)." in text
    assert "The line rises by 3." in text


def test_an_unchanged_book_is_not_built_again(built, book):
    steps = []
    assert build_site(book=book, progress=lambda *step: steps.append(step)) == built
    assert steps == []


def test_a_second_build_into_one_folder_waits_and_finds_it_done(book, tmp_path):
    out, stages, waiting = tmp_path / "mes leçons" / "site é", [], threading.Event()

    def second(stage, done, total):
        stages.append(stage)
        waiting.set()

    with ThreadPoolExecutor() as pool:
        jobs = []

        def first(stage, done, total):
            if not jobs:
                jobs.append(pool.submit(build_site, out, only=["02"], book=book, progress=second))
                assert waiting.wait(60)

        assert build_site(out, only=["02"], book=book, progress=first) == jobs[0].result()
    assert set(stages) == {"Waiting for another build"}
    assert (out / "chapters/02-second.html").is_file()


def test_a_warning_fails_the_build_and_leaves_the_old_site(built, book):
    page = book / "chapters/01-first.md"
    lines = [*page.read_text(encoding="utf-8").splitlines(), "", "See {ref}`nowhere`."]
    page.write_text("\n".join(lines), encoding="utf-8")
    steps = []
    with pytest.raises(BuildError, match=rf"01-first\.md:{len(lines)}:.*nowhere"):
        build_site(book=book, progress=lambda *step: steps.append(step))
    assert "nowhere" not in read_article(built, "chapters/01-first").get_text()
    assert ("Typesetting", 200, 200) in steps


def test_a_preview_ignores_other_pages_but_the_whole_book_needs_them(book, tmp_path):
    (book / "chapters/01-first.md").unlink()
    out = build_site(tmp_path / "out", only=["02"], book=book)
    assert [page.name for page in out.glob("chapters/*")] == ["02-second.html"]
    with pytest.raises(BuildError, match=r"chapters/01-first\.md"):
        build_site(book=book)
    with pytest.raises(BuildError, match="No page has '99'"):
        build_site(book=book, only=["99"])


def test_a_notebook_is_plain_markdown_with_its_references_resolved(built):
    text = prose(read_notebook(built, "chapters/01-first"))
    for expected in [
        r"the distance is $\frac{\sqrt{21}}{3}$.",
        "It costs <span>&#36;</span>5 or <span>&#36;</span>7, said Mahalanobis (1936).",
        r"$$D^2 = d^\top S^{-1} d \tag{1.1}$$",
        "> **Theorem 1.1 (Root)**\n>\n> By (1.1),\n>\n> $$D = \\sqrt{d^\\top S^{-1} d}.$$",
        "<details><summary>Predict</summary>\n\nIt rises, as Fig. 1.1 and",
        "[Second](02-second.ipynb)",
        r"| norm | $\Vert z \Vert$ |",
        "<details><summary>Proof</summary>\n\nTake the root.",
        "**Fig. 1.1** The line rises by 3.",
        "## References\n\nPrasanta Chandra Mahalanobis. On the generalised distance",
    ]:
        assert expected in text
    welcome = prose(read_notebook(built, "index"))
    assert "Begin with [First](chapters/01-first.ipynb), or read the guide." in welcome


def test_a_notebook_keeps_every_cell_with_an_output_that_any_viewer_shows(built):
    cells = read_notebook(built, "chapters/01-first").cells
    removed, _, figure, widget, exercise = (cell for cell in cells if cell.cell_type == "code")
    assert removed.source == "import mahaedu as me"
    assert figure.metadata.jupyter.source_hidden
    assert figure.outputs[0].metadata["image/png"]["alt"] == "A rising line."
    assert set(widget.outputs[0].data) == {"image/png", "text/plain"}
    assert set(exercise.outputs[0].data) == {"text/markdown", "text/plain"}


def test_a_sheet_runs_blank_and_marks_a_filled_answer(built):
    *_, prompt, answer = read_notebook(built, "exercises/01-first").cells
    question = me.exercise("rank-two-controls")
    assert question.markdown() in prompt.source
    draw, check = answer.source.rsplit("\n", 1)
    names = {"me": me, "np": np}
    exec(draw, names)
    assert not eval(check, names).correct
    answers = iter(part.answer for part in question.parts.values())
    assert eval(re.sub('""', lambda _: repr(next(answers)), check), names).correct


def test_a_sheet_keeps_its_questions_apart_and_says_nothing_twice():
    ids = ["invert-a-covariance", "write-the-distance"]
    cells = sheet("2", "../page.ipynb", {f"me.exercise({id!r})": me.exercise(id) for id in ids})
    names = {}
    for cell in cells[1::2]:
        exec(cell.source, names)
    assert [names["question1"].id, names["question2"].id] == ids
    text = "\n".join(cell.source for cell in cells)
    assert '"",  # (b)' in text
    assert text.count("import numpy") == text.count("def mahalanobis") == 1


def test_copying_notebooks_never_overwrites(built, tmp_path):
    first = copy_notebooks(built, tmp_path)
    edited, deleted = tmp_path / "chapters/01-first.ipynb", tmp_path / "exercises/01-first.ipynb"
    assert {edited, deleted} <= set(first.written)
    edited.write_text("my work", encoding="utf-8")
    deleted.unlink()
    second = copy_notebooks(built, tmp_path)
    assert (second.kept, second.written) == ((edited,), (deleted,))
    assert edited.read_text(encoding="utf-8") == "my work"
    with pytest.raises(ValueError, match="is a file"):
        copy_notebooks(built, edited)


def test_the_server_is_on_loopback_and_moves_if_its_port_is_taken(built):
    with (
        local_server(built, port=0) as first,
        local_server(built, port=first.server_port) as second,
    ):
        assert first.server_address[0] == second.server_address[0] == "127.0.0.1"
        assert first.server_port != second.server_port
        threading.Thread(target=second.handle_request).start()
        with urlopen(f"http://127.0.0.1:{second.server_port}/") as response:
            assert b"Welcome" in response.read()


@pytest.mark.usefixtures("browser", "built")
def test_the_pdf_has_true_page_numbers_pictures_and_solutions(book, tmp_path):
    done = print_pdf(book, tmp_path / "book.pdf")
    assert done.returncode == 0, done.stderr
    pdf = PdfReader(tmp_path / "book.pdf")
    pages = [" ".join(page.extract_text().split()) for page in pdf.pages]
    for title in ("1. First", "1.2. Exercises", "2. Second", "Solutions"):
        number = int(re.search(rf"{title} (\d+)", pages[1])[1])
        assert title in pages[number - 1]
        assert pages[number - 1].endswith(str(number))
    bookmarks = {mark.title: mark for mark in pdf.outline if not isinstance(mark, list)}
    assert "2. Second" in pages[pdf.get_destination_page_number(bookmarks["2. Second"])]
    assert sum(len(page.images) for page in pdf.pages) == 2  # the figure and the widget
    everything = " ".join(pages)
    assert f"Solution on page {len(pages) - 1}" in everything
    assert "Exercise 1.1. Rank two controls" in pages[-2]
    assert "The end." in pages[int(re.search(r"root, square, (\d+)", pages[-1])[1]) - 1]
    assert "significant figures" not in everything
    assert "It rises" in everything
    assert "Not printed" not in everything
    assert "\\" not in everything


def test_a_printed_solution_names_the_right_option():
    question = me.exercise("whitening-proof")
    assert printed._chosen(question).endswith("(a) {a}; (b) {b}.".format(**question.answer))
    assert printed._chosen(me.exercise("rank-two-controls")) == ""


def test_the_pdf_does_not_replace_another_file(book, tmp_path):
    (tmp_path / "thesis.pdf").write_bytes(b"%PDF-1.4 mine")
    with pytest.raises(BuildError, match="is not this book"):
        build_pdf(tmp_path / "thesis.pdf", book=book)
    assert (tmp_path / "thesis.pdf").read_bytes() == b"%PDF-1.4 mine"


def test_without_a_browser_the_message_says_what_to_install():
    from playwright.sync_api import Error

    from mahaedu.publish.print.pdf import launch_browser

    class NoBrowser:
        @property
        def chromium(self):
            raise Error("Executable doesn't exist")

    with pytest.raises(BuildError, match="playwright install chromium"):
        launch_browser(NoBrowser())
