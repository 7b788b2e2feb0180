"""The course's pages. Each is one file that loads nothing, and shows what people typed as text."""

import html
import re
from collections import Counter
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import jinja2
from latex2mathml.converter import convert
from markupsafe import Markup, escape

from mahaedu.practice.checking.messages import say
from mahaedu.practice.markup import to_html
from mahaedu.practice.material import ADDRESS, embedded, files_in

from .files import points_text

GENERATOR = '<meta name="generator" content="mahaedu">'

MAX_FORMULAS = 500
MOST_COPIES = 3
_NO_PICTURE = "data:image/svg+xml,%3Csvg%20xmlns='http://www.w3.org/2000/svg'/%3E"

# The class page's preview uses this pattern too, so it must mean the same in JavaScript.
TYPED_MATH = re.compile(
    r"\$\$([^$]{1,2000})\$\$"
    r"|(?<!\\)\$(?!\s)([^$\n]{1,2000})(?<!\s)\$(?!\d)"
    r"|(\\begin\{(?:align|equation|gather|eqnarray)\*?\}[^$]{1,2000}?"
    r"\\end\{(?:align|equation|gather|eqnarray)\*?\})"
)
# The converter knows only one of the environments that set equations on several lines.
_LINES = re.compile(r"(\\(?:begin|end))\{(?:align(?:ed)?|equation|gather(?:ed)?|eqnarray)\*?\}")
# In TeX a bare % hides the rest of its line. A student who types 90% means per cent.
_PER_CENT = re.compile(r"(?<!\\)%")
_MACRO = re.compile(r"\\(?:def|(?:re)?newcommand|newenvironment)\b")
_ELEMENTS = {
    *("math", "mi", "mn", "mo", "mtext", "mspace", "mrow", "mfrac", "msqrt", "mroot", "mstyle"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
    *("mpadded", "mphantom", "menclose"),
}
_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "mathcolor", "mathsize", "accent"),
    *("stretchy", "fence", "form", "separator", "minsize", "maxsize", "lspace", "rspace", "width"),
    *("columnalign", "columnspacing", "rowspacing", "columnlines", "rowlines", "linethickness"),
    *("linebreak", "movablelimits", "largeop", "notation", "symmetric"),
}
_MATH = re.compile(r'<span class="math( mahaedu-display)?">\\[(\[](.*?)\\[)\]]</span>', re.DOTALL)
# Without a mathematical font a browser cannot stretch brackets, so the style sheet draws them.
_BRACKETED = re.compile(
    r"<mo[^>]*>&#x00028;</mo><mtable>((?:(?!<mtable).)*?)</mtable><mo[^>]*>&#x00029;</mo>"
)
# A minus after an opening bracket, a comma, an equals sign or a space is a sign, not a difference.
_SIGN = re.compile(r"((?:&#x000(?:28|2C|3D);</mo>|&#x000A0;</mtext>))<mo>&#x02212;")


def render(template: str, **values: object) -> str:
    """Fill in a file of ``templates/``. The page holds the pictures and files of its Markdown."""
    return embedded(_without_repeats(_environment().get_template(template).render(values)))


def _without_repeats(page: str) -> str:
    """A whole page that holds a much repeated file once, as the marking page must for a class.

    A style sheet draws such a picture, and such a link leads to one at the end of the page.
    """
    uses = Counter(found[0] for found in ADDRESS.finditer(page)) if "</main>" in page else {}
    ending = ""
    for file in files_in(*(address for address in uses if uses[address] > MOST_COPIES)):
        address, name = file.address, escape(file.name)
        if file.is_picture:
            page = page.replace(f'src="{address}"', f'src="{_NO_PICTURE}" class="file-{file.key}"')
            ending += f'<style>.file-{file.key} {{ content: url("{address}"); }}</style>'
        else:
            page = re.sub(f'href="{re.escape(address)}"[^>]*', f'href="#file-{file.key}"', page)
            link = f'<a id="file-{file.key}" href="{address}" download="{name}">{name}</a>'
            ending += f'<p class="linked">Download {link}.</p>'
    before, end, after = page.rpartition("</main>")
    return before + ending + end + after


@lru_cache(maxsize=4096)
def markdown(text: str, inline: bool = False) -> Markup:
    """Markdown as HTML, with its LaTeX as MathML, which browsers draw without a script."""
    return with_mathml(to_html(text, inline=inline, embed=False))


def with_mathml(markup: str) -> Markup:
    """HTML that was written for MathJax, with its formulas as MathML."""
    return Markup(_MATH.sub(lambda m: _mathml(m[2], bool(m[1])), markup))


def typeset(text: str) -> Markup:
    r"""What a person typed, as text, but for the LaTeX between dollar signs.

    >>> print(typeset("a*b*c <b> costs $5 or $6"))
    a*b*c &lt;b&gt; costs $5 or $6
    >>> typeset(r"$\frac12$").startswith("<math")
    True
    """
    pieces, done = [], 0
    for found in islice(TYPED_MATH.finditer(text), MAX_FORMULAS):
        latex = _PER_CENT.sub(r"\\%", found[1] or found[2] or found[3])
        mathml = _mathml(html.escape(latex), display=not found[2])
        pieces += [escape(text[done : found.start()]), Markup(mathml)]
        done = found.end()
    return Markup().join([*pieces, text[done:]])


@lru_cache(maxsize=16_384)
def _mathml(escaped: str, display: bool) -> str:
    latex = _LINES.sub(r"\1{align*}", html.unescape(escaped))
    try:
        mathml = (
            "" if _MACRO.search(latex) else convert(latex, display="block" if display else "inline")
        )
        is_sound = _is_only_mathml(mathml)
    except Exception:  # The converter's errors share no base class.
        is_sound = False
    if not is_sound:
        return f"<code>{escaped}</code>"
    mathml = _BRACKETED.sub(r'<mtable class="bracketed">\1</mtable>', mathml)
    return _SIGN.sub(r'\1<mo form="prefix">&#x02212;', mathml)


def _is_only_mathml(markup: str) -> bool:
    r"""The converter copies what is in ``\text{...}`` as it is, and can make links and styles."""
    if "<!" in markup or "<?" in markup:
        return False
    return all(
        element.tag.rpartition("}")[2] in _ELEMENTS and element.attrib.keys() <= _ATTRIBUTES
        for element in ElementTree.fromstring(markup).iter()
    )


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"markdown": markdown, "points": points_text, "typeset": typeset}
    environment.tests["mathematical"] = lambda text: bool(TYPED_MATH.search(text))
    environment.globals |= {"generator": Markup(GENERATOR), "no_diagnosis": say("wrong")}
    return environment
