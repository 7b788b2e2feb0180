"""The value of a parsed answer, and its echo in plain text."""

import math
import operator
from collections.abc import Callable, Mapping
from decimal import ROUND_HALF_UP, Context
from typing import Any

from .grammar import Steps
from .messages import Unreadable

_CONSTANTS = {"pi": math.pi, "e": math.e}
_OPERATORS: dict[str, Callable[..., float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
}
_CALLS: dict[str, Callable[..., float]] = {
    "sqrt": math.sqrt,
    "abs": abs,
    "exp": math.exp,
    "ln": math.log,
    "log10": math.log10,
    "log2": math.log2,
    "log": math.log,
}
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}


def evaluate(steps: Steps, variables: Mapping[str, float]) -> Any:
    """A float, or nested lists of floats. Floats keep even ``9^9^9`` instant."""
    stack: list[Any] = []
    for kind, what in steps:
        if kind == "number":
            stack.append(_apply(float, what))
        elif kind == "name":
            stack.append(variables[what] if what in variables else _CONSTANTS[what])
        elif kind == "list":
            stack[-what:] = [stack[-what:]]
        elif kind == "operator":
            stack[-2:] = [_combine(what, *stack[-2:])]
        elif what == "-":
            stack[-1] = _combine("*", -1.0, stack[-1])
        else:
            stack[-1] = _apply(_CALLS[what], stack[-1])
    return stack[0]


def _combine(symbol: str, left: Any, right: Any) -> Any:
    if isinstance(left, list) and not isinstance(right, list) and symbol in "*/":
        return [_combine(symbol, entry, right) for entry in left]
    if isinstance(right, list) and not isinstance(left, list) and symbol == "*":
        return [_combine(symbol, left, entry) for entry in right]
    return _apply(_OPERATORS[symbol], left, right)


def _apply(function: Callable[..., float], *arguments: Any) -> float:
    if any(isinstance(argument, list) for argument in arguments):
        raise Unreadable("arrays")
    try:
        value = function(*arguments)
    except (ArithmeticError, ValueError):
        value = math.nan
    if not math.isfinite(value):
        raise Unreadable("undefined")
    return value


def show(value: Any) -> str:
    """A number or array to six figures, spelled as JavaScript spells it.

    >>> show([7 / 3, 1e-7, 1234567.0])
    '(2.33333, 1e-7, 1234567)'
    """
    if isinstance(value, list):
        return "(" + ", ".join(map(show, value)) + ")"
    if value == 0:
        return "0"
    context = Context(prec=6 if abs(value) < 1e5 else 12, rounding=ROUND_HALF_UP)
    rounded = context.normalize(context.create_decimal_from_float(value))
    return format(rounded, "f" if -7 < rounded.adjusted() < 21 else "e")


def spell(steps: Steps) -> str:
    """A formula with every product written out, and brackets that show how it was grouped."""
    stack: list[tuple[str, int]] = []

    def pop(least: int) -> str:
        text, precedence = stack.pop()
        return text if precedence >= least else f"({text})"

    for kind, what in steps:
        if kind == "list":
            raise Unreadable("formula")
        if kind == "operator":
            level = _PRECEDENCE[what]
            right = pop(level + 1)
            left = pop(level if level == 1 else level + 1)
            stack.append((f"{left} {what} {right}" if level == 1 else left + what + right, level))
        elif kind == "call":
            stack.append((f"-{pop(2)}", 1) if what == "-" else (f"{what}({pop(0)})", 4))
        else:
            stack.append((show(_apply(float, what)) if kind == "number" else what, 4))
    return stack[0][0]
