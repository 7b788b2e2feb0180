"""The propensity score e(x), by logistic regression of the treatment on the covariates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from mahaedu._input.tables import read_table
from mahaedu._input.wording import listing
from mahaedu.covariance import sample
from mahaedu.geometry.whitening import Whitening

#: Newton's method takes under ten steps on most data, and never stops if the arms are separated.
MAX_STEPS = 40


@dataclass(frozen=True, eq=False)
class PropensityScore:
    """The logit of each row's score and the intercept and slopes that give it."""

    logit: np.ndarray
    coefficients: np.ndarray


def fit_score(X: np.ndarray, names: list[Any], treated: np.ndarray) -> PropensityScore:
    """Maximise the likelihood by Newton's method, on whitened columns so that units cannot matter.

    >>> x = np.array([[0.0], [0], [1], [1], [1]])
    >>> expit(fit_score(x, ["x"], np.array([1, 0, 1, 1, 0], dtype=bool)).logit).round(3)
    array([0.5  , 0.5  , 0.667, 0.667, 0.667])
    """
    moments = sample(X)
    whiten = Whitening.checked(
        moments.matrix,
        columns=names,
        center=moments.center,
        n_rows=len(X),
        remedies="The propensity score cannot be fitted. Leave out the redundant covariates.",
    )
    A = np.vstack([np.ones(len(X)), whiten(X - moments.center).T])
    to_slopes = whiten(np.eye(len(names)))
    sign = np.where(treated, 1.0, -1.0)
    beta = np.zeros(len(A))
    beta[0] = logit(treated.mean())
    margin = sign * beta[0]  # each row's log odds of the arm that it is in
    for _ in range(MAX_STEPS):
        miss = expit(-margin)
        information = (A * (miss * (1 - miss))) @ A.T
        information.flat[:: len(A) + 1] += 1e-15 * information.trace()
        step = np.linalg.solve(information, A @ (sign * miss))
        change = sign * (step @ A)
        if change.min() > -1e-7 * change.max() and change.max() > 0.1:
            break  # this direction raises every row's likelihood, and would do so for ever
        size = _step_size(margin, change)
        beta += size * step
        margin += size * change
        if np.abs(change).max() < 1e-7:
            slopes = to_slopes @ beta[1:]
            # Column by column, so that equal rows get exactly equal scores.
            parts = zip(slopes, X.T, moments.center, strict=True)
            logits = sum((slope * (x - mean) for slope, x, mean in parts), beta[0])
            return PropensityScore(
                logits, np.concatenate([[beta[0] - slopes @ moments.center], slopes])
            )
    pull = np.abs(to_slopes @ step[1:]) * whiten.scale
    culprits = listing(names[j] for j in np.flatnonzero(pull >= 0.05 * pull.max()))
    raise ValueError(
        f"The propensity score cannot be fitted because of perfect separation: some values of "
        f"{culprits} occur in one arm only, so their scores run off to 0 or 1. Drop those rows, "
        "merge rare categories, leave the covariate out, or use a design that needs no score."
    )


def _step_size(margin: np.ndarray, change: np.ndarray) -> float:
    """Halve a long step until it improves the fit."""
    size, longest = 1.0, np.abs(change).max()
    if longest > 1:
        loss = np.logaddexp(0, -margin).sum()
        while size * longest > 1 and np.logaddexp(0, -margin - size * change).sum() > loss:
            size /= 2
    return size


def given_logit(score: object, index: pd.Index, kept: pd.Index) -> np.ndarray:
    """The logits of the probabilities that a user brings, for the ``kept`` rows of ``index``.

    A Series is aligned by its labels, and an array by position.
    """
    if not isinstance(score, pd.Series):
        if np.shape(score) not in ((len(index),), (len(index), 1)):
            raise ValueError(f"The score needs one probability for each of the {len(index)} rows.")
        score = pd.Series(np.ravel(score), index=index)
    if not score.index.equals(kept):
        if not score.index.is_unique or not kept.isin(score.index).all():
            raise ValueError(
                "The score and the data have different row labels. Give them one index."
            )
        score = score.reindex(kept)
    values = read_table(score, what="the score").values[:, 0]
    outside = (values <= 0) | (values >= 1)
    if outside.any():
        raise ValueError(
            f"The score must be a probability strictly between 0 and 1, but is not in rows "
            f"{listing(kept[outside])}. Pass a logit through scipy.special.expit first."
        )
    return logit(values)
