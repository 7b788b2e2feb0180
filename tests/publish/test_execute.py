import time

import pytest
from markdown_it import MarkdownIt

from mahaedu.progress import silent
from mahaedu.publish import BuildError
from mahaedu.publish.site import execute, values

FRONT = """---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {name: python3, display_name: Python 3, language: python}
---
"""
PICTURE = "display({'image/png': 'AAAA'}, raw=True)"


def write_page(path, code, prose=""):
    path.write_text(f"{FRONT}\n```{{code-cell}}\n{code}\n```\n\n{prose}\n", encoding="utf-8")
    return path


def test_every_faulty_page_is_reported_with_its_cause(tmp_path):
    caption = "---\nmystnb: {image: {alt: A line.}}\n---\n"
    faults = {
        "raises": ("1 / 0", "", "ZeroDivisionError"),
        "warns": ("import warnings; warnings.warn('careful')", "", "careful"),
        "misspelt": ("total = 1", "It is {eval}`totl`.", "totl"),
        "undescribed": (PICTURE, "", "no alt text"),
        "doubled": (f"{caption}{PICTURE}\n1", "", "shows 2 things"),
        "malformed": ("---\ntags: [\n---\n1", "", "cell 0"),
    }
    pages = [write_page(tmp_path / f"{name}.md", *fault[:2]) for name, fault in faults.items()]
    with pytest.raises(BuildError) as caught:
        execute.run_pages(pages, "library", silent)
    for name, (*_, cause) in faults.items():
        assert cause in str(caught.value).split(f"{name}.md: ")[1].split(".md: ")[0]


def test_a_page_runs_again_only_when_it_or_the_library_changes(tmp_path):
    page = write_page(tmp_path / "page.md", "import uuid", "{eval}`uuid.uuid4().hex`")

    def run(library):
        return execute.run_pages([page], library, silent)[page].cells[1].source

    first = run("one")
    assert run("one") == first
    second = run("two")
    write_page(page, "import uuid  # edited", "{eval}`uuid.uuid4().hex`")
    assert len({first, second, run("two")}) == 3


def test_ctrl_c_ends_the_pages_that_are_running(tmp_path, monkeypatch):
    started, finished = tmp_path / "started", tmp_path / "finished"
    code = f"import time; open({str(started)!r}, 'w'); time.sleep(60); open({str(finished)!r}, 'w')"

    def interrupted(jobs):
        while not started.exists() and not all(job.done() for job in jobs):
            time.sleep(0.05)
        raise KeyboardInterrupt

    monkeypatch.setattr(execute, "as_completed", interrupted)
    with pytest.raises(KeyboardInterrupt):
        execute.run_pages([write_page(tmp_path / "slow.md", code)], "library", silent)
    assert started.exists()
    assert not finished.exists()


@pytest.mark.parametrize(
    ("value", "markdown"),
    [
        (-3, "−3"),
        ("1e-05", "1e-05"),
        ("2-3 weeks", "2-3 weeks"),
        ("(-1, -2)", "(−1, −2)"),
        ("bill_depth *<b>*", r"bill\_depth \*\<b>\*"),
    ],
)
def test_values_stay_text(value, markdown):
    assert values.as_markdown(value) == markdown


def test_an_expression_may_span_lines():
    text = "From {eval}`max(1,\n2)` to {eval}`x`, not `y`."
    assert values.expressions(text) == ["max(1, 2)", "x"]
    assert values.fill(text, iter(["2", r"\1"])) == r"From 2 to \1, not `y`."


@pytest.mark.parametrize(("value", "rest"), [("1", ". Next"), ("1", ") so"), ("+", " it")])
def test_a_value_that_starts_a_line_does_not_start_a_list(value, rest):
    filled = values.fill(f"It is\n{{eval}}`x`{rest}", iter([value]))
    assert MarkdownIt().render(filled) == f"<p>It is\n{value}{rest}</p>\n"
