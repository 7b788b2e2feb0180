"""`Design`: who is compared with whom, and with what weight."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mahaedu.progress import Progress

from . import effects, summary
from .balance.table import balance
from .effects.outcome import Outcome
from .matched import MatchedStudy


@dataclass(frozen=True, eq=False, repr=False)
class Design(MatchedStudy):
    """A matched design, as made by the methods of `Study`. Print it to see what was done.

    Pairs, sets and weights are all read from one record, and keep the data's index and order.

    Attributes
    ----------
    study : Study
    options : DesignOptions
        The method that made it, and that method's arguments, as in ``design.options.ratio``.
    matches : Matches
        The record, by row position.
    space : Space or None
        The coordinates and constraints, if the design has a distance.
    cutpoints : mapping
        Where the covariates of a coarsened design, or the "score" of subclasses, were cut.
    """

    def balance(
        self, *, terms: Sequence[str] = (), second_order: bool = False, denominator: str = "average"
    ) -> pd.DataFrame:
        """How alike the arms are before and after matching. See `balance.table.balance`."""
        return balance(self, terms=terms, second_order=second_order, denominator=denominator)

    def effect(
        self,
        outcome: Outcome,
        *,
        bias_correction: Any = False,
        adjust: bool | Sequence[str] = False,
        level: float = 0.95,
        target: str = "population",
        variance: str | None = None,
        variance_neighbours: int = 2,
        fraction: float | None = None,
        draws: int = 200,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> effects.Effect:
        """The effect of treatment, with its standard error. See `effects.effect`."""
        return effects.effect(
            self,
            outcome,
            bias_correction=bias_correction,
            adjust=adjust,
            level=level,
            target=target,
            variance=variance,
            variance_neighbours=variance_neighbours,
            fraction=fraction,
            draws=draws,
            seed=seed,
            progress=progress,
        )

    def sensitivity(
        self, outcome: Outcome, *, alternative: str = "two-sided", alpha: float = 0.05
    ) -> effects.Sensitivity:
        """Rosenbaum bounds for a design made of separate pairs. See `effects.Sensitivity`."""
        return effects.sensitivity(self, outcome, alternative=alternative, alpha=alpha)

    def report(self, path: str | PathLike[str], **options: Any) -> Path:
        """Write the design and its balance to one self-contained HTML page."""
        from mahaedu.plots.report import write

        return write(self, path, **options)

    def redo(self, rows: ArrayLike | slice) -> "Design":
        """The same design on the rows at these positions, with covariance and score refitted."""
        return self.study.take(rows).design(self.options)

    def matched(self, *, weight: str = "weight", set: str = "set") -> pd.DataFrame:
        """The matched rows of the data, with their ``weight`` and their ``set``, ready to export.

        With replacement, units are reused and form no sets, so ``set`` is <NA>: `pairs` says who
        was matched to whom. If the data has a column of either name, give another, as in
        ``matched(weight="match_weight")``.

        >>> import mahaedu as me
        >>> data = pd.DataFrame({"treat": [1, 0, 0, 0], "x": [0, 1, 2, 9]})
        >>> me.Study(data, treatment="treat", covariates=["x"]).nearest(ratio=2).matched()
           treat  x  weight  set
        0      1  0     1.0    0
        1      0  1     0.5    0
        2      0  2     0.5    0
        """
        data = self.study.data
        for option, name in (("weight", weight), ("set", set)):
            if name in data.columns or weight == set:
                raise ValueError(
                    f"There would be two columns named {name!r}. Give the design's another name, "
                    f'as in matched({option}="match_{option}").'
                )
        reused = self.matches.sets is None
        sets = pd.Series(pd.NA, index=data.index, dtype="Int64") if reused else self.sets
        return data.assign(**{weight: self.weights, set: sets})[self.matches.weights > 0]

    @property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair: the index labels ``treated`` and ``control``, and ``distance``.

        Strata list every pair within them, with no distance. Matching with replacement for the
        ATE goes both ways, and adds ``matched_for``, the arm of the unit that sought the match.
        Up to 20 million pairs can be listed.
        """
        focal, other, distance = self.matches.expand()
        forward = self.study.treated[focal]
        both_ways = self.estimand == "ATE" and self.family == "replacement"
        once = forward if self.estimand == "ATE" and not both_ways else slice(None)
        labels = self.study.index.to_flat_index()
        table = {
            "treated": labels[np.where(forward, focal, other)[once]],
            "control": labels[np.where(forward, other, focal)[once]],
            "distance": distance[once],
        }
        if both_ways:
            table["matched_for"] = np.where(forward, "treated", "control")
        return pd.DataFrame(table)

    @property
    def weights(self) -> pd.Series:
        """The analysis weight of each row, 0 if it is left out.

        A matched unit of the estimand's population counts 1, and shares another 1 equally among
        its partners. So the two arms have the same total, and the weighted difference in means
        is the mean difference between a unit and its partners.
        """
        index = self.study.index
        return pd.Series(self.matches.weights, index=index, name="weight", copy=True)

    @property
    def sets(self) -> pd.Series:
        """The number of each row's matched set, or <NA> if it is left out."""
        if self.matches.sets is None:
            raise ValueError("With replacement, units are reused and form no sets. Use pairs.")
        numbers = pd.arrays.IntegerArray(self.matches.sets, self.matches.sets < 0, copy=True)
        return pd.Series(numbers, index=self.study.index, name="set")

    @property
    def unmatched(self) -> pd.DataFrame:
        """The ``arm`` of each row that is left out, and the ``reason``.

        Rows that the study dropped for missing values come first.
        """
        rows = np.flatnonzero(self.matches.weights == 0)
        arms = np.where(self.study.treated[rows], "treated", "control")
        table = {"arm": arms, "reason": self._reasons[rows].astype(str)}
        left_out = pd.DataFrame(table, index=self.study.index[rows])
        return pd.concat([self.dropped, left_out]) if self.study.n_dropped else left_out

    @property
    def dropped(self) -> pd.DataFrame:
        """The ``arm`` of each row that the study dropped for a blank, and the ``reason``."""
        return self.study.dropped

    @property
    def total_distance(self) -> float:
        """The sum of the pairs' distances. Pairs tied for one place count by their share of it."""
        return self.matches.total

    @property
    def effective_sample_size(self) -> pd.Series:
        """(Σw)² / Σw² in each arm: how many equally weighted units would be as precise."""
        arms = [self.matches.weights[self.study.treated == arm] for arm in (True, False)]
        sizes = [summary.effective_size(weights) for weights in arms]
        return pd.Series(sizes, index=["treated", "control"], name="effective_sample_size")

    @property
    def ties(self) -> int:
        """How many choices of a nearest neighbour met a tie."""
        return self.matches.ties

    @property
    def description(self) -> dict[str, str]:
        """What the design prints, as a text for each label."""
        return summary.describe(self, self._reasons)

    @cached_property
    def _reasons(self) -> np.ndarray:
        return summary.reasons(self)

    def __repr__(self) -> str:
        lines = self.description
        width = max(map(len, lines))
        return "\n".join(f"{label:<{width}}  {text}" for label, text in lines.items())

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><th scope="row" style="text-align:left">{html.escape(label)}</th>'
            f'<td style="text-align:left;white-space:normal">{html.escape(text)}</td></tr>'
            for label, text in self.description.items()
        )
        return (
            f'<table class="dataframe tex2jax_ignore mathjax_ignore"><tbody>{rows}</tbody></table>'
        )
