"""Draw the questions of an assignment for papers and quizzes."""

import hashlib
import hmac
import json
import secrets

from mahaedu._tools.cache import cache_folder
from mahaedu._tools.progress import Progress
from mahaedu.course import files
from mahaedu.course.assigning.plan import Assignment, bank_of, pools
from mahaedu.practice import Exercise, Question

#: The questions of one paper, with None for each written one.
Version = list[Question | None]

# An exercise with few variants is taken to have no more after this many repeats in a row.
_REPEATS = 20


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
    """The versions that were drawn ``earlier``, and then new ones until there are this many."""
    versions = list(earlier)
    bank = bank_of(plan) if len(versions) < count else {}
    while len(versions) < count:
        prefix = f"exam/{seed}/{len(versions) + 1}"
        numbered = enumerate(plan.items, start=1)
        versions.append([item.draw(bank, f"{prefix}/{number}") for number, item in numbered])
        progress("Drawing the questions", len(versions), count)
    return versions


def variants(exercise: Exercise, seed: str, count: int) -> list[Question]:
    """This many different variants, or as many as the exercise has."""
    found: dict[str, Question] = {}
    drawn = repeats = 0
    while len(found) < count and repeats < _REPEATS:
        drawn += 1
        question = exercise.draw(f"{seed}/{drawn}")
        # Options in another order make another variant, as they keep a letter from being passed on.
        repeats = 0 if found.setdefault(question.markdown(), question) is question else repeats + 1
    return list(found.values())
