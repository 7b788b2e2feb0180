"""An exercise: a recipe from which sound questions are drawn."""

import re
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from mahaedu._input.wording import did_you_mean
from mahaedu._tools.content import EXERCISES
from mahaedu.practice import places
from mahaedu.practice.checking.arithmetic import evaluate
from mahaedu.practice.checking.functions import same
from mahaedu.practice.checking.grammar import parse, tidy
from mahaedu.practice.checking.judging import agree, named_entries
from mahaedu.practice.checking.messages import Unreadable
from mahaedu.practice.checking.typed_answers import read, shape_of
from mahaedu.practice.parts import Part
from mahaedu.practice.question import Question

from .attaching import with_material, working_in
from .draw import Draw, Redraw

MAX_ATTEMPTS = 1000
Recipe = Callable[[Draw], Question]


@dataclass(frozen=True)
class Exercise:
    """A recipe with its place in the book. `define` makes one."""

    id: str
    title: str
    chapter: int | None
    section: str
    recipe: Recipe
    page: str = ""
    counts: bool = True

    @property
    def file(self) -> Path:
        """Where it is defined."""
        return Path(self.recipe.__code__.co_filename)

    @property
    def folder(self) -> Path:
        """Where its paths start. For one defined in a notebook, that is the working folder."""
        return self.file.absolute().parent if self.file.is_file() else Path.cwd()

    @property
    def link(self) -> str:
        """The page and section that treat it, relative to the root of the built book."""
        page = places.chapter_page(self.chapter) if self.chapter else self.page
        if not page and self.file.parent == EXERCISES:
            page = places.page_showing(self.id, self.file.stem)
        anchor = re.sub("[^a-z0-9]+", "-", self.section.lower()).strip("-")
        return f"{page}.html#{anchor}".removesuffix("#") if page else ""

    def draw(self, seed: int | str = 0) -> Question:
        """The variant for this seed.

        Numbers are drawn again until no known mistake gives the right answer, or the same answer
        as another mistake.
        """
        draw = Draw(f"{self.id}/{seed}", default=seed == 0)
        fault = "draw.require(...) is never met"
        folder = self.folder
        for _ in range(MAX_ATTEMPTS):
            try:
                with working_in(folder):
                    question = self.recipe(draw)
            except Redraw:
                continue
            except Exception as error:
                raise ValueError(f"{self.id}: {locate(error, self.file)}") from error
            if not isinstance(question, Question):
                raise ValueError(f"The exercise {self.id!r} must return ask.question(...).")
            if clash := next(filter(None, map(_clash, question.parts.values())), None):
                fault = clash
                continue
            parts = {letter: _labelled(part, draw) for letter, part in question.parts.items()}
            self._check_follow_through(parts)
            try:
                question = with_material(replace(question, parts=parts), folder)
            except ValueError as error:
                raise ValueError(f"{self.id}: {error}") from None
            return replace(
                question,
                id=self.id,
                title=self.title,
                chapter=self.chapter,
                section=self.section,
                link=self.link,
                _another=lambda number: self.draw(f"{seed}/{number}"),
            )
        raise ValueError(
            f"The exercise {self.id!r} gave no sound variant in {MAX_ATTEMPTS} draws: {fault}. "
            "Widen its numbers, or remove the mistake."
        )

    def _check_follow_through(self, parts: dict[str, Part]) -> None:
        values: dict[str, float] = {}
        for letter, part in parts.items():
            right = read(part, part.answer).value
            if part.follow is not None:
                try:
                    value = evaluate(parse(tidy(part.follow), tuple(values)), values)
                except Unreadable as reason:
                    raise ValueError(f"{self.id}: follow={part.follow!r}. {reason}") from None
                if shape_of(value) != part.shape or not agree(part, value, right):
                    raise ValueError(
                        f"{self.id}: from the right earlier answers, follow={part.follow!r} gives "
                        f"{value}, not {part.answer}. Correct one of them."
                    )
            values |= named_entries(letter, right)


def define(
    id: str,
    title: str,
    *,
    chapter: int | None = None,
    page: str = "",
    section: str = "",
    counts: bool = True,
) -> Callable[[Recipe], Exercise]:
    """Make an exercise of a function that takes a `Draw` and returns ``ask.question(...)``.

    Parameters
    ----------
    id
        Lower-case words joined by hyphens.
    chapter
        The chapter that treats it. A file named like ``ch02_ranking.py`` supplies it.
    page
        In place of a chapter, any page of the book, such as ``"appendix/matrices"``. With
        neither, one of the book's exercises is treated on the page that shows it.
    section
        The heading, within that chapter or page, to which feedback should link.
    counts
        False keeps it off the progress page and out of today's review.

    Examples
    --------
    >>> from mahaedu.practice import Mistake, ask
    >>> @define("variance", "From SD to variance")
    ... def variance(draw):
    ...     sd = draw.integer(2, 9)
    ...     doubled = Mistake("doubled", 2 * sd, "Square it; do not double it.")
    ...     part = ask.number("What is its variance?", sd**2, mistakes=[doubled])
    ...     return ask.question(f"A column has SD {sd}.", part, hints=[], solution=f"${sd}^2$")
    >>> variance.draw(seed=1).check("1/2")
    Read as 0.5. That is not right. Check each step, or take a hint.
    """
    if not re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", id):
        raise ValueError(f"An exercise id is lower-case words joined by hyphens, not {id!r}.")
    if page and chapter:
        raise ValueError(f"The exercise {id!r} names both a chapter and a page. Keep one.")
    if page and not places.exists(page):
        guess = did_you_mean(page, places.pages())
        raise ValueError(
            f"The exercise {id!r} names {page!r}, which is no page of the book.{guess}"
        )

    def decorate(recipe: Recipe) -> Exercise:
        named = re.match(r"ch(\d+)_", Path(recipe.__code__.co_filename).name)
        number = places.chapter_of(page) if page else chapter or (int(named[1]) if named else None)
        return Exercise(id, title, number, section, recipe, page, counts)

    return decorate


def locate(error: Exception, file: Path) -> str:
    """An author's error in one line, with the place in their file where it arose."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f", line {frame.lineno}" for frame in frames if Path(frame.filename) == file]
    return f"{file.name}{lines[-1] if lines else ''}: {type(error).__name__}: {error}"


def _clash(part: Part) -> str | None:
    """Name two answers that a student could not be told apart by."""
    if len(set(part.options)) < len(part.options):
        return "two options are the same"
    named = [("the right answer", part.answer), *((m.name, m.answer) for m in part.mistakes)]
    if not part.options and part.kind != "function":
        named = [(name, read(part, answer).value) for name, answer in named]

    def alike(one: Any, other: Any) -> bool:
        if part.options:
            return bool(one == other)
        if part.kind == "function":
            return same(one, other, part.tolerance)
        # Twice the tolerance, so that they stay apart when a student rounds either.
        return agree(part, one, other, slack=2) or agree(part, other, one, slack=2)

    for (first, one), (second, other) in combinations(named, 2):
        if alike(one, other):
            return f"the mistake {second!r} cannot be told from {first}"
    return None


def _labelled(part: Part, draw: Draw) -> Part:
    """Put a part's options in the order shown, and restate its answers by their labels."""
    if not part.options:
        return part
    words = {o.lower() for o in part.options if re.fullmatch(r"\w{1,20}", o, re.ASCII)}
    if len(words) == len(part.options):
        options = labels = sorted(part.options, key=lambda o: (o.rstrip("0123456789"), len(o), o))
    else:
        options, labels = draw.shuffled(part.options), list(ascii_uppercase[: len(part.options)])
        # Steps that came out already in order would be no puzzle.
        while part.kind == "ordering" and len(options) > 2 and options == part.answer:
            options = draw.shuffled(options)
    label = dict(zip(options, labels, strict=True))

    def restate(answer: Any) -> str:
        return label[answer] if part.kind == "choice" else ", ".join(label[o] for o in answer)

    mistakes = [replace(mistake, answer=restate(mistake.answer)) for mistake in part.mistakes]
    return replace(
        part, answer=restate(part.answer), mistakes=mistakes, options=options, labels=labels
    )
