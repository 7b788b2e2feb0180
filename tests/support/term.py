"""Simulated students whose skills are known, and a count of what the term's rules say of them."""

import json
from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from mahaedu._tools.progress import silent
from mahaedu.course.answers.page_file import blank_file
from mahaedu.course.answers.results import fingerprint
from mahaedu.course.record import Record
from mahaedu.course.terms import mastery, people, teaching
from mahaedu.course.terms.folders import read_term
from tests.support.course import SAMPLES, add_mark, command

# The chance of getting a part right.
STRONG, MIDDLING, WEAK = 0.95, 0.7, 0.35
# The chance that a student with a habit shows it, wherever a part allows.
HABIT = 0.6
HABITS = ["took-root", "no-inverse", "euclidean", "correlation-ignored"]
# Most of the class is weak on these chapters.
BADLY_TAUGHT = (4, 10)
SKIPS = 0.04
CHAPTER_2 = ("rank-two-controls", "invert-a-covariance", "square-to-distance")


@dataclass
class Learner:
    id: str
    skills: dict[int, float]
    habit: str
    stops: int | None  # The first week in which they hand in nothing, ever again.


def learners(count, weeks, random):
    def skill(chapter):
        weights = (1, 2, 7) if chapter in BADLY_TAUGHT else (6, 3, 1)
        return random.choices([STRONG, MIDDLING, WEAK], weights)[0]

    return [
        Learner(
            f"s{number:04}",
            {chapter: skill(chapter) for chapter in range(1, 21)},
            random.choice(HABITS) if random.random() < 0.25 else "",
            random.randrange(weeks) if random.random() < 0.08 else None,
        )
        for number in range(1, count + 1)
    ]


def answer(learner, question, part, random):
    """A wrong answer is a known mistake, picked at random, except for half of the numbers."""
    mistakes = {mistake.name: mistake.answer for mistake in part.mistakes}
    if learner.habit in mistakes and random.random() < HABIT:
        return mistakes[learner.habit]
    if random.random() < learner.skills.get(question.chapter, STRONG):
        return part.answer
    if mistakes and (part.kind != "number" or random.random() < 0.5):
        return random.choice(list(mistakes.values()))
    return "987654" if part.kind == "number" else None


def page_file(record, question_set, choose):
    """What the class page downloads, where ``choose(question, part)`` gives each answer."""
    questions = question_set.questions()
    file = blank_file(record.title, question_set.code, question_set.student, questions)
    for number, question in enumerate(questions, start=1):
        for letter, part in question.parts.items() if question else ():
            if (given := choose(question, part)) is None:
                continue
            typed = {"text": str(given)}
            if part.kind == "function":
                typed = {"source": part.source, "fingerprint": fingerprint(part.source)}
                typed["results"] = [{"value": each} for each in given]
            file["answers"].setdefault(str(number), {})[letter] = typed
    return json.dumps(file)


def hand_in(record, students, week, inbox, random):
    for learner, question_set in zip(students, record.question_sets, strict=True):
        if (learner.stops is None or week < learner.stops) and random.random() >= SKIPS:
            text = page_file(
                record, question_set, lambda *asked, who=learner: answer(who, *asked, random)
            )
            (inbox / f"{learner.id}.json").write_text(text, encoding="utf-8")


def rule_errors(folders, students):
    """For each thing that a rule can say, how often it did, and how often it could have."""
    everyone = people.follow(read_term(folders, silent))
    profiles = [mastery.profile(person.rows) for person in everyone]
    found = defaultdict(list)
    for learner, person, profile in zip(students, everyone, profiles, strict=True):
        for chapter, evidence in profile.chapters.items():
            skill = {STRONG: "strong", MIDDLING: "middling", WEAK: "weak"}.get(
                learner.skills.get(chapter.number)
            )
            if skill and evidence.level != mastery.TOO_FEW:
                for level in (mastery.MASTERED, mastery.PARTLY, mastery.NEEDS_HELP):
                    found[f"{skill} chapter called {level}"].append(evidence.level == level)
        listed = {habit.slip.name for habit in profile.habits}
        if learner.habit and learner.stops is None:
            found["habit missed"].append(learner.habit not in listed)
        for name in set(HABITS) - {learner.habit}:
            found["habit listed falsely"].append(name in listed)
        found["student with any false habit"].append(bool(listed - {learner.habit}))
        if learner.stops is None:
            found["stop listed falsely"].append(person.has_stopped)
        else:
            found["stop missed"].append(not person.has_stopped)
    for summary in teaching.by_section(profiles):
        if summary.section.chapter.number in BADLY_TAUGHT:
            found["badly taught section missed"].append(not summary.to_teach_again)
        else:
            found["section listed falsely"].append(summary.to_teach_again)
    return {name: (sum(said), len(said)) for name, said in sorted(found.items())}


def roster(ids):
    return "id,name,email\n" + "".join(f"{id},Student {id[1:]},{id}@example.org\n" for id in ids)


def week(root, name, listed, work, *, marks=(), questions=CHAPTER_2, title=""):
    """Set and grade an assignment of 2 points a question.

    ``work`` says what each student hands in: right, blank, unreadable, or the name of a mistake
    that they make wherever they can.
    """
    folder, inbox, plan = root / name, root / f"{name}-in", root / f"{name}.toml"
    top = f'title = "{title or name}"\nexercises = {json.dumps(str(SAMPLES / "own_exercises.py"))}'
    tables = (f'[[question]]\nexercise = "{id}"\npoints = 2' for id in questions)
    plan.write_text("\n".join([top, *tables]), encoding="utf-8")
    (root / "roster.csv").write_text(listed, encoding="utf-8")
    command("assign", plan, "--roster", root / "roster.csv", "--out", folder)
    record = Record.load(folder)
    inbox.mkdir()
    for number, question_set in enumerate(record.question_sets):
        if how := work.get(question_set.student):
            text = page_file(record, question_set, partial(_scripted, how))
            (inbox / f"work-{number}.json").write_text(text, encoding="utf-8")
    for line in marks:
        add_mark(folder, line)
    command("grade", folder, inbox)


def _scripted(how, question, part):
    answers = {mistake.name: mistake.answer for mistake in part.mistakes}
    return (answers | {"blank": None, "unreadable": "no idea?"}).get(how, part.answer)
