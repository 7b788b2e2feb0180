"""Each student's row of the grades: the instructor's decisions go on top of the scoring."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from mahaedu.course import lms
from mahaedu.course.answers.submission import Submission, digest
from mahaedu.course.files import points_text
from mahaedu.course.grading import statuses
from mahaedu.course.grading.intake.entries import Entry
from mahaedu.course.grading.marks.decisions import ALIKE, Decision, Decisions, Subject
from mahaedu.course.grading.marks.marks_file import BLANKS, EVERYONE, LATE, TOTAL
from mahaedu.course.record import Record

from .lateness import Lateness, penalty
from .scoring import Outcome, PartOutcome

MARKS_CHANGED = "The student's marks on the questions have changed since the total was set"
NO_FILE = "Some questions have marks, but the student has no file to grade, so give a total"

_Decide = Callable[[Subject], Decision]


@dataclass(frozen=True)
class Result:
    """One row of the grades. ``score`` is None unless it is final.

    ``requests`` are the decisions that it waits for, and ``decisions`` all that were looked up.
    ``candidates`` are the files to choose among, if one has to be chosen. ``total`` is the
    instructor's total, if that is the score or excuses the student. The score has had
    ``percent_off`` taken from it. ``version`` counts from 1, where students share question sets.
    """

    student: lms.Student
    status: str
    score: float | None = None
    outcomes: list[Outcome] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    file: str = ""
    comment: str = ""
    requests: Sequence[Decision] = ()
    decisions: Sequence[Decision] = ()
    candidates: Sequence[Submission] = ()
    total: Decision | None = None
    percent_off: float = 0
    lateness: Lateness | None = None
    version: int | None = None

    @property
    def so_far(self) -> float | None:
        """The points that are settled."""
        settled = (o.certain if o.points is None else o.points for o in self.outcomes)
        return sum(settled) if self.outcomes else None


def settle(
    result: Result,
    entry: Entry,
    record: Record,
    decisions: Decisions,
    totals: Mapping[str, str],
    late: str,
) -> Result:
    """The final row. It has a score only if nothing in it is held.

    ``totals`` is what `sums_under_totals` gave in earlier runs. ``late`` is why the work is known
    to be late, if it is.
    """
    made = list(result.decisions)

    def decide(subject: Subject) -> Decision:
        made.append(decisions.on(subject))
        return made[-1]

    notes = [*result.notes, *filter(None, [late])]
    result = replace(result, notes=notes, lateness=penalty(entry, record, late, decide))
    result = _settled(result, entry, record, decide, totals)
    has_nothing = not (result.total or result.outcomes or result.requests)
    if has_nothing and decisions.has_points_for(entry.key):
        total = decide(replace(_total(result, entry, record), why=f"{NO_FILE}."))
        result = replace(result, notes=[*result.notes, _note(total)], requests=[total])
    return replace(result, decisions=made)


def sums_under_totals(results: Sequence[Result]) -> dict[str, str]:
    """For each total that was set by hand, what the student's questions add up to."""
    return {
        _name(r.total): points_text(r.so_far) for r in results if r.total and r.score is not None
    }


def _name(total: Decision) -> str:
    return f"{total.basis} {points_text(total.points)}"


def _settled(
    result: Result, entry: Entry, record: Record, decide: _Decide, totals: Mapping[str, str]
) -> Result:
    outcomes = [_question(outcome, entry, decide) for outcome in result.outcomes]
    outcomes = _with_blanks_together(outcomes, entry, decide)
    waiting = {
        (request.subject.question, request.basis): request
        for outcome in outcomes
        for request in _requests(outcome)
    }
    notes = [*result.notes, *(_note(request) for request in waiting.values())]
    requests = [*result.requests, *waiting.values()]
    result = replace(result, outcomes=outcomes, notes=notes, requests=requests)

    total = decide(_total(result, entry, record))
    # A total in points is often worked out from the questions. If an appeal then changes one
    # question, the instructor has to work the total out again.
    now = points_text(result.so_far)
    if total.points is not None and (then := totals.get(_name(total), now)) != now:
        set_to = f"{points_text(total.points)}, in {total.rows[0].where}"
        total = total.reopened(f"{MARKS_CHANGED} ({set_to}). They added up to {then or 0} then.")
    result = replace(result, comment=total.comment)
    if total.points is not None or (total.adjustment and total.adjustment.is_excused):
        otherwise = f" Without it, the status would be: {result.status}." if result.status else ""
        done = "Excused" if total.adjustment else "The total was set"
        note = f"{done} by hand, in {total.rows[0].file}.{otherwise}"
        return replace(
            result,
            status=statuses.EXCUSED if total.adjustment else statuses.GRADED,
            score=total.points,
            notes=[note],
            requests=(),
            total=total,
            lateness=None,
        )
    if total.held:
        result = replace(result, notes=[*notes, _note(total)], requests=[*requests, total])
    result = _with_penalty(result, total)
    if result.status:
        return result
    if any(part.failed and o.points is None for o in outcomes for part in o.parts):
        return replace(result, status=statuses.GRADER_ERROR)
    if result.requests:
        return replace(result, status=statuses.NEEDS_REVIEW)
    score = (result.so_far or 0) * (100 - result.percent_off) / 100
    return replace(result, status=statuses.GRADED, score=score)


def _with_penalty(result: Result, total: Decision) -> Result:
    """A percentage in the student's total comes first, and then the penalty for late work."""
    if total.adjustment or total.held:
        result = replace(result, lateness=None)
    decision = result.lateness.decision if result.lateness else total
    if not result.outcomes:
        return result
    if decision.adjustment:
        percent, file = decision.adjustment.percent_off, decision.rows[0].file
        taken = f"{points_text(percent)}% is taken off" if percent else "Nothing is taken off"
        comment = " ".join(dict.fromkeys(filter(None, [result.comment, decision.comment])))
        notes = [*result.notes, f"{taken}, as {file} says."]
        return replace(result, percent_off=percent, notes=notes, comment=comment)
    if result.lateness and result.lateness.holds_grade:
        notes, requests = [*result.notes, _note(decision)], [*result.requests, decision]
        return replace(result, notes=notes, requests=requests)
    return result


def _question(outcome: Outcome, entry: Entry, decide: _Decide) -> Outcome:
    """A student's own mark for a question comes first, then everyone's, then those of its parts."""
    whole = _subject(outcome, entry)
    outcome = replace(outcome, parts=tuple(_part(part, whole, decide) for part in outcome.parts))
    own = decide(whole)
    shared = decide(Subject(EVERYONE, EVERYONE, whole.question, "", whole.out_of))
    is_own = own.points is not None or own.held or (shared.points is None and not shared.held)
    return replace(outcome, decision=own if is_own else shared, own=own)


def _subject(outcome: Outcome, entry: Entry) -> Subject:
    def lettered(texts: Sequence[str]) -> str:
        pairs = zip(outcome.parts, texts, strict=True)
        return "\n".join(f"({p.letter}) {text}" if p.letter else text for p, text in pairs if text)

    first, *others = outcome.parts
    others = others if outcome.question else []  # A rubric's criteria share one answer.
    is_held = any(part.held for part in outcome.parts)
    automatic = f"The grader gives {points_text(outcome.certain)}{' so far' if is_held else ''}."
    return Subject(
        entry.key,
        entry.student.id,
        str(outcome.number),
        outcome.work,
        outcome.item.points,
        why=first.held if is_held and not others else automatic,
        answer=lettered([part.shown for part in outcome.parts]) if others else first.shown,
        right=lettered([part.right for part in outcome.parts]).replace("\n", " ")
        if others
        else first.right,
        text=lettered([part.answer.text for part in outcome.parts]),
    )


def _part(outcome: PartOutcome, whole: Subject, decide: _Decide) -> PartOutcome:
    subject = whole
    if outcome.label != whole.question:
        subject = replace(
            whole,
            question=outcome.label,
            work=outcome.work or whole.work,
            out_of=outcome.out_of,
            why=outcome.held or f"The grader gives {points_text(outcome.points)}.",
            right=outcome.right,
        )
        if criterion := outcome.criterion:
            terms = digest(
                criterion.name, [points_text(level.points) for level in criterion.levels]
            )
            subject = replace(subject, why=f"{criterion.name}. {subject.why}", terms=terms)
    decision = decide(subject)
    if decision.points is None and not decision.held and outcome.alike:
        shared = decide(replace(subject, key=ALIKE, work=outcome.alike, answer=outcome.shown))
        if outcome.held or shared.rows:
            decision = shared
    is_decided = decision.points is not None or decision.held
    return replace(
        outcome, points=decision.points if is_decided else outcome.points, decision=decision
    )


def _with_blanks_together(outcomes: list[Outcome], entry: Entry, decide: _Decide) -> list[Outcome]:
    """Ask for one mark for all the typed blanks that a student's photo or PDF may answer.

    The marker then opens the file once. The parts share that mark in proportion to their worth.
    """
    waiting = [(outcome, part) for outcome in outcomes for part in _waiting_for_a_file(outcome)]
    if not waiting:
        return outcomes
    labels = [part.label for _, part in waiting]
    subject = Subject(
        entry.key,
        entry.student.id,
        BLANKS,
        digest([(outcome.work, part.label) for outcome, part in waiting]),
        sum(part.out_of for _, part in waiting),
        why=f"Another file that came with the work may answer these parts: {', '.join(labels)}. "
        "Look at it, and give one mark for them all.",
        answer="\n".join(f"{part.label}: {part.shown}" for _, part in waiting),
        right="; ".join(f"{part.right} for {part.label}" for _, part in waiting if part.right),
    )
    decision = decide(subject)
    if len(waiting) == 1 and not (decision.rows or decision.held):
        return outcomes  # The part's own row will do.

    def settled(part: PartOutcome) -> PartOutcome:
        if part.label not in labels:
            return part
        share = part.out_of / subject.out_of
        points = None if decision.points is None else decision.points * share
        return replace(part, points=points, decision=decision)

    return [replace(outcome, parts=tuple(map(settled, outcome.parts))) for outcome in outcomes]


def _waiting_for_a_file(outcome: Outcome) -> list[PartOutcome]:
    """A typed question's unmarked parts, if one is a blank that came with another file."""
    if outcome.question is None or outcome.by_hand or (outcome.decision and outcome.decision.held):
        return []
    unmarked = [
        p for p in outcome.parts if p.points is None and not (p.decision and p.decision.held)
    ]
    return unmarked if any(part.answer.enclosed for part in unmarked) else []


def _requests(outcome: Outcome) -> Iterator[Decision]:
    if outcome.decision and outcome.decision.held:
        yield outcome.decision
    elif outcome.points is None:
        yield from (p.decision for p in outcome.parts if p.points is None and p.decision)


def _note(request: Decision) -> str:
    question = request.subject.question
    where = question.title() if question in (TOTAL, BLANKS, LATE) else f"Question {question}"
    return f"{where}: {request.held or request.subject.why}"


def _total(result: Result, entry: Entry, record: Record) -> Subject:
    so_far = f"The marks add up to {points_text(result.so_far)} so far." if result.outcomes else ""
    return Subject(
        entry.key,
        entry.student.id,
        TOTAL,
        digest(bool(entry.files)) if record.on_paper else entry.work,
        record.maximum,
        terms=digest([points_text(item.points) for item in record.items]),
        why=f"{so_far} Give a new total, or delete the old one from its marks file.".strip(),
        answer="; ".join(file.submission.path for file in entry.files) or "Nothing was handed in.",
    )
