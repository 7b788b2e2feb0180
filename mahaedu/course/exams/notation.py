"""Numbers and typed formulas as LaTeX, written as a person would write them in an answer key."""

import math
import re
from fractions import Fraction
from typing import Any, NamedTuple

from mahaedu.practice.authoring.writing import tex
from mahaedu.practice.checking.grammar import Steps
from mahaedu.practice.checking.judging import flatten

from .answers import decimal

# With longer terms than these, a fraction is no help, and may match a number by chance.
_NUMERATOR, _DENOMINATOR = 10_000, 1000
_SUM, _PRODUCT, _FRACTION, _ATOM = range(4)
_CALLS = {
    "sqrt": r"\sqrt{%s}",
    "abs": r"\left|%s\right|",
    "log10": r"\log_{10}(%s)",
    "log2": r"\log_{2}(%s)",
}


def number(value: Any, tolerance: float | None) -> str:
    r"""A number, vector or matrix: first in full, and then rounded as a student would round it.

    >>> print(number(7 / 3, None), number(2.125, None), number(math.pi, 0.01), sep=" | ")
    \frac{7}{3} \approx 2.33 | 2.125 | 3.1416 \approx 3.142
    """
    full = tex(_each(value, lambda x: _in_full(x, tolerance)))
    if all(map(_is_short, flatten(value))) or tolerance == 0:
        return full
    short = rounded(value, tolerance)
    return full if short == full else rf"{full} \approx {short}"


def rounded(value: Any, tolerance: float | None) -> str:
    """To three significant figures, or else to one decimal place more than the tolerance has."""

    def entry(x: float) -> str:
        if _is_short(x):
            return _decimal(x, 12)
        figures = _figures(x, tolerance)
        with_zeros = f"{x:#.{figures}g}"  # 3.0042 is 3.00 to three figures, and not 3.
        return _decimal(x, figures) if "e" in with_zeros else with_zeros.removesuffix(".")

    return tex(_each(value, entry))


def _each(value: Any, write: Any) -> Any:
    return [_each(entry, write) for entry in value] if isinstance(value, list) else write(value)


def _figures(value: float, tolerance: float | None) -> int:
    if not tolerance:
        return 3 if tolerance is None else 6
    return max(3, math.floor(math.log10(abs(value))) - math.floor(math.log10(tolerance)) + 2)


def _is_short(value: float) -> bool:
    """Whether five figures give all of it."""
    return math.isclose(float(decimal(value, 5)), value, rel_tol=1e-11)


def _in_full(value: float, tolerance: float | None) -> str:
    if _is_short(value):
        return _decimal(value, 12)
    if fraction := _fraction(value):
        return tex(fraction)
    if square := _fraction(value * value):
        return rf"{'-' if value < 0 else ''}\sqrt{{{tex(square)}}}"
    return _decimal(value, 12 if tolerance == 0 else max(5, _figures(value, tolerance)))


def _fraction(value: float) -> Fraction | None:
    """The simple fraction of which this is the first twelve figures, if there is one."""
    if abs(value) >= _NUMERATOR:
        return None
    near = Fraction(value).limit_denominator(_DENOMINATOR)
    is_same = abs(near.numerator) < _NUMERATOR and math.isclose(near, value, rel_tol=2e-11)
    return near if is_same else None


def _decimal(value: float, figures: int) -> str:
    if value == 0 or 1e-5 <= abs(value) < 1e12:
        return decimal(value, figures)
    digits, _, power = f"{value:.{figures - 1}e}".partition("e")
    return rf"{decimal(float(digits))} \times 10^{{{int(power)}}}"


class _Term(NamedTuple):
    """LaTeX, how tightly it holds together, and its entries if it is a list."""

    text: str
    level: int = _ATOM
    entries: tuple[str, ...] = ()

    def within(self, level: int) -> str:
        """The text, in brackets if it would otherwise come apart at this level."""
        return self.text if self.level >= level else rf"\left({self.text}\right)"


def formula(steps: Steps) -> str:
    r"""A parsed formula, with its terms in the order in which its author wrote them.

    >>> from mahaedu.practice.checking.grammar import parse
    >>> print(formula(parse("3*a12 / sqrt(1 - b^2)", ("a12", "b"))))
    \frac{3 \, a_{12}}{\sqrt{1 - b^{2}}}
    """
    stack: list[_Term] = []
    for kind, what in steps:
        if kind == "number":
            text = _decimal(what, 12)
            stack.append(_Term(text, _PRODUCT if "times" in text else _ATOM))
        elif kind == "name":
            stack.append(_Term(_name(what)))
        elif kind == "list":
            stack[-what:] = [_list(stack[-what:])]
        elif kind == "operator":
            stack[-2:] = [_operation(what, *stack[-2:])]
        elif what == "-":
            stack[-1] = _Term(f"-{stack[-1].within(_PRODUCT)}", _SUM)
        else:
            stack[-1] = _Term(_CALLS.get(what, rf"\{what}\left(%s\right)") % stack[-1].text)
    return stack[0].text


def _name(name: str) -> str:
    letters = re.sub(r"\d+$", "", name)
    stem = r"\pi" if letters == "pi" else letters if len(letters) == 1 else rf"\text{{{letters}}}"
    return stem if letters == name else f"{stem}_{{{name.removeprefix(letters)}}}"


def _list(terms: list[_Term]) -> _Term:
    if all(term.entries for term in terms):
        return _Term(tex([term.entries for term in terms]))
    entries = tuple(term.text for term in terms)
    return _Term(tex(entries), entries=entries)


def _operation(symbol: str, left: _Term, right: _Term) -> _Term:
    match symbol:
        case "/" if left.entries or left.text.startswith(r"\begin"):
            return _Term(rf"\frac{{1}}{{{right.text}}} {left.text}", _PRODUCT)
        case "/":
            return _Term(rf"\frac{{{left.text}}}{{{right.text}}}", _FRACTION)
        case "^":
            return _Term(f"{left.within(_ATOM)}^{{{right.text}}}", _FRACTION)
        case "*":
            second = right.within(_PRODUCT)
            # Side by side, 2 and 3 would read as 23, and 2 and 1/3 as two and a third.
            sign = r"\times" if re.match(r"\d|\\frac", second) else r"\,"
            return _Term(f"{left.within(_PRODUCT)} {sign} {second}", _PRODUCT)
    return _Term(f"{left.text} {symbol} {right.within(_PRODUCT)}", _SUM)
