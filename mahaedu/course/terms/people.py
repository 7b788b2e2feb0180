"""Follow each student through a term's folders, and say what became of each assignment."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, takewhile
from typing import NamedTuple

from mahaedu.course.files import points_text
from mahaedu.course.grading import statuses
from mahaedu.course.grading.output.results_file import Graded, Row
from mahaedu.course.lms.names import Student, by_email, id_key, is_called, same_name, squeeze

# What stands in place of a score.
HELD = "held"
MISSING = "missing"
EXCUSED = "excused"
NOT_ENROLLED = "not enrolled"
NO_RECORD = "no record"

# Where a student stands at the end of the term.
ENROLLED = "enrolled"
LEFT = "left"
NOT_ON_ROSTER = "not on roster"

#: Someone who has missed this many assignments in a row has stopped handing in.
MISSED_IN_A_ROW = 2

_WORDS = {
    statuses.MISSING: MISSING,
    statuses.EXCUSED: EXCUSED,
    statuses.DROPPED: NOT_ENROLLED,
}


class Score(NamedTuple):
    """One cell of the table: the points, or else a word that says why there are none."""

    points: float | None
    why: str = ""

    def __str__(self) -> str:
        return self.why or points_text(self.points)


@dataclass(eq=False)
class Person:
    """One student, with their row in each assignment that has one, by the assignment's position."""

    student: Student
    rows: dict[int, Row] = field(default_factory=dict)
    scores: list[Score] = field(default_factory=list)
    standing: str = NOT_ON_ROSTER

    @property
    def other_ids(self) -> list[str]:
        """The ids that other rosters gave them."""
        ids = {row.student.id for row in self.rows.values()} - {self.student.id}
        return sorted(id for id in ids if id_key(id) != id_key(self.student.id))

    @property
    def expected(self) -> list[int]:
        """The positions of the assignments that they handed in, or should have."""
        return [at for at, score in enumerate(self.scores) if score.why in ("", HELD, MISSING)]

    @property
    def missed_lately(self) -> list[int]:
        """The positions of the assignments that they have missed since they last handed one in."""
        missed = takewhile(lambda at: self.scores[at].why == MISSING, reversed(self.expected))
        return sorted(missed) if self.standing == ENROLLED else []

    @property
    def has_stopped(self) -> bool:
        """Whether they are in the class and have stopped handing in."""
        return len(self.missed_lately) >= MISSED_IN_A_ROW


def follow(assignments: Sequence[Graded]) -> list[Person]:
    """Everyone who is in any of the assignments, in the order in which they first appear."""
    people = list[Person]()
    for at, assignment in enumerate(assignments):
        _add(people, at, assignment.rows)
    classes: dict[Person, frozenset[Person]] = {}
    for at, assignment in enumerate(assignments):
        _add_scores(people, at, assignment)
        if assignment.has_roster:
            _apply_roster(people, at, classes)
        else:
            for person in people:
                if at in person.rows and person.standing == NOT_ON_ROSTER:
                    person.standing = ENROLLED
    return people


def _add(people: list[Person], at: int, rows: Sequence[Row]) -> None:
    """Give each row to the person with its id, or else to the one whose id has been corrected."""
    # Most rows are exactly as they were last time, and need no more thought.
    unchanged = {person.student: person for person in people}
    for row in rows:
        if person := unchanged.get(row.student):
            person.rows[at] = row
    if all(row.student in unchanged for row in rows):
        return
    by_id = defaultdict(list)
    for person in people:
        by_id[id_key(person.student.id)].append(person)
    former = {id_key(id): person for person in people for id in person.other_ids}
    emails = by_email([person.student for person in people])
    owners = {p.student.email.lower(): p for p in people if p.student.email.lower() in emails}
    emails_now = by_email([row.student for row in rows])

    def with_the_id(student: Student) -> Iterator[Person]:
        return (p for p in by_id[id_key(student.id)] if not _differ(p.student, student))

    def with_another_id(student: Student) -> Iterator[Person]:
        person = former.get(id_key(student.id))
        if person and not _differ(person.student, student):
            yield person
        # This is the evidence that `assign` asks for: an email that nobody shares, and the name.
        person = owners.get(student.email.lower())
        if person and student.email.lower() in emails_now and same_name(person.student, student):
            yield person

    rows = [row for row in rows if row.student not in unchanged]
    for candidates in (with_the_id, with_another_id):
        unplaced = []
        for row in rows:
            if found := next((p for p in candidates(row.student) if at not in p.rows), None):
                found.rows[at] = row
                found.student = _updated(found.student, row.student)
            else:
                unplaced.append(row)
        rows = unplaced
    people += [Person(row.student, {at: row}) for row in rows]


def _updated(known: Student, later: Student) -> Student:
    """The later details, unless they say less. An assignment with no roster may know only an id."""
    if later.name and (later.email or not known.email):
        return later
    return replace(known, email=later.email or known.email)


def _differ(one: Student, other: Student) -> bool:
    """Whether two entries with one id are plainly two people, as when a roster swapped two ids."""
    if not (one.name and other.name) or one.name == other.name:
        return False
    if one.email and other.email:
        return one.email.lower() != other.email.lower() and not same_name(one, other)
    return not is_called(one, other.name)


def _add_scores(people: Sequence[Person], at: int, assignment: Graded) -> None:
    """Add each person's cell for this assignment. Their standing is still that before it."""
    in_class = sum(person.standing == ENROLLED for person in people)
    is_make_up = assignment.on_paper and 2 * len(assignment.rows) <= in_class
    for person in people:
        if row := person.rows.get(at):
            why = _WORDS.get(row.status, HELD) if row.score is None else ""
        elif assignment.has_roster:
            why = NOT_ENROLLED
        else:
            why = MISSING if person.standing == ENROLLED and not is_make_up else NO_RECORD
        person.scores.append(Score(row.score if row else None, why))


def _apply_roster(
    people: Sequence[Person], at: int, classes: dict[Person, frozenset[Person]]
) -> None:
    """Update each person's standing, and their class, from this assignment's roster.

    A roster replaces a class if it has most of its members, and the others have then left. So the
    roster of a make-up exam, or of another section, changes nobody's class.
    """
    rows = {person: person.rows[at] for person in people if at in person.rows}
    listed = frozenset(person for person, row in rows.items() if row.listed)
    # These include students who were on the roster until `assign` was run again.
    known = listed | {p for p, row in rows.items() if row.status != statuses.NOT_ON_ROSTER}
    replaced = {each for each in set(classes.values()) if 2 * len(each & known) > len(each)}
    for person in people:
        is_affected = classes[person] in replaced if person in classes else person in known
        if is_affected and person in listed:
            person.standing, classes[person] = ENROLLED, listed
        elif is_affected:
            person.standing = LEFT
            classes.pop(person, None)


def kept_apart(people: Sequence[Person]) -> list[tuple[Person, Person]]:
    """Pairs who may be one student: they share an id, a name or an email, and no assignment."""
    alike = defaultdict(list)
    for person in people:
        student = person.student
        name = " ".join(sorted(map(squeeze, student.name.split())))
        for key in filter(None, {id_key(student.id), name, student.email.lower()}):
            alike[key].append(person)
    # What more than a few share is a placeholder, such as none@example.org.
    pairs = (pair for group in alike.values() if len(group) < 5 for pair in combinations(group, 2))
    apart = dict.fromkeys(pair for pair in pairs if pair[0].rows.keys().isdisjoint(pair[1].rows))
    return sorted(apart, key=lambda pair: [person.student.id for person in pair])
