"""Every exercise in the bank, whoever wrote it."""

import html
import json
import re

import pytest

from mahaedu import practice
from mahaedu._tools.content import BOOK
from mahaedu.practice import places
from mahaedu.practice.question import Question, accepted

SEEDS = 200
BANK = practice.load()
SHOWN = {page: places.shown_on(page) for page in places.pages()}
every_exercise = pytest.mark.parametrize(
    "exercise", BANK.values(), ids=lambda exercise: f"{exercise.file.stem}-{exercise.id}"
)


def as_rounded(value):
    return [as_rounded(entry) for entry in value] if isinstance(value, list) else f"{value:.3g}"


@every_exercise
def test_passes_its_solution_and_names_each_mistake(exercise):
    for seed in range(SEEDS):
        question = exercise.draw(seed)
        feedback = question.check(question.answer)
        assert (feedback.correct, feedback.score) == (True, 1), seed
        right = {letter: accepted(part, part.answer) for letter, part in question.parts.items()}
        for letter, part in question.parts.items():
            for mistake in part.mistakes:
                feedback = question.check(right | {letter: accepted(part, mistake.answer)})
                mark = feedback.marks[letter]
                assert (mark.status, mark.mistake) == ("wrong", mistake.name), seed
                assert not feedback.correct
            if part.kind in ("number", "vector", "matrix") and part.tolerance is None:
                rounded = as_rounded(question.read(right)[letter].value)
                assert question.check(right | {letter: rounded}).marks[letter].score == 1, seed


@every_exercise
def test_is_complete_and_survives_json(exercise):
    question = exercise.draw(3)
    assert question.hints
    assert question.working
    assert question == exercise.draw(3)
    assert Question.from_record(json.loads(json.dumps(question.to_record()))) == question
    exec(question.given, {})


@every_exercise
def test_text_has_no_stray_markup(exercise):
    for seed in range(3):
        question = exercise.draw(seed)
        messages = [m.message for part in question.parts.values() for m in part.mistakes]
        for text in [question.markdown(), question.working, *question.hints, *messages]:
            assert not re.search(r"[\a\b\f\t\v\r]", text), "a backslash needs a raw string"
            page = practice.to_html(text.replace(r"\$", ""))
            assert "<pre><code>" not in page or "```" in text, "indented text became code"
            prose = re.sub(r'(?s)<span class="math.*?</span>|<code.*?</code>', "", page)
            assert not re.search(r"[$\\|]|\*\*|np\.(int|float)|\bnan\b", html.unescape(prose))
            maths = " ".join(re.findall(r'(?s)<span class="math.*?</span>', page))
            assert not re.search(r"np\.(int|float)|\d\.\d{13}|\bnan\b", maths)


@every_exercise
def test_is_shown_once_unless_it_is_for_an_exam_and_links_to_a_real_section(exercise):
    showing = [page for page, ids in SHOWN.items() if exercise.id in ids]
    if exercise.file.name.startswith("exam_"):
        assert showing == [], "a page would show students its solution"
        assert exercise.id.startswith("exam-")
        assert exercise.chapter and exercise.section and not exercise.counts
    else:
        assert len(showing) == 1, "one page of _toc.yml should have the cell me.exercise(its id)"
    source = (BOOK / f"{exercise.link.partition('.html')[0]}.md").read_text(encoding="utf-8")
    assert exercise.section in ["", *re.findall(r"(?m)^##+ (.+)", source)]


def test_each_printed_function_passes_and_its_starter_does_not():
    questions = [exercise.draw(5) for exercise in BANK.values()]
    coded = [(q, letter) for q in questions for letter in q.parts if q.parts[letter].source]
    assert coded
    for question, letter in coded:
        part = question.parts[letter]
        for source, status in [(part.source, "correct"), (part.starter, "wrong")]:
            names = {}
            exec(f"import numpy as np, pandas as pd, mahaedu as me\n{source}", names)
            mark = question.check({letter: names[part.name]}).marks[letter]
            assert mark.status == status, (question.id, mark.message)
