"""The adaptive cutoff: the normal law while the baseline agrees with it, or else its own scores.

A held-out score is a baseline row's D² from an estimate made without that row. A clean new row is
as likely to take any one rank among n such scores as any other, whatever the population. So it
exceeds the i-th highest with chance i/(n + 1). `empirical_law` starts from that fact, and
`agrees_with` decides whether it is needed.

The constants trade false alarms on other data against power on normal data.
``python -m benchmarks.calibration_alarms`` measures both.
"""

import math

import numpy as np
from scipy import special

from .laws import Floats, Law, Tabulated

#: Fewer scores say too little about a tail, and the normal law is kept.
FEWEST_SCORES = 50
#: A departure that this many scores cannot show is too small to matter.
MOST_TESTED = 2000
#: The standard errors by which the scores may differ from the law.
TOLERANCE = 1.7
#: The chance that a smooth tail has, at any one rank, a single gap that counts as wide.
GAP_CHANCE = 1e-5
#: However sure it is, a gap must also span this factor in D².
GAP_SPAN = 1.3
#: A higher held-out score means that the other rows have no variance in that row's direction, as
#: when it is alone in its category. That says nothing about how far a new row may be.
UNDEFINED = 1e9


def agrees_with(law: Law, scores: Floats) -> bool:
    """Whether these sorted scores could have come from the law.

    If they did, their p-values are uniform, and so -ln p is exponential, with mean 1 and SD 1. A
    heavier tail makes the SD larger than the mean, and a lighter tail smaller. The logarithms of
    the mean and of that ratio each have standard error 1/√n. The mean gets twice the tolerance: it
    is there for a stream whose scores are all too high, and should seldom fail a normal baseline.
    """
    step = math.ceil(len(scores) / MOST_TESTED)
    tested = scores[step // 2 :: step]
    # -ln p is smooth, so it is worked out at the highest scores and a few more, and interpolated.
    knots = np.concatenate([tested[:-30:20], tested[-30:]]) if len(tested) > 500 else tested
    surprises = np.interp(tested, knots, -np.log(np.maximum(law.p_value(knots), 1e-300)))
    error, mean, sd = len(surprises) ** -0.5, surprises.mean(), surprises.std()
    if not sd:
        return False
    return bool(max(abs(math.log(sd / mean)), abs(math.log(mean)) / 2) <= TOLERANCE * error)


def empirical_law(scores: Floats) -> Tabulated:
    """The law that sorted, positive scores follow: their ranks, and beyond them a fitted tail.

    The highest few may be gross errors, so the tail is fitted to the k scores below those. It is a
    power law, in which each halving of the chance multiplies the score by the same factor (Hill,
    1975). None of the highest few then counts for more than the tail predicts for its rank.
    """
    n = max(int(np.count_nonzero(scores < UNDEFINED)), FEWEST_SCORES // 2)
    highest_first = scores[:n][::-1]
    few, k = math.ceil(0.4 * math.sqrt(n)), math.ceil(2 * math.sqrt(n))
    slope = max(_scaled_gaps(highest_first[: few + k + 1])[few:].mean(), 1e-3)

    def tail(ranks: Floats) -> Floats:
        # The logarithm of this is slope × ln((few + 1)/rank) for large k. The form with k allows
        # for the error in the slope, as Student's t does for the error in an SD.
        growth = slope * k * (((few + 1) / ranks) ** (1 / k) - 1)
        return highest_first[few] * np.exp(np.minimum(growth, 300))

    ranks = np.unique(np.geomspace(1, n, 300).round()).astype(int)[::-1]
    squared = highest_first[ranks - 1]
    squared = np.where(ranks <= few, np.minimum(squared, tail(ranks)), squared)
    beyond = np.geomspace(0.5, 1e-15, 150)
    return Tabulated.through(
        np.append(squared, tail(beyond)),
        np.append(ranks, beyond) / (n + 1),
        f"the law of {n:,} held-out distances",
    )


def without_outliers(scores: Floats, law: Law) -> Floats:
    """The sorted scores, less any group that the law flags and that a gap parts from the rest.

    A heavy tail thins out gradually. Outliers, however many, lie beyond a stretch that is nearly
    empty: a run of gaps that are far wider than the usual gap, and than those beyond the run.
    """
    n = len(scores)
    gaps = _scaled_gaps(np.flip(scores[n - n // 2 - 1 :]))
    flagged = np.count_nonzero(scores > law.cutoff(0.01))
    usual = np.median(gaps) / math.log(2)  # the mean of an exponential law, from its median
    if not (flagged and usual):
        return scores
    totals = np.append(0, gaps[:flagged].cumsum())
    expected = np.maximum(usual, totals / np.arange(len(totals)).clip(1))
    highest = scores[::-1][: len(totals)]
    for width in (1, 4, 16):
        sums = (totals[width:] - totals[:-width]) / expected[:-width]
        sums[highest[:-width] < GAP_SPAN * highest[width:]] = 0
        # A longer run must be surer, since an error in the expected gap adds up along it.
        if len(sums) and sums.max() > special.gammainccinv(width, GAP_CHANCE / width**2):
            first = sums.argmax()
            rest = scores[: n - first - gaps[first : first + width].argmax() - 1]
            # There may be a nearer group too.
            return without_outliers(rest, law) if len(rest) >= FEWEST_SCORES else rest
    return scores


def has_rare_values(rows: Floats) -> bool:
    """Whether a column has one value in 80% of rows. Its others lie beyond a gap by nature."""
    ordered = np.sort(rows[:: 1 + len(rows) // MOST_TESTED], axis=0)
    span = math.ceil(0.8 * len(ordered)) - 1
    return bool((ordered[span:] == ordered[: len(ordered) - span]).any())


def has_heavy_tail(law: Law, scores: Floats) -> bool:
    """Whether far too many scores lie just past the law's cutoff, with p from 0.1% to 2.5%.

    Outliers can be anywhere, but a heavy tail has to pass through that stretch.
    """
    low, high = law.cutoff(np.array([0.025, 0.001]))
    count = np.count_nonzero((scores > low) & (scores <= high))
    expected = np.count_nonzero(scores <= high) * 0.024
    return bool(count > expected + TOLERANCE * math.sqrt(expected))


def _scaled_gaps(highest_first: Floats) -> Floats:
    """i × ln(i-th score / next). Under a power law these are exponential, with mean the slope."""
    return -np.diff(np.log(np.maximum(highest_first, 1e-12))) * np.arange(1, len(highest_first))
