"""Draw a question's variants for a quiz, and keep as much of them as the system can mark."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, islice

from mahaedu.course.assigning.plan import Item
from mahaedu.course.files import points_text
from mahaedu.practice import Exercise, Part, Question, given
from mahaedu.practice.markup import escape

from .answers import share
from .carrying import Group, Variant

#: Why a system cannot mark a part as we do. It is empty if the system can.
Obstacle = Callable[[Part], str]

# An exercise with few variants is taken to have no more after this many repeats in a row.
_REPEATS = 20
# A table of more characters than this is offered only as a file.
_LONGEST_TABLE = 2_000


def variants(exercise: Exercise, seed: str, count: int) -> list[Question]:
    """This many different variants, or as many as the exercise has. Each shows its data."""
    found: dict[str, Question] = {}
    drawn = repeats = 0
    while len(found) < count and repeats < _REPEATS:
        drawn += 1
        question = _with_data(exercise.draw(f"{seed}/{drawn}"))
        # Options in another order make another variant, as they keep a letter from being passed on.
        repeats = 0 if found.setdefault(question.markdown(), question) is question else repeats + 1
    return list(found.values())


def _with_data(question: Question) -> Question:
    """A quiz has no Python, so the prompt has to show what ``given`` would have defined."""
    blocks = [question.prompt]
    for table in given.unshown(question):
        text, file = table.markdown(), table.file()
        if is_short := len(text) <= _LONGEST_TABLE:
            blocks.append(text)
        if len(table.rows) > 1 or not is_short:
            blocks.append(f"Download **{escape(table.name)}** as [a CSV file]({file.address}).")
    return replace(question, prompt="\n\n".join(blocks))


def select(
    number: int, item: Item, pool: list[list[Question]], obstacle: Obstacle, system: str
) -> tuple[Group, str, list[str]]:
    """The question as the quiz has it, a line on the points that it loses, and other remarks.

    ``pool`` has the variants of each of its exercises. All students must answer the same share
    of the question, so only the variants of which the most can be marked are kept.
    """
    offered = [[_markable(question, obstacle) for question in drawn] for drawn in pool]
    best = max((variant for drawn in offered for variant in drawn), key=lambda v: v.fraction)

    def fault(variants: list[Variant]) -> str:
        parts = (part for variant in variants for part in variant.question.parts.values())
        return ", and ".join(dict.fromkeys(filter(None, map(obstacle, parts))))

    kept, remarks = [], []
    for name, drawn in zip(item.pool, offered, strict=True):
        fewer = [v for v in drawn if not math.isclose(v.fraction, best.fraction)]
        if len(fewer) == len(drawn):
            remarks.append(
                f"Question {number} is not drawn from {name}, but from the rest of its pool. "
                f"{system} can mark less of {name}, as {fault(fewer)}."
            )
            continue
        kept.append([v for v in drawn if math.isclose(v.fraction, best.fraction)])
        if fewer:
            remarks.append(
                f"Of question {number} ({name}), {len(kept[-1])} of {len(drawn)} variants are "
                f"kept. {system} cannot mark the others, as {fault(fewer)}."
            )
    # An exercise with few variants repeats them, so that it is drawn as often as the others.
    even = [v for each in kept for v in islice(cycle(each), max(map(len, kept)))]
    shares = share(item.points, best.question.parts)
    lost = sum(points for letter, points in shares.items() if letter not in best.letters)
    group = Group(number, item, item.points - lost, tuple(even) if best.letters else ())

    missing = dict.fromkeys(f"{v.question.id} {_missing(v)}".strip() for v in even)
    if best.fraction == 1:
        return group, "", remarks
    which = f"{'part of ' * bool(best.letters)}question {number} ({', '.join(missing)})"
    worth = f"{points_text(lost)} point{'s' * (lost != 1)}"
    return group, f"Left out {which}, {worth}: {system} cannot mark it, as {fault(even)}.", remarks


def _markable(question: Question, obstacle: Obstacle) -> Variant:
    letters = (letter for letter, part in question.parts.items() if not obstacle(part))
    return Variant(question, tuple(letters))


def _missing(variant: Variant) -> str:
    """The parts that are left out, unless all are."""
    letters = [letter for letter in variant.question.parts if letter not in variant.letters]
    return f"part{'s' * (len(letters) > 1)} {' and '.join(letters)}" if variant.letters else ""
