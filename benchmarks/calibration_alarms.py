"""How often the default cutoff flags clean rows, and what it costs in power. Prints Markdown."""

import sys
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

import mahaedu as me

from . import alarm_populations as populations
from .alarm_populations import Population

SIZES = [(200, 3), (200, 10), (200, 50), (1000, 5), (5000, 5)]
STREAMS = [(500, 3), (200, 8), (None, 3)]
NEW_ROWS, STREAM_ROWS = 2000, 10_000

#: A baseline and clean new rows.
Draw = Callable[[Generator], tuple[np.ndarray, np.ndarray]]


def shares(p_values: np.ndarray) -> list[float]:
    """The percentages flagged at alpha = 1% and at 0.1%."""
    return [100 * np.mean(p_values < alpha) for alpha in (0.01, 0.001)]


def cell(at_one: float, at_tenth: float) -> str:
    """Both rates, each in bold if it misses its goal."""
    first, second = f"{at_one:.1f}", f"{at_tenth:.2f}"
    first = first if 0.5 <= float(first) <= 2 else f"**{first}**"
    return f"{first} / {second if float(second) <= 0.3 else f'**{second}**'}"


def detector_rates(draw: Draw, count: int, **options: str) -> tuple[np.ndarray, np.ndarray]:
    """The mean `shares` of new rows and of the baseline's own, over the baselines not refused."""
    rng, rates = np.random.default_rng(12), []
    for _ in range(max(count, 2)):
        baseline, new = draw(rng)
        try:
            detector = me.Detector.fit(baseline, **options)
        except me.SingularCovarianceError:
            continue
        tables = detector.score(new), detector.baseline_scores
        rates.append([shares(table.p_value.to_numpy()) for table in tables])
    new_rates, own_rates = np.mean(rates, axis=0)
    return new_rates, own_rates


def simulated(population: Population, n: int, p: int, rng: Generator) -> tuple[np.ndarray, ...]:
    return tuple(np.split(population(rng, n + NEW_ROWS, p), [n]))


def split(rows: np.ndarray, n: int, rng: Generator) -> tuple[np.ndarray, ...]:
    return tuple(np.split(rows[rng.permutation(len(rows))[: n + NEW_ROWS]], [n]))


def marked(tuned: dict[str, Population], others: dict[str, Population]) -> dict[str, Population]:
    return {f"{name} †": population for name, population in tuned.items()} | others


def table_rows(repeats: float) -> Iterator[list[str]]:
    yield ["Population", *(f"{n:,} × {p}" for n, p in SIZES), "Own rows, 200 × 3", "Normal law"]
    for name, population in marked(populations.TUNED, populations.UNTUNED).items():
        draws = {n_p: partial(simulated, population, *n_p) for n_p in SIZES}
        rates = [detector_rates(draws[n, p], int(repeats * (20 + 60_000 / n))) for n, p in SIZES]
        old = detector_rates(draws[SIZES[0]], int(repeats * 100), cutoff="calibrated")[0]
        yield [name, *(cell(*new) for new, _ in rates), cell(*rates[0][1]), f"{old[0]:.1f}"]


def real_rows(repeats: float) -> Iterator[list[str]]:
    yield ["Table", "Rows × columns", "New rows", "Own rows", "Normal law"]
    for name, table in populations.real_tables().items():
        draw = partial(split, table.to_numpy(dtype=float), 200)
        new, own = detector_rates(draw, int(repeats * 300))
        old = detector_rates(draw, int(repeats * 100), cutoff="calibrated")[0]
        yield [name, "{:,} × {}".format(*table.shape), cell(*new), cell(*own), f"{old[0]:.1f}"]


def estimator_rows(repeats: float) -> Iterator[list[str]]:
    cases = [("mcd", 200, 5), ("mcd", 1000, 5), ("ledoit_wolf", 200, 5), ("ledoit_wolf", 200, 50)]
    yield ["Population", *(f"`{name}`, {n:,} × {p}" for name, n, p in cases)]
    tuned = {name: populations.TUNED[name] for name in ["Normal", "Log-normal", "t(5)"]}
    others = ["Gamma(2)", "Negative binomial counts", "Seven-point Likert"]
    for name, population in marked(tuned, {k: populations.UNTUNED[k] for k in others}).items():
        row = [name]
        for covariance, n, p in cases:
            draw, count = partial(simulated, population, n, p), int(repeats * 40_000 / n)
            row.append(cell(*detector_rates(draw, count, covariance=covariance)[0]))
        yield row


def stream_rows(repeats: float) -> Iterator[list[str]]:
    yield ["Stream", *(f"Window {size or 'growing'}, p = {p}" for size, p in STREAMS), "Normal law"]

    def rates(population: Population, size: int | None, p: int, **options: str) -> list[float]:
        rng = np.random.default_rng(17)
        streams = (population(rng, STREAM_ROWS, p) for _ in range(max(int(repeats * 20), 1)))
        scores = [me.StreamDetector(window=size, **options).run(rows) for rows in streams]
        return shares(np.concatenate([table.p_value.dropna() for table in scores]))

    for name, population in marked(populations.TUNED_STREAMS, populations.UNTUNED_STREAMS).items():
        old = rates(population, *STREAMS[0], cutoff="calibrated")
        yield [name, *(cell(*rates(population, *shape)) for shape in STREAMS), f"{old[0]:.1f}"]


def power_rows(repeats: float) -> Iterator[list[str]]:
    distances = [3, 4, 5]
    yield ["Baseline", "Normal law kept", *(f"Moved by {distance}" for distance in distances)]
    for n, p in SIZES[:4]:
        rng, caught, kept = np.random.default_rng(14), [], []
        for _ in range(max(int(repeats * 300), 2)):
            baseline, new = rng.standard_normal((n, p)), rng.standard_normal((3, 200, p))
            new[..., 0] += np.array(distances)[:, None]
            pair = me.Detector.fit(baseline), me.Detector.fit(baseline, cutoff="calibrated")
            flags = [detector.score(new.reshape(-1, p)).flagged.to_numpy() for detector in pair]
            caught.append(np.reshape(flags, (2, 3, -1)).mean(axis=2))
            kept.append(not pair[0].is_empirical)
        cells = [
            f"{ours:.1f} / {exact:.1f}" if exact - ours <= 3 else f"**{ours:.1f}** / {exact:.1f}"
            for ours, exact in 100 * np.mean(caught, axis=0).T
        ]
        yield [f"{n:,} × {p}", f"{np.mean(kept):.0%}", *cells]


def outlier_rows(repeats: float) -> Iterator[list[str]]:
    distances = [5, 7, 20]
    yield ["Covariance", "Outliers", *(f"Moved by {distance}" for distance in distances)]
    for covariance, planted in [("sample", 2), ("sample", 8), ("mcd", 10), ("mcd", 40)]:
        rng, cells = np.random.default_rng(15), []
        for distance in distances:
            baselines = rng.standard_normal((max(int(repeats * 40), 2), 200, 4))
            baselines[:, :planted, 0] += distance
            caught = []
            for cutoff in ("adaptive", "calibrated"):
                fit = partial(me.Detector.fit, covariance=covariance, cutoff=cutoff)
                caught.append(
                    np.mean([fit(X).baseline_scores.flagged[:planted] for X in baselines])
                )
            cells.append("{:.0f} / {:.0f}".format(*100 * np.array(caught)))
        yield [f"`{covariance}`", str(planted), *cells]


def markdown(rows: Iterator[list[str]]) -> str:
    header, *body = rows
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *body])


def section(repeats: float = 1) -> str:
    """The part of the manual's page on calibration that concerns alarms."""
    return f"""\
(calibration-alarms)=
## False alarms

Each cell is the percentage of clean rows flagged at `alpha=0.01` / at `alpha=0.001`, averaged over
baselines. The goals are 0.5 to 2, and at most 0.3; a miss is in bold. The last column is what
`cutoff="calibrated"` flags at 1% in the first case. The cutoff's constants were chosen on the
populations marked †, and not on the others.

`Detector.fit(baseline)`, by the baseline's rows × columns, on {NEW_ROWS:,} new rows for each of
32 to 320 baselines:

{markdown(table_rows(repeats))}

Real tables from statsmodels and scikit-learn, with 200 random rows as the baseline, 300 times:

{markdown(real_rows(repeats))}

The other covariances, with the default cutoff. A baseline that MCD refuses is not counted.

{markdown(estimator_rows(repeats))}

`StreamDetector(window=...)`, on 20 streams of {STREAM_ROWS:,} rows, counted from the first
row scored:

{markdown(stream_rows(repeats))}

The percentage of anomalies caught on normal data at 1%, by the default / by the exact law, when a
clean row is moved by a given Mahalanobis distance. The goal is a loss of at most three points.

{markdown(power_rows(repeats))}

The percentage found of outliers planted in a normal baseline of 200 × 4, by the default / by the
normal law. Outliers that no gap parts from the other rows pass for a heavy tail. If you know that
the clean rows are normal, use `cutoff="calibrated"`.

{markdown(outlier_rows(repeats))}

{MISSES}"""


MISSES = """\
**Where the goals are missed.** In `fair`, the farthest rows come from one very skewed column,
`affairs`, while the scores that the tail is fitted to come from the other eight. So the tail is too
short at 0.1%, where 200 rows give no ranks. Without that column the goal is met. Baselines of under
200 rows are not covered by these goals, and under 50 the normal law is used unchecked.
"""

if __name__ == "__main__":
    print(section(*map(float, sys.argv[1:])))
