"""Rosenbaum bounds: how much hidden bias it would take to explain a paired result away."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr

from mahaedu._input.wording import printable
from mahaedu.matching.matched import MatchedStudy

from .outcome import Outcome, read_outcome
from .roles import Roles

#: Up to this many non-zero differences the p-values are exact; beyond, a normal approximation.
EXACT_UP_TO = 100
ALTERNATIVES = ("two-sided", "greater", "less")


@dataclass(frozen=True, eq=False, repr=False)
class Sensitivity:
    """Bounds on the p-value of Wilcoxon's signed-rank test, for a hidden bias of any size Γ.

    Suppose that treatment does nothing, and that within a pair one unit's odds of being the
    treated one are at most Γ times the other's. Each difference is then positive with a chance
    between 1/(1 + Γ) and Γ/(1 + Γ), and the two ends give the bounds. Zero differences are left
    out, and tied ones share their ranks.

    Parameters
    ----------
    differences : array
        The treated outcome minus the control outcome in each pair.
    alternative : {"two-sided", "greater", "less"}
        The direction of the effect. Choose a one-sided test only before seeing the outcomes.
    alpha : float
        The level at which a finding counts.

    Examples
    --------
    >>> bounds = Sensitivity([3, 1, 4, 2, 6, 5], alternative="greater")
    >>> bounds.p_values(1)  # all six positive: one chance in 2⁶
    (0.015625, 0.015625)
    >>> round(bounds.gamma, 3)  # where (Γ / (1 + Γ))⁶ reaches 0.05
    1.544
    """

    differences: ArrayLike
    alternative: str = field(default="two-sided", kw_only=True)
    alpha: float = field(default=0.05, kw_only=True)

    def __post_init__(self) -> None:
        values = np.array(self.differences, dtype=float)
        if values.ndim != 1 or not len(values) or not np.isfinite(values).all():
            raise ValueError("differences must be a list of finite numbers, one for each pair.")
        if self.alternative not in ALTERNATIVES:
            raise ValueError(
                f"alternative must be one of {ALTERNATIVES}, not {self.alternative!r}."
            )
        if not 0 < self.alpha < 0.5:
            raise ValueError(f"alpha must lie between 0 and 0.5, not {self.alpha!r}.")
        values.flags.writeable = False
        object.__setattr__(self, "differences", values)

    def p_values(self, gamma: float) -> tuple[float, float]:
        """The smallest and the largest p-value that a hidden bias of at most ``gamma`` allows."""
        if not 1 <= gamma < np.inf:
            raise ValueError(f"gamma is an odds ratio of at least 1, not {gamma!r}.")
        return self._p_value(1 / (1 + gamma)), self._p_value(gamma / (1 + gamma))

    @cached_property
    def gamma(self) -> float:
        """The Γ at which the largest p-value reaches ``alpha``; 1 if it is there without bias."""
        if self._p_value(0.5) >= self.alpha:
            return 1.0
        low, high = 0.5, 1.0
        for _ in range(45):
            middle = (low + high) / 2
            low, high = (middle, high) if self._p_value(middle) < self.alpha else (low, middle)
        return low / (1 - low)

    def table(self, gammas: Iterable[float] = (1, 1.25, 1.5, 2, 3, 5)) -> pd.DataFrame:
        """The bounds ``p_lower`` and ``p_upper``, indexed by Γ."""
        index = pd.Index(list(gammas), name="gamma", dtype=float)
        return pd.DataFrame(map(self.p_values, index), index, ["p_lower", "p_upper"])

    @cached_property
    def _ranks(self) -> tuple[NDArray, int]:
        """Twice the ranks, so that shared ones are whole, and their sum on the tested side."""
        values = np.asarray(self.differences)
        values = values[values != 0]
        order = np.argsort(np.abs(values))
        size = np.abs(values)[order]
        # 0.3 - 0.1 and 0.5 - 0.3 are the same difference, whatever their last bits say.
        tie = np.cumsum(np.diff(size, prepend=0) > 1e-10 * size) - 1
        count = np.bincount(tie)
        ranks = (2 * np.cumsum(count) - count + 1)[tie]
        above, below = (int(ranks[sign * values[order] > 0].sum()) for sign in (1, -1))
        return ranks, {"greater": above, "less": below}.get(self.alternative, max(above, below))

    def _p_value(self, chance: float) -> float:
        """The p-value if every rank joins the sum with this chance."""
        ranks, observed = self._ranks
        if len(ranks) <= EXACT_UP_TO:
            law = np.zeros(ranks.sum() + 1)
            law[0] = 1
            for rank in ranks:
                joined = chance * law[:-rank]
                law *= 1 - chance
                law[rank:] += joined
            tail = law[observed:].sum()
        else:
            sd = np.sqrt(chance * (1 - chance)) * np.linalg.norm(ranks)
            tail = ndtr((chance * ranks.sum() - observed) / sd)
        return min(1.0, float(tail) * (2 if self.alternative == "two-sided" else 1))

    @printable
    def __repr__(self) -> str:
        pairs, plain = np.size(self.differences), self._p_value(0.5)
        verdict = (
            f"The finding stands at the {100 * self.alpha:g}% level up to Γ = {self.gamma:.2f}."
            if self.gamma > 1
            else f"There is no finding at the {100 * self.alpha:g}% level to explain away."
        )
        return (
            f"Signed-rank test ({self.alternative}) on {pairs:,} pairs\n"
            f"Without hidden bias, p = {plain:.2g}.\n{verdict}"
        )


def sensitivity(
    design: MatchedStudy, outcome: Outcome, *, alternative: str = "two-sided", alpha: float = 0.05
) -> Sensitivity:
    """Rosenbaum bounds for a design made of separate pairs. See :class:`Sensitivity`.

    Examples
    --------
    >>> import mahaedu as me
    >>> sim = me.datasets.normal_study(60, 600, effect=1)
    >>> design = me.Study(sim.data, treatment="treat", covariates=sim.covariates).optimal()
    >>> sensitivity(design, "y").gamma > 1.5
    True
    """
    sets, matched = design.matches.sets, Roles.of(design).weights > 0
    if sets is None or not np.isin(np.bincount(sets[matched]), (0, 2)).all():
        raise ValueError(
            "Rosenbaum bounds need separate pairs. Use study.optimal(), or study.nearest() with "
            "ratio=1 and replace=False."
        )
    _, y = read_outcome(design.study, outcome, matched)
    _, pair = np.unique(sets[matched], return_inverse=True)
    differences = np.bincount(pair, np.where(design.study.treated, y, -y)[matched])
    return Sensitivity(differences, alternative=alternative, alpha=alpha)
