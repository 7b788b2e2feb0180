"""Draw the questions of an assignment for papers and quizzes."""

import hashlib
import hmac
import json
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Self

from mahaedu._tools.cache import cache_folder
from mahaedu._tools.progress import Progress
from mahaedu.course import files
from mahaedu.course.assigning.plan import Assignment, bank_of, pools
from mahaedu.practice import Question

from .answers import NUMERIC, Range, box_label, ranges

#: The questions of one paper, with None for each written one.
Version = list[Question | None]

#: How many more variants are tried, when the first shares an answer with a neighbouring version.
SPARES = 200


def private_seed(plan: Assignment) -> str:
    """A seed that is always the same for this assignment on this computer, and nowhere else.

    The ready assignments are public, so a seed that anyone could work out would give away the key.
    """
    path = cache_folder() / "exam-secret"
    if not path.is_file():
        files.write(path, secrets.token_hex(32), private=True)
    asked = json.dumps([plan.title, pools(plan.items)]).encode()
    return hmac.new(path.read_bytes(), asked, hashlib.sha256).hexdigest()[:12]


def exam_versions(
    plan: Assignment, seed: str, earlier: list[Version], count: int, progress: Progress
) -> list[Version]:
    """The versions that were drawn ``earlier``, and then new ones until there are this many.

    Papers are handed out in rotation, so the last version lies beside the first. Any version may
    turn out to be the last, so each is drawn to differ from the first as well as from the one
    before it. A version therefore does not depend on how many follow it.
    """
    versions = list(earlier)
    bank = bank_of(plan) if len(versions) < count else {}

    @cache
    def candidate(name: str, suffix: str) -> _Candidate:
        return _Candidate.of(bank[name].draw(f"exam/{seed}/{suffix}"))

    drawn = [[_Candidate.of(q) for q in column if q] for column in zip(*earlier, strict=True)]
    drawn = drawn or [[] for _ in plan.items]
    while len(versions) < count:
        version: Version = []
        for number, before in enumerate(drawn, start=1):
            if name := _from_pool(plan, number, seed, len(versions)):
                spares = (f"spare/{number}/{n}" for n in range(SPARES))
                suffixes = [f"{len(versions) + 1}/{number}", *spares]
                before.append(_least_alike((candidate(name, s) for s in suffixes), before))
            version.append(before[-1].question if name else None)
        versions.append(version)
        progress("Drawing the questions", len(versions), count)
    return versions


def shared_answers(versions: list[Version]) -> dict[tuple[int, int], list[str]]:
    """For each two neighbouring versions that share an answer, the labels of those boxes.

    ``{(1, 2): ["5b"]}`` says that one number is right in box 5b of both version 1 and version 2.
    """
    drawn = [[_Candidate.of(q) if q else None for q in version] for version in versions]
    neighbours = list(pairwise(range(len(drawn))))
    if len(drawn) > 2:
        neighbours.append((0, len(drawn) - 1))
    shared: dict[tuple[int, int], list[str]] = {}
    for i, j in neighbours:
        for number, (one, other) in enumerate(zip(drawn[i], drawn[j], strict=True), start=1):
            if one and other:
                for letter in one.shares(other):
                    label = box_label(number, letter, one.question)
                    shared.setdefault((i + 1, j + 1), []).append(label)
    return shared


@dataclass(frozen=True)
class _Candidate:
    """A question with its text and its numeric answers, which are slow to work out each time."""

    question: Question
    text: str
    numbers: dict[str, list[Range]]

    @classmethod
    def of(cls, question: Question) -> Self:
        numeric = {k: part for k, part in question.parts.items() if part.kind in NUMERIC}
        numbers = {letter: ranges(part, part.answer) for letter, part in numeric.items()}
        return cls(question, question.markdown(), numbers)

    def shares(self, other: Self) -> list[str]:
        """The letters of the parts in which one answer would be marked right on both papers."""
        return [
            letter
            for letter, mine in self.numbers.items()
            if len(theirs := other.numbers.get(letter, [])) == len(mine)
            and all(
                abs(a.value - b.value) <= a.margin + b.margin
                for a, b in zip(mine, theirs, strict=True)
            )
        ]


def _from_pool(plan: Assignment, number: int, seed: str, turn: int) -> str:
    """The id of a question's exercise in the version that has ``turn`` others before it.

    The exercises of a pool take turns. A later question with the same pool is a step ahead, so
    that one paper does not ask the same thing twice. A written question has no id.
    """
    pool = plan.items[number - 1].pool
    ahead = sum(set(item.pool) == set(pool) for item in plan.items[: number - 1])
    order = sorted(pool, key=lambda name: hashlib.sha256(f"{seed}/{name}".encode()).digest())
    return order[(turn + ahead) % len(order)] if pool else ""


def _least_alike(candidates: Iterable[_Candidate], before: list[_Candidate]) -> _Candidate:
    """The first candidate that has nothing in common with the versions before, or else the best."""
    # In order of importance: the two neighbours, and then the version two seats away.
    near = [*before[-1:], *before[:1], *before[-2:-1]]
    texts = {earlier.text for earlier in before}
    tried = []
    for candidate in candidates:
        likeness = [*(len(candidate.shares(other)) for other in near), candidate.text in texts]
        if not any(likeness):
            return candidate
        tried.append((likeness, candidate))
    return min(tried, key=lambda pair: pair[0])[1]
