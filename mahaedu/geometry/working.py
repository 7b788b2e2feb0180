"""One distance worked out line by line, as a teacher would write it on the board."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from mahaedu._input.wording import printable

from .exact.definiteness import domain_matrix
from .exact.rationals import exact_number, tidy
from .notation import Pen

#: Above this many columns there are too many terms for anyone to read.
MAX_COLUMNS = 6


@dataclass(frozen=True)
class Step:
    """One line of working, as plain text and as LaTeX."""

    title: str
    text: str
    latex: str


@dataclass(frozen=True, repr=False)
class Working:
    """The steps from two rows to their distance. It prints as text and displays as mathematics."""

    steps: tuple[Step, ...]

    @property
    def text(self) -> str:
        """The working as plain text, a step to a line."""
        width = max(len(step.title) for step in self.steps) + 2
        return "\n".join(f"{step.title + ':':{width}}{step.text}" for step in self.steps)

    @property
    def latex(self) -> str:
        """The working as one LaTeX ``aligned`` block, without dollar signs."""
        lines = (rf"&\text{{{step.title}}} \\ &\quad {step.latex}" for step in self.steps)
        return r"\begin{aligned} " + r" \\[4pt] ".join(lines) + r" \end{aligned}"

    @property
    def markdown(self) -> str:
        """The working as Markdown, each step a label and a displayed formula."""
        return "\n\n".join(f"**{step.title}**\n\n$$\n{step.latex}\n$$" for step in self.steps)

    @printable
    def __repr__(self) -> str:
        return self.text

    def _repr_latex_(self) -> str:
        return f"$$\n{self.latex}\n$$"


def work_out(
    matrix: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    *,
    projection: tuple[str, np.ndarray] | None,
    decimals: bool,
) -> Working:
    """Work out D by the adjugate. The arithmetic is exact; ``decimals`` only rounds the writing.

    ``projection`` is a step's title and the matrix that takes d to the columns of ``matrix``.
    """
    if len(x) > MAX_COLUMNS:
        raise ValueError(
            f"explain writes out at most {MAX_COLUMNS} columns, not {len(x)}. Use distance(x, y)."
        )
    s, first, second = map(_exact, (matrix, x, y))
    difference = d = (first - second).applyfunc(tidy)
    if projection is not None:
        d = (_exact(projection[1]) * difference).applyfunc(tidy)
    field = domain_matrix(np.array(s.tolist(), dtype=object))
    determinant = tidy(field.domain.to_sympy(field.det()))
    determinant = sympy.expand(determinant) if s.rows == 2 else determinant
    adjugate = (field.inv() * field.det()).to_Matrix().applyfunc(tidy)
    terms = sympy.Matrix(*s.shape, lambda i, j: sympy.expand(d[i] * adjugate[i, j] * d[j]))
    square = tidy(sum(terms) / determinant)

    def lines(pen: Pen) -> dict[str, str]:
        gap = f"{pen.vector(first)} - {pen.vector(second)}"
        written = {"Difference": f"d = {gap} = {pen.vector(difference)}"}
        if projection is not None:
            written[projection[0]] = f"d = {pen.vector(d)}, S = {pen.matrix(s)}"
        expansion = pen.pick("det S", r"\det S") + _expansion(pen, s, adjugate)
        reciprocal = pen.pick(
            f"1/{pen.factor(determinant)} · ", pen.over("1", determinant, bracket=False)
        )
        total = pen.over(pen.total(terms), determinant, bracket=len(terms) > 1)
        summed = pen.over(
            pen.pick(pen.factor(sum(terms)), pen.number(sum(terms))), determinant, bracket=False
        )
        total += f" = {summed}" if len(terms) > 1 and summed != pen.number(square) else ""
        root = pen.pick(f"√{pen.factor(square)}", rf"\sqrt{{{pen.number(square)}}}")
        return written | {
            "Determinant": f"{expansion} = {pen.number(determinant)}",
            "Inverse": pen.pick("S⁻¹", "S^{-1}") + f" = {reciprocal}{pen.matrix(adjugate)}",
            "Terms": _terms(pen, d, adjugate, terms),
            "Sum": f"{pen.pick('D²', 'D^2')} = {total}{pen.result(square)}",
            "Root": f"D = {root}{_root(pen, square)}",
        }

    text, latex = lines(Pen(False, decimals)), lines(Pen(True, decimals))
    return Working(tuple(Step(title, text[title], latex[title]) for title in text))


def _exact(values: np.ndarray) -> sympy.Matrix:
    return sympy.Matrix(np.frompyfunc(exact_number, 1, 1)(values))


def _expansion(pen: Pen, s: sympy.Matrix, adjugate: sympy.Matrix) -> str:
    """The determinant before it is added up: ad - bc, or else along the first row."""
    if s.rows == 1:
        return ""
    if s.rows == 2:
        return f" = {pen.product(s[0, 0], s[1, 1])} - {pen.product(s[0, 1], s[1, 0])}"
    return " = " + " + ".join(pen.product(s[0, j], adjugate[j, 0]) for j in range(s.rows))


def _terms(pen: Pen, d: sympy.Matrix, adjugate: sympy.Matrix, terms: sympy.Matrix) -> str:
    """Each dᵢ · entry · dⱼ, laid out like the matrix whose entries they use."""
    size = range(len(d))
    rows: list[list[Any]] = [
        [f"{pen.product(d[i], adjugate[i, j], d[j])} = {pen.number(terms[i, j])}" for j in size]
        for i in size
    ]
    grid = r" \\ ".join(map(" & ".join, rows))
    return pen.pick(
        ", ".join(map(", ".join, rows)), rf"\begin{{array}}{{{'l' * len(d)}}} {grid} \end{{array}}"
    )


def _root(pen: Pen, square: sympy.Expr) -> str:
    """What follows the root sign; nothing for a formula that cannot be simplified."""
    root = sympy.sqrt(square)
    if square.free_symbols and root.has(sympy.Pow):
        return ""
    is_simpler = not (root.is_Pow and root.base == square)
    return (pen if is_simpler else Pen(pen.latex, decimals=True)).result(root)
