"""Score one file against the key. A part gets zero only if it is certainly blank or wrong."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import mahaedu
from mahaedu.course.answers import reasons
from mahaedu.course.answers.submission import (
    IN_OTHER_TEXT,
    WRITTEN,
    Answer,
    Submission,
    digest,
)
from mahaedu.course.assigning.plan import Item
from mahaedu.course.assigning.rubrics import Criterion, lettered
from mahaedu.course.files import points_text
from mahaedu.course.grading.marks.decisions import Decision
from mahaedu.course.grading.marks.marks_file import BLANKS, part_label
from mahaedu.course.record import QuestionSet, Record
from mahaedu.practice.checking.feedback import Mark
from mahaedu.practice.checking.functions import same
from mahaedu.practice.checking.running import Outputs
from mahaedu.practice.parts import Part
from mahaedu.practice.question import Question

from .functions import Returned, Runner
from .scratch import may_hold_answer

TO_MARK = "This written answer needs a mark."
CUT = "This answer is too long to show in full. Open the student's file for the rest."

# A sound function can raise these, if a cell was not run or the machine lacks something.
_NOT_ITS_FAULT = ("NameError", "ImportError", "ModuleNotFoundError", "MemoryError")
_USES_LIBRARY = re.compile(r"\bmahaedu\b|\bme\.")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten half third quarter pi root"


@dataclass(frozen=True)
class PartOutcome:
    """One part's result. ``points`` is None while it is ``held`` for the instructor.

    A written question has one with no ``part``, or one for each ``criterion`` of its rubric. Held
    answers with the same hash ``alike`` are settled by one row. ``decision`` is the instructor's,
    or the request for it. ``unaudited`` marks a function that got its points for saved results
    alone. A part of a paper exam has no ``verdict`` if the marker typed only its points. Its mark
    rests on its own ``work``, where that of any other part rests on the whole question's.
    """

    label: str
    letter: str
    part: Part | None
    answer: Answer
    out_of: float
    verdict: Mark | None = None
    points: float | None = None
    held: str = ""
    alike: str = ""
    failed: bool = False
    unaudited: bool = False
    decision: Decision | None = None
    criterion: Criterion | None = None
    work: str = ""

    @property
    def by_hand(self) -> bool:
        """Whether the instructor gave its points."""
        return self.decision is not None and self.decision.points is not None

    @property
    def is_among_blanks(self) -> bool:
        """Whether it is settled by the one mark for all of this student's blanks."""
        return self.decision is not None and self.decision.subject.question == BLANKS

    @property
    def right(self) -> str:
        """The right answer, if it is short enough to show beside the student's."""
        return str(self.part.answer) if self.part and self.part.kind != "function" else ""

    @property
    def shown(self) -> str:
        """The work, as text for the marker."""
        answer = self.answer
        lines = [answer.text if answer.given else reasons.as_shown(answer.stray)]
        if answer.points is not None:
            lines.append(f"[Points in the answer sheet: {points_text(answer.points)}]")
        if answer.given and answer.stray:
            lines.append(f"[Typed into the question's own cell: {answer.stray}]")
        if answer.pictures:
            lines.append(f"[Pictures, in marking.html: {len(answer.pictures)}]")
        if answer.is_cut:
            lines.insert(0, f"[{CUT}]")
        if answer.unclaimed:
            lines.append(f"[We cannot tell who sent {answer.unclaimed}]")
        lines += [f"[Also handed in: {file.path}]" for file in answer.enclosed]
        return "\n".join(filter(None, lines))


@dataclass(frozen=True)
class Outcome:
    """One question's result. A ``decision`` on the whole question overrides its parts.

    That is the one made for this student, ``own``, or else the one made for everyone.
    """

    number: int
    item: Item
    question: Question | None
    parts: tuple[PartOutcome, ...]
    work: str
    decision: Decision | None = None
    own: Decision | None = None

    @property
    def by_hand(self) -> bool:
        """Whether the instructor gave the whole question's points."""
        return self.decision is not None and self.decision.points is not None

    @property
    def falls_short(self) -> bool:
        """Whether any part was not right, so that the student has something to go over."""
        return any(
            part.verdict.status != "correct" if part.verdict else part.points != part.out_of
            for part in self.parts
        )

    @property
    def certain(self) -> float:
        """The points of the parts that are not held."""
        return sum(part.points or 0 for part in self.parts)

    @property
    def points(self) -> float | None:
        """The question's points, or None while anything in it is held."""
        if self.decision and (self.by_hand or self.decision.held):
            return self.decision.points
        return None if any(part.points is None for part in self.parts) else self.certain


def score(
    submission: Submission, question_set: QuestionSet, record: Record, runner: Runner, student: str
) -> list[Outcome]:
    """Each question's outcome, before any decision of the instructor's."""
    questions = question_set.questions()
    returned = runner.results(submission, questions, student)
    outcomes = []
    for number, (item, question) in enumerate(zip(record.items, questions, strict=True), start=1):
        answers = submission.answers[number]
        if question is None:
            parts = _written(number, answers, item)
        else:
            own = {letter: run for (at, letter), run in returned.items() if at == number}
            parts = _drawn(number, question, answers, own, item.points, question_set)
        given = [answers[letter] for letter in (question.parts if question else answers)]
        on_sheet = [answer.points for answer in given] if record.on_paper else []
        work = digest(question_set.code, [answer.work for answer in given], *on_sheet)
        if record.on_paper:  # A sheet is filled in bit by bit, though the paper stays the same.
            parts = [
                replace(p, work=digest(question_set.code, p.answer.work, p.answer.points))
                for p in parts
            ]
        outcomes.append(Outcome(number, item, question, tuple(parts), work))
    return outcomes


def part_points(points: float, parts: Mapping[str, Part]) -> dict[str, float]:
    """Each part's share of a question's points."""
    weights = sum(part.weight for part in parts.values())
    return {letter: points * part.weight / weights for letter, part in parts.items()}


def _written(number: int, answers: Mapping[str, Answer], item: Item) -> list[PartOutcome]:
    """Each criterion is judged on the whole answer. An answer sheet has a cell for each."""
    criteria = lettered(item.rubric)
    outcomes = []
    for letter in criteria or [WRITTEN]:
        answer, criterion = answers.get(letter) or answers[WRITTEN], criteria.get(letter)
        held = TO_MARK if answer.given else answer.doubt
        outcomes.append(
            PartOutcome(
                label=part_label(number, letter, len(criteria)),
                letter=letter,
                part=None,
                answer=answer,
                out_of=criterion.points if criterion else item.points,
                points=None if held else answer.points or 0,
                held=held,
                alike="" if answer.given else answer.work,
                criterion=criterion,
            )
        )
    return outcomes


def _drawn(
    number: int,
    question: Question,
    answers: Mapping[str, Answer],
    returned: Mapping[str, Returned],
    points: float,
    question_set: QuestionSet,
) -> list[PartOutcome]:
    key_library = question_set.library
    given: dict[str, object] = {
        letter: answers[letter].text
        for letter, part in question.parts.items()
        if part.kind != "function" and not answers[letter].unsaved
    }
    shares = part_points(points, question.parts)
    for letter in (x for x in given if answers[x].points == shares[x] and not answers[x].given):
        # On paper, full points with no answer typed mean that it was right.
        given[letter] = question.parts[letter].answer
    given |= {letter: Outputs(run.results) for letter, run in returned.items() if run.results}
    verdicts = question.check(given).marks
    outcomes: list[PartOutcome] = []
    for letter, part in question.parts.items():
        answer, verdict, run = answers[letter], verdicts[letter], returned.get(letter)
        share, label = shares[letter], part_label(number, letter, len(question.parts))
        if answer.points is not None:
            # The grader's verdict is kept only to name the mistake behind a loss of points.
            named = verdict if verdict.status == "wrong" and answer.points < share else None
            outcomes.append(PartOutcome(label, letter, part, answer, share, named, answer.points))
            continue
        alike = ""
        if run:
            key_doubt = question_set.doubtful_keys.get(f"{number}{letter}", "")
            held = _function_doubt(part, answer, verdict, run, key_library, key_doubt)
            alike = digest(answer.text, held)
        elif answer.unsaved:
            held = answer.unsaved
        elif verdict.status == "blank":
            held = answer.doubt
            if answer.scratch and may_hold_answer(answer.scratch, question, letter, given):
                held = IN_OTHER_TEXT
            alike = digest(answer.work, _key_if_named(answer.stray, part)) + answer.unclaimed
        elif verdict.status == "unreadable":
            held = f"The answer cannot be read. {verdict.reading.text}"
            text = " ".join(answer.text.casefold().split())
            alike = digest(text, _key_if_named(text, part))
        else:
            held = "" if verdict.score else _wrong_doubt(part, answer, outcomes, key_library)
        held = reasons.as_shown(held)  # After `alike`, which hashes the wording that is stored.
        earned, failed = None if held else verdict.score * share, bool(run and run.failed)
        unaudited = bool(earned and run and not (run.ran_here or run.is_audited))
        outcomes.append(
            PartOutcome(
                label, letter, part, answer, share, verdict, earned, held, alike, failed, unaudited
            )
        )
    return outcomes


def _wrong_doubt(part: Part, answer: Answer, earlier: list[PartOutcome], key_library: str) -> str:
    """Why a value that differs from the key may still deserve its points."""
    for source in (e for e in earlier if re.search(rf"\b{e.letter}\d*\b", part.follow or "")):
        may_follow = f"It is not the right value, but may follow from part ({source.letter})"
        if source.held:
            return f"{may_follow}, which is held."
        if source.verdict is None and source.points != source.out_of:
            return f"{may_follow}, for which the answer sheet has points but no wrong answer."
    if answer.library not in ("", key_library):
        return f"It is not the right value. {_versions(answer.library, key_library)}"
    return answer.rival and f"It is not the right value. {answer.rival}"


def _function_doubt(
    part: Part, answer: Answer, verdict: Mark, run: Returned, key_library: str, key_doubt: str
) -> str:
    """Why a function's verdict is not certain."""
    if run.held or run.results is None:
        return f"{answer.unsaved} {run.held}".strip()
    if verdict.status != "wrong":
        return "" if verdict.score else verdict.reading.text
    pairs = zip(run.results, part.answer, strict=True)
    misses = [result for result, key in pairs if not same(result.get("value"), key, part.tolerance)]
    errors = [str(result["error"])[:300] for result in misses if "error" in result]
    if len(errors) == len(misses) > 0 and (run.ran_here or errors[0].startswith(_NOT_ITS_FAULT)):
        return f"{reasons.COULD_NOT_RUN} {errors[0]}"
    library = mahaedu.__version__ if run.ran_here else answer.library or mahaedu.__version__
    if library != key_library and _USES_LIBRARY.search("\n".join([answer.text, *answer.code])):
        return f"{reasons.WRONG_RESULTS}. {_versions(library, key_library)}"
    if key_doubt:
        return f"{reasons.WRONG_RESULTS}, {key_doubt}."
    return answer.rival and f"{reasons.WRONG_RESULTS}. {answer.rival}"


def _versions(used: str, for_key: str) -> str:
    return f"It used mahaedu {used}{reasons.OTHER_DEFAULTS} {for_key}."


def _key_if_named(text: str, part: Part) -> object:
    """The same words can be right for one student and wrong for the next, if they name a value."""
    values = f"{_NUMBER_WORDS} {' '.join([*part.labels, *part.options, *part.variables])}"
    words, value_words = (set(re.findall(r"\w+", each.casefold())) for each in (text, values))
    names_one = any(map(str.isnumeric, text)) or not words.isdisjoint(value_words)
    return [part.answer, part.options] if names_one else None
