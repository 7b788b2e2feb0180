"""Turn a built page's prose into the plain Markdown that every notebook viewer shows.

Starting from the built page, not from its MyST source, means that theorems, figures, citations
and cross-references already have their numbers and names.
"""

import posixpath
import re
from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit

import markdownify
from bs4 import Tag

# The package's type stubs leave out the methods that a subclass is meant to extend.
_Converter: Any = markdownify.MarkdownConverter


class PlainMarkdown(_Converter):
    """Convert parts of the page `name`. Links to `exported` pages lead to their notebooks."""

    def __init__(self, name: str, exported: Collection[str]) -> None:
        super().__init__(heading_style="ATX", bullets="-", code_language_callback=_language)
        self.folder = posixpath.dirname(name)
        self.exported = exported
        self.cited: set[str] = set()

    def process_tag(self, node: Tag, parent_tags: set[str] | None = None) -> str:
        classes = node.get_attribute_list("class")
        if "headerlink" in classes or node.name in ("script", "style"):
            return ""
        if "math" in classes:
            return _mathematics(node, in_table="table" in (parent_tags or ()))
        text = super().process_tag(node, parent_tags)
        if "admonition-title" in classes or "sd-card-title" in classes:
            return f"\n\n**{' '.join(text.split())}**\n\n"
        if "caption-number" in classes and node.find_parent("figcaption"):
            return f"**{text.strip()}** "
        if "dropdown" in classes:
            title, _, body = text.strip().partition("\n\n")
            return f"\n\n<details><summary>{title.strip('*')}</summary>\n\n{body}\n\n</details>\n\n"
        if "admonition" in classes:
            return self.convert_blockquote(node, text, parent_tags)
        return text

    def escape(self, text: str, parent_tags: set[str]) -> str:
        # Viewers disagree on "\$". None of them starts mathematics at an entity in its own element.
        text = super().escape(text, parent_tags).replace("<", "&lt;")
        return text.replace("$", "<span>&#36;</span>")

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        address = urlsplit(str(el.get("href", "")))
        if address.scheme:
            return super().convert_a(el, text, parent_tags)
        page = address.path.removesuffix(".html")
        if page.endswith("bibliography") and el.has_attr("title"):
            self.cited.add(self.escape(str(el["title"]), parent_tags))
        elif posixpath.normpath(posixpath.join(self.folder, page)) in self.exported:
            return f"[{text}]({page}.ipynb)"
        return text

    def convert_dt(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n**{text.strip()}**\n\n"

    def convert_dd(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"{text.strip()}\n\n"


def _language(block: Tag) -> str:
    holder = block.find_parent(class_=re.compile("^highlight-"))
    name = str(holder["class"][0]).removeprefix("highlight-") if holder else ""
    return "" if name in ("default", "none") else name


def _mathematics(node: Tag, *, in_table: bool) -> str:
    """Put a formula on one line, between dollars, so that it survives inside a quotation."""
    source = "".join(node.find_all(string=True, recursive=False)).strip()
    latex = " ".join(re.sub(r"^\\[(\[]|\\[)\]]$", "", source).split())
    if in_table:
        latex = latex.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip()
    if node.name == "span":
        return f"${latex}$"
    if number := node.select_one(".eqno"):
        latex += rf" \tag{{{number.get_text().strip('()#')}}}"
    return f"\n\n$${latex}$$\n\n"
