"""Apply an outcome model, if any, to a fixed design: the part of an analysis before variances."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mahaedu._input.wording import listing

from .correction import Corrected, correct, takes_weights, uncorrected
from .outcome import matched_rows, read_terms
from .regression import Regression, Unidentified, regress

if TYPE_CHECKING:
    from mahaedu.matching.design import Design
    from mahaedu.matching.study import Study


class Modelled(NamedTuple):
    """A design's outcomes once the model's predictions have been taken out."""

    estimate: float
    y: NDArray  # all rows; what local variances are taken from
    roles: Corrected  # all rows
    working: NDArray  # matched rows; its weighted difference in means is the estimate
    regression: Regression | None  # matched rows; only under ``adjust``
    slope_variance: float = 0  # what noise in the fitted slopes adds to the estimate's variance


class OutcomeModel(NamedTuple):
    """The checked ``bias_correction`` and ``adjust`` options, with their columns."""

    option: str | None
    X: NDArray
    names: list[str]
    learner: Any = None

    @classmethod
    def read(cls, study: Study, outcome: str, bias_correction: Any, adjust: Any) -> OutcomeModel:
        options = {"bias_correction": bias_correction, "adjust": adjust}
        asked = [name for name, value in options.items() if value is not False]
        if not asked:
            return cls(None, np.empty((len(study.treated), 0)), [])
        if len(asked) > 1:
            raise ValueError("Pass bias_correction or adjust, not both: each removes the same gap.")
        option, value = asked[0], options[asked[0]]
        if isinstance(value, Sequence) and not isinstance(value, str):
            terms, learner = value, None
        elif value is True:
            terms, learner = None, None
        elif option == "bias_correction" and _can_learn(value):
            terms, learner = None, value
        else:
            extra = ", or an object with fit and predict" * (option == "bias_correction")
            raise ValueError(
                f"{option} takes True, False or a list of terms{extra}, not {value!r}."
            )
        table = read_terms(study, terms, outcome)
        X = table.to_numpy()
        X = X - X[0] if learner is None else X  # so that a large offset costs no digits
        return cls(option, X, list(map(str, table.columns)), learner)

    def describe(self) -> str:
        terms = listing(self.names, most=10)
        if self.option is None:
            return "none"
        if self.option == "adjust":
            return f"weighted regression on treatment and {terms}"
        if self.learner is None:
            return f"bias correction by least squares on {terms}"
        weighted = "weighted by use" if takes_weights(self.learner) else "unweighted"
        return f"bias correction by {type(self.learner).__name__}, {weighted}, on {terms}"

    def apply(self, design: Design, y: NDArray) -> Modelled:
        try:
            return self._apply(design, y)
        except Unidentified as fault:
            names = listing(self.names[j] for j in fault.columns)
            raise ValueError(
                f"{self.option}: the arms differ in {names}, but the matched rows used in the "
                "regression do not vary enough to show what that does to the outcome. List the "
                f"other terms, as in {self.option}=[...], or match exactly on these."
            ) from None

    def _apply(self, design: Design, y: NDArray) -> Modelled:
        matches, treated, rows = design.matches, design.study.treated, matched_rows(design)
        weights, focal, arm = matches.weights[rows], matches.count > 0, treated[rows]
        if self.option == "adjust":
            fit = regress(y[rows], arm, weights, self.X[rows])
            signed = np.where(arm, weights, -weights) / focal.sum()
            working = fit.estimate * arm + fit.residual * fit.loading / signed
            rest = y - self.X @ fit.slopes
            added = (fit.loading**2 - signed**2) @ fit.residual**2
            return Modelled(fit.estimate, rest, uncorrected(rest), working, fit, max(added, 0))
        if self.option is None:
            roles, working, added = uncorrected(y), y[rows], 0
        else:
            roles = correct(y, self.X, treated, focal, matches.use, self.learner)
            both = focal * roles.as_focal + matches.use * roles.pull * roles.as_match
            working = both[rows] / weights
            pulled = (focal + matches.use * roles.pull)[rows]
            added = (pulled**2 - weights**2) @ (roles.as_match[rows] / focal.sum()) ** 2
        working = working - working[0]  # so that rounding cannot give a constant outcome an effect
        estimate = np.where(arm, weights, -weights) @ working / focal.sum()
        return Modelled(float(estimate), y, roles, working, None, max(added, 0))


def _can_learn(value: Any) -> bool:
    methods = (getattr(value, name, None) for name in ("fit", "predict"))
    return not isinstance(value, type) and all(map(callable, methods))
