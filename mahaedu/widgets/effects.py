"""The widgets on bias and uncertainty. The library runs the simulations that they browse."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from mahaedu import datasets
from mahaedu.matching import Study
from mahaedu.plots import style
from mahaedu.plots.effects import curves, intervals, links

from .base import Widget
from .values import Choice, Data, Integer, Number, Stop

DIMENSIONS = [1, 2, 3, 4, 6, 8, 12, 16]
POOLS = [30, 100, 300, 1000, 3000, 10000]
LINKS_SHOWN = 25

SAMPLES = 100
SMALL_POOLS = [25, 100, 1000]
TRUTH = 1.0


@cache
def _matched_by_dimension(n_treated: int = 200) -> dict[str, Any]:
    """One sample, matched on its first p columns to its first m controls, for every p and m."""
    X = np.random.default_rng(11).standard_normal((n_treated + POOLS[-1], DIMENSIONS[-1]))
    X[:n_treated, 0] += 1
    data = pd.DataFrame(X).add_prefix("x").assign(treat=np.arange(len(X)) < n_treated)
    runs = {}
    for m in POOLS:
        for p in DIMENSIONS:
            study = Study(data[: n_treated + m], treatment="treat", covariates=list(data)[:p])
            design = study.nearest(distance="euclidean", replace=True)
            partners = design.matches.mean(X[: n_treated + m, :2])[:n_treated]
            runs[f"{p} {m}"] = {
                "distance": round(design.total_distance / n_treated, 5),
                "bias": round((X[:n_treated, 0] - partners[:, 0]).mean(), 5),
                "partners": partners[:LINKS_SHOWN].round(2),
            }
    return {"treated": X[:LINKS_SHOWN, :2].round(2), "runs": runs}


class Dimension(Widget):
    """Match on more and more covariates, and watch the matches and the estimate get worse.

    Covariates are independent and standard normal, except that the 200 treated units are 1 higher
    on x₁. The outcome is x₁ itself, so the bias is 1 before matching, and afterwards is the mean
    gap in x₁ between a treated unit and its nearest control.

    Parameters
    ----------
    p : {1, 2, 3, 4, 6, 8, 12, 16}
        The number of covariates matched on.
    controls : {30, 100, 300, 1000, 3000, 10000}

    Examples
    --------
    >>> Dimension(p=2).bias < 0.1 < Dimension(p=16).bias
    True
    """

    script = "dimension.js"

    p = Stop(2, DIMENSIONS)
    controls = Stop(1000, POOLS)
    _simulation = Data()

    def __init__(self, **values: Any) -> None:
        super().__init__(_simulation=_matched_by_dimension(), **values)

    def _run(self, controls: int | None = None) -> dict[str, Any]:
        return self._simulation["runs"][f"{self.p} {controls or self.controls}"]

    @property
    def distance(self) -> float:
        """The mean distance from a treated unit to its nearest control."""
        return self._run()["distance"]

    @property
    def bias(self) -> float:
        """The error of the matching estimate."""
        return self._run()["bias"]

    def picture(self) -> style.Picture:
        figure, (left, right) = style.figure(1, 2, height=3.2)
        links(self._simulation["treated"], self._run()["partners"], ax=left)
        table = pd.DataFrame(map(self._run, POOLS), index=POOLS)[["distance", "bias"]]
        curves(table, xlabel="Controls", ylabel="In SDs", log="x", ax=right)
        right.axvline(self.controls, **style.REFERENCE)
        return figure

    def describe(self) -> str:
        return (
            f"Treated units joined to their nearest of {self.controls:,} controls on {self.p} "
            f"covariates. The mean distance is {self.distance:.2f} and the bias is "
            f"{self.bias:.2f}, against 1 before matching."
        )


@cache
def _repeated_samples() -> dict[str, dict[str, list[float]]]:
    """For each pool of controls: every sample's estimate, and the half-widths of two intervals."""
    runs = {}
    for m in SMALL_POOLS:
        rows = []
        for seed in range(SAMPLES):
            data = datasets.cube_study(100, m, slope=1, effect=TRUTH, seed=seed).data
            design = Study(data, treatment="treat", covariates=["x1"]).nearest(replace=True)
            effect, y = design.effect("y", bias_correction=False), data["y"].to_numpy()
            gaps = (y - design.matches.mean(y))[design.study.treated]
            paired = 1.96 * gaps.std(ddof=1) / np.sqrt(len(gaps))
            rows.append((effect.estimate, paired, effect.ci[1] - effect.estimate))
        table = pd.DataFrame(rows, columns=["estimate", "paired", "abadie_imbens"])
        runs[str(m)] = table.round(4).to_dict("list")
    return runs


class RepeatedSamples(Widget):
    """Repeat a study up to 100 times, and count the 95% intervals that contain the truth.

    Each sample has 100 treated units, matched with replacement on one covariate. The effect is 1.

    Parameters
    ----------
    method : {"paired", "abadie_imbens"}
        ``"paired"`` treats the matched differences as independent, although they share controls.
    controls : {25, 100, 1000}
    hidden_bias : float
        From 0 to 1: what an unmeasured confounder adds to every treated outcome.
    samples : int
        How many of the samples to show.

    Examples
    --------
    >>> RepeatedSamples(method="paired").coverage < RepeatedSamples(method="abadie_imbens").coverage
    True
    """

    script = "repeated-samples.js"

    method = Choice("paired", ["paired", "abadie_imbens"])
    controls = Stop(25, SMALL_POOLS)
    hidden_bias = Number(0, 0, 1)
    samples = Integer(SAMPLES, 1, SAMPLES)
    _simulation = Data()

    def __init__(self, **values: Any) -> None:
        super().__init__(_simulation={"truth": TRUTH, "runs": _repeated_samples()}, **values)

    @property
    def intervals(self) -> pd.DataFrame:
        """The ``low`` and ``high`` end of each interval shown."""
        run = pd.DataFrame(self._simulation["runs"][str(self.controls)])[: self.samples]
        estimate, half = run["estimate"] + self.hidden_bias, run[self.method]
        return pd.DataFrame({"low": estimate - half, "high": estimate + half})

    @property
    def coverage(self) -> float:
        """The share of them that contain the true effect."""
        ends = self.intervals
        return float(((ends["low"] <= TRUTH) & (ends["high"] >= TRUTH)).mean())

    def picture(self) -> style.Picture:
        ends = self.intervals
        return intervals(ends["low"], ends["high"], truth=TRUTH)

    def describe(self) -> str:
        method = {"paired": "paired", "abadie_imbens": "Abadie-Imbens"}[self.method]
        return (
            f"{self.samples} {method} intervals from studies with 100 treated units and "
            f"{self.controls:,} controls. {self.coverage:.0%} of them contain the true effect."
        )
