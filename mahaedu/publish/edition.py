"""Which pages a build has: the whole book, a few for a preview, or an instructor's edition."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import yaml

from mahaedu._input.addresses import web_address
from mahaedu._input.tomlfile import read_toml
from mahaedu._input.wording import did_you_mean, listing
from mahaedu._tools.content import BOOK
from mahaedu._tools.withholding import is_for_instructors, may_be_withheld

from .sources import SLIDES, BuildError

PREVIEW = "preview"
"""The first page of a preview that leaves out the book's own."""
MORE_EXERCISES = "more-exercises"
"""The page for an instructor's exercises that none of their pages shows."""
OWN = "course"
"""The site's folder for an instructor's pages."""

_KEYS = ["title", "book", "chapters", "pages", "exercises", "slides", "leave_out"]
Part = dict[str, Any]


@dataclass(frozen=True)
class Deck:
    """A file of slides, and the page whose cells and variables it may use."""

    file: Path
    page: str | None
    is_own: bool = False  # an instructor's


@dataclass(frozen=True)
class Edition:
    """A choice of pages. Each is named by its path in the site, without a suffix."""

    book: Path
    title: str
    root: str
    parts: list[Part]  # as in _toc.yml
    numbers: dict[str, int]  # of every chapter in the whole book
    left_out: list[str] = field(default_factory=list)
    only: Sequence[str] = ()
    file: Path | None = None
    own_pages: dict[str, Path] = field(default_factory=dict)
    exercise_files: Sequence[Path] = ()
    own_exercises: dict[str, Path] = field(default_factory=dict)  # each id's file
    unplaced_exercises: Sequence[str] = ()
    dropped_exercises: Collection[tuple[str, str]] = ()  # page and id
    own_decks: dict[str, Deck] = field(default_factory=dict)

    @property
    def pages(self) -> list[str]:
        """In reading order."""
        return [self.root, *(entry["file"] for part in self.parts for entry in part["chapters"])]

    @property
    def decks(self) -> dict[str, Deck]:
        """Each chapter's deck, by name. An instructor's deck of the same name takes its place."""
        chapters = {Path(page).name: page for page in self.pages if page in self.numbers}
        books = {name: Deck(self.book / SLIDES / f"{name}.md", p) for name, p in chapters.items()}
        return {name: deck for name, deck in books.items() if deck.file.is_file()} | self.own_decks

    def source(self, page: str) -> Path:
        """The file in which a page is written."""
        return self.own_pages.get(page) or self.book / f"{page}.md"

    def keeping(self, kept: Collection[str]) -> "Edition":
        """This edition with only these pages."""
        parts = [
            part | {"chapters": [entry for entry in part["chapters"] if entry["file"] in kept]}
            for part in self.parts
        ]
        gone = [page for page in self.pages if page not in kept and self.source(page).is_file()]
        return replace(
            self,
            root=self.root if self.root in kept else PREVIEW,
            parts=[part for part in parts if part["chapters"]],
            left_out=self.left_out + gone,
        )


def choose(book: Path = BOOK, *, file: Path | None = None, only: Sequence[str] = ()) -> Edition:
    """The edition that `file` describes, cut to the pages with a word of `only` in their names."""
    edition = _whole(book)
    if file:
        edition = _instructors(edition, Path(file).resolve())
    if book.name == "_book":  # installed, perhaps from a course's wheel, which lacks some pages
        edition = edition.keeping(
            [p for p in edition.pages if edition.source(p).is_file() or not may_be_withheld(p)]
        )
    written = [p for p in edition.pages if p == MORE_EXERCISES or edition.source(p).is_file()]
    if not only:
        if missing := [f"{page}.md" for page in edition.pages if page not in written]:
            raise BuildError(f"_toc.yml lists pages that are not in {book}: {', '.join(missing)}.")
        return edition
    for word in only:
        if not any(word in page for page in [*written, *edition.own_decks]):
            raise BuildError(f"No page has {word!r} in its name. Choose from {', '.join(written)}.")
    words = [*only, "bibliography"]  # citations need it
    kept = [page for page in written if any(word in page for word in words)]
    decks = {name: d for name, d in edition.own_decks.items() if any(w in name for w in only)}
    return replace(edition.keeping(kept), only=tuple(only), own_decks=decks)


def _whole(book: Path) -> Edition:
    contents, settings = (
        yaml.safe_load((book / name).read_bytes()) for name in ("_toc.yml", "_config.yml")
    )
    parts = contents["parts"]
    chapters = [entry["file"] for p in parts if p.get("numbered") for entry in p["chapters"]]
    numbers = {page: number for number, page in enumerate(chapters, start=1)}
    return Edition(book, settings["title"], contents["root"], parts, numbers)


def _instructors(whole: Edition, file: Path) -> Edition:
    from mahaedu.practice.bank import load

    from .pages.as_notebooks import read_file
    from .pages.exercises import calls_in

    settings = _settings(file)
    chapters = _chapters(file, settings, whole.numbers)
    own_pages = _own_pages(file, _paths(file, settings, "pages", (".md", ".ipynb")))
    exercise_files = _paths(file, settings, "exercises", (".py",))
    bank = load(*exercise_files)
    own_exercises = {id: e.file for id, e in bank.items() if e.file.resolve() in exercise_files}

    placed = set()
    for path in own_pages.values():
        for call in calls_in(read_file(path)):
            if not call.file and call.id not in bank:
                raise BuildError(
                    f"{path.name} shows the exercise {call.id!r}, which is neither the book's nor "
                    f"in a file under `exercises` in {file.name}.{did_you_mean(call.id, bank)}"
                )
            placed.add(call.id)
    unplaced = [id for id in own_exercises if id not in placed]

    # A review keeps its questions on the chosen chapters. Any other page that closes a part
    # stays if the part does.
    kept, dropped, part_is_kept = [whole.root], set(), True
    for part in whole.parts:
        pages = [entry["file"] for entry in part["chapters"]]
        if part.get("numbered"):
            pages = [page for page in pages if whole.numbers[page] in chapters]
            part_is_kept = bool(pages)
        elif "caption" not in part and not part_is_kept:
            pages = []
        for page in [page for page in pages if page.startswith("review/")]:
            ids = {call.id for call in calls_in(read_file(whole.source(page)))}
            off_topic = {id for id in ids if id in bank and bank[id].chapter not in chapters}
            dropped |= {(page, id) for id in off_topic}
            if ids and ids == off_topic:
                pages.remove(page)
        kept += pages
    wanted = {p for p in kept if not is_for_instructors(p)} - _unwanted(file, settings, whole)

    # A lab's model report, labs/NAME-report, stays only if the lab does.
    edition = whole.keeping({page for page in wanted if page.removesuffix("-report") in wanted})
    added = [{"file": page} for page in [*own_pages, *[MORE_EXERCISES] * bool(unplaced)]]
    return replace(
        edition,
        title=_title(file, settings.get("title", whole.title)),
        parts=[{"caption": "This course", "chapters": added}] * bool(added) + edition.parts,
        file=file,
        own_pages=own_pages,
        exercise_files=exercise_files,
        own_exercises=own_exercises,
        unplaced_exercises=unplaced,
        dropped_exercises=dropped,
        own_decks=_own_decks(_paths(file, settings, "slides", (".md",)), whole.numbers, own_pages),
    )


def _settings(file: Path) -> dict[str, Any]:
    if not file.is_file():
        raise BuildError(f"There is no edition file at {file}. Check the path.")
    try:
        written = read_toml(file)
    except ValueError as fault:
        raise BuildError(str(fault)) from None
    settings: dict[str, Any] = {}
    for key, value in written.items():
        if key.lower() not in _KEYS:
            raise BuildError(
                f"{file.name} has the key {key!r}, but an edition's keys are "
                f"{listing(_KEYS, most=len(_KEYS))}.{did_you_mean(key, _KEYS)}"
            )
        if key.lower() in settings:
            raise BuildError(f"{file.name} gives {key.lower()} twice. Keep one.")
        settings[key.lower()] = value
    if "book" in settings:  # The site's own links are relative. Assignments link to it by this.
        try:
            web_address(settings["book"], f"In {file.name}, book")
        except ValueError as fault:
            raise BuildError(str(fault)) from None
    return settings


def _title(file: Path, title: object) -> str:
    if not isinstance(title, str) or not title.strip():
        raise BuildError(f"In {file.name}, title must be some text in quotes, not {title!r}.")
    return " ".join(title.split())


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _chapters(file: Path, settings: dict[str, Any], numbers: dict[str, int]) -> set[int]:
    chosen = set()
    for item in _as_list(settings.get("chapters", list(numbers.values()))):
        if not re.fullmatch(r" *[0-9]{1,3} *", str(item)) or int(str(item)) not in numbers.values():
            raise BuildError(
                f"In {file.name}, {item!r} is not a chapter. List numbers from 1 to "
                f"{len(numbers)}, as in chapters = [1, 2, 5]."
            )
        chosen.add(int(str(item)))
    if not chosen:
        raise BuildError(f"{file.name} lists no chapter. List some, or omit the key to have all.")
    return chosen


def _unwanted(file: Path, settings: dict[str, Any], whole: Edition) -> set[str]:
    """The pages under `leave_out`. The first page stays, and citations need the bibliography."""
    optional = [page for page in whole.pages[1:] if not page.endswith("bibliography")]
    optional = [page for page in optional if page not in whole.numbers]
    unwanted = set()
    for item in _as_list(settings.get("leave_out", [])):
        pattern = re.sub(r"\.(md|html)$", "", str(item).strip().replace("\\", "/"))
        if not (found := {page for page in optional if fnmatchcase(page, pattern)}):
            raise BuildError(
                f"In {file.name}, leave_out has {item!r}, which is not a page that can be left "
                f"out.{did_you_mean(pattern, optional)} Choose chapters with the key `chapters`. "
                'For a site without the model reports, write leave_out = ["labs/*-report"].'
            )
        unwanted |= found
    return unwanted


def _paths(file: Path, settings: dict[str, Any], key: str, suffixes: Sequence[str]) -> list[Path]:
    paths = []
    for item in _as_list(settings.get(key, [])):
        if not isinstance(item, str) or Path(item).suffix not in suffixes:
            raise BuildError(
                f"In {file.name}, {key} lists files that end in {' or '.join(suffixes)}, and "
                f"{item!r} is not one."
            )
        path = (file.parent / item.replace("\\", "/")).resolve()
        if not path.is_file():
            near = did_you_mean(path.name, (other.name for other in path.parent.glob("*")))
            raise BuildError(f"{file.name} lists {item!r}, but there is no file {path}.{near}")
        paths.append(path)
    return list(dict.fromkeys(paths))


def _own_decks(
    paths: list[Path], numbers: dict[str, int], own_pages: dict[str, Path]
) -> dict[str, Deck]:
    """A deck goes with the chapter that it names at its top, or else with the page of its name."""
    from .pages.as_notebooks import read_file

    by_name = {Path(page).name: page for page in [*own_pages, *numbers]}
    by_number = {str(number): page for page, number in numbers.items()}
    decks: dict[str, Deck] = {}
    for path in paths:
        if path.stem.lower() in ["index", *map(str.lower, decks)]:
            raise BuildError(f"The site already has {SLIDES}/{path.stem}.html. Rename {path}.")
        chapter = str(read_file(path).metadata.get("chapter", ""))
        if chapter and chapter not in by_number:
            raise BuildError(
                f"{path.name} names the chapter {chapter!r}. Give a number from 1 to "
                f"{len(numbers)}, as in chapter: 7."
            )
        decks[path.stem] = Deck(path, by_number.get(chapter) or by_name.get(path.stem), True)
    return decks


def _own_pages(file: Path, paths: list[Path]) -> dict[str, Path]:
    from .pages.as_notebooks import read_file
    from .pages.outline import title_of

    pages: dict[str, Path] = {}
    for path in paths:
        if not path.is_relative_to(file.parent):
            raise BuildError(f"{path} is outside {file.parent}. Keep pages beside {file.name}.")
        if not title_of(read_file(path)):
            raise BuildError(f"{path.name} has no title. Start it with a line such as: # Week 1")
        page = f"{OWN}/{path.relative_to(file.parent).with_suffix('').as_posix()}"
        if page in pages:
            raise BuildError(f"{pages[page].name} and {path.name} would be one page. Rename one.")
        pages[page] = path
    return pages
