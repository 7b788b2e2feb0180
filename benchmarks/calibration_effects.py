"""The coverage of ``design.effect(y)``, with no options, for every design and estimand.

Matching does not look at outcomes, so each sample is matched once and given many of them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import causaldata
import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

import mahaedu as me
from mahaedu.matching import Design

LOW, HIGH = 92, 98
Generator = np.random.Generator
#: For each real table: the column and value that mark the treated, and the covariates.
REAL = {
    "black_politicians": (
        ("leg_black", 1),
        ["medianhhincom", "blackpercent", "totalpop", "urbanpercent", "south"],
    ),
    "close_college": (("nearc4", 0), ["exper", "educ", "black", "south", "married", "smsa"]),
    "Mroz": (("wc", True), ["age", "inc", "k5", "k618", "hc"]),
}


class Sample(NamedTuple):
    """Covariates, with any discrete one last, and the sum of them that drives the outcomes."""

    covariates: pd.DataFrame
    treated: np.ndarray
    signal: np.ndarray


class Outcomes(NamedTuple):
    """Each unit's true effect, and a function that draws the observed outcomes."""

    effects: np.ndarray
    draw: Callable[[Generator], np.ndarray]


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / values.std(axis=0)


def normal(n: int, p: int, rng: Generator, selection: float = 0.7) -> Sample:
    """Independent normal covariates, whose sum drives both treatment and outcome."""
    X = rng.standard_normal((n, p))
    index = X.sum(axis=1) / np.sqrt(p)
    return Sample(pd.DataFrame(X), rng.random(n) < expit(selection * index - 1), index)


def mixed(n: int, p: int, rng: Generator) -> Sample:
    """Correlated skewed, uniform, heavy-tailed and 0/1 covariates; treatment by a threshold."""
    Z = np.sqrt(0.3) * rng.standard_normal((n, 1)) + np.sqrt(0.7) * rng.standard_normal((n, p))
    shapes = [lambda z: 2 * np.expm1(z / 2), lambda z: 1.5 * np.tanh(z), lambda z: z + z**3 / 20]
    X = np.column_stack([*(shapes[j % 3](Z[:, j]) for j in range(p - 1)), 2.0 * (Z[:, -1] > 0.5)])
    spread = np.sqrt(p + 0.3 * p * (p - 1))
    treated = X @ np.linspace(0.7, 0.2, p) / spread + rng.standard_normal(n) > 0.6
    return Sample(pd.DataFrame(X), treated, X @ np.linspace(0.5, 1.5, p) / spread)


def real(name: str, n: int, rng: Generator) -> Sample:
    """Rows of a table in causaldata, with the treatment that they really had."""
    rows = _real_table(name).sample(n, random_state=rng).reset_index(drop=True)
    treated = rows.pop("treated").to_numpy()
    return Sample(rows, treated, _standard(_standard(rows.to_numpy()).sum(axis=1)))


@cache
def _real_table(name: str) -> pd.DataFrame:
    (treatment, label), covariates = REAL[name]
    table = getattr(causaldata, name).load_pandas().data[[treatment, *covariates]].dropna()
    numbers = pd.get_dummies(table[covariates], drop_first=True).astype(float)
    return numbers.assign(treated=table[treatment] == label)


def constant(sample: Sample) -> Outcomes:
    mean = sample.signal + sample.treated
    return Outcomes(np.ones(len(mean)), lambda rng: mean + rng.standard_normal(len(mean)))


def varying(sample: Sample) -> Outcomes:
    """The effect rises with the signal, and the noise with both the signal and treatment."""
    effects = 1 + sample.signal
    mean, sd = (
        2 * sample.signal + effects * sample.treated,
        0.5 + expit(sample.signal) + sample.treated,
    )
    return Outcomes(effects, lambda rng: mean + sd * rng.standard_normal(len(mean)))


def skewed(sample: Sample) -> Outcomes:
    """Like earnings: a fifth are zero, the rest are gamma, and treatment adds 30% to the mean."""
    base = np.exp(0.3 * np.clip(sample.signal, -3, 3))
    mean, n = base * (1 + 0.3 * sample.treated), len(base)
    return Outcomes(0.3 * base, lambda rng: mean * (rng.random(n) < 0.8) * rng.gamma(2, 0.625, n))


def binary(risk: float, odds_ratio: float, sample: Sample, slope: float = 0.5) -> Outcomes:
    """A logistic risk, with this mean in the absence of treatment."""
    logit = slope * np.clip(sample.signal, -3, 3)
    logit += brentq(lambda shift: expit(logit + shift).mean() - risk, -20, 20)
    without, treated = expit(logit), expit(logit + np.log(odds_ratio))
    risks = np.where(sample.treated, treated, without)
    return Outcomes(treated - without, lambda rng: rng.random(len(risks)) < risks)


def bent(sample: Sample) -> Outcomes:
    mean = sample.signal + sample.signal**2 + sample.treated
    return Outcomes(np.ones(len(mean)), lambda rng: mean + rng.standard_normal(len(mean)))


OUTCOMES: dict[str, Callable[[Sample], Outcomes]] = {
    "continuous": constant,
    "varying effect": varying,
    "skewed": skewed,
    "risk 30%": partial(binary, 0.3, 1.5, slope=1),
    "risk 2%": partial(binary, 0.02, 1.5),
    "risk 2%, no effect": partial(binary, 0.02, 1, slope=0),
    "bent": bent,
}


@dataclass(frozen=True)
class Population:
    """How to draw a sample, which outcomes it gets, and how many samples and outcomes to draw."""

    title: str
    draw: Callable[[Generator], Sample]
    outcomes: tuple[str, ...]
    samples: int = 50
    draws: int = 12


POPULATIONS = [
    Population("400 × 5, normal", partial(normal, 400, 5), ("continuous",)),
    Population("200 × 2, mixed", partial(mixed, 200, 2), ("varying effect", "skewed", "risk 2%")),
    Population("200 × 10, mixed", partial(mixed, 200, 10), ("continuous", "risk 30%")),
    Population(
        "1,000 × 6, mixed",
        partial(mixed, 1000, 6),
        ("varying effect", "skewed", "risk 30%"),
        30,
        20,
    ),
    Population("5,000 × 4, mixed", partial(mixed, 5000, 4), ("varying effect", "risk 2%"), 15, 40),
    Population(
        "2,000 × 5, legislators",
        partial(real, "black_politicians", 2000),
        ("continuous", "risk 2%, no effect"),
        15,
        40,
    ),
    Population("600 × 6, young men", partial(real, "close_college", 600), ("continuous",), 30, 20),
    Population("400 × 5, married women", partial(real, "Mroz", 400), ("skewed",), 30, 20),
    Population("400 × 5, poor overlap", partial(normal, 400, 5, selection=1.5), ("bent",), 30, 10),
]

ONE_ARM, ALL = ("ATT", "ATC"), ("ATT", "ATC", "ATE")
DESIGNS: dict[str, tuple[Callable[..., Design], tuple[str, ...]]] = {
    "Greedy": (me.Study.nearest, ONE_ARM),
    "Optimal": (me.Study.optimal, ONE_ARM),
    "Reuse": (partial(me.Study.nearest, replace=True), ALL),
    "Score": (partial(me.Study.nearest, distance="logit", score_caliper=0.2), ("ATT",)),
    "Full": (me.Study.full, ALL),
    "Subclass": (me.Study.subclassify, ALL),
    "Coarse": (lambda study, **o: study.coarsened(on=study.covariates[:2], **o), ALL),
    "Exact": (lambda study, **o: study.exact(on=study.covariates[-1:], **o), ALL),
}


class Cell(NamedTuple):
    """One design and estimand on one outcome. The bias is in SDs of the estimate."""

    coverage: float
    error: float  # of the simulation, in the same percentage points
    bias: float
    events: float  # among the matched rows, for an outcome of 0 or 1
    df: float  # the mean degrees of freedom

    @property
    def misses(self) -> bool:
        return not LOW <= round(self.coverage) <= HIGH

    @property
    def reason(self) -> str:
        if self.coverage > HIGH and self.events < 12:
            return "under 12 events are expected, so that the interval can hardly miss"
        if self.coverage < LOW and abs(self.bias) > 0.4:
            return "the straight line leaves a bias of over 0.4 SD of the estimate"
        if self.coverage > HIGH and self.df < 15:
            return "a few units carry the weight (under 15 degrees of freedom), so it is cautious"
        if LOW - 2 * self.error <= self.coverage <= HIGH + 2 * self.error:
            return "within two simulation errors of the band"
        if self.coverage > HIGH:
            return "too wide: the residuals hold what the line misses, as well as noise"
        return "too short: the estimated variance is too small or too unsteady"


def _designs(sample: Sample) -> Iterator[tuple[str, str, Design]]:
    data = sample.covariates.assign(treated=sample.treated)
    study = me.Study(data, treatment="treated", covariates=list(sample.covariates))
    for name, (make, estimands) in DESIGNS.items():
        if name != "Exact" or sample.covariates.iloc[:, -1].nunique() <= 5:
            yield from ((name, estimand, make(study, estimand=estimand)) for estimand in estimands)


def simulate(population: Population, repeats: float, seed: int) -> dict[tuple[str, ...], Cell]:
    """A cell for each outcome, design and estimand."""
    rng, runs, truths = np.random.default_rng([12, seed]), defaultdict(list), defaultdict(list)
    for _ in range(max(2, round(population.samples * repeats))):
        sample = population.draw(rng)
        models = {name: OUTCOMES[name](sample) for name in population.outcomes}
        for name, estimand, design in _designs(sample):
            matched = design.matches.weights > 0
            for outcome, model in models.items():
                rows = []
                for _ in range(population.draws):
                    y = model.draw(rng)
                    result = design.effect(y)
                    events = y[matched].sum() if y.dtype == bool else np.inf
                    rows.append((result.estimate, *result.ci, events, result.df))
                runs[outcome, name, estimand].append(rows)
                truths[outcome, name, estimand].append(
                    model.effects[design.matches.count > 0].mean()
                )
    return {key: _cell(np.array(runs[key]), np.mean(truths[key])) for key in runs}


def _cell(runs: np.ndarray, truth: float) -> Cell:
    estimate, low, high, events, df = np.moveaxis(runs, -1, 0)
    by_sample = 100 * ((low <= truth) & (truth <= high)).mean(axis=1)
    error = by_sample.std(ddof=1) / np.sqrt(len(by_sample))
    bias = (estimate.mean() - truth) / estimate.std()
    return Cell(by_sample.mean(), error, bias, events.mean(), df.mean())


def section(repeats: float = 1) -> str:
    """The table, and the cells that miss, as Markdown."""
    lines = ["| Rows × covariates, and outcome | " + " | ".join(DESIGNS) + " |"]
    lines.append("|---" * (1 + len(DESIGNS)) + "|")
    every, missed = list[Cell](), list[str]()
    for seed, population in enumerate(POPULATIONS):
        cells = simulate(population, repeats, seed)
        every += cells.values()
        for outcome in population.outcomes:
            shown, reasons = defaultdict(list), defaultdict(list)
            for (of, name, estimand), cell in cells.items():
                if of == outcome:
                    text = f"{cell.coverage:.0f}"
                    shown[name].append(f"**{text}**" if cell.misses else text)
                    if cell.misses:
                        reasons[cell.reason].append(f"{name.lower()} {estimand}")
            figures = ("&nbsp;".join(shown[name]) or "–" for name in DESIGNS)
            row = [f"{population.title}, {outcome}", *figures]
            lines.append("| " + " | ".join(row) + " |")
            missed += [
                f"- {population.title}, {outcome} ({', '.join(names)}): {reason}."
                for reason, names in reasons.items()
            ]
    inside = sum(not cell.misses for cell in every)
    below = sum(round(cell.coverage) < LOW for cell in every)
    count = (
        f"Of the {len(every)} figures, {inside} lie from {LOW} to {HIGH}, {below} below and "
        f"{len(every) - inside - below} above. The median simulation error is "
        f"{np.median([cell.error for cell in every]):.1f} points. The misses are in bold:"
    )
    return "\n".join([*lines, "", count, "", *missed])
