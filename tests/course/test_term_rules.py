"""The term's rules: who is who, what is mastered, which mistakes recur, and how often they err."""

import random
import re
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks import term as benchmark
from mahaedu import practice
from mahaedu._tools.content import BOOK
from mahaedu.course.grading.output.results_file import Answered, Asked, Graded, Made, Row
from mahaedu.course.lms import Student
from mahaedu.course.terms import folders, mastery, people, subjects, teaching
from tests.support.term import learners, rule_errors


def row(id, name="", email="", status="graded", listed=True, answers=()):
    return Row(Student(id, name, email), status, 1 if status == "graded" else None, listed, answers)


def assignment(*rows, name="week", due="", has_roster=True):
    return Graded(Path(name), name, "Week", 1, due, False, has_roster, "", frozenset(), rows, ())


def table(*assignments):
    everyone = people.follow(assignments)
    return [(p.student.id, *map(str, p.scores), p.standing) for p in everyone]


OTHERS = [row(f"x{n}", f"Other {n}") for n in range(3)]
ONE = "Student One", "one@example.org"


def followed(*weeks):
    found = table(*(assignment(*rows, *OTHERS) for rows in weeks))
    return [each for each in found if not each[0].startswith("x")]


def test_an_id_matches_whatever_its_case_and_zeros():
    assert followed([row("007"), row("Ab")], [row("7"), row("aB")]) == [
        ("007", "1", "1", "enrolled"),
        ("Ab", "1", "1", "enrolled"),
    ]


def test_a_corrected_id_is_followed_by_name_and_email_in_either_direction():
    old, new = [row("a1", *ONE)], [row("a2", "One, Student", "ONE@example.org")]
    assert followed(old, new) == [("a2", "1", "1", "enrolled")]
    assert followed(new, old, new) == [("a2", "1", "1", "1", "enrolled")]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (row("a1", "Student One"), row("a2", "Student One")),
        (row("a1", *ONE), row("a2", "Student Two", "one@example.org")),
        (row("a1", *ONE), row("a1", "Student Two", "two@example.org")),
    ],
)
def test_one_thing_in_common_is_reported_and_not_merged(before, after):
    everyone = people.follow([assignment(before), assignment(after)])
    assert [list(person.rows) for person in everyone] == [[0], [1]]
    assert people.kept_apart(everyone) == [tuple(everyone)]


def test_two_ids_that_a_roster_had_swapped_are_untangled():
    two = "Student Two", "two@example.org"
    first = [row("a1", *ONE), row("a2", *two, status="missing")]
    assert followed(first, [row("a2", *ONE), row("a1", *two)]) == [
        ("a2", "1", "1", "enrolled"),
        ("a1", "missing", "1", "enrolled"),
    ]


def test_a_shared_email_merges_nobody():
    after = [row("a2", *ONE), row("a3", *ONE)]
    assert len(followed([row("a1", *ONE)], after)) == 3


def test_a_make_up_exam_does_not_make_the_others_leavers():
    found = table(assignment(*OTHERS), assignment(OTHERS[0]))
    assert [each[-1] for each in found] == ["enrolled"] * 3


def test_make_up_exams_neither_remove_a_student_nor_keep_one_in_the_class():
    everyone = [row(id) for id in "abcdefg"]

    def left(*rosters):
        found = table(*(assignment(*rows) for rows in (everyone, *rosters)))
        return [each[0] for each in found if each[-1] == "left"]

    assert left(everyone[:3], everyone[:2]) == []
    assert left([row("a"), row("b", status="dropped", listed=False)]) == []
    assert left(everyone[:1], everyone[1:]) == ["a"]
    assert left(everyone[1:], everyone) == []


def test_a_student_who_has_left_misses_nothing_afterwards():
    weeks = assignment(row("a"), *OTHERS), assignment(*OTHERS)
    found = table(*weeks, assignment(*OTHERS, has_roster=False))
    assert found[0] == ("a", "1", "not enrolled", "no record", "left")


def test_the_class_has_not_missed_a_make_up_exam_that_had_no_roster():
    def cells(*sat):
        exam = replace(assignment(*sat, has_roster=False), on_paper=True)
        return [each[2] for each in table(assignment(*OTHERS), exam)]

    assert cells(*OTHERS[:1]) == ["1", "no record", "no record"]
    assert cells(*OTHERS[:2]) == ["1", "1", "missing"]


def test_a_corrected_email_is_used_when_the_roster_has_no_names():
    weeks = [assignment(row("a", email=email)) for email in ("typo@example.org", "a@example.org")]
    (person,) = people.follow([*weeks, assignment(row("a"), has_roster=False)])
    assert person.student.email == "a@example.org"


def test_without_a_roster_only_those_seen_before_are_missing():
    weeks = [assignment(row(id), has_roster=False) for id in "ab"]
    assert table(*weeks) == [("a", "1", "missing", "enrolled"), ("b", "no record", "1", "enrolled")]


@pytest.mark.parametrize(
    ("statuses", "stopped"),
    [
        ("graded,missing,missing", True),
        ("missing,excused,missing", True),
        ("missing,missing,graded", False),
        ("missing,missing,unreadable", False),
        ("graded,excused,missing", False),
        ("missing,missing,dropped", False),
    ],
)
def test_who_has_stopped(statuses, stopped):
    weeks = [assignment(row("a", status=s, listed=s != "dropped")) for s in statuses.split(",")]
    assert people.follow(weeks)[0].has_stopped == stopped


def test_the_order_is_mended_only_where_dates_or_a_shells_sorting_show_it_wrong():
    def order(*names, **due):
        given = [assignment(name=name, due=due.get(name, "")) for name in names]
        return " ".join(each.folder.name for each in folders.in_order(given))

    assert order("w1", "w10", "w2", "exam") == "w1 w2 w10 exam"
    assert order("ch5", "exam", "ch3") == "ch5 exam ch3"
    assert order("a", "exam", "b", a="2027-03-01", b="2027-02-01") == "b exam a"


def answer(points, mistake="", chapter=2, id="an-exercise", could=("took-root", "upside-down")):
    asked = Asked(id, "", chapter, "By hand", f"chapters/{chapter}.html#by-hand", could)
    return Answered(asked, points, 1, False, False, (Made(mistake, ""),) * 2 if mistake else ())


def profile(*weeks):
    return mastery.profile({at: row("a", answers=answers) for at, answers in enumerate(weeks)})


@pytest.mark.parametrize(
    ("weeks", "level"),
    [
        ([[1, 1, None]], "too few questions"),
        ([[1, 1, 1, 1, 0]], "mastered"),
        ([[1, 1, 1, 0]], "partly"),
        ([[1, 0], [1, 0]], "needs help"),
        ([[0] * 6, [1] * 5], "needs help"),
        ([[0] * 6, [1] * 4, [1] * 2], "mastered"),
    ],
)
def test_levels(weeks, level):
    (evidence,) = profile(*([*map(answer, points)] for points in weeks)).chapters.values()
    assert evidence.level == level


@pytest.mark.parametrize(
    ("history", "habits", "repeats"),
    [("x", 0, 0), ("xx", 0, 1), ("xxx", 1, 0), ("xxx...", 1, 0), ("xxx....", 0, 0),
     ("x...x...x", 1, 0), ("x....x...x", 0, 0)],
)  # fmt: skip
def test_habits(history, habits, repeats):
    found = profile(*([answer(0, "took-root") if sign == "x" else answer(1)] for sign in history))
    assert (len(found.habits), len(found.repeats)) == (habits, repeats)


def test_a_name_joins_chapters_only_where_it_means_one_thing():
    def habits(*answers):
        return len(profile(answers).habits)

    assert habits(*(answer(0, "took-root", chapter) for chapter in (2, 5, 14))) == 1
    assert habits(*(answer(0, "upside-down", chapter) for chapter in (5, 9, 12))) == 0
    assert habits(*(answer(0, "upside-down", 5) for _ in range(3))) == 1
    assert habits(*(answer(0, "took-root", id=id) for id in ("a", "b", "digits-lost"))) == 0
    spellings = ("no-determinant", "forgot-determinant", "no-determinant")
    assert habits(*(answer(0, name, could=(name,)) for name in spellings)) == 1


def test_a_section_is_judged_on_its_last_assignment_and_on_enough_students():
    def to_teach(profiles):
        return [summary.to_teach_again for summary in teaching.by_section(profiles)]

    failed, learnt = profile([answer(0)]), profile([answer(0)], [answer(1)])
    assert to_teach([failed] * 10 + [profile()] * 90) == [True]
    assert to_teach([failed] * 9 + [profile()] * 91) == [False]
    assert to_teach([failed] * 3) == [True]
    assert to_teach([learnt] * 10) == [False]


def test_the_general_mistakes_name_real_mistakes_exercises_and_sections():
    bank = practice.load()
    sources = "".join(path.read_text("utf-8") for path in {each.file for each in bank.values()})
    sources += Path(practice.slips.__file__).read_text(encoding="utf-8")
    for name, stated in subjects.general_mistakes().items():
        assert all(f'"{each}"' in sources for each in [name, *stated.get("also", [])])
        assert set(stated.get("except", [])) <= bank.keys()
        page, _, anchor = subjects.slips_in(Asked("", "", 1, "", "", (name,)))[
            name
        ].section.link.partition(".html#")
        headings = re.findall(r"(?m)^## (.+)", (BOOK / f"{page}.md").read_text(encoding="utf-8"))
        assert anchor in [re.sub(r"\W+", "-", heading.lower()) for heading in headings]


@pytest.mark.slow
@pytest.mark.usefixtures("no_handouts", "no_audits")
def test_the_rules_find_what_is_true_of_simulated_students(tmp_path, monkeypatch):
    monkeypatch.setattr("secrets.token_hex", lambda size: "0" * 2 * size)
    students = learners(60, len(benchmark.READY), random.Random(1))
    counts = rule_errors(benchmark.build(tmp_path, students), students)
    rate = {name: count / total for name, (count, total) in counts.items()}
    assert rate["weak chapter called mastered"] < 0.03
    assert rate["strong chapter called needs help"] < 0.01
    assert rate["weak chapter called needs help"] > 0.7
    assert rate["strong chapter called mastered"] > 0.9
    assert rate["habit missed"] < 0.25
    assert rate["student with any false habit"] < 0.15
    assert rate["stop missed"] < 0.5
    assert rate["stop listed falsely"] < 0.05
    assert rate["badly taught section missed"] < 0.35
    assert rate["section listed falsely"] < 0.1
