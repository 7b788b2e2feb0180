"""Reading an answer without judging it."""

import re
from dataclasses import dataclass
from itertools import product
from typing import Any

from mahaedu.practice.authoring.writing import as_text
from mahaedu.practice.parts import Part

from .arithmetic import evaluate, show, spell
from .grammar import MAX_LENGTH, decimal_commas, parse, tidy
from .messages import Unreadable, say
from .running import Outputs

# Where a space may stand for a comma: nowhere, before a number, or before a bracket too.
_SPACES = [
    "(?!)",
    r"(?<=[0-9.)%]) (?=[-+]?[0-9.a-z])",
    r"(?<=[0-9.)%]) (?=[-+]?[0-9.a-z(])",
]


@dataclass(frozen=True)
class Reading:
    """How an answer was understood.

    Attributes
    ----------
    status
        ``"blank"``, ``"unreadable"`` or ``"read"``.
    text
        The answer as it was understood, or the reason why it could not be. Plain text.
    """

    status: str
    text: str = ""
    value: Any = None

    @property
    def message(self) -> str:
        """One plain sentence for the student."""
        return say(self.status, read=self.text, reason=self.text)

    def __repr__(self) -> str:
        return self.message


def read(part: Part, answer: Any) -> Reading:
    """Read typed text or a Python value as an answer to this part."""
    if part.kind == "function" and (callable(answer) or isinstance(answer, Outputs)):
        return Reading("read", "a function", answer)
    text = as_text(answer)
    if not text.strip(" \t\r\n\u00a0"):
        return Reading("blank")
    if part.kind == "function":
        return Reading("unreadable", f"Pass the function itself: {part.name}, with no brackets.")
    try:
        if part.labels:
            labels = _labels(part, text)
            return Reading("read", labels, labels)
        if part.kind == "formula":
            steps = parse(decimal_commas(tidy(text)), tuple(part.variables))
            return Reading("read", spell(steps), steps)
        value = _array(tidy(text), part.shape) if part.shape else _number(tidy(text))
        return Reading("read", show(value), value)
    except Unreadable as reason:
        return Reading("unreadable", str(reason))


def shape_of(value: Any) -> list[int] | None:
    """The shape of nested lists, or None if they are ragged."""
    if not isinstance(value, list):
        return []
    first, *rest = map(shape_of, value)
    return None if first is None or any(other != first for other in rest) else [len(value), *first]


def _number(text: str) -> float:
    if re.fullmatch(r"\([0-9]+,[0-9]+\)", text):
        raise Unreadable("number")
    value = evaluate(parse(decimal_commas(text)), {})
    if isinstance(value, list):
        raise Unreadable("number")
    return float(value)


def _array(text: str, shape: list[int]) -> Any:
    """Commas and spaces each have two meanings. The shape asked for decides between them."""
    fault = Unreadable("vector" if len(shape) == 1 else "matrix", *shape)
    for decimal, spaces in product([False, True], _SPACES):
        try:
            spelled = re.sub(spaces, ",", decimal_commas(text) if decimal else text)
            value = evaluate(parse(spelled), {})
        except Unreadable as reason:
            if reason.key not in ("syntax", "arrays"):
                raise
        else:
            if shape_of(value) == shape:
                return value
    raise fault


def _labels(part: Part, text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise Unreadable("long", limit=MAX_LENGTH)
    by_word = {label.lower(): label for label in part.labels}
    words = re.findall(r"[a-z0-9_]+", text.lower())
    if part.kind == "choice":
        if len(words) == 1 and words[0] in by_word:
            return by_word[words[0]]
        if text in part.options:
            return part.labels[part.options.index(text)]
    else:
        if len(words) == 1:  # Single letters may be run together, as in "bca".
            words = list(words[0])
        if sorted(words) == sorted(by_word):
            return ", ".join(by_word[word] for word in words)
    raise Unreadable(part.kind, labels=", ".join(part.labels))
