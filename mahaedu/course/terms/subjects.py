"""What a question is about: its chapter, its section, and what the names of its mistakes mean."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from mahaedu.course.grading.output.results_file import Asked
from mahaedu.practice import places
from mahaedu.practice.question import Question


class Chapter(NamedTuple):
    """A chapter, or another page that has exercises, such as a lab. Those sort last."""

    is_unnumbered: bool
    number: int
    page: str

    @property
    def link(self) -> str:
        """Its address within the book."""
        return self.page and f"{self.page}.html"

    @property
    def heading(self) -> str:
        """A name short enough for the top of a column."""
        return str(self.number or places.title(self.page))

    @property
    def place(self) -> str:
        """Its name, such as ``Chapter 2, Ranking two controls``."""
        names = [self.number and f"Chapter {self.number}", self.page and places.title(self.page)]
        return ", ".join(map(str, filter(None, names)))


class Section(NamedTuple):
    """A part of a chapter, with its name in words and its address within the book."""

    chapter: Chapter
    place: str
    link: str


class Slip(NamedTuple):
    """One mistake, wherever it is made.

    A mistake of mistakes.toml has a ``description`` and a ``section`` that explains it. Any other
    name is trusted to mean one thing only ``within`` one chapter, or one exercise that has none.
    """

    name: str
    within: Chapter | str = ""
    description: str = ""
    section: Section | None = None


@cache
def section_at(chapter: int | None, heading: str, link: str) -> Section | None:
    """The section with this heading and address, or None for a question that has no place."""
    if not (chapter or link):
        return None
    whole = Chapter(not chapter, chapter or 0, link.partition(".html")[0])
    return Section(whole, Question("", {}, chapter=chapter, section=heading, link=link).place, link)


def section_of(asked: Asked) -> Section | None:
    """Where the book treats a question."""
    return section_at(asked.chapter, asked.section, asked.link)


@cache
def slips_in(asked: Asked) -> dict[str, Slip]:
    """What each of the names of a question's mistakes means."""
    section, found = section_of(asked), {}
    for name in asked.mistakes:
        slip, exceptions = _general().get(name, (None, ()))
        if slip is None or asked.id in exceptions:
            slip = Slip(name, section.chapter if section and slip is None else asked.id)
        found[name] = slip
    return found


@cache
def general_mistakes() -> dict[str, dict[str, Any]]:
    """The tables of mistakes.toml."""
    return tomllib.loads(Path(__file__).with_name("mistakes.toml").read_text(encoding="utf-8"))


@cache
def _general() -> dict[str, tuple[Slip, list[str]]]:
    found: dict[str, tuple[Slip, list[str]]] = {}
    for name, table in general_mistakes().items():
        number, heading = table["reread"]
        anchor = "-".join(heading.lower().replace(":", "").split())
        section = section_at(number, heading, f"{places.chapter_page(number)}.html#{anchor}")
        slip = Slip(name, "", table["description"], section)
        found |= dict.fromkeys([name, *table.get("also", [])], (slip, table.get("except", [])))
    return found
