"""Markdown with LaTeX between dollar signs, the language in which exercises are written."""

import html
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from .material import described, embedded, files_in

# Finds each piece of Markdown in which a dollar sign is no price, and then any other dollar sign.
_INSIDE = r"(?: \\. | [^$\\\n] | \n(?!\s*\n) )+"
_DOLLARS = re.compile(
    rf"""
    (`+).+?\1 | \\. | \$\$.+?\$\$                       # code, an escape, or a displayed formula
    | \$ (?![\s),;]) {_INSIDE} (?<![\s(]) \$ (?!\d)     # $2x$, with no space just inside it
    | \$ (?=[^$`]*\\[A-Za-z]) {_INSIDE} \$             # anything with a command, as $2 \times 3 $
    | \$ (?![-−.]?\d|[),;.]) (?![^$]*\s[^\W\d_]{{2,}}\s)
         {_INSIDE} \$ (?![ ]\d)                         # $ 2x $, if it holds no ordinary word
    | (?P<price>\$)
    """,
    re.VERBOSE | re.DOTALL,
)
# Finds the target of each link or picture, and passes over code.
_TARGETS = re.compile(
    r"""
    (`{3,}).+?\1 | (`+)(?:(?!\n\s*\n).)+?\2
    | (?P<lead> \]\( \s* | ^[ >]*\[[^\]\n]+\]: \s* )
      (?: <(?P<bracketed>[^<>\n]+)> | (?P<bare> (?: [^\s()] | \([^\s()]*\) )+ ) )
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_STAND_IN = "\ue000"  # a character that Unicode leaves unused


class Markdown(str):
    """Text that a notebook typesets and a terminal prints."""

    def __repr__(self) -> str:
        return described(str(self))

    def _repr_markdown_(self) -> str:
        return embedded(for_jupyter(str(self)))


def dedent(text: str) -> str:
    """Remove the indentation of a triple-quoted string, even with a table or working put in it.

    What an f-string puts in is not indented, so a line loses at most the margin of the first
    indented line.
    """
    source = str(text)
    first = re.search(r"\n( +)\S", source.partition("```")[0] + "`")
    if first:
        source = re.sub(rf"\n {{1,{len(first[1])}}}", "\n", source)
    return re.sub(r"\n{3,}(?!def )", "\n\n", source).strip()


def escape(text: str) -> str:
    """Make a student's own text stay text inside Markdown."""
    return re.sub(r"([\\`*_\[\]<>$&|~])", r"\\\1", " ".join(text.split()))


def unescape(text: str) -> str:
    r"""The plain text of Markdown that has no markup but what `escape` put there.

    >>> unescape(escape("[1, a_b]"))
    '[1, a_b]'
    """
    return re.sub(r"\\(.)", r"\1", text)


def spell_prices(text: str, sign: str) -> str:
    """Write ``sign`` for each dollar sign that does not start or end a formula.

    >>> spell_prices("Pay rose from $900 to $1,200, or by $1/3$.", "£")
    'Pay rose from £900 to £1,200, or by $1/3$.'
    """
    return _DOLLARS.sub(lambda found: sign if found["price"] else found[0], text)


def for_jupyter(text: str) -> str:
    """Markdown in which no notebook viewer takes two prices for the ends of a formula."""
    return spell_prices(text, "<span>&#36;</span>")


def to_html(text: str, *, inline: bool = False, embed: bool = True) -> str:
    r"""HTML whose mathematics is ready for MathJax. Tags and prices in the text stay text.

    It holds the text's pictures and linked files. Without ``embed`` it keeps their addresses.

    >>> print(to_html("Is $a<b$ <so>?", inline=True))
    Is <span class="math">\(a&lt;b\)</span> &lt;so&gt;?
    """
    render = _renderer().renderInline if inline else _renderer().render
    markup = str(render(spell_prices(text, _STAND_IN))).replace(_STAND_IN, "$")
    return embedded(markup) if embed else markup


def parsed(text: str) -> Iterator[Any]:
    """The pieces of Markdown within its paragraphs, such as links, as markdown-it's tokens."""
    for block in _renderer().parse(spell_prices(text, _STAND_IN)):
        yield from block.children or []


def targets_replaced(text: str, new: Mapping[str, str]) -> str:
    """Markdown with new targets for its links and pictures. The old are named as `parsed` has them.

    >>> targets_replaced("[a](<a b.csv>), but not `[a](<a b.csv>)`", {"a%20b.csv": "c.csv"})
    '[a](c.csv), but not `[a](<a b.csv>)`'
    """
    from markdown_it.common.utils import unescapeAll

    def replaced(found: re.Match[str]) -> str:
        old = _renderer().normalizeLink(unescapeAll(found["bracketed"] or found["bare"] or ""))
        return found["lead"] + new[old] if old in new else found[0]

    return _TARGETS.sub(replaced, text)


@cache
def _renderer() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    def rule(template: str) -> Any:
        return lambda _, tokens, index, *rest: template % html.escape(tokens[index].content)

    def link(self: Any, tokens: Any, index: int, *rest: Any) -> Any:
        for file in files_in(tokens[index].attrs["href"]):
            tokens[index].attrs["download"] = file.name
        return self.renderToken(tokens, index, *rest)

    def image(self: Any, tokens: Any, index: int, *rest: Any) -> Any:
        # Dark lines on a transparent ground would vanish on a dark page.
        tokens[index].attrs["style"] = "max-width: 100%; background: white"
        return self.image(tokens, index, *rest)

    renderer = MarkdownIt("commonmark", {"html": False}).enable("table")
    renderer.use(dollarmath_plugin, double_inline=True, allow_labels=False)
    renderer.add_render_rule("math_inline", rule(r'<span class="math">\(%s\)</span>'))
    renderer.add_render_rule("link_open", link)
    renderer.add_render_rule("image", image)
    for name in ("math_block", "math_inline_double"):
        renderer.add_render_rule(name, rule(r'<span class="math mahaedu-display">\[%s\]</span>'))
    return renderer
