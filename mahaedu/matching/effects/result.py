"""The result of an outcome analysis."""

from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from math import floor, inf, isfinite, isnan, log10, nan, sqrt
from textwrap import fill
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from .binary import Risks, as_events, contrast, is_binary

OF_0_OR_1 = "an outcome of 0 or 1"


class Variance(NamedTuple):
    """The variance of an estimate, its degrees of freedom, and how it was found."""

    value: float
    df: float
    method: str
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Effect:
    """An estimated effect, its uncertainty, and what both refer to.

    Attributes
    ----------
    outcome : str
        The name of the outcome.
    estimand : str
        ``"ATT"``, ``"ATC"`` or ``"ATE"``.
    population : str
        Whom the estimate is about, which a caliper or an empty stratum narrows.
    estimate, se : float
        The estimate and its standard error, in the outcome's units. For a ratio, ``se`` is that of
        its logarithm.
    unadjusted : float
        The plain comparison of the matched arms, before any correction.
    treated_mean, control_mean : float
        The mean outcome of that population with treatment and without, after any correction.
        For an outcome of 0 or 1, they are the two risks.
    scale : str
        ``"difference"``, ``"risk_ratio"`` or ``"odds_ratio"``.
    method : str
        How the standard error was computed.
    adjustment : str
        The outcome model that corrected the estimate, or ``"none"``.
    df : float
        Degrees of freedom of the t distribution behind ``ci`` and ``p_value``. They are few when
        a few units carry most of the weight.
    level : float
        The confidence level of ``ci``.
    notes : tuple of str
        What the standard error leaves out, and any rule that had to be applied.
    risks : Risks or None
        For an outcome made of events, what ``ci`` and ``p_value`` are computed from. The interval
        is then a score interval, and need not have the estimate at its middle.

    Examples
    --------
    >>> effect = Effect("y", "ATT", "the treated", 2.0, 0.5, "by hand", "none", inf, 0.95)
    >>> [round(end, 2) for end in effect.ci]
    [1.02, 2.98]
    """

    outcome: str
    estimand: str
    population: str
    estimate: float
    se: float
    method: str
    adjustment: str
    df: float
    level: float
    notes: tuple[str, ...] = ()
    unadjusted: float = nan
    treated_mean: float = nan
    control_mean: float = nan
    scale: str = "difference"
    risks: Risks | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.level, float) and 0 < self.level < 1):
            raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {self.level!r}.")

    @cached_property
    def ci(self) -> tuple[float, float]:
        """The ends of the confidence interval."""
        if self.risks is not None:
            return self.risks.interval(self.scale, self._critical)
        half = self._critical * self.se
        return self.estimate - half, self.estimate + half

    @property
    def no_effect(self) -> float:
        """What the estimate would be if treatment did nothing: 0, or 1 for a ratio."""
        return float(self.scale != "difference")

    @property
    def p_value(self) -> float:
        """The two-sided p-value for no effect on average."""
        if self.risks is not None:
            if self.risks.treated == self.risks.control:
                return 1.0
            return float(2 * stdtr(self.df, -self.risks.surprise(0, "difference")))
        if isnan(self.se):
            return nan
        if self.estimate == 0:
            return 1.0
        return float(2 * stdtr(self.df, -abs(self.estimate) / self.se if self.se else -inf))

    def covers(self, value: float) -> bool:
        """Whether the interval contains ``value``, such as the truth of a simulation."""
        low, high = self.ci
        return bool(low <= value <= high)

    @property
    def _critical(self) -> float:
        return float(stdtrit(self.df, (1 + self.level) / 2))

    def _rows(self) -> list[tuple[str, str]]:
        ratio = self.scale != "difference"
        # The standard error is shown to at least three figures, and the rest to the same place.
        useful = isfinite(self.se) and self.se > 1e-12 * abs(self.estimate)
        places = max(0, 2 - floor(log10(self.se))) if useful else 2

        def shown(x: float) -> str:
            if isnan(x):
                return "undefined"
            return f"{x:,.{places}f}" if isfinite(x) else "infinite"

        title = f"{self.estimand} on {self.outcome}"
        rows = [
            (title, shown(self.estimate) + f" ({self.scale.replace('_', ' ')})" * ratio),
            ("Standard error", shown(self.se) + " (of the logarithm)" * ratio),
            (f"{100 * self.level:g}% interval", " to ".join(map(shown, self.ci))),
        ]
        if not isnan(self.treated_mean):
            if not self.adjustment.startswith("none"):
                rows.append(("Uncorrected", shown(self.unadjusted)))
            means = self.treated_mean, self.control_mean
            are_risks = self.method.endswith(OF_0_OR_1)
            treated, control = (f"{x:.3g}" if are_risks else shown(x) for x in means)
            label = "Risk" if are_risks else "Mean"
            rows.append((label, f"{treated} with treatment, {control} without"))
        return [
            *rows,
            ("Population", self.population),
            ("Adjustment", self.adjustment),
            ("Method", self.method),
            *(("Note", note) for note in self.notes),
        ]

    def __repr__(self) -> str:
        rows = self._rows()
        width = max(len(label) for label, _ in rows) + 2
        return "\n".join(
            fill(text, 88, initial_indent=label.ljust(width), subsequent_indent=" " * width)
            for label, text in rows
        )

    def _repr_html_(self) -> str:
        left = 'style="text-align: left; vertical-align: top; white-space: normal"'
        rows = "".join(
            f'<tr><th scope="row" {left}>{escape(label)}</th><td {left}>{escape(text)}</td></tr>'
            for label, text in self._rows()
        )
        return (
            f'<table class="dataframe tex2jax_ignore mathjax_ignore"><tbody>{rows}</tbody></table>'
        )


def summarise(
    y: NDArray,
    *,
    outcome: str,
    estimand: str,
    population: str,
    means: tuple[float, float],
    plain_means: tuple[float, float],
    weights: tuple[NDArray, NDArray],
    variance: Variance,
    adjustment: str,
    scale: str,
    level: float,
    rare_events: bool = False,
) -> Effect:
    """The `Effect` for two weighted means, the treated's first, and their difference's variance.

    With ``rare_events``, an outcome that is merely like a 0/1 one also gets a score interval.
    """
    known = y[~np.isnan(y)]
    binary = is_binary(known)
    if scale != "difference" and not binary:
        raise ValueError(
            f"scale={scale!r} is for an outcome of 0 or 1, but {outcome!r} has the value "
            f"{known[(known != 0) & (known != 1)][0]:g}. Recode it, or leave out scale=."
        )
    events = (0.0, 1.0) if binary else as_events(known) if rare_events else None
    usual, step = events or (0.0, 1.0)
    shares = [(mean - usual) / step for mean in means]
    if events and abs(step) < np.ptp(known) * (1 - 1e-12) and max(shares) > 0.5:
        events = None  # rare over all, but common in one arm

    notes, method, se, risks = variance.notes, variance.method, sqrt(variance.value), None
    if events:
        if min(shares) < -1e-9 or max(shares) > 1 + 1e-9:
            notes += (
                "The correction took a mean beyond the outcome's range. It is set to the end.",
            )
        treated, control = map(_as_risk, shares)
        means = usual + step * treated, usual + step * control
        if not isnan(se):
            spread = variance.value / step**2
            risks = replace(
                Risks.weighted((treated, control), weights, spread, variance.df), step=step
            )
            method += f"; score interval for {OF_0_OR_1 if binary else 'events'}"
            se = se if scale == "difference" else risks.log_se(scale)
    elif rare_events and np.ptp(known) == 0:
        se = nan
        notes += ("The outcome never varies, so it gives no interval. If it is an event, use 0/1.",)
    elif abs(means[0] - means[1]) < 1e-12 * np.ptp(known):  # only rounding parts them
        means = means[0], means[0]
    if binary:
        plain_means = _as_risk(plain_means[0]), _as_risk(plain_means[1])
    effect = Effect(
        outcome=outcome,
        estimand=estimand,
        population=population,
        estimate=contrast(*means, scale),
        se=se,
        method=method,
        adjustment=adjustment,
        df=float(variance.df),
        level=level,
        notes=notes,
        unadjusted=contrast(*plain_means, scale),
        treated_mean=means[0],
        control_mean=means[1],
        scale=scale,
        risks=risks,
    )
    if risks is not None and se < 1e-12 * abs(step):  # no events is not certainty
        low, high = effect.ci if scale == "difference" else np.log(effect.ci)
        return replace(effect, se=float(high - low) / (2 * effect._critical))
    return effect


def _as_risk(p: float) -> float:
    """The value within 0 to 1, and exactly 0 or 1 where only rounding says otherwise."""
    return 0.0 if p < 1e-12 else 1.0 if p > 1 - 1e-12 else p


def effective_count(variances: NDArray) -> float:
    """Satterthwaite's (Σv)² / Σv²: how many equal terms a sum of unequal variances is worth."""
    return float(variances.sum() ** 2 / (variances @ variances))
