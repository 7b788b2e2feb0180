"""Greedy matching without replacement: one unit at a time takes its nearest free partner."""

from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from math import inf

import numpy as np

from mahaedu.matching._large.cells import MAX_CELLS, InCells
from mahaedu.matching._large.partners import OnLine, Partners
from mahaedu.matching._large.shortlists import LOOK_AHEAD, Shortlists
from mahaedu.matching.matches import Matches
from mahaedu.matching.options import DesignOptions
from mahaedu.matching.space import TIE, Space
from mahaedu.progress import Progress


def match(
    space: Space, options: DesignOptions, logit: np.ndarray | None, progress: Progress
) -> Matches:
    order, n = str(options.order), len(space.points)
    priority = np.arange(n) if order == "data" else None
    if order in ("largest", "smallest"):
        priority = logit * (-1 if order == "largest" else 1)
    if order == "random":
        priority = np.random.default_rng(options.seed).permutation(n)
    focal, others = space.sides(options.estimand)
    return greedy(
        space, focal, others, ratio=options.ratio, order=order, priority=priority, progress=progress
    )


def greedy(
    space: Space,
    focal: np.ndarray,
    others: np.ndarray,
    *,
    ratio: int,
    order: str,
    priority: np.ndarray | None,
    progress: Progress,
) -> Matches:
    """Give each focal row up to ``ratio`` partners; all get a first before any gets a second.

    Rows of low ``priority`` go first. The orders "closest" and "farthest" need none.
    """
    # Closest-first pairs are the same from either side, ties included, and the smaller is quicker.
    swap = order == "closest" and ratio == 1 and len(focal) > len(others)
    if swap:
        focal, others = others, focal
    lists = _partners(space, focal, others, ratio, progress)
    total = min(len(focal) * ratio, len(others))
    tie = space.tie if priority is None else TIE  # a distance may have units
    links: list[tuple[int, int]] = []
    for _ in range(ratio):
        if order == "closest":
            choices = _closest_first(lists, focal)
        else:
            groups = space.groups.leader[focal].tolist()
            keys = -np.array(lists.refresh(groups)) if priority is None else priority[focal]
            choices = _in_turn(lists, _sort_keeping_ties(focal, keys, tie))
        start = len(links)
        for link in choices:
            links.append(link)
            if len(links) % 2048 == 0:
                progress("Matching", len(links), total)
        focal = np.sort([link[0] for link in links[start:]])
        if not len(focal):
            break
    progress("Matching", total, total)
    rows, partners = np.array(links, dtype=np.intp).reshape(-1, 2).T[:: -1 if swap else 1]
    distance = space.between(rows, partners)
    return Matches.of_pairs(len(space.points), rows, partners, distance, ties=lists.ties)


def _partners(
    space: Space, focal: np.ndarray, others: np.ndarray, ratio: int, progress: Progress
) -> Partners:
    if space.is_line():
        return OnLine(space, focal, others)
    if space.is_crowded(throughout=True) and np.count_nonzero(space.cells.size) <= MAX_CELLS:
        return InCells(space, others)
    return Shortlists(space, focal, others, ratio, progress)


def _sort_keeping_ties(rows: np.ndarray, keys: np.ndarray, tie: float) -> np.ndarray:
    """Rows by rising key, and by row where the keys are tied."""
    order = np.argsort(keys)
    keys = keys[order]
    level = np.concatenate([[0], (keys[1:] > keys[:-1] + tie).cumsum()])
    return rows[order][np.lexsort((rows[order], level))]


def _in_turn(lists: Partners, rows: np.ndarray) -> Iterator[tuple[int, int]]:
    groups = lists.space.groups.leader[rows].tolist()
    for turn, (row, group) in enumerate(zip(rows.tolist(), groups, strict=True)):
        distance = lists.nearest(group)
        if distance is None:
            distance = lists.refill(group, groups[turn : turn + LOOK_AHEAD])
        if distance < inf:
            yield row, lists.take(group)


def _closest_first(lists: Partners, rows: np.ndarray) -> Iterator[tuple[int, int]]:
    """Keep the groups in a heap by the distance to their nearest partner when last seen.

    Partners only ever leave, so a stale distance is too small, and is put right at the top.
    """
    waiting: dict[int, list[int]] = {}
    leaders = lists.space.groups.leader[rows]
    for row, group in zip(rows[::-1].tolist(), leaders[::-1].tolist(), strict=True):
        waiting.setdefault(group, []).append(row)
    heap = list(zip(lists.refresh(list(waiting)), waiting, strict=True))
    heapify(heap)
    level: list[tuple[int, int]] = []  # the groups tied for closest, by their lowest waiting row

    def still_within(limit: float, group: int) -> bool:
        """Whether the group has a partner so near. If not, it goes back on the heap."""
        distance = lists.nearest(group)
        if distance is None:
            ahead = [heappop(heap)[1] for _ in range(min(LOOK_AHEAD, len(heap)))]
            distance = lists.refill(group, [other for _, other in level[:LOOK_AHEAD]] + ahead)
            for other in ahead:
                heappush(heap, (lists.bound(other), other))
        if limit < distance < inf:
            heappush(heap, (distance, group))
        return distance <= limit

    while heap and heap[0][0] < inf:
        limit = heap[0][0] + lists.space.tie
        while heap and heap[0][0] <= limit:
            group = heappop(heap)[1]
            if still_within(limit, group):
                heappush(level, (waiting[group][-1], group))
        contested = False
        while level:
            row, group = heappop(level)
            if contested and not still_within(limit, group):
                lists.ties += 1  # an equally near unit in a lower row took its partner
                continue
            yield row, lists.take(group)
            contested = True
            waiting[group].pop()
            if waiting[group]:
                heappush(level, (waiting[group][-1], group))
