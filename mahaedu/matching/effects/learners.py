"""An outcome model of the user's, such as one of scikit-learn's, as a term of the correction.

A flexible model fits its own rows too well, so that their residuals say nothing of its error, and
a cautious one leaves part of a plain slope uncorrected. So each match is predicted by a copy that
did not see it (cross-fitting), and least squares is left to do what a straight line can. The
variance of the least-squares correction then holds whatever the model is.
"""

import copy
import inspect
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .least_squares import LeastSquares

FOLDS = 5


class Learner(Protocol):
    """Anything with the ``fit`` and ``predict`` of scikit-learn."""

    def fit(self, X: NDArray, y: NDArray, /) -> object: ...

    def predict(self, X: NDArray, /) -> ArrayLike: ...


def is_learner(value: object) -> bool:
    methods = (getattr(value, name, None) for name in ("fit", "predict"))
    return not isinstance(value, type) and all(map(callable, methods))


def takes_weights(learner: Learner) -> bool:
    return "sample_weight" in inspect.signature(learner.fit).parameters


def curvature(
    learner: Learner,
    X: NDArray,
    y: NDArray,
    matches: NDArray,
    use: NDArray,
    served: NDArray,
    seed: int,
) -> NDArray:
    """The learner's predictions less the straight line through them, for these two lists of rows.

    A match takes the prediction of the copy that did not see it, and a served row their mean.
    """
    if len(matches) < 2:
        return np.zeros(len(y))
    folds = min(FOLDS, len(matches))
    fold = np.random.default_rng(seed).permutation(len(matches)) % folds
    line, curve = LeastSquares(X[matches], use), np.zeros(len(y))
    both = X[np.concatenate([matches, served])]
    for k in range(folds):
        seen = matches[fold != k]
        predicted = _fit_and_predict(learner, X[seen], y[seen], use[fold != k], both)
        predicted -= line.predict(predicted[: len(matches)], both)
        curve[matches[fold == k]] = predicted[: len(matches)][fold == k]
        curve[served] += predicted[len(matches) :] / folds
    rounding = 1e-8 * y[matches].std() + 1e-13 * np.abs(y[matches]).max()
    return curve if curve[matches].std() > rounding else np.zeros(len(y))


def _fit_and_predict(
    learner: Learner, X: NDArray, y: NDArray, weights: NDArray, new: NDArray
) -> NDArray:
    name, classifies = type(learner).__name__, hasattr(learner, "predict_proba")
    if classifies and not np.isin(y, (0, 1)).all():
        raise ValueError(
            f"bias_correction: {name} is a classifier, but the outcome is not 0 or 1. "
            "Pass a regressor."
        )
    if np.ptp(y) == 0:  # many classifiers refuse rows with no event
        return np.full(len(new), y[0])
    fresh: Any = copy.deepcopy(learner)  # the caller's object stays as it was
    fresh.fit(X, y, **({"sample_weight": weights} if takes_weights(fresh) else {}))
    if classifies:
        predicted = np.array(fresh.predict_proba(new), dtype=float)[:, 1]
    elif hasattr(fresh, "classes_"):
        raise ValueError(
            f"bias_correction: {name} predicts labels, and a correction needs risks. "
            "Pass a classifier that has predict_proba, or a regressor."
        )
    else:
        predicted = np.array(fresh.predict(new), dtype=float).ravel()
    if len(predicted) != len(new) or not np.isfinite(predicted).all():
        raise ValueError(f"bias_correction: {name} must predict one finite number a row.")
    return predicted
