"""Nearest neighbours with replacement. No tie is broken: tied rows share the weight."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from mahaedu.matching._large.runs import Runs, RunSearch
from mahaedu.matching._large.search import Pool
from mahaedu.matching.matches import MAX_PAIRS, Matches
from mahaedu.matching.options import DesignOptions
from mahaedu.matching.space import Space
from mahaedu.progress import Progress, silent


def match(space: Space, options: DesignOptions, progress: Progress) -> Matches:
    """The design of ``study.nearest(replace=True)``. For the ATE, both arms seek partners."""
    focal, others = space.sides(options.estimand)
    wanted = options.ratio * (len(space.points) if options.estimand == "ATE" else len(focal))
    if wanted > MAX_PAIRS:
        raise ValueError(
            f"ratio={options.ratio} asks for {wanted:,} pairs, over the limit of {MAX_PAIRS:,}. "
            "Lower it, or use full() or subclassify() to give every row a weight."
        )
    if options.estimand == "ATE":
        return both_ways(space, options.ratio, progress)
    return neighbours(space, focal, others, options.ratio, progress)


def neighbours(
    space: Space, sources: np.ndarray, targets: np.ndarray, k: int, progress: Progress = silent
) -> Matches:
    """Match each source row to its k nearest target rows, and to all tied with the k-th.

    A source that is also a target finds itself.

    >>> space = Space(np.array([[5.0], [4.0], [6.0], [9.0]]), np.array([1, 0, 0, 0], dtype=bool))
    >>> neighbours(space, np.array([0]), np.array([1, 2, 3]), 1).use
    array([0. , 0.5, 0.5, 0. ])
    """
    groups = space.groups.split(sources).split(targets)
    leaders = groups.among(sources)
    record: Callable[..., Matches] = Matches
    if space.column_calipers and (search := RunSearch(space)).is_worthwhile():
        rows, found = search.nearest(leaders, targets, k)
        record, sizes = partial(Runs, rows=rows), found.row[:, 1] - found.row[:, 0]
    else:
        found = Pool(space, groups.among(targets)).nearest(leaders, k, progress)
        sizes = groups.size[found.row]

    # Each candidate stands for several rows, so count the rows before it to find the k-th.
    before = sizes.cumsum() - sizes
    before -= before[found.query.searchsorted(found.query)]
    places = np.clip(k - before, 0, sizes)
    last = np.zeros(len(leaders))
    np.maximum.at(last, found.query[places > 0], found.distance[places > 0])
    keep = found.distance <= space.reach(last)[found.query]

    source = leaders[found.query]
    total = float((groups.size[source] * places) @ found.distance)
    tied = np.bincount(found.query[keep], sizes[keep], minlength=len(leaders)) > k
    ties = int(groups.size[leaders[tied]].sum())
    return record(groups, source[keep], found.row[keep], found.distance[keep], total, ties=ties)


def both_ways(space: Space, k: int, progress: Progress) -> Matches:
    """Match the treated to controls and the controls to the treated, as the ATE needs."""
    treated, controls = np.flatnonzero(space.treated), np.flatnonzero(~space.treated)
    there = neighbours(space, treated, controls, k, progress)
    back = neighbours(space, controls, treated, k, progress)
    return replace(
        there,
        source=np.concatenate([there.source, back.source]),
        target=np.concatenate([there.target, back.target]),
        distance=np.concatenate([there.distance, back.distance]),
        total=there.total + back.total,
        ties=there.ties + back.ties,
    )
