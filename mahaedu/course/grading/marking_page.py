"""The marking page: one question at a time across the class, with like answers on one card.

The page saves a marks file. Its rows carry the same ties as those of ``marks.csv``.
"""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from mahaedu.course.answers.submission import digest
from mahaedu.course.files import points_text
from mahaedu.course.lms import Student
from mahaedu.course.record import Record
from mahaedu.course.templating import render
from mahaedu.practice.question import Question

from .decisions import Decision
from .marks_file import CHECK, EVERYONE, FILE, HEADER, MARKS, TOTAL, MarkRow
from .pictures import for_page
from .scoring import Outcome, PartOutcome
from .settling import Result

# The page's file need not repeat long answers: a row's tie says which one it is for.
_ANSWER_CHARACTERS = 200
_OTHER = "Files and totals"


@dataclass
class Card:
    """Answers that are alike, and so take one mark. The first student's are shown.

    ``automatic`` is the grader's points, on a card that is there only to be looked at or overruled.
    """

    decision: Decision
    question: Question | None = None
    parts: Sequence[PartOutcome] = ()
    automatic: float | None = None
    members: list[tuple[Student, Decision]] = field(default_factory=list)

    @property
    def rows(self) -> list[dict[str, str]]:
        """The rows that a mark on this card fills in."""
        return [
            {
                "id": student.id,
                "question": decision.subject.question,
                "out_of": points_text(decision.subject.out_of),
                "answer": decision.subject.answer[:_ANSWER_CHARACTERS],
                CHECK: str(decision.tie),
            }
            for student, decision in {d.tie: (s, d) for s, d in reversed(self.members)}.values()
        ]

    @property
    def rights(self) -> list[str]:
        """The right answers of the students on it, who may have had different numbers."""
        return list(dict.fromkeys(filter(None, (d.subject.right for _, d in self.members))))


def marking_page(record: Record, results: Sequence[Result], marks: Sequence[MarkRow]) -> str:
    """The page, given the rows of every marks file, so that each marker can go on with theirs."""
    cards: dict[str, dict[str, Card]] = defaultdict(dict)
    for result in results:
        for tab, alike, card in _cards(result):
            # Those whose marks so far differ are not alike.
            so_far = [(row.points, row.comment) for row in card.decision.rows], card.decision.held
            kept = cards[tab].setdefault(digest(alike) + digest(so_far), card)
            kept.members.append((result.student, card.decision))
    tabs = {str(number): item for number, item in enumerate(record.items, start=1)}
    saved: dict[str, list[dict[str, str]]] = defaultdict(list)
    for row in (row for row in marks if row.file != MARKS):
        saved[row.file].append({name: row.cells[name] for name in HEADER})
    script = render("marking/marking.js")
    return render(
        "marking/marking.html",
        record=record,
        tabs=[(tab, tabs.get(tab), _in_order(cards[tab])) for tab in [*tabs, _OTHER] if cards[tab]],
        data={"course": record.derive("marking")[:16], "header": HEADER, "files": saved},
        picture=for_page,
        pieces=_pieces,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _in_order(cards: dict[str, Card]) -> list[Card]:
    """Large groups first. The order of the rest tells nothing of whose they are."""
    return [cards[key] for key in sorted(cards, key=lambda key: (-len(cards[key].members), key))]


def _cards(result: Result) -> Iterator[tuple[str, object, Card]]:
    """Each card of one student, with its tab, and a value that like answers share."""
    for request in result.requests:
        if request.subject.question in (FILE, TOTAL):
            yield _OTHER, request.tie, Card(request)
    if result.requests or all(outcome.points is not None for outcome in result.outcomes):
        for outcome in result.outcomes:
            yield from ((str(outcome.number), *found) for found in _question_cards(outcome))


def _question_cards(outcome: Outcome) -> Iterator[tuple[object, Card]]:
    whole, own = outcome.decision, outcome.own
    if whole is None or own is None:
        return
    if whole.subject.key == EVERYONE and whole.held:
        yield EVERYONE, Card(whole)
        return
    in_doubt = [p for p in outcome.parts if p.held or (p.decision and p.decision.held)]
    if in_doubt and not outcome.by_hand and not own.held:
        for part in in_doubt:
            decision = part.decision or own
            shared = [part.label, part.alike] if part.alike else _likeness(outcome)
            yield [part.label, shared], Card(decision, outcome.question, [part])
        return
    automatic = None if own.held or own.rows else outcome.points
    yield [_likeness(outcome), automatic], Card(own, outcome.question, outcome.parts, automatic)


def _likeness(outcome: Outcome) -> list[object]:
    """Right answers are alike, as are those with one known mistake, and those with one text."""

    def of(given: PartOutcome) -> object:
        verdict, answer = given.verdict, given.answer
        if verdict and not given.held and (verdict.status != "wrong" or verdict.mistake):
            return verdict.status, verdict.mistake
        others = [file.content for file in answer.enclosed]
        if given.part is None:
            words = " ".join((answer.text or answer.stray).split()).rstrip(".")
            return words[:1].lower() + words[1:], answer.stray, answer.pictures, others
        return answer.work, given.right, given.held

    return [of(part) for part in outcome.parts]


def _pieces(text: str, code: Sequence[str]) -> Iterator[tuple[bool, str]]:
    """A written answer's stretches of words and of code, in order. Code comes with True."""
    for cell in code:
        words, found, text = text.partition(cell)
        yield from filter(lambda piece: piece[1], [(False, words.strip()), (True, found)])
    if text.strip():
        yield False, text.strip()
