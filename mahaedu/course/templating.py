"""The course's pages. Each is one file that loads nothing, and shows what people typed as text."""

import html
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import jinja2
from latex2mathml.converter import convert
from markupsafe import Markup

from mahaedu.practice.checking.messages import say
from mahaedu.practice.markup import to_html

from .files import points_text

GENERATOR = '<meta name="generator" content="mahaedu">'

_MATH = re.compile(r'<span class="math( mahaedu-display)?">\\[(\[](.*?)\\[)\]]</span>', re.DOTALL)
# Without a mathematical font a browser cannot stretch brackets, so the style sheet draws them.
_BRACKETED = re.compile(
    r"<mo[^>]*>&#x00028;</mo><mtable>((?:(?!<mtable).)*?)</mtable><mo[^>]*>&#x00029;</mo>"
)
# A minus after an opening bracket, a comma, an equals sign or a space is a sign, not a difference.
_SIGN = re.compile(r"((?:&#x000(?:28|2C|3D);</mo>|&#x000A0;</mtext>))<mo>&#x02212;")


def render(template: str, **values: Any) -> str:
    """Fill in a file of ``templates/``."""
    return _environment().get_template(template).render(values)


@lru_cache(maxsize=4096)
def markdown(text: str, inline: bool = False) -> Markup:
    """Markdown as HTML, with its LaTeX as MathML, which browsers draw without a script."""
    return Markup(_MATH.sub(lambda m: _mathml(m[2], bool(m[1])), to_html(text, inline=inline)))


@lru_cache(maxsize=16_384)
def _mathml(escaped: str, display: bool) -> str:
    try:
        mathml = convert(html.unescape(escaped), display="block" if display else "inline")
    except Exception:  # The converter's errors share no base class.
        return f"<code>{escaped}</code>"
    mathml = _BRACKETED.sub(r'<mtable class="bracketed">\1</mtable>', mathml)
    return _SIGN.sub(r'\1<mo form="prefix">&#x02212;', mathml)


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
    environment.filters |= {"markdown": markdown, "points": points_text}
    environment.globals |= {"generator": Markup(GENERATOR), "no_diagnosis": say("wrong")}
    return environment
