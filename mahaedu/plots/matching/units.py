"""Figures of the units in a design: who is joined to whom, and who counts for how much."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from mahaedu.matching import Design
from mahaedu.matching.balance.terms import is_numeric, read
from mahaedu.plots import style

from .labels import ARMS, dates_if_so, known, legend, short

MOST_POINTS = 1_000
MOST_LINKS = 200
MOST_EXPANDED = 2_000_000
WEIGHT_STEPS = 500


def pairs(
    design: Design, columns: Sequence[Hashable] | None = None, *, ax: Axes | None = None
) -> Any:
    """The units on the plane of two covariates, with a line joining each to its matches.

    Unmatched units are hollow. One standard deviation is as long across as it is up. Designs
    made of strata have no lines. Of large data, a fixed random sample is drawn.

    Parameters
    ----------
    columns : two numeric covariates, optional
        By default, the two that take the most distinct values.

    Examples
    --------
    >>> import mahaedu as me
    >>> study = me.Study(me.datasets.nsw(), treatment="treat", covariates=["age", "educ", "marr"])
    >>> pairs(study.optimal()).axes[0].get_ylabel()
    'educ'
    """
    data, treated = design.study.data, design.study.treated
    names = known(design, plane_columns(design) if columns is None else columns)
    chosen = [read(data, name) for name in names]
    if len(names) != 2 or not all(map(is_numeric, chosen)):
        raise ValueError(f"The plane needs two numeric covariates, and was given {names}.")
    points = np.column_stack(chosen)
    matched = design.weights.to_numpy() > 0
    rng = np.random.default_rng(0)
    links, all_links = _some_links(design, rng)
    shown = np.zeros(len(points), dtype=bool)
    shown[links] = True
    # Where there are lines, a matched unit is drawn only with its line.
    rest = ~matched if len(links) else np.ones_like(matched)
    for arm in (treated, ~treated):
        shown[rng.permutation(np.flatnonzero(arm & rest))[: MOST_POINTS // 2]] = True

    ax = style.axes(ax, xlabel=short(names[0]), ylabel=short(names[1]), height=4.6)
    size = float(np.clip(250 / np.sqrt(shown.sum()), 9, 55))
    lines = LineCollection(list(points[links]), color=style.GREEN, linewidth=0.6 + size / 45)
    ax.add_collection(lines)
    marks = {}
    for (name, look), arm in zip(ARMS.items(), (treated, ~treated), strict=True):
        hollow = {"marker": look["marker"], "edgecolor": look["color"], "facecolor": "none"}
        for label, rows, kind in [
            (name, arm & matched, {**look, "zorder": 3}),
            (f"{name}, unmatched", arm & ~matched, {**hollow, "alpha": 0.55}),
        ]:
            x, y = points[rows & shown].T
            if len(x):
                marks[label] = ax.scatter(x, y, s=size, linewidths=0.7, **kind)
    for axis, column in zip((ax.xaxis, ax.yaxis), names, strict=True):
        dates_if_so(axis, design, column)
    across, up = points.std(axis=0)
    ax.set_aspect(across / up if across and up else "auto")
    if not (shown.all() and all_links):
        style.label(ax, "A random sample", (1, 0), xycoords="axes fraction", offset=(-2, 2))
    legend(ax, list(marks.values()), list(marks))
    return ax.figure


def weights(design: Design) -> Any:
    """Each arm's weights from the heaviest down, with its effective sample size.

    Examples
    --------
    >>> import mahaedu as me
    >>> study = me.Study(me.datasets.nsw(), treatment="treat", covariates=["age", "educ"])
    >>> weights(study.optimal()).axes[1].get_title(loc="left")
    'Control: 185 used, effectively 185'
    """
    all_weights, treated = design.weights.to_numpy(), design.study.treated
    fig, panels = style.figure(1, 2, height=2.8, sharex=True, sharey=True)
    arms = zip(panels, ARMS.items(), (treated, ~treated), design.effective_sample_size, strict=True)
    for ax, (name, look), arm, effective in arms:
        used = np.sort(all_weights[arm & (all_weights > 0)])[::-1]
        title = f"{name}: {len(used):,} used, effectively {effective:,.0f}"
        style.axes(ax, xlabel="Units, heaviest first", ylabel="Weight", title=title)
        # A step starts wherever the weight has fallen by a visible amount.
        heights = np.round(WEIGHT_STEPS * used / used.max(initial=0))
        starts = np.flatnonzero(np.diff(heights, prepend=np.inf))
        if len(used):
            edges = [*starts, len(used)]
            ax.stairs(used[starts], edges, fill=True, color=look["color"], alpha=0.7)
            ax.stairs(used[starts], edges, color=look["color"])
        ax.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
        ax.label_outer()
    return fig


def plane_columns(design: Design) -> list[Hashable]:
    """The two numeric covariates with the most distinct values, or as many as there are."""
    data = design.study.data
    numeric = [name for name in design.study.covariates if is_numeric(read(data, name))]
    richest = sorted(numeric, key=lambda name: -data[name].nunique())[:2]
    return [name for name in numeric if name in richest]


def _some_links(design: Design, rng: np.random.Generator) -> tuple[NDArray, bool]:
    """The row positions of up to ``MOST_LINKS`` links, and whether they are all there are."""
    count = int(design.matches.count.sum())
    if design.family == "strata" or count > MOST_EXPANDED:
        return np.empty((0, 2), dtype=int), design.family == "strata"
    links = np.column_stack(design.matches.expand()[:2])
    return rng.permutation(links)[:MOST_LINKS], count <= MOST_LINKS
