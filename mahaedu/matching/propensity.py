"""The propensity score e(x), by logistic regression of the treatment on the covariates.

statsmodels fits the same model as quickly, but takes longer to import than most designs take to
make, and does not name the covariates that separate the arms. The tests check that the two agree.
"""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logit

from mahaedu._input.tables import read_table
from mahaedu._input.wording import listing
from mahaedu.covariance import sample
from mahaedu.geometry.whitening import Whitener

#: Newton's method takes under ten steps on most data, and never stops if the arms are separated.
MAX_STEPS = 40


@dataclass(frozen=True, eq=False)
class PropensityScore:
    """The logit of each row's score and the intercept and slopes that give it."""

    logit: np.ndarray
    coefficients: np.ndarray


def fit_score(X: np.ndarray, names: list[Hashable], treated: np.ndarray) -> PropensityScore:
    """Maximise the likelihood by Newton's method, on whitened columns so that units cannot matter.

    >>> from scipy.special import expit
    >>> x = np.array([[0.0], [0], [1], [1], [1]])
    >>> expit(fit_score(x, ["x"], np.array([1, 0, 1, 1, 0], dtype=bool)).logit).round(3)
    array([0.5  , 0.5  , 0.667, 0.667, 0.667])
    """
    moments = sample(X)
    whiten = Whitener.checked(
        moments.matrix,
        columns=names,
        center=moments.center,
        n_rows=len(X),
        remedies="The propensity score cannot be fitted. Leave out the redundant covariates.",
    )
    A = np.ones((len(names) + 1, len(X)))  # a row for the intercept, and one for each column
    A[1:] = whiten(X - moments.center).T
    beta, converged = _newton(A, treated)
    slopes = whiten(np.eye(len(names))) @ beta[1:]
    if not converged:
        pull = np.abs(slopes) * whiten.scale
        culprits = listing(names[j] for j in np.flatnonzero(pull >= 0.05 * pull.max()))
        raise ValueError(
            f"The propensity score cannot be fitted because of perfect separation: some values of "
            f"{culprits} occur in one arm only, so their scores run off to 0 or 1. Drop those "
            "rows, merge rare categories, leave the covariate out, or use a design that needs no "
            "score."
        )
    logits = np.full(len(X), beta[0])
    for slope, x, mean in zip(slopes, X.T, moments.center, strict=True):
        logits += slope * (x - mean)  # column by column, so that equal rows get equal scores
    return PropensityScore(logits, np.concatenate([[beta[0] - slopes @ moments.center], slopes]))


def _newton(A: np.ndarray, treated: np.ndarray) -> tuple[np.ndarray, bool]:
    """The coefficients and True, or else the direction that separates the arms and False.

    With scores e, each step solves (A W A') step = A (treated - e), where W holds e(1 - e).
    """
    sign = 2.0 * treated - 1
    beta = _first_guess(A, treated)
    margin = sign * (beta @ A)  # each row's log odds of the arm that it is in
    weighted = np.empty_like(A)
    for _ in range(MAX_STEPS):
        miss = 1 / (1 + np.exp(np.minimum(margin, 700)))  # its probability of the other arm
        information = np.multiply(A, miss * (1 - miss), out=weighted) @ A.T
        information.flat[:: len(A) + 1] += 1e-15 * information.trace()
        step = np.linalg.solve(information, A @ (sign * miss))
        change = sign * (step @ A)
        least, most = change.min(), change.max()
        if max(most, -least) < 1e-6:  # the error left is about the square of that
            return beta + step, True
        if least > -1e-7 * most and most > 0.1:
            break  # this direction raises every row's likelihood, and would do so for ever
        size = _step_size(margin, change)
        beta += size * step
        margin += size * change
    return step, False


def _first_guess(A: np.ndarray, treated: np.ndarray) -> np.ndarray:
    """Near the coefficients of linear discriminant analysis, which saves a step or two."""
    share = treated.mean()
    gap = A[1:] @ (treated - share) / (len(treated) * share * (1 - share))  # between the means
    if gap @ gap > 1:  # arms so far apart are seldom normal, and the guess could be wild
        gap[:] = 0
    slopes = gap / (1 - share * (1 - share) * (gap @ gap))
    return np.concatenate([[logit(share) - (0.5 - share) * (slopes @ gap)], slopes])


def _step_size(margin: np.ndarray, change: np.ndarray) -> float:
    """Halve a long step until it improves the fit."""
    size, longest = 1.0, np.abs(change).max()
    if longest > 1:
        loss = _loss(margin)
        while size * longest > 1 and _loss(margin + size * change) > loss:
            size /= 2
    return size


def _loss(margin: np.ndarray) -> float:
    """Minus the log-likelihood, Σ log(1 + exp(-margin)), written so that it cannot overflow."""
    return float((np.maximum(-margin, 0) + np.log1p(np.exp(-np.abs(margin)))).sum())


def given_logit(score: pd.Series | ArrayLike, index: pd.Index, kept: pd.Index) -> np.ndarray:
    """The logits of the probabilities that a user brings, for the ``kept`` rows of ``index``.

    A Series is aligned by its labels, and an array by position.
    """
    if isinstance(score, pd.DataFrame) and score.shape[1] == 1:
        score = score.iloc[:, 0]
    labelled = isinstance(score, pd.Series)
    if not labelled and np.shape(score) not in ((len(index),), (len(index), 1)):
        raise ValueError(f"The score needs one probability for each of the {len(index)} rows.")
    column = pd.Series(score) if labelled else pd.Series(np.ravel(score), index=index)
    if not column.index.equals(kept):
        if not column.index.is_unique or not kept.isin(column.index).all():
            raise ValueError(
                "The score and the data have different row labels. Give them one index."
            )
        column = column.reindex(kept)
    values = read_table(column, what="the score").values[:, 0]
    outside = (values <= 0) | (values >= 1)
    if outside.any():
        raise ValueError(
            f"The score must be a probability strictly between 0 and 1, but is not in rows "
            f"{listing(kept[outside])}. Pass a logit through scipy.special.expit first."
        )
    return logit(values)
