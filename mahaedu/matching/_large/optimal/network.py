"""The maximum-weight matching in a sparse graph with capacities, with its dual prices.

Each node has a price of 0 or more, and the two prices of an edge add up to at least its gain. A
matching is the best if it uses only tight edges, whose prices add up to exactly the gain, and fills
every node that has a positive price (complementary slackness). Gains and prices are whole numbers,
so "exactly" holds.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra


class Network:
    """Nodes below ``split`` are on the left, and the rest on the right. Edges can be added.

    Attributes
    ----------
    ends : (2, m) array
        The left and right node of each edge.
    flow : (m,) array
        How many times each edge is used.
    price, spare : arrays
        Each node's price and unused capacity.
    work : int
        How many edges have been visited, counting repeats.
    """

    def __init__(self, capacity: np.ndarray, split: int) -> None:
        self.spare, self.split = capacity.copy(), split
        self.price, self.work = np.zeros(len(capacity)), 0
        self.ends = np.empty((2, 0), dtype=np.intp)
        self.gain, self.flow = np.empty(0), np.empty(0, dtype=np.intp)

    def add(self, ends: np.ndarray, gain: np.ndarray) -> None:
        """Add edges. A left node that prefers a new one raises its price and drops its matches."""
        np.maximum.at(self.price, ends[0], gain - self.price[ends[1]])
        ends = np.hstack([self.ends, ends])
        kept = np.unique(ends[0] * len(self.price) + ends[1], return_index=True)[1]
        self.flow = np.concatenate([self.flow, np.zeros(len(gain), dtype=np.intp)])[kept]
        self.ends, self.gain = ends.take(kept, axis=1), np.concatenate([self.gain, gain])[kept]
        used = np.flatnonzero(self.flow)
        dropped = used[self.price[self.ends[:, used]].sum(axis=0) > self.gain[used]]
        for side in self.ends:
            np.add.at(self.spare, side[dropped], self.flow[dropped])
        self.flow[dropped] = 0

    def solve(self, *, rounds: float = np.inf) -> int:
        """Find the best matching, with the right-hand prices as low as they can be.

        Return how many left nodes are still unsettled: none, unless the ``rounds`` ran out.
        """
        if not len(self.gain):
            return 0
        linked = np.bincount(self.ends.ravel(), minlength=len(self.price)) > 0
        nodes, ends = np.flatnonzero(linked), (linked.cumsum() - 1)[self.ends]
        price, spare = self.price[nodes], self.spare[nodes]
        left = nodes < self.split
        sides = [
            _Side(ends[0], ends[1], left, self.gain, self.flow, price, spare),
            _Side(ends[1], ends[0], ~left, self.gain, self.flow, price, spare),
        ]
        while rounds and (unsettled := [side for side in sides if side.unsettled().any()]):
            for side in unsettled:
                side.step()
                self.work += len(self.gain)
            rounds -= 1
        if rounds:
            sides[1].step()
        self.price[nodes], self.spare[nodes] = price, spare
        return int(sides[0].unsettled().sum())


class _Side:
    """Steps of the Hungarian method for one side, for all of its unsettled nodes at once.

    A node is unsettled if it has both spare capacity and a positive price. The arrays are shared
    with the other side and changed in place.
    """

    def __init__(
        self,
        own: np.ndarray,
        other: np.ndarray,
        mine: np.ndarray,
        gain: np.ndarray,
        flow: np.ndarray,
        price: np.ndarray,
        spare: np.ndarray,
    ) -> None:
        self.mine, self.flow, self.price, self.spare = mine, flow, price, spare
        self.n = len(price)
        # The edges are kept in order of their other end, as the rows of a sparse matrix are.
        self.order = np.argsort(other.astype(np.min_scalar_type(self.n)), kind="stable")
        self.own, self.other, self.gain = own[self.order], other[self.order], gain[self.order]
        self.degree = np.bincount(other, minlength=self.n + 1)
        self.own32 = self.own.astype(np.int32)

    def unsettled(self) -> np.ndarray:
        return self.mine & (self.spare > 0) & (self.price > 0)

    def step(self) -> None:
        """Move the prices until each node has a tight path to an end, and augment along those.

        An augmenting path ends at a node of the other side with spare capacity, or at one of this
        side whose price has fallen to 0, so that it can give up a match.
        """
        used = np.flatnonzero((self.flow > 0).take(self.order))
        used = used[np.argsort(self.own[used])]
        graph = self._paths_reversed(used)
        distance, onward = dijkstra(graph, indices=self.n, return_predecessors=True)
        self.price += np.where(self.mine, -distance[:-1], distance[:-1])
        self._augment(onward[:-1].astype(np.intp), used)

    def _paths_reversed(self, used: np.ndarray) -> csr_array:
        """Arcs from one extra node to the possible ends, and from there back along the paths.

        An edge is as long as its slack: the two prices less the gain. One that is in use can also
        be crossed the other way, at no cost.
        """
        price, ends = self.price, np.flatnonzero(self.mine | (self.spare > 0))
        slack = price.take(self.own)
        slack += price.take(self.other)
        slack -= self.gain
        arcs = [(self.own32, slack), (self.other[used], np.zeros(len(used)))]
        if self.mine[0]:  # this side's nodes come first, and so must the arcs that leave them
            arcs.reverse()
        heads, lengths = zip(*arcs, (ends, (price * self.mine)[ends]), strict=True)
        counts = self.degree + np.bincount(self.own[used], minlength=self.n + 1)
        counts[self.n] = len(ends)
        starts = np.concatenate([[0], counts.cumsum()], dtype=np.int32)
        parts = np.concatenate(lengths), np.concatenate(heads, dtype=np.int32), starts
        return csr_array(parts, shape=(self.n + 1, self.n + 1))

    def _augment(self, onward: np.ndarray, used: np.ndarray) -> None:
        """Push matches from the unsettled nodes along ``onward``, the next node towards an end."""
        starts = np.flatnonzero(self.unsettled())
        if not len(starts):
            return
        end_of = onward = np.where(onward == self.n, np.arange(self.n), onward)
        while ((further := end_of.take(end_of))[starts] != end_of[starts]).any():
            end_of = further  # pointer jumping: each pass doubles the stride
        edges = np.zeros(self.n, dtype=np.intp)  # the edge by which each node goes onward
        forward = np.flatnonzero(onward.take(self.own) == self.other)
        back = used[onward[self.other[used]] == self.own[used]]
        edges[self.own[forward]], edges[self.other[back]] = self.order[forward], self.order[back]

        edge, after = edges.data, onward.data
        flow, spare, mine = self.flow.data, self.spare.data, self.mine.data
        for start, end in zip(starts.tolist(), end_of[starts].tolist(), strict=True):
            if not (spare[end] or mine[end]):
                continue
            amount = spare[start] if mine[end] else min(spare[start], spare[end])
            gained, lost, node = [], [], start
            while node != end and amount:
                gained.append(edge[node])
                node = after[node]
                if node != end:
                    lost.append(step := edge[node])
                    if flow[step] < amount:
                        amount = flow[step]
                    node = after[node]
            if amount:
                for step in gained:
                    flow[step] += amount
                for step in lost:
                    flow[step] -= amount
                spare[start] -= amount
                spare[end] += amount if mine[end] else -amount
