"""The marking page: one question at a time across the class, with like answers on one card.

The page saves a marks file. Its rows carry the same bases as those of ``marks.csv``.
"""

import base64
import hashlib
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path

from markupsafe import Markup

from mahaedu._tools.javascript import bundle
from mahaedu.course.answers.reasons import as_shown
from mahaedu.course.answers.submission import Answer, Attachment, Submission, digest
from mahaedu.course.files import points_text
from mahaedu.course.grading.marks.decisions import Decision
from mahaedu.course.grading.marks.marks_file import (
    ASSIGNMENT,
    BLANKS,
    CHECK,
    EVERYONE,
    FILE,
    HEADER,
    LATE,
    MARKS,
    TOTAL,
    MarkRow,
    mark_text,
    part_label,
)
from mahaedu.course.grading.marks.marks_folder import assignment_code, marker_of
from mahaedu.course.grading.scores.scoring import CUT, TO_MARK, Outcome, PartOutcome
from mahaedu.course.grading.scores.settling import Result
from mahaedu.course.lms import Student
from mahaedu.course.record import Record
from mahaedu.course.templating import render
from mahaedu.practice.question import Question

from .pictures import linked

# The page's file need not repeat long answers: a row's basis says which one it is for.
_ANSWER_CHARACTERS = 200
_OTHER = "Files and totals"
_LATE = "Late work"
_SCRIPT = Path(__file__).parents[2] / "templates" / "marking" / "marking.js"

#: Each tab's cards, in order.
Tabs = dict[str, list["Card"]]
#: In each tab, the number of every answer that has been dealt.
Tickets = dict[str, dict[str, int]]


@dataclass
class Card:
    """Answers that are alike, and so take one mark. The first student's are shown.

    ``automatic`` is the grader's points, on a card that is there only to be looked at or overruled.
    On a card that asks which file to grade, ``files`` has one for each member. On the card for
    one student's blanks, ``blanks`` has the questions that they are in. ``answers`` names each
    member's answer in a way that lasts from run to run. Under a rubric, ``criteria`` has a card for
    each, and this card takes only a comment on the whole. An ``optional`` card needs no mark.
    """

    decision: Decision
    question: Question | None = None
    parts: Sequence[PartOutcome] = ()
    automatic: float | None = None
    members: list[tuple[Student, Decision]] = field(default_factory=list)
    files: Sequence[Submission] = ()
    blanks: Sequence[Outcome] = ()
    answers: list[str] = field(default_factory=list)
    criteria: Sequence["Card"] = ()
    optional: bool = False
    note: str = ""

    @property
    def so_far(self) -> list[object]:
        """The marks that it has been given. Cards that differ in these are not alike."""
        rows = [(row.points, row.comment) for row in self.decision.rows]
        of_criteria = [[card.so_far, card.decision.comment] for card in self.criteria]
        return [rows, self.decision.held, *of_criteria]

    def join(self, other: "Card") -> None:
        """Take in the students of a card that is alike."""
        self.members += other.members
        self.answers += other.answers
        for own, theirs in zip(self.criteria, other.criteria, strict=True):
            own.join(theirs)

    @property
    def rows(self) -> list[dict[str, str]]:
        """The rows that a mark on this card fills in."""
        return [
            {
                "id": decision.subject.id_cell,
                "question": decision.subject.question,
                "out_of": points_text(decision.subject.out_of),
                "answer": decision.subject.answer[:_ANSWER_CHARACTERS],
                CHECK: str(decision.basis),
            }
            for decision in {decision.basis: decision for _, decision in self.members}.values()
        ]

    @property
    def rights(self) -> list[str]:
        """The right answers of the students on it, who may have had different numbers."""
        return list(dict.fromkeys(filter(None, (d.subject.right for _, d in self.members))))

    @property
    def differences(self) -> list[tuple[str, list[str]]]:
        """Each part in which the files to choose among differ, with what each file has there."""
        found = []
        for number, parts in self.files[0].answers.items():
            for letter in parts:
                answers = [
                    file.answers.get(number, {}).get(letter, Answer()) for file in self.files
                ]
                if len({digest(answer.work, answer.results) for answer in answers}) > 1:
                    found.append((part_label(number, letter, len(parts)), [*map(_brief, answers)]))
        return found


def _brief(answer: Answer) -> str:
    pictures = f" [Pictures: {len(answer.pictures)}]" if answer.pictures else ""
    # A file's name may say whose it is. Its hash shows only which files are the same.
    files = "".join(f" [File {file.content[:6]}]" for file in answer.enclosed)
    return f"{answer.text or answer.stray}{pictures}{files}"


def cards_by_tab(results: Sequence[Result]) -> Tabs:
    """The cards of the whole class."""
    cards: dict[str, dict[str, Card]] = defaultdict(dict)
    for result in results:
        for tab, alike, card in _cards(result):
            first = cards[tab].setdefault(digest(alike) + digest(card.so_far), card)
            if first is not card:
                first.join(card)
    return {tab: _in_order(found) for tab, found in cards.items()}


def deal(tabs: Tabs, earlier: Mapping[str, Mapping[str, int]]) -> Tickets:
    """Number the cards that need a mark, so that markers can take every second or third one.

    An answer keeps the number that an earlier run gave it. So late work is dealt after the rest,
    and no card moves to another marker's share.
    """
    tickets = {tab: dict(numbers) for tab, numbers in earlier.items()}
    for tab, cards in tabs.items():
        numbers = tickets.setdefault(tab, {})
        unused = count(max(numbers.values(), default=-1) + 1)
        for card in (card for card in cards if card.automatic is None):
            known = [numbers[answer] for answer in card.answers if answer in numbers]
            number = min(known) if known else next(unused)
            numbers |= {answer: number for answer in card.answers if answer not in numbers}
    return tickets


def marking_page(
    record: Record, tabs: Tabs, tickets: Tickets, marks: Sequence[MarkRow], folder: Path
) -> str:
    """The page, given the rows of every marks file, so that each marker can go on with theirs.

    The photos and PDFs that it shows are written beside it, in the course ``folder``.
    """
    items = {str(number): item for number, item in enumerate(record.items, start=1)}
    saved: dict[str, list[dict[str, str]]] = defaultdict(list)
    for row in (row for row in marks if row.file != MARKS):
        saved[marker_of(row.file)].append({name: row.cells[name] for name in HEADER})
    waiting = bundle(_SCRIPT.with_name("waiting.js"))
    script = f"{waiting}.whenStorageIsReady(() => {bundle(_SCRIPT)});"
    return render(
        "marking/marking.html",
        record=record,
        tabs=[(tab, items.get(tab), tabs[tab]) for tab in [*items, _OTHER, _LATE] if tab in tabs],
        ticket=lambda tab, card: min(tickets[tab][answer] for answer in card.answers),
        data={
            "course": record.derive("marking")[:16],
            "header": HEADER,
            "assignment": [ASSIGNMENT, assignment_code(record)],
            "files": saved,
            "made": time.time_ns() // 10**6,
        },
        linked=partial(linked, course_folder=folder),
        pieces=_pieces,
        mark_text=mark_text,
        cut=CUT,
        to_mark=TO_MARK,
        as_shown=as_shown,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _in_order(cards: dict[str, Card]) -> list[Card]:
    """A card for everyone comes first, then large groups. The order gives away no names."""

    def place(key: str) -> tuple[bool, int, str]:
        card = cards[key]
        return card.decision.subject.key != EVERYONE, -len(card.members), key

    return [cards[key] for key in sorted(cards, key=place)]


def _cards(result: Result) -> Iterator[tuple[str, object, Card]]:
    """Each card of one student, with its tab, and a value that like answers share."""
    student = result.student
    choices = [request for request in result.requests if request.subject.question == FILE]
    if choices:
        members = [(student, choice) for choice in choices]
        name = f"{choices[0].basis.who} {FILE}"
        yield (
            _OTHER,
            name,
            Card(choices[0], members=members, files=result.candidates, answers=[name]),
        )
    for request in (request for request in result.requests if request.subject.question == TOTAL):
        name = f"{request.basis.who} {TOTAL}"
        yield _OTHER, name, Card(request, members=[(student, request)], answers=[name])
    if late := result.lateness:
        name = f"{late.own.basis.who} {LATE}"
        if late.why:
            shared = Card(late.shared, members=[(student, late.shared)], answers=[f"{name} all"])
            yield _LATE, EVERYONE, replace(shared, optional=not late.has_due_date)
        own = Card(late.own, members=[(student, late.own)], answers=[name], note=late.why)
        yield _LATE, name, replace(own, optional=not late.own.held)
    blanks = [o for o in result.outcomes if any(part.is_among_blanks for part in o.parts)]
    if blanks and not result.total:
        decision = next(p.decision for p in blanks[0].parts if p.decision and p.is_among_blanks)
        name = f"{decision.basis.who} {BLANKS}"
        yield (
            _OTHER,
            name,
            Card(decision, members=[(student, decision)], blanks=blanks, answers=[name]),
        )
    if result.requests or all(outcome.points is not None for outcome in result.outcomes):
        for outcome in result.outcomes:
            for alike, card in _question_cards(outcome):
                name = digest(student.id, outcome.work, card.decision.subject.question)[:12]
                for each in (card, *card.criteria):
                    each.members, each.answers = [(student, each.decision)], [name]
                yield str(outcome.number), alike, card


def _question_cards(outcome: Outcome) -> Iterator[tuple[object, Card]]:
    whole, own = outcome.decision, outcome.own
    if whole is None or own is None:
        return
    if whole.subject.key == EVERYONE and whole.held:
        yield EVERYONE, Card(whole)
        return
    in_doubt = [p for p in outcome.parts if p.held or (p.decision and p.decision.held)]
    # The row for a rubric's only criterion is the row for the whole question.
    is_overruled = (outcome.by_hand or own.held) and len(outcome.item.rubric) != 1
    if in_doubt and outcome.item.rubric and not is_overruled:
        criteria = [Card(part.decision or own, parts=[part]) for part in outcome.parts]
        yield _likeness(outcome), Card(own, parts=outcome.parts[:1], criteria=criteria)
        return
    if in_doubt and not is_overruled:
        for part in (part for part in in_doubt if not part.is_among_blanks):
            decision = part.decision or own
            shared = [part.label, part.alike] if part.alike else _likeness(outcome)
            yield [part.label, shared], Card(decision, outcome.question, [part])
        return
    automatic = None if own.held or own.rows else outcome.points
    shown = outcome.parts if outcome.question else outcome.parts[:1]
    yield [_likeness(outcome), automatic], Card(own, outcome.question, shown, automatic)


def _likeness(outcome: Outcome) -> list[object]:
    """Right answers are alike, as are those with one known mistake, and those with one text."""

    def of(given: PartOutcome) -> object:
        verdict, answer = given.verdict, given.answer
        others = [file.content for file in answer.enclosed]
        if answer.points is not None:
            return answer.points, answer.text, given.right
        if verdict and not given.held and (verdict.status != "wrong" or verdict.mistake):
            return verdict.status, verdict.mistake, others
        if given.part is None:
            words = " ".join((answer.text or answer.stray).split()).rstrip(".")
            return (
                words[:1].lower() + words[1:],
                answer.stray,
                [*map(_file_name, answer.pictures)],
                others,
            )
        return answer.work, given.right, given.held

    return [of(part) for part in outcome.parts]


def _file_name(picture: Attachment) -> str:
    """A stored picture is named after its content, so two with one name are alike."""
    return Path(picture).name


def _pieces(text: str, code: Sequence[str]) -> Iterator[tuple[bool, str]]:
    """A written answer's stretches of words and of code, in order. Code comes with True."""
    for cell in code:
        words, found, text = text.partition(cell)
        yield from filter(lambda piece: piece[1], [(False, words.strip()), (True, found)])
    if text.strip():
        yield False, text.strip()
