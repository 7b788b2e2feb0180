"""A student's Markdown and HTML, cut down to text, tables, mathematics and embedded pictures."""

import html
import re
from collections.abc import Callable, Mapping
from functools import cache
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from mahaedu.course.templating import typeset
from mahaedu.practice.markup import spell_prices

# There is no <a>, so nothing in the work can be followed by a click.
_TAGS = {
    *("h1", "h2", "h3", "h4", "h5", "h6", "p", "div", "span", "br", "hr", "blockquote", "pre"),
    *("b", "strong", "i", "em", "u", "s", "del", "sub", "sup", "small", "code", "kbd", "mark"),
    *("ul", "ol", "li", "dl", "dt", "dd", "img", "figure", "figcaption", "details", "summary"),
    *("table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"),
}
_SPANS = {"colspan", "rowspan"}
_ATTRIBUTES = {"img": {"src", "alt"}, "ol": {"start"}, "th": _SPANS, "td": _SPANS}
_LEFT_OUT = {"script", "style", "title", "iframe", "noscript", "template"}
_FORMULA = re.compile(r'<span class="(inline|display)-math">([^<]*)</span>')
_LOST_PICTURE = re.compile(r'<img(?: alt="[^"]*")?>')
_STAND_IN = "\ue000"  # for the dollar sign of a price. Unicode leaves this character unused.
_NOT_HERE = '<span class="soft">[A picture that is not inside this file.]</span>'


def from_markdown(text: str, pictures: Mapping[str, str] | None = None) -> Markup:
    """Markdown as Jupyter shows it. ``pictures`` has a data URL for each ``attachment:`` name.

    >>> print(from_markdown("*So* <script>run()</script> it [costs](https://example.org) $5 or $6"))
    <p><em>So</em>  it costs $5 or $6</p>
    """
    markup = _renderer().render(spell_prices(text, _STAND_IN))
    return from_html(markup.replace(_STAND_IN, "$"), pictures)


def from_html(markup: str, pictures: Mapping[str, str] | None = None) -> Markup:
    """HTML with no script, style, link or form, and no picture that would have to be fetched.

    >>> print(from_html('<b onclick="run()">a &lt; b</b><img src="https://example.org/a.png">'))
    <b>a &lt; b</b><span class="soft">[A picture that is not inside this file.]</span>
    """

    def kept(tag: str, attribute: str, value: str) -> str | None:
        if attribute != "src":
            return value
        address = (pictures or {}).get(unquote(value), value)
        return address if address.startswith("data:image/") else None

    clean = nh3.clean(
        markup,
        tags=_TAGS,
        clean_content_tags=_LEFT_OUT,
        attributes=_ATTRIBUTES | {"*": set()},
        attribute_filter=kept,
        allowed_classes={"span": {"inline-math", "display-math"}},
        set_tag_attribute_values={"details": {"open": ""}},
        url_schemes={"data", "attachment"},
    )
    return Markup(_FORMULA.sub(_typeset, _LOST_PICTURE.sub(_NOT_HERE, clean)).strip())


def _typeset(formula: re.Match[str]) -> str:
    fence = "$" if formula[1] == "inline" else "$$"
    return typeset(f"{fence}{' '.join(html.unescape(formula[2]).split())}{fence}")


@cache
def _renderer() -> MarkdownIt:
    def formula(kind: str) -> Callable[..., str]:
        template = f'<span class="{kind}-math">%s</span>'
        return lambda _, tokens, index, *rest: template % html.escape(tokens[index].content)

    renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(amsmath_plugin)
    renderer.use(dollarmath_plugin, double_inline=True, allow_labels=False)
    renderer.add_render_rule("math_inline", formula("inline"))
    for name in ("math_block", "math_inline_double", "amsmath"):
        renderer.add_render_rule(name, formula("display"))
    return renderer
