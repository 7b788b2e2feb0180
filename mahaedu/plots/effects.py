"""Figures of estimates and their uncertainty, and of the simulations that test them."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from numpy.typing import ArrayLike

from . import style

if TYPE_CHECKING:
    from mahaedu.matching.effects import Effect, Sensitivity

MARKERS = "osD^vP"
_PLAIN = "{:,.10g}"


def forest(
    effects: Mapping[str, Effect],
    *,
    reference: float | None = None,
    reference_label: str = "truth",
    xlabel: str | None = None,
    ax: Axes | None = None,
) -> Any:
    """Named effects, one a row, each with its interval; a dashed line marks ``reference``."""
    if not effects:
        raise ValueError("There are no effects to draw. Pass a dict from names to effects.")
    first = next(iter(effects.values()))
    if any(effect.scale != first.scale for effect in effects.values()):
        raise ValueError("These effects are on different scales. Draw each scale on its own.")
    what = "Effect" if first.scale == "difference" else first.scale.replace("_", " ").capitalize()
    xlabel = xlabel or f"{what} on {first.outcome}"
    ax = style.axes(ax, xlabel=xlabel, height=1 + 0.3 * len(effects))
    rows = np.arange(len(effects))
    values = np.array([(effect.estimate, *effect.ci) for effect in effects.values()])
    if first.scale != "difference":
        # A ratio of 0 or infinity, from an arm with no events, is drawn at the edge.
        seen = np.append(values[np.isfinite(values) & (values > 0)], 1)
        ax.set(xscale="log", xlim=(seen.min() / 1.5, seen.max() * 1.5))
        values = values.clip(*ax.get_xlim())
        ax.xaxis.set_major_locator(
            LogLocator(subs=(1, 2, 5) if np.ptp(np.log10(seen)) < 2 else (1,))
        )
    estimates, low, high = values.T
    ax.axvline(first.no_effect, **style.REFERENCE)
    ax.hlines(rows, low, high, color=style.INK, linewidth=1.4)
    ax.plot(estimates, rows, "o", color=style.INK)
    ax.set_yticks(rows, list(effects), parse_math=False)
    ax.set_ylim(len(rows) - 0.4, -0.6 if reference is None else -1.3)
    _plain_numbers(ax.xaxis)
    if reference is not None:
        ax.axvline(reference, color=style.GREEN, linestyle="--", zorder=1)
        style.label(ax, reference_label, (reference, -0.9), color=style.GREEN)
    return ax.figure


def intervals(
    low: ArrayLike,
    high: ArrayLike,
    *,
    truth: float,
    title: str | None = None,
    ax: Axes | None = None,
) -> Any:
    """One interval for each simulated sample. Those that miss ``truth`` are thick and crossed."""
    low, high = np.asarray(low), np.asarray(high)
    ax = style.axes(ax, xlabel="Sample", ylabel="Estimated effect", title=title, height=3)
    sample, middle = np.arange(1, len(low) + 1), (low + high) / 2
    hit = (low <= truth) & (truth <= high)
    ax.vlines(sample[hit], low[hit], high[hit], color=style.GREY, linewidth=0.9)
    ax.plot(sample[hit], middle[hit], ".", color=style.GREY, markersize=4)
    ax.vlines(sample[~hit], low[~hit], high[~hit], color=style.ORANGE, linewidth=1.8)
    ax.scatter(sample[~hit], middle[~hit], s=24, zorder=3, **style.FLAGGED)
    ax.axhline(truth, color=style.GREEN, linewidth=1.4)
    return ax.figure


def curves(
    table: pd.DataFrame,
    *,
    errors: pd.DataFrame | None = None,
    xlabel: str,
    ylabel: str,
    log: str = "",
    reference: float | None = None,
    ax: Axes | None = None,
) -> Any:
    """A line for each column against the index, named at its right-hand end.

    Bars reach two of the Monte Carlo ``errors`` either way. ``log`` holds the axes to put on a
    logarithmic scale: ``"x"``, ``"y"`` or ``"xy"``.
    """
    ax = style.axes(ax, xlabel=xlabel, ylabel=ylabel)
    ax.set(**{f"{axis}scale": "log" for axis in log})
    if reference is not None:
        ax.axhline(reference, **style.REFERENCE)
    looks = zip(table.items(), cycle(style.PALETTE), cycle(MARKERS))
    for (name, values), color, marker in looks:
        bars = None if errors is None else 2 * errors[name]
        ax.errorbar(table.index, values, bars, color=color, marker=marker, markersize=4)
    # Labels start at their lines' ends, and move up until they are clear of each other.
    ax.autoscale_view()
    ends = np.array([(table.index[-1], end) for end in table.iloc[-1]], dtype=float)
    points_tall = 72 * ax.bbox.height / ax.figure.dpi
    heights = points_tall * (ax.transScale + ax.transLimits).transform(ends)[:, 1]
    floor = -np.inf
    for j in np.argsort(heights) if table.shape[1] > 1 else ():
        floor = max(heights[j], floor + 12)
        color, offset = style.PALETTE[j % len(style.PALETTE)], (7, floor - heights[j])
        style.label(ax, str(table.columns[j]), ends[j], color=color, offset=offset, va="center")
    if "x" in log and len(table) <= 3:
        ax.set_xticks(table.index)
    _plain_numbers(ax.xaxis, ax.yaxis)
    return ax.figure


def histograms(
    samples: Mapping[str, ArrayLike],
    *,
    xlabel: str,
    reference: float | None = None,
    reference_label: str = "truth",
    ax: Axes | None = None,
) -> Any:
    """Named sets of simulated values, one above another on a common axis, with their means."""
    ax = style.axes(ax, xlabel=xlabel, height=0.9 + 0.8 * len(samples))
    arrays = [np.asarray(values, dtype=float) for values in samples.values()]
    everything = np.concatenate(arrays)
    edges = np.histogram_bin_edges(
        everything, bins=min(60, int(1.5 * np.sqrt(len(everything))) + 1)
    )
    for row, (values, color) in enumerate(zip(arrays, cycle(style.PALETTE))):
        counts = np.histogram(values, edges)[0]
        tops = 0.8 * counts / counts.max() - row
        ax.stairs(tops, edges, baseline=-row, fill=True, color=color, alpha=0.6)
        ax.plot(values.mean(), -row, "D", color=style.INK, markersize=5, zorder=3)
    ax.set_yticks(0.3 - np.arange(len(arrays)), list(samples), parse_math=False)
    ax.set_ylim(0.85 - len(arrays), 1.15)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    if reference is not None:
        ax.axvline(reference, color=style.INK, linestyle="--", linewidth=1.2)
        style.label(ax, reference_label, (reference, 1))
    return ax.figure


def sensitivity(bounds: Sensitivity, *, up_to: float | None = None, ax: Axes | None = None) -> Any:
    """The largest p-value against the hidden bias Γ, and where it crosses the chosen level."""
    ax = style.axes(ax, xlabel="Hidden bias Γ", ylabel="Largest possible p-value", height=3)
    gammas = np.linspace(1, up_to or max(2, 1.4 * bounds.gamma), 60)
    ax.plot(gammas, bounds.table(gammas)["p_upper"], color=style.BLUE)
    ax.axhline(bounds.alpha, **style.REFERENCE)
    style.label(ax, f"p = {bounds.alpha:g}", (gammas[-1], bounds.alpha), offset=(-1, 3))
    if bounds.gamma > 1:
        ax.plot(bounds.gamma, bounds.alpha, "o", color=style.ORANGE)
        at = (bounds.gamma, bounds.alpha)
        style.label(ax, f"Γ = {bounds.gamma:.2f}", at, color=style.ORANGE, offset=(-4, 6))
    ax.set_xlim(1, gammas[-1])
    return ax.figure


def links(treated: ArrayLike, controls: ArrayLike, *, ax: Axes | None = None) -> Any:
    """Treated points, each joined to the control in the same row, in the plane of x₁ and x₂."""
    ax = style.axes(ax, xlabel="x₁", ylabel="x₂", equal=True)
    ends = np.stack([np.asarray(treated), np.asarray(controls)], axis=1)
    ax.add_collection(LineCollection(list(ends), colors=style.GREY, linewidths=0.9, zorder=1))
    ax.scatter(ends[:, 1, 0], ends[:, 1, 1], s=18, **style.CONTROL)
    ax.scatter(ends[:, 0, 0], ends[:, 0, 1], s=24, **style.TREATED)
    return ax.figure


def _plain_numbers(*axes: Any) -> None:
    for axis in axes:
        axis.set_major_formatter(
            FuncFormatter(lambda x, _: _PLAIN.format(round(x, 12) + 0).replace("-", "−"))
        )
        axis.set_minor_formatter(NullFormatter())
