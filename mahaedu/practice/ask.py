"""What an exercise can ask for.

Each function but `question` makes one part. They share these parameters.

``prompt``
    Markdown, with LaTeX between dollar signs.
``answer``
    A Python, NumPy or SymPy value, or text as a student would type it.
``mistakes``
    The wrong answers to recognise, each a `Mistake`.
``weight``
    The part's share of the credit, relative to the other parts.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from string import ascii_lowercase
from typing import Any

from .authoring.draw import Draw
from .authoring.listing import listing
from .authoring.source import as_source
from .authoring.writing import as_text, without_residue
from .checking.arithmetic import evaluate
from .checking.functions import same
from .checking.grammar import parse, tidy
from .checking.judging import agree
from .checking.running import freeze, plain, revive
from .checking.typed_answers import read, shape_of
from .markup import dedent
from .parts import Mistake, Part
from .question import Question

_COUNTING = re.compile(r"(?<!about )(?<!roughly )how many", re.IGNORECASE)


def question(
    prompt: str,
    *parts: Part,
    hints: Iterable[str],
    solution: str,
    given: Mapping[str, Any] | None = None,
) -> Question:
    """Put a question together from its setting, its parts, its hints in order and its working.

    Parameters
    ----------
    given
        The question's data by Python name: numbers, arrays or DataFrames. The student gets it as
        code, and also as tables if the prompt does not show it.
    """
    if not 1 <= len(parts) <= len(ascii_lowercase):
        raise ValueError(f"A question needs from 1 to 26 parts, and this has {len(parts)}.")
    if not all(isinstance(part, Part) for part in parts):
        raise ValueError("After the prompt, give each part as made by ask.number, ask.choice, ...")
    listings = [f"```python\n{part.source}\n```" for part in parts if part.source]
    return Question(
        dedent(prompt),
        dict(zip(ascii_lowercase, parts, strict=False)),
        [dedent(hint) for hint in ([hints] if isinstance(hints, str) else hints)],
        "\n\n".join([dedent(solution), *listings]),
        as_source(given or {}),
    )


def number(
    prompt: str,
    answer: Any,
    *,
    mistakes: Iterable[Mistake] = (),
    tolerance: float | None = None,
    follow: str | None = None,
    weight: float = 1,
) -> Part:
    """One number.

    Parameters
    ----------
    tolerance
        The largest error allowed. By default it is 0 for a count (an ``int``, asked for with
        "How many"), and otherwise three significant figures.
    follow
        The answer in terms of earlier parts, such as ``"sqrt(a)"``. A student who carries an
        earlier slip through it correctly earns this part. Entries are ``a1`` or ``a12``.
    """
    if tolerance is None and isinstance(answer, Integral) and _COUNTING.search(prompt):
        tolerance = 0
    part = Part("number", prompt, answer, list(mistakes), weight, tolerance, follow)
    return _typed(part)


def array(
    prompt: str,
    answer: Any,
    *,
    mistakes: Iterable[Mistake] = (),
    tolerance: float | None = None,
    follow: str | None = None,
    weight: float = 1,
) -> Part:
    """A vector or a matrix, each entry judged as in `number`."""
    shape = shape_of(evaluate(parse(tidy(as_text(answer))), {}))
    if not shape or len(shape) > 2:
        raise ValueError(f"ask.array needs a vector or a matrix, not {as_text(answer)}.")
    kind = "vector" if len(shape) == 1 else "matrix"
    return _typed(Part(kind, prompt, answer, list(mistakes), weight, tolerance, follow, shape))


def formula(
    prompt: str,
    answer: Any,
    *,
    variables: Mapping[str, tuple[float, float]],
    mistakes: Iterable[Mistake] = (),
    weight: float = 1,
) -> Part:
    """A formula. Any form is right that agrees with the answer at eight points.

    Parameters
    ----------
    variables
        Each name with the range it can take, such as ``{"rho": (-0.9, 0.9)}``.
    """
    names = [tidy(name) for name in variables]
    if len(set(names)) < len(names) or not all(re.fullmatch("[a-z][a-z0-9]*", n) for n in names):
        raise ValueError(f"Variables need names that differ in more than case, not {names}.")
    draw = Draw("points")
    points = [[draw.uniform(*span, digits=9) for span in variables.values()] for _ in range(8)]
    part = Part("formula", prompt, answer, list(mistakes), weight, variables=names, points=points)
    part = _typed(part)
    steps = read(part, part.answer).value
    if not agree(part, steps, steps):
        raise ValueError(f"{part.answer} is undefined somewhere in its variables' ranges.")
    return part


def choice(prompt: str, answer: str, *, mistakes: Iterable[Mistake], weight: float = 1) -> Part:
    """One of several options: the answer, and each mistake's answer.

    Options that are all single words, such as C1 and C2, are sorted and typed as they are.
    Others are shuffled and lettered.
    """
    wrong = [
        Mistake(mistake.name, dedent(as_text(mistake.answer)), dedent(mistake.message))
        for mistake in mistakes
        if mistake.answer is not None
    ]
    if not wrong:
        raise ValueError("A choice needs at least one wrong option: give it as a Mistake.")
    options = [dedent(as_text(answer)), *(mistake.answer for mistake in wrong)]
    return Part("choice", dedent(prompt), options[0], wrong, weight, options=options)


def ordering(
    prompt: str, answer: Iterable[str], *, mistakes: Iterable[Mistake] = (), weight: float = 1
) -> Part:
    """Items to put in order. The answer, and each mistake's, lists them all."""
    items = list(map(str, answer))
    wrong = [Mistake(m.name, list(map(str, m.answer)), dedent(m.message)) for m in mistakes]
    for mistake in wrong:
        if sorted(mistake.answer) != sorted(items):
            raise ValueError(f"The mistake {mistake.name!r} must order the same items: {items}.")
    return Part("ordering", dedent(prompt), items, wrong, weight, options=items)


def function(
    prompt: str,
    answer: Callable[..., Any],
    *,
    cases: Iterable[Sequence[Any]],
    reference: Callable[..., Any] | None = None,
    mistakes: Iterable[Mistake] = (),
    tolerance: float | None = None,
    weight: float = 1,
) -> Part:
    """A function for the student to write.

    Parameters
    ----------
    answer
        The model solution, written with ``def``. The student is shown its name, parameters and
        docstring, and the worked solution ends with its source.
    cases
        Tuples of arguments: numbers, text, arrays or DataFrames.
    reference
        The same job done by the library. The model solution must agree with it on every case.
    mistakes
        Each with a wrong function as its answer.
    tolerance
        The largest error allowed. By default, six significant figures.
    """
    inputs = [[freeze(argument) for argument in case] for case in cases]
    if not inputs or answer.__name__ == "<lambda>":
        raise ValueError("ask.function needs a model solution written with def, and some cases.")

    def values(candidate: Callable[..., Any]) -> list[Any]:
        return [plain(candidate(*map(revive, case))) for case in inputs]

    expected = values(reference or answer)
    if reference and not same(values(answer), expected, tolerance):
        raise ValueError(f"{answer.__name__} disagrees with its reference. Correct one of them.")
    wrong = [Mistake(m.name, values(m.answer), dedent(m.message)) for m in mistakes if m.answer]
    part = Part("function", dedent(prompt), expected, wrong, weight, tolerance)
    starter, source = listing(answer.__code__)
    return replace(part, name=answer.__name__, starter=starter, source=source, cases=inputs)


def _typed(part: Part) -> Part:
    """Store the answers as text, having made sure that the text can be read."""
    reading = read(part, part.answer)
    if reading.status != "read":
        raise ValueError(f"The answer {as_text(part.answer)!r} cannot be read. {reading.text}")
    key = as_text(without_residue(part.answer))
    mistakes = []
    for mistake in part.mistakes:
        text = as_text(mistake.answer)
        if not text or re.search(r"\b(nan|inf|zoo)\b", text):
            continue
        if (reading := read(part, text)).status != "read":
            raise ValueError(f"The mistake {mistake.name!r} cannot be read. {reading.text}")
        mistakes.append(Mistake(mistake.name, text, dedent(mistake.message)))
    return replace(part, prompt=dedent(part.prompt), answer=key, mistakes=mistakes)
