"""The exercises of the sample exams, each worked again from the numbers that its paper prints.

Where it can, a solution takes another route than the exercise does: SciPy, the library, a table of
rows with the stated moments, or a search for the value that fits.
"""

import re
from collections import Counter

import numpy as np
import pytest
from scipy import linalg, optimize, special, stats
from scipy.spatial.distance import mahalanobis, seuclidean
from sklearn.covariance import shrunk_covariance

import mahaedu as me
from mahaedu import practice
from mahaedu.practice.checking.judging import flatten

EXAM = {id: each for id, each in practice.load().items() if each.file.name.startswith("exam_")}
SOLUTIONS = {}
every_exercise = pytest.mark.parametrize("id", EXAM)


def solves(function):
    """It gets the printed text and each number in it, and returns every part's answer."""
    SOLUTIONS["exam-" + function.__name__.replace("_", "-")] = function


def square(d, S):
    return mahalanobis(d, np.zeros(len(d)), np.linalg.inv(S)) ** 2


def root(function, low, high):
    return optimize.brentq(function, low, high, xtol=1e-13)


def matrix(entries, rows=2):
    return np.reshape(entries, (rows, -1))


def column(n, mean, variance, first):
    """This many values with that mean and sample variance, of which the first is given."""
    centre, pattern = (n * mean - first) / (n - 1), stats.zscore(np.arange(n - 1))

    def values(spread):
        return np.r_[first, centre + spread * pattern]

    return values(root(lambda spread: values(spread).var(ddof=1) - variance, 0, 1e3))


def effective(weights):
    return 1 / np.sum((weights / weights.sum()) ** 2)


def spread(s1, s0):
    return np.sqrt(np.mean([s1**2, s0**2]))


@solves
def change_of_units(text, a, b, b2, c, k, *d):
    S = np.diag([k, 1]) @ matrix([a, b, b2, c]) @ np.diag([k, 1])
    return S, seuclidean(d, [0, 0], np.diag(S)) ** 2


@solves
def the_lost_row(text, x, y, *rows):
    last = 4 * np.array([x, y]) - matrix(rows, 3).sum(axis=0)
    return last, np.cov(np.vstack([matrix(rows, 3), last]).T)[0, 1]


@solves
def the_lost_covariance(text, a, c, det, *d):
    b = root(lambda b: np.linalg.det([[a, b], [b, c]]) - det, 0, 99 if "posit" in text else -99)
    return b, square(d, [[a, b], [b, c]]), square(d, [[a, b], [b, c]]) ** 0.5


@solves
def the_lost_variance(text, a, b, b2, det, *d):
    c = root(lambda c: np.linalg.det([[a, b], [b2, c]]) - det, 0, 99)
    return c, square(d, [[a, b], [b, c]]), square(d, [[a, b], [b, c]]) ** 0.5


@solves
def an_equal_rival(text, a, b, b2, c, x, y, zero):
    S = matrix([a, b, b2, c])
    return square([x, y], S), root(lambda t: square([t, zero], S) - square([x, y], S), 0, 99)


@solves
def the_second_column(text, s1, s2, rho, x, total):
    S = np.outer([s1, s2], [s1, s2]) * matrix([1, rho, rho, 1])
    predicted = S[0, 1] / S[0, 0] * x
    return predicted, root(lambda y: square([x, y], S) - total, predicted, 999)


@solves
def find_the_correlation(text, x, y, total, *d):
    rho = root(lambda rho: square([x, y], [[1, rho], [rho, 1]]) - total, -0.999, 0.999)
    return rho, square(d, [[1, rho], [rho, 1]])


@solves
def undo_the_whitening(text, *numbers):
    L, z = matrix(numbers[:4]), numbers[4:]
    assert np.allclose(linalg.cholesky(L @ L.T, lower=True), L)
    d = linalg.solve(linalg.inv(L), z)
    return L @ L.T, d, me.Metric(L @ L.T).distance(d, 0 * d)


@solves
def whiten_three_columns(text, *numbers):
    L, d = matrix(numbers[:9], 3), numbers[9:]
    return linalg.solve_triangular(L, d, lower=True), square(d, L @ L.T)


@solves
def a_multiple(text, variance, k, *d):
    S = variance * np.outer([1, k], [1, k])
    return linalg.eigvalsh(S)[1], d @ linalg.pinvh(S) @ d


@solves
def two_gauges(text, *S):
    sd = np.sqrt(np.diag(matrix(S)))
    correlation = matrix(S) / np.outer(sd, sd)
    return correlation[0, 1], np.linalg.cond(correlation)


@solves
def who_chose(text, share, treated, control, att, atc):
    shares = [share, 100 - share]
    with_it, without = [treated, control + atc], [treated - att, control]
    ate = np.average(with_it, weights=shares) - np.average(without, weights=shares)
    return without[0] - without[1], ate


@solves
def the_lost_stratum(text, att, young, *counts):
    counts = matrix(counts)
    old = root(lambda old: np.average([young, old], weights=counts[:, 0]) - att, -99, 99)
    return old, np.average([young, old], weights=counts.sum(axis=1))


def corrected(text, plain, gap, slope):
    """Move each control's outcome along the line, to its treated partner's age."""
    years = gap if "older" in text else -gap
    return plain, plain - years * (slope if "rises" in text else -slope)


@solves
def controls_reused(text, mean, *numbers):
    uses, outcomes = matrix(numbers[:8], 4).T
    return corrected(text, mean - np.repeat(outcomes, uses.astype(int)).mean(), *numbers[8:])


@solves
def two_neighbours(text, y1, y2, *numbers):
    *D, outcomes = matrix(numbers[:12], 4).T
    gaps = [y - outcomes[stats.rankdata(d) <= 2].mean() for y, d in zip([y1, y2], D, strict=True)]
    return corrected(text, np.mean(gaps), *numbers[12:])


@solves
def one_favourite(text, y1, y2, *numbers):
    *D, outcomes = matrix(numbers, 4).T
    partners = [np.argmin(D, axis=1), optimize.linear_sum_assignment(D)[1]]
    return [np.mean([y1, y2] - outcomes[each]) for each in partners]


@solves
def edge_of_the_caliper(text, e, sd, width):
    highest = root(lambda other: special.logit(other) - special.logit(e) - width * sd, e, 0.999)
    whose = "overlap population" if "without replacement" in text else "have a close control"
    return special.logit(e), highest, whose


@solves
def a_score_model(text, base, age, visits, sd, *units):
    logits = base + matrix(units) @ [age, visits]
    return special.expit(logits[0]), np.ptp(logits) / sd


@solves
def only_the_weights(text, *numbers):
    weights, counts = matrix(numbers, 3).T
    # A control of weight 1/4 is in a set of four with one treated unit, so the sets must be whole.
    assert (counts[0] * weights[0]) % 1 == pytest.approx(0)
    every = np.repeat(weights, counts.astype(int))
    return every.sum(), effective(every)


@solves
def three_sets(text, *numbers):
    treated, controls, gaps = matrix(numbers, 3).T.astype(int)
    weights = np.repeat(1 + treated / controls, controls)
    return np.repeat(gaps, treated + controls).mean(), effective(weights)


@solves
def back_from_the_smd(text, s1, s0, smd, left, later):
    return smd * spread(s1, s0), left / spread(s1, s0)


@solves
def close_enough(text, m1, s1, m0, s0, later, limit):
    return (m1 - m0) / spread(s1, s0), limit * spread(s1, s0)


@solves
def weighted_balance(text, s1, s0, mean, *numbers):
    hours, weights = matrix(numbers, 3).T
    matched = np.average(hours, weights=weights)
    return matched, (mean - matched) / spread(s1, s0)


@solves
def a_larger_pool(text, p, distance, slope, factor):
    closer = root(lambda r: factor * r**p - distance**p, 0, 9)  # a ball with as many controls in it
    return closer, slope * closer


@solves
def a_limit_on_bias(text, p, distance, slope, limit):
    return limit / slope, root(lambda m: slope * distance * m ** (-1 / p) - limit, 1, 1e6)


@solves
def an_interval_with_reuse(text, n1, estimate, sigma, *numbers):
    uses, counts = matrix(numbers[:6], 3).T
    weights = np.repeat(uses, counts.astype(int))
    assert weights.sum() == n1
    se = sigma * linalg.norm(np.r_[np.ones(int(n1)), -weights] / n1)
    return weights @ weights, se, estimate + 1.96 * se


@solves
def audit_a_study(text, n1, share, *numbers):
    kept, smds, _ = matrix(numbers[:12], 4).T
    placebo, se, _ = numbers[12:]
    chosen = "ABCD"[np.where(100 * kept >= share * n1, smds, np.inf).argmin()]
    fails = 2 * stats.norm.sf(placebo / se) < 0.05
    return chosen, placebo - 1.96 * se, "The arms differ" if fails else "finds no fault"


@solves
def too_many_alarms(text, count, D, family):
    alpha = stats.chi.sf(D, 2)
    return alpha, stats.binom.mean(count, alpha), stats.chi2.isf(family / count, 2)


@solves
def a_budget_of_alarms(text, count, budget, D):
    return budget / count, stats.chi2.isf(budget / count, 2), stats.chi.sf(D, 2)


@solves
def one_step(text, *numbers):
    values, start = np.array(numbers[:7]), numbers[7:]
    assert len(start) == (7 + 1 + 1) // 2
    subset = values[stats.rankdata((values - np.mean(start)) ** 2 / stats.tvar(start)) <= 4]
    return subset.mean(), stats.tvar(subset)


@solves
def find_the_intensity(text, a, b, b2, c, entry):
    S = matrix([a, b, b2, c])
    delta = root(lambda delta: shrunk_covariance(S, delta)[0, 1] - entry, 0, 1)
    return delta, shrunk_covariance(S, delta)[0, 0]


@solves
def take_back_a_reading(text, n, mean, variance, error):
    rest = column(int(n), mean, variance, error)[1:]
    return rest.mean(), rest.var(ddof=1)


@solves
def the_next_point(text, w, mean, variance, before, reading):
    m = before + w * (reading - mean - before)
    return m, m**2 / (variance * np.sum((w * (1 - w) ** np.arange(999)) ** 2))


@solves
def back_from_f(text, n1, n2, p, F):
    n, m = n1 + n2, 1 / (1 / n1 + 1 / n2)
    t2 = root(lambda t2: (n - p - 1) / (p * (n - 2)) * t2 - F, 0, 1e4)
    # F is noncentral, and its mean is linear in the true squared distance.
    unbiased = root(lambda truth: stats.ncf.mean(p, n - p - 1, m * truth) - F, 1e-9, 1e3)
    return t2, t2 / m, unbiased


@solves
def a_rare_fault(text, share, near, far):
    densities = stats.norm.pdf(np.sqrt([near, far]))
    faulty, sound = densities * [share, 100 - share] / (densities @ [share, 100 - share])
    return densities[0] / densities[1], faulty, root(lambda cost: cost * faulty - sound, 0, 1e4)


@solves
def back_from_leverage(text, n, mean, sd, h):
    def leverage(value):
        X = np.c_[np.ones(int(n)), column(int(n), mean, sd**2, value)]
        return (X @ linalg.pinv(X))[0, 0]

    value = root(lambda value: leverage(value) - h, mean, mean + 0.999 * sd * (n - 1) / n**0.5)
    return ((value - mean) / sd) ** 2, value


@solves
def edge_of_the_gate(text, predicted, own, sensor, reading, limit):
    sd = np.hypot(own, sensor)
    return ((reading - predicted) / sd) ** 2, predicted + sd * limit**0.5


@every_exercise
def test_the_printed_text_is_enough_to_reach_the_key(id):
    for seed in range(40):
        question = EXAM[id].draw(seed)
        text = " ".join(
            " ".join([question.prompt, *(p.prompt for p in question.parts.values())]).split()
        )
        numbers = map(float, re.findall(r"(?<![\w^.])-?\d+(?:\.\d+)?", text))
        keys = question.read(question.answer)
        found = SOLUTIONS[id](text, *numbers)
        for (letter, part), answer in zip(question.parts.items(), found, strict=True):
            if part.kind == "choice":
                assert answer in part.options[part.labels.index(part.answer)], (seed, letter)
            else:
                key = flatten(keys[letter].value)
                assert np.ravel(answer) == pytest.approx(key, abs=1e-8), (seed, letter)


@every_exercise
def test_no_numeric_answer_is_common_enough_to_pass_on(id):
    questions = [EXAM[id].draw(seed) for seed in range(200)]
    for letter, part in questions[0].parts.items():
        if part.kind != "choice":
            counts = Counter(question.parts[letter].answer for question in questions)
            assert len(counts) >= 8 and max(counts.values()) <= 40, letter


def test_the_progress_page_lists_none_of_them():
    listed = {each.id for sheet in practice.progress().sheets for each in sheet.exercises}
    assert listed
    assert not listed & EXAM.keys()
