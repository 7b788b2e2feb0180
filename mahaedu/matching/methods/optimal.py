"""Optimal pair and full matching, both reduced to the assignment problem."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mahaedu.matching._large.assignment import assign
from mahaedu.matching._large.groups import within
from mahaedu.matching._large.pricing import near_pairs
from mahaedu.matching.matches import Matches
from mahaedu.matching.options import DesignOptions
from mahaedu.matching.space import Space
from mahaedu.progress import Progress

#: The most matched pairs to be chosen in one stratum. The pairs to choose from have no limit.
MAX_OPTIMAL = 250_000


def match(space: Space, options: DesignOptions, progress: Progress) -> Matches:
    return optimal_pairs(space, *space.sides(options.estimand), options.ratio, progress)


def optimal_pairs(
    space: Space, focal: np.ndarray, others: np.ndarray, ratio: int, progress: Progress
) -> Matches:
    """As many focal rows matched as possible, then as many pairs, then the least total."""
    _require_room(space, ratio)
    pairs = [np.empty((2, 0), dtype=np.intp)]
    for rows, columns in _by_stratum(space, focal, others, progress):
        if ratio == 1 and len(rows) > len(columns):  # quicker from the smaller side
            pairs.append(assign(space, columns, rows, progress=progress)[::-1])
        else:
            pairs.append(assign(space, rows, columns, ratio=ratio, progress=progress))
    rows, partners = np.hstack(pairs)
    return Matches.of_pairs(len(space.points), rows, partners, space.between(rows, partners))


def optimal_full(space: Space, estimand: str, progress: Progress) -> Matches:
    """The cheapest links that touch every row: a minimum-cost edge cover.

    Linking each row to its nearest partner covers them all. A link between i and j covers two
    rows at once, and so saves nearest(i) + nearest(j) - D(i, j). The best cover takes the
    disjoint links that save most, and leaves every other row with its nearest partner.
    """
    _require_room(space, 1)
    n = len(space.points)
    partner, nearest = _nearest_partners(space, progress)
    small, large = sorted(
        (np.flatnonzero((space.treated == arm) & (partner >= 0)) for arm in (True, False)), key=len
    )
    links = [np.empty((2, 0), dtype=np.intp)]
    for rows, columns in _by_stratum(space, small, large, progress):
        links.append(assign(space, rows, columns, alone=nearest, progress=progress))
    rest = np.setdiff1d(np.flatnonzero(partner >= 0), np.hstack(links), assume_unique=True)
    ends = _stars(np.hstack([*links, [rest, partner[rest]]]), n)
    focal, other = np.where(space.treated[ends[0]] == (estimand != "ATC"), ends, ends[::-1])
    matches = Matches.of_pairs(n, focal, other, space.between(focal, other))
    if estimand != "ATE":
        return matches
    source, target = np.hstack([[focal, other], [other, focal]])
    return replace(matches, source=source, target=target, distance=np.tile(matches.distance, 2))


def _require_room(space: Space, ratio: int) -> None:
    if len(space.points) <= MAX_OPTIMAL:
        return
    distinct = space.groups.size > 0
    strata = np.zeros(len(distinct), dtype=np.intp) if space.strata is None else space.strata
    arms = [np.bincount(strata, distinct & (space.treated == arm)) for arm in (True, False)]
    pairs = int(np.minimum(np.minimum(*arms) * ratio, np.maximum(*arms)).max())
    if pairs > MAX_OPTIMAL:
        raise ValueError(
            f"Making {pairs:,} matched pairs at once is over the limit of {MAX_OPTIMAL:,} for "
            "optimal and full matching. Split the problem with exact=, or use nearest() or "
            "subclassify()."
        )


def _nearest_partners(space: Space, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest allowed partner, or -1, and the distance to it.

    Rows that are nearest to a group of identical partners are dealt out among them.
    """
    groups = space.groups
    partner, nearest = np.full(len(space.points), -1), np.zeros(len(space.points))
    arms = [groups.among(np.flatnonzero(space.treated == arm)) for arm in (True, False)]
    for own, other in (arms, arms[::-1]):
        (leaders, found), _ = near_pairs(space, own, other, np.ones_like(own), progress)
        partner[leaders], nearest[leaders] = found, space.between(leaders, found)
    partner, nearest = partner[groups.leader], nearest[groups.leader]
    rows = np.flatnonzero((partner >= 0) & (groups.size[partner] > 1))
    rows = rows[np.lexsort((nearest[rows], partner[rows]))]
    turn = within(np.bincount(partner[rows]))
    partner[rows] = groups.member(partner[rows], turn % groups.size[partner[rows]])
    return partner, nearest


def _stars(links: np.ndarray, n: int) -> np.ndarray:
    """Drop repeats, and links whose two rows both have others. Only ties leave any of those."""
    links = np.array(np.divmod(np.unique(links.min(axis=0) * n + links.max(axis=0)), n))
    degree, keep = np.bincount(links.ravel(), minlength=n), np.ones(links.shape[1], dtype=bool)
    for link in np.flatnonzero((degree[links] > 1).all(axis=0)):
        i, j = links[:, link]
        if degree[i] > 1 and degree[j] > 1:
            degree[i] -= 1
            degree[j] -= 1
            keep[link] = False
    return links[:, keep]


def _by_stratum(
    space: Space, rows: np.ndarray, columns: np.ndarray, progress: Progress
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The separate problems: the two lists' rows in each stratum that has some of both."""
    if space.strata is None:
        if len(rows):
            yield rows, columns
        return
    sides = []
    for side in (rows, columns):
        sizes = np.bincount(space.strata[side], minlength=space.strata.max() + 1)
        sides.append(np.split(side[np.argsort(space.strata[side], kind="stable")], sizes.cumsum()))
    problems = [(own, other) for own, other in zip(*sides, strict=True) if len(own) and len(other)]
    for done, problem in enumerate(problems):
        yield problem
        progress("Strata", done + 1, len(problems))
