"""Which questions each version of an exam gets."""

from collections import Counter

import pytest

from mahaedu._tools.progress import silent
from mahaedu.course.assigning.plan import Assignment, Item
from mahaedu.course.exams import drawing

EXERCISES = """
from mahaedu.practice import ask, define

def one_of(name, values, **options):
    @define(name, name)
    def exercise(draw):
        value = values[draw.integer(0, len(values) - 1)]
        parts = ask.number("First?", value, **options), ask.number("Next?", draw.integer(1, 900))
        return ask.question(f"{value} and {parts[1].answer}", *parts, hints=[], solution="")
    return exercise

one, two, three = one_of("one", [7]), one_of("two", [1, 2]), one_of("three", [1, 2, 3])
close = one_of("close", [1, 1.1, 1.15, 5, 5.1, 9], tolerance=0.1)
"""


@pytest.fixture
def draw(tmp_path):
    (tmp_path / "own.py").write_text(EXERCISES, encoding="utf-8")

    def versions(count, *pools, seed="s", earlier=()):
        items = tuple(Item(1, one_of=tuple(pool.split())) for pool in pools)
        plan = Assignment("Exam", items, "", exercises=str(tmp_path / "own.py"))
        return drawing.exam_versions(plan, seed, list(earlier), count, silent)

    return versions


def neighbours(versions):
    return zip(versions, [*versions[1:], versions[0]], strict=True)


def copied(versions):
    """The parts that a student gets right by copying from the next version."""
    return [
        letter
        for mine, theirs in neighbours(versions)
        for letter, mark in mine[0].check(theirs[0].answer).marks.items()
        if mark.status == "correct"
    ]


@pytest.mark.parametrize("count", [2, 3, 4, 5, 200])
@pytest.mark.parametrize("name", ["three", "close"])
def test_copying_from_a_neighbour_earns_nothing(draw, name, count):
    versions = draw(count, name)
    assert copied(versions) == []
    assert drawing.shared_answers(versions) == {}


def test_answers_within_two_tolerances_count_as_the_same(draw):
    for mine, theirs in neighbours(draw(30, "close")):
        assert abs(float(mine[0].answer["a"]) - float(theirs[0].answer["a"])) > 0.2


def test_the_books_exercise_with_few_variants(draw):
    for seed in ["d5a19e5307ff", *"abcdefghij"]:
        assert copied(draw(3, "review-3-reading-to-alarm", seed=seed)) == []


@pytest.mark.parametrize(
    ("name", "count", "shared"),
    [
        ("two", 4, {}),
        ("two", 5, {(1, 5): ["1a"]}),
        ("one", 1, {}),
        ("one", 2, {(1, 2): ["1a"]}),
        ("one", 3, {(1, 2): ["1a"], (2, 3): ["1a"], (1, 3): ["1a"]}),
    ],
)
def test_only_what_cannot_differ_is_shared(draw, name, count, shared):
    assert drawing.shared_answers(draw(count, name)) == shared


def test_adding_versions_gives_what_drawing_them_all_at_once_gives(draw):
    pools = "three", "two close three"
    assert draw(7, *pools, earlier=draw(3, *pools)) == draw(7, *pools)


def test_stored_versions_stay_even_if_they_are_alike(draw):
    (first,) = draw(1, "three", seed="another")
    versions = draw(3, "three", earlier=[first, first])
    assert versions[:2] == [first, first]
    assert drawing.shared_answers(versions) == {(1, 2): ["1a", "1b"]}


def test_a_pools_exercises_take_turns(draw):
    versions = draw(8, "one two three", "three two one")
    ids = [[question.id for question in version] for version in versions]
    assert sorted(Counter(first for first, _ in ids).values()) == [2, 3, 3]
    assert all(mine[0] != theirs[0] for mine, theirs in neighbours(ids))
    assert all(first != second for first, second in ids)
