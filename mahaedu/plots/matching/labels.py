"""The names and legends that the matching figures share."""

from collections.abc import Hashable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from mahaedu.matching import Design
from mahaedu.matching.balance.terms import columns_of, is_date
from mahaedu.matching.columns import require_names
from mahaedu.plots import style

ARMS = {"Treated": style.TREATED, "Control": style.CONTROL}
STAGES = ("Before matching", "After matching")


def known(design: Design, columns: Sequence[Hashable]) -> list[Hashable]:
    return list(require_names(columns, columns_of(design), "columns", "the covariates"))


def dates_if_so(axis: Axis, design: Design, name: Hashable) -> None:
    """Label the axis with dates if the column holds them. Matplotlib too counts days from 1970."""
    if is_date(design.study.data, name):
        locator = AutoDateLocator()
        axis.set_major_locator(locator)
        axis.set_major_formatter(ConciseDateFormatter(locator))


def legend(ax: Axes, marks: list[Any], names: list[str]) -> None:
    place: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0.2}
    tight: dict[str, Any] = {"handletextpad": 0.1, "columnspacing": 1, "fontsize": 9.5}
    labels = [short(name) for name in names]
    columns = len(labels) if sum(map(len, labels)) < 56 else 2
    for text in ax.legend(marks, labels, ncols=columns, frameon=False, **place, **tight).texts:
        text.set_parse_math(False)


def short(name: object, most: int = 34) -> str:
    """A name on one line, with its middle left out if it would crowd the figure."""
    text = " ".join(str(name).split())
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"
