"""Write MyST's roles and links as the plain Markdown that every notebook viewer shows."""

import posixpath
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from urllib.parse import quote

from pybtex.backends.plaintext import Backend
from pybtex.database import Entry, parse_file
from pybtex.style.formatting.plain import Style

from mahaedu.publish.pages.outline import Label
from mahaedu.publish.site.listings import locate

_INLINE = re.compile(
    r"\{(?P<role>[\w:-]+)\}(?P<ticks>`+)(?P<content>.+?)(?P=ticks)"
    r"|(?P<code>`+).+?(?P=code)"
    r"|(?P<dollar>\\\$)"
    r"|\$\$.+?\$\$|\$(?:\\.|[^$\\])+\$"
    r"|(?P<image>!?)\[(?P<words>[^][]*)\]\((?P<address>[^():\s]+)\)",
    re.DOTALL,
)
_STYLE = Style()
_TO_LABEL = {"ref", "numref", "eq", "prf:ref"}


def read_bibliography(book: Path) -> dict[str, Entry]:
    """Return the works that a page may cite, by key."""
    files = sorted(book.glob("references/*.bib"))
    return {k: e for file in files for k, e in parse_file(file, encoding="utf-8").entries.items()}


class References:
    """Rewrites the prose of one page. Links to `exported` pages lead to their notebooks.

    It never fails: a reference that leads nowhere is for the site's build to report.
    """

    def __init__(
        self,
        page: str,
        labels: Mapping[str, Label],
        works: Mapping[str, Entry],
        exported: Collection[str],
    ) -> None:
        self.page, self.labels, self.works, self.exported = page, labels, works, exported
        self._cited: set[str] = set()

    def __call__(self, text: str) -> str:
        return _INLINE.sub(self._replace, text)

    def cited(self) -> list[str]:
        """The full entry of each work cited so far."""
        return sorted(
            str(_STYLE.format_entry(key, self.works[key]).text.render(Backend()))
            for key in self._cited
        )

    def _replace(self, found: re.Match[str]) -> str:
        if found["dollar"]:
            # Viewers disagree on "\$". None starts mathematics at an entity in its own element.
            return "<span>&#36;</span>"
        if found["role"]:
            return self._role(found["role"], " ".join(found["content"].split()))
        if found["image"]:
            return f"*{found['words']}*"
        if found["address"]:
            path, _, anchor = found["address"].partition("#")
            if path and path not in self.labels:
                return self._role("doc", f"{found['words']} <{posixpath.splitext(path)[0]}>")
            return self._role("ref", f"{found['words']} <{path or anchor}>")
        return found[0]

    def _role(self, role: str, content: str) -> str:
        explicit = re.fullmatch(r"(.*?) *<([^<>]+)>", content)
        words, target = explicit.groups() if explicit else (None, content)
        words = words and self(words)
        if role.startswith("cite"):
            return self._citation(role, content)
        if role == "source":
            try:
                return f"{words or f'`{target}`'} (in `{locate(target)[0]}`)"
            except ValueError:
                return words or f"`{target}`"
        if role == "math":
            return f"${content}$"
        if role == "doc":
            folder = posixpath.dirname(f"/{self.page}")
            label = self.labels.get(posixpath.normpath(posixpath.join(folder, target)))
        elif role in _TO_LABEL:
            label = self.labels.get(target.lower())
        else:  # a term, a key to press, or a name in the library
            is_code = role.removeprefix("py:") in ("mod", "class", "func", "meth", "attr", "kbd")
            return words or (f"`{target.lstrip('~.')}`" if is_code else target)
        if label is None:
            return words or target
        text = label.text(role, words)
        if label.page == self.page or label.page not in self.exported:
            return text
        path = posixpath.relpath(f"/{label.page}", posixpath.dirname(f"/{self.page}"))
        return f"[{text}]({quote(path)}.ipynb)"

    def _citation(self, role: str, content: str) -> str:
        """Author and year, as "Rubin (1980)" or "(Rubin, 1980)". Notes stand in braces."""
        before, after = (re.search(edge, content) for edge in (r"^\{(.*?)\}", r"\{([^{]*)\}$"))
        named = []
        for key in map(str.strip, re.sub(r"\{.*?\}", "", content).split(",")):
            if key not in self.works:
                named.append((key, "?"))
                continue
            self._cited.add(key)
            work = self.works[key]
            names = [
                " ".join(p.render(Backend()) for p in who.rich_prelast_names + who.rich_last_names)
                for who in work.persons.get("author") or work.persons.get("editor", [])
            ]
            authors = f"{names[0]} *et al.*" if len(names) > 2 else " and ".join(names)
            named.append((authors, work.fields.get("year", "")))
        first, last = f"{before[1]} " if before else "", f", {after[1]}" if after else ""
        if role.startswith("cite:t"):
            return first + "; ".join(f"{authors} ({year}{last})" for authors, year in named)
        return f"({first}{'; '.join(f'{authors}, {year}' for authors, year in named)}{last})"
