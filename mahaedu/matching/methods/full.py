"""Optimal full matching."""

from mahaedu.matching.matches import Matches
from mahaedu.matching.options import DesignOptions
from mahaedu.matching.space import Space
from mahaedu.progress import Progress

from .optimal import optimal_full


def match(space: Space, options: DesignOptions, progress: Progress) -> Matches:
    return optimal_full(space, options.estimand, progress)
