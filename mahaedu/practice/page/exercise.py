"""An exercise as self-contained HTML, answered and checked in the page with no kernel."""

import json
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from mahaedu._tools.javascript import bundle
from mahaedu.practice.checking.shared import shared
from mahaedu.practice.markup import to_html
from mahaedu.practice.parts import Part
from mahaedu.practice.question import Question

from .functions import in_page, starting_code
from .variants import variant_names

STATIC = Path(__file__).with_name("static")
VARIANTS = 6
_NOT_NEEDED = {"weight", "name", "starter", "source", "cases"}
_IN_A_PAGE = re.compile(
    r'<div class="mahaedu-exercise" id="[^"]*" data-exercise="([a-z0-9-]+)".*?(<form .*?</form>)\s*'
    r'<script type="application/json">(.*?)</script>',
    re.DOTALL,
)
_FILE = re.compile(r'"data:[^"]+;base64,[^"]*"')
_WORDING = re.compile(
    r'<div class="mahaedu-exercise" id="([^"]*)".*?</span>(.*?)</strong>'
    r'.*?(<form .*?)<div class="mx-actions"',
    re.DOTALL,
)
_NOT_WORDING = re.compile(
    r'<table.*?</table>|<details>.*?</details>|<(div|p) class="mx-rule">.*?</\1>', re.DOTALL
)

TEMPLATES = Environment(
    loader=FileSystemLoader(STATIC),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.tests["in_page"] = in_page
TEMPLATES.filters["block"] = lambda text: Markup(to_html(text))
TEMPLATES.filters["inline"] = lambda text: Markup(to_html(text, inline=True))


def exercise_html(question: Question, another: Callable[[int], Question] | None) -> str:
    """The question, with further variants from ``another`` behind its "New numbers" button."""
    distinct = {_wording(question): (question, 0)}
    if another and question.kind != "function":
        for number in range(1, VARIANTS):
            variant = another(number)
            distinct.setdefault(_wording(variant), (variant, number))
    variants = [_variant(variant, number) for variant, number in distinct.values()]
    form = variants[0].pop("html")
    # A picture that every variant shows is in the page once. form.js puts it back.
    for other in variants[1:]:
        for number, file in enumerate(_FILE.findall(form)):
            other["html"] = other["html"].replace(file, f'"same-file:{number}"')
    return TEMPLATES.get_template("exercise.html").render(
        question=question, form=form, variants=variants, assets=assets()
    )


def variants_in(html: str) -> dict[str, list[dict[str, Any]]]:
    """The variants of each exercise that `exercise_html` has put in a page, by its id."""
    found = {}
    for id, form, data in _IN_A_PAGE.findall(html):
        first, *others = json.loads(data)
        found[id] = [first | {"html": form}, *others]
    return found


def wording_in(html: str) -> list[tuple[str, str, str]]:
    """The anchor, title and question of each exercise in a page, as text with its formulas.

    Tables of numbers are left out, and so are the hints and the solution.
    """
    found = []
    for anchor, title, question in _WORDING.findall(html):
        question = re.sub(r"\\\[(.*?)\\\]", r"\\(\1\\)", _NOT_WORDING.sub("", question), flags=re.S)
        found.append((anchor, Markup(title).striptags(), Markup(question).striptags()))
    return found


def html_is_typeset() -> bool:
    """False in VS Code and Colab, which typeset the mathematics in Markdown but not in HTML."""
    in_vs_code = hasattr(sys.modules.get("__main__"), "__vsc_ipynb_file__")
    return not in_vs_code and "google.colab" not in sys.modules


def page_parts(question: Question) -> dict[str, Any]:
    """What the page marks with: the parts of the question's record, less what it does not read."""
    return {
        letter: {key: part[key] for key in part if key not in _NOT_NEEDED}
        | {"mistakes": [{"name": m["name"], "answer": m["answer"]} for m in part["mistakes"]]}
        for letter, part in question.to_record()["parts"].items()
        if part["kind"] != "function"
    }


@cache
def script() -> str:
    """JavaScript that defines ``window.mahaeduPractice``, unless an earlier exercise has."""
    return f"window.mahaeduPractice ??= {_bundled('main')};"


@cache
def assets() -> str:
    """The style and script. Every output includes them, since any cell may be shown alone."""
    return f"{_style('exercise')}<script>{script()}mahaeduPractice.mount();</script>"


def with_assets_once(page: str) -> str:
    """A whole page, in which only the first exercise keeps the style and the script."""
    before, first, after = page.partition(assets())
    return before + first + after.replace(assets(), "<script>mahaeduPractice.mount();</script>")


def page_assets(name: str) -> str:
    """The style and script of the progress page, or of the placement check."""
    return f"{_style('exercise')}{_style(name)}<script>{_bundled(name)};</script>"


def _style(name: str) -> str:
    return f"<style>{_compact((STATIC / f'{name}.css').read_text(encoding='utf-8'))}</style>"


def _bundled(name: str) -> str:
    return _compact(bundle(STATIC / f"{name}.js", {"shared.js": {"SHARED": shared()}}))


def _compact(text: str) -> str:
    """A script or a style sheet without its indentation, blank lines and whole-line comments."""
    return re.sub(r"(?m)^\s*(/[/*].*\n\s*)*", "", text)


def _wording(question: Question) -> str:
    """The same for two variants that differ only in the order of their options."""
    parts = [(part.prompt, sorted(part.options)) for part in question.parts.values()]
    return repr((question.prompt, question.data, parts))


def _editor(part: Part) -> dict[str, str]:
    """A function's first code, the case that Run shows, and a question of that part alone."""
    alone = Question("", {"a": replace(part, prompt="", source="")})
    return {
        "name": part.name,
        "start": starting_code(part),
        "shown": json.dumps(part.cases[0]),
        "record": json.dumps(alone.to_record()),
    }


def _variant(question: Question, number: int) -> dict[str, Any]:
    return {
        "html": TEMPLATES.get_template("variant.html").render(question=question),
        "parts": page_parts(question),
        "functions": {
            letter: _editor(part)
            for letter, part in question.parts.items()
            if part.kind == "function" and in_page(part)
        },
        "names": variant_names(question, number),
    }
