"""Join the built pages into one document for printing, with contents, solutions and index."""

import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup, Tag
from jinja2 import Environment, PackageLoader

from mahaedu import practice
from mahaedu.publish.edition import Edition
from mahaedu.publish.pages.as_notebooks import read_pages
from mahaedu.publish.pages.exercises import Call, away_from_site, calls_in
from mahaedu.publish.sources import MATHJAX, notebook_path

_NOT_PRINTED = "script, .headerlink, details.hide.above-input, .toctree-wrapper"


def _asked(question: "practice.Question") -> str:
    """A question without its rules for typing, except where only they list the options."""
    text = away_from_site(question, has_python=False)
    for part in question.parts.values():
        if not part.labels or part.options != part.labels:
            text = text.replace(f"*{part.instruction}*", "")
    return text


def _chosen(question: "practice.Question") -> str:
    """The right options. Paper has no checker, and the working may not name them by letter."""
    answers = [
        f"({letter}) {question.answer[letter]}" if len(question.parts) > 1 else question.answer
        for letter, part in question.parts.items()
        if part.options != part.labels
    ]
    return f"*From the options:* {'; '.join(answers)}." if answers else ""


_TEMPLATES = Environment(loader=PackageLoader("mahaedu.publish.print", "."), autoescape=True)
_TEMPLATES.filters |= {"markdown": practice.to_html, "asked": _asked, "chosen": _chosen}


@dataclass
class Chapter:
    """A page ready for print. `sections` holds ids and titles; `questions` is keyed by number."""

    id: str
    title: str
    part: str
    html: str = ""
    sections: list[tuple[str, str]] = field(default_factory=list)
    questions: dict[str, "practice.Question"] = field(default_factory=dict)


def read_article(site: Path, name: str) -> Tag:
    """Return the body of a built page."""
    html = (site / f"{name}.html").read_text(encoding="utf-8")
    return BeautifulSoup(html, "html.parser").select("article")[0]


def document(site: Path, edition: Edition) -> str:
    """Return the HTML for printing an edition, whose site is built."""
    parts, pages = _parts(edition), read_pages(edition)
    chapters = [_chapter(site, name, parts, calls_in(pages[name])) for name in parts]
    home = BeautifulSoup((site / "search.html").read_text(encoding="utf-8"), "html.parser")
    return _TEMPLATES.get_template("printed.html").render(
        title=edition.title,
        is_whole=not edition.file,
        mathjax=MATHJAX,
        site=site.as_uri(),
        styles=[link["href"] for link in home.select("link[rel=stylesheet]")],
        chapters=chapters,
        index=_index(site, parts),
    )


def _parts(edition: Edition) -> dict[str, str]:
    """Name the part of each page to print: those that have a notebook."""
    parts, caption = {edition.root: ""}, ""
    for part in edition.parts:
        caption = part.get("caption", caption)
        parts |= {entry["file"]: caption for entry in part["chapters"]}
    return {name: part for name, part in parts.items() if notebook_path(name)}


def _index(site: Path, printed: dict[str, str]) -> dict[str, list[str]]:
    """The terms of the site's index, each with the ids of its places in the printed pages."""
    article = read_article(site, "genindex")
    _make_addresses_unique(article, site, "genindex", printed)
    index: dict[str, list[str]] = {}
    links = (f".genindextable li > a[href^='#{_id(page)}-']" for page in printed)
    for link in (link for selector in links for link in article.select(selector)):  # page by page
        term = ", ".join(next(item.stripped_strings) for item in link.find_parents("li")[::-1])
        index.setdefault(term, []).append(str(link["href"]).removeprefix("#"))
    return dict(sorted(index.items(), key=lambda entry: entry[0].casefold()))


def _chapter(site: Path, name: str, parts: dict[str, str], calls: list[Call]) -> Chapter:
    article = read_article(site, name)
    for element in article.select(_NOT_PRINTED):
        element.extract()
    for element in article.select("details"):
        element["open"] = ""
    _make_addresses_unique(article, site, name, parts)
    chapter = Chapter(_id(name), _title(article.select("h1")[0]), parts[name])
    for heading in article.select("h2:has(.section-number)"):
        chapter.sections.append((str(heading.find_parents("section")[0]["id"]), _title(heading)))

    number = article.select_one("h1 .section-number")
    shown = zip(article.select(".tag_exercise"), map(Call.draw, calls), strict=True)
    for count, (cell, question) in enumerate(shown, start=1):
        label = f"{number.get_text().strip() if number else ''}{count}"
        chapter.questions[label] = question
        html = _TEMPLATES.get_template("printed_exercise.html").render(
            id=f"{chapter.id}-{label}", label=label, question=question
        )
        cell.replace_with(BeautifulSoup(html, "html.parser"))
    chapter.html = article.decode_contents()
    return chapter


def _make_addresses_unique(article: Tag, site: Path, name: str, printed: dict[str, str]) -> None:
    """Prefix each id with its page, so that links between pages become links within one."""
    folder = posixpath.dirname(name)
    for element in article.select("[id]:not(#proof)"):
        element["id"] = _id(name, str(element["id"]))
    for image in article.select("img:not([src^='data:'])"):
        image["src"] = (site / folder / unquote(str(image["src"]))).resolve().as_uri()
    for link in article.select("a[href]"):
        address = urlsplit(str(link["href"]))
        if address.scheme:
            continue
        page = posixpath.normpath(
            posixpath.join(folder, unquote(address.path).removesuffix(".html"))
        )
        page = page if address.path else name
        if page in printed:
            link["href"] = f"#{_id(page, unquote(address.fragment))}"
        else:
            link.unwrap()


def _id(page: str, anchor: str = "") -> str:
    """Browsers escape other characters in a PDF's names, each in its own way."""
    name = "-".join(filter(None, [*page.split("/"), anchor]))
    return re.sub(r"[^\w.-]", lambda other: f"_{ord(other[0])}", name, flags=re.ASCII)


def _title(heading: Tag) -> str:
    """The inside of a heading, which may hold mathematics."""
    return heading.decode_contents()
