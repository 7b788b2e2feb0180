"""Number a page's sections, figures, equations and theorems, and write it as plain Markdown.

This is what lets a page be referred to, or opened as a notebook, without typesetting the book.
The numbers are those that Sphinx gives.
"""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import yaml

if TYPE_CHECKING:
    from nbformat import NotebookNode

_FENCE = re.compile(r"^( *)(`{3,}|~{3,}|:{3,})([^`\n]*)\n(.*?)^ *\2+ *$", re.MULTILINE | re.DOTALL)
_OPTIONS = re.compile(r"---\n(?P<yaml>.*?)\n---\n?|(?P<lines>(?::[\w-]+:[^\n]*\n?)*)", re.DOTALL)
_HEADING_OR_FORMULA = re.compile(
    r"^(?P<targets>(?:\([\w:.-]+\)=\s*\n)*)(?P<level>#{1,6}) +(?P<title>[^\n]+)"
    r"|^\((?P<target>[\w:.-]+)\)= *$"
    r"|(?<!\\)\$\$(?P<latex>.+?)\$\$(?: *\((?P<label>[\w:.-]+)\))?",
    re.MULTILINE | re.DOTALL,
)
_UNSHOWN = {"index", "bibliography", "tableofcontents", "raw", "eval-rst"}
_CODE = {"code", "code-block", "sourcecode"}


@dataclass(frozen=True)
class Label:
    """What a label names: its page, its kind (such as "Section" or "Fig."), number and title."""

    page: str
    kind: str
    number: str
    title: str = ""

    def text(self, role: str, given: str | None) -> str:
        """The words of a reference, from its role and any words that the author gave."""
        if role == "numref":
            form = (given or f"{self.kind} %s").replace("{name}", self.title)
            return form.replace("%s", self.number).replace("{number}", self.number)
        if role == "eq":
            return f"({self.number})"
        return given or (role != "prf:ref" and self.title) or f"{self.kind} {self.number}"


def title_of(notebook: "NotebookNode") -> str:
    """A page's first heading, or nothing."""
    prose = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"(?m)^# +(.+)", _FENCE.sub("", "\n".join(prose)))
    return heading[1].strip() if heading else ""


def labels_in(page: str, notebook: "NotebookNode", chapter: int | None) -> dict[str, Label]:
    """Return a page's labels. The page itself has the label ``/`` and its name."""
    outline = Outline(page, chapter)
    for cell in notebook.cells:
        outline.markdown(cell)
    return outline.labels | {f"/{page}": Label(page, "Chapter", str(chapter), title_of(notebook))}


class Outline:
    """Takes a page's cells in order. `inline` rewrites the roles and links in a run of prose."""

    def __init__(self, page: str, chapter: int | None, inline: Callable[[str], str] = str) -> None:
        self.page, self.chapter, self.inline = page, chapter, inline
        self.labels: dict[str, Label] = {}
        self._counts: Counter[str] = Counter()

    def markdown(self, cell: "NotebookNode") -> str:
        """The prose of a Markdown cell, or the caption of a code cell."""
        if cell.cell_type == "markdown":
            return self._blocks(cell.source)
        figure = cell.metadata.get("mystnb", {}).get("figure", {})
        return self._caption("Fig.", figure.get("name"), figure.get("caption", ""))

    def _count(self, kind: str, label: str | None, title: str = "") -> str:
        self._counts[kind] += 1
        number = ".".join(str(n) for n in (self.chapter, self._counts[kind]) if n)
        if label:
            self.labels[label.lower()] = Label(self.page, kind, number, title)
        return number

    def _caption(self, kind: str, label: str | None, caption: str) -> str:
        if not (caption := " ".join(caption.split())):
            return ""
        return f"**{kind} {self._count(kind, label, caption)}** {self.inline(caption)}"

    def _blocks(self, text: str) -> str:
        return "\n\n".join(filter(str.strip, self._pieces(text)))

    def _pieces(self, text: str) -> Iterator[str]:
        start = 0
        for fence in _FENCE.finditer(text):
            yield self._prose(text[start : fence.start()])
            start = fence.end()
            if directive := re.match(r"\{([\w:-]+)\} *(.*)", fence[3]):
                block = self._directive(directive[1], directive[2], textwrap.dedent(fence[4]))
                yield textwrap.indent(block, fence[1])
            else:
                yield fence[0]
        yield self._prose(text[start:])

    def _prose(self, text: str) -> str:
        text = re.sub(r"(?m)^%.*\n?", "", text)  # a comment
        text = re.sub(r"(?m)^(\S.*)\n+: +", r"**\1**\n\n", text)  # a term and its definition
        return self.inline(_HEADING_OR_FORMULA.sub(self._numbered, text)).strip("\n")

    def _numbered(self, found: re.Match[str]) -> str:
        if found["latex"]:
            return self._formula(found["latex"], found["label"])
        if found["target"]:
            self.labels[found["target"].lower()] = Label(self.page, "Section", "")
            return ""
        number = ""
        if self.chapter and len(found["level"]) <= 2:
            number = str(self.chapter) if found["level"] == "#" else self._count("Section", None)
        for label in re.findall(r"\((.+)\)=", found["targets"]):
            self.labels[label.lower()] = Label(self.page, "Section", number, found["title"])
        return f"{found['level']} {number}{'. ' if number else ''}{found['title']}"

    def _formula(self, latex: str, label: str | None) -> str:
        """On one line, so that it survives inside a quotation."""
        tag = rf" \tag{{{self._count('Equation', label)}}}" if label else ""
        return f"$${' '.join(latex.split())}{tag}$$"

    def _directive(self, name: str, argument: str, body: str) -> str:
        options, body = _split_options(body)
        label = options.get("label") or options.get("name")
        if name in _UNSHOWN:
            return ""
        if name in _CODE:
            return f"```{argument}\n{body.strip()}\n```"
        if name == "math":
            return self._formula(f"{argument} {body}", label)
        if name in ("figure", "image"):
            return f"*{options.get('alt', 'A picture')}*\n\n{self._caption('Fig.', label, body)}"
        if name.endswith("table"):
            return f"{self._caption('Table', label, argument)}\n\n{self._blocks(body)}"
        title = argument if name in ("admonition", "dropdown") else name.split(":")[-1].title()
        if name.startswith("prf:"):
            if name != "prf:proof" and "nonumber" not in options:
                title += f" {self._count(title, label, argument)}"
            title += f" ({argument})" if argument else ""
        elif title != argument:
            body = f"{argument}\n{body}"
        title, body = self.inline(title), self._blocks(body)
        if "dropdown" in (name, *options.get("class", "").split()):
            return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"
        return "\n".join(f"> {line}".rstrip() for line in f"**{title}**\n\n{body}".splitlines())


def _split_options(body: str) -> tuple[dict[str, str], str]:
    """A directive's options stand before its body, as ``:name: value`` lines or as YAML."""
    found = _OPTIONS.match(body)
    assert found  # the pattern matches no options too
    options = dict(re.findall(r"(?m)^:([\w-]+): *(.*)", found["lines"] or ""))
    with suppress(yaml.YAMLError, AttributeError):  # Sphinx reports the fault, with its line
        options |= {k: str(v) for k, v in yaml.safe_load(found["yaml"] or "{}").items()}
    return options, body[found.end() :]
