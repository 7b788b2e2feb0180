"""The heaviest matching in a sparse graph with capacities, with the dual prices that prove it.

Each node has a price of 0 or more, and the two prices of an edge add up to at least its gain. A
matching is the heaviest if it uses only tight edges, whose prices add up to exactly the gain, and
fills every node that has a positive price. Gains and prices are whole numbers, so "exactly" holds.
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
        ends = np.hstack([self.ends, ends])
        kept = np.unique(ends[0] * len(self.price) + ends[1], return_index=True)[1]
        self.flow = np.concatenate([self.flow, np.zeros(len(gain), dtype=np.intp)])[kept]
        self.ends, self.gain = ends[:, kept], np.concatenate([self.gain, gain])[kept]
        np.maximum.at(self.price, self.ends[0], self.gain - self.price[self.ends[1]])
        dropped = np.flatnonzero((self.flow > 0) & (self.price[self.ends].sum(axis=0) > self.gain))
        for side in self.ends:
            np.add.at(self.spare, side[dropped], self.flow[dropped])
        self.flow[dropped] = 0

    def solve(self, *, rounds: float = np.inf) -> int:
        """Make the matching the heaviest, with the right-hand prices as low as they can be.

        Return how many left nodes are still unsettled: none, unless the ``rounds`` ran out.
        """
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
        self.keys = other * self.n + own
        self.order = np.argsort(self.keys)
        self.keys, self.gain = self.keys[self.order], gain[self.order]
        self.own, self.other = own[self.order], other[self.order]

    def unsettled(self) -> np.ndarray:
        return self.mine & (self.spare > 0) & (self.price > 0)

    def step(self) -> None:
        """Move the prices until each node has a tight path to an exit, and use what paths fit.

        An exit is a node of the other side with spare capacity, or one of this side whose price
        has fallen to 0, so that it can give up a match.
        """
        distance, onward = dijkstra(
            self._paths_reversed(), indices=self.n, return_predecessors=True
        )
        self.price += np.where(self.mine, -distance[:-1], distance[:-1])
        self._augment(onward[:-1].astype(np.intp))

    def _paths_reversed(self) -> csr_array:
        """Arcs from one extra node to the exits, and from there back along alternating paths."""
        n, price = self.n, self.price
        used = np.flatnonzero(self.flow[self.order])
        exits = np.flatnonzero(self.mine | (self.spare > 0))
        tails = np.concatenate([self.other, self.own[used], np.full(len(exits), n)])
        heads = np.concatenate([self.own, self.other[used], exits])
        slack = price[self.own] + price[self.other] - self.gain
        lengths = np.concatenate([slack, np.zeros(len(used)), (price * self.mine)[exits]])
        return csr_array((lengths, (tails, heads)), shape=(n + 1, n + 1))

    def _augment(self, onward: np.ndarray) -> None:
        """Push matches from the unsettled nodes along ``onward``, the next node to an exit."""
        nodes = np.arange(self.n)
        exit_of = onward = np.where(onward == self.n, nodes, onward)
        while not np.array_equal(exit_of, further := exit_of[exit_of]):
            exit_of = further
        keys = np.where(self.mine, onward * self.n + nodes, nodes * self.n + onward)
        edge = self.order.take(self.keys.searchsorted(keys), mode="clip").data
        flow, spare, mine, after = self.flow.data, self.spare.data, self.mine.data, onward.data
        starts = np.flatnonzero(self.unsettled())
        closed = set()
        for start, end in zip(starts.tolist(), exit_of[starts].tolist(), strict=True):
            if end in closed:
                continue
            amount = spare[start] if mine[end] else min(spare[start], spare[end])
            path, node = [], start
            while node != end and amount:
                path.append(edge[node])
                if not mine[node]:
                    amount = min(amount, flow[edge[node]])
                node = after[node]
            for step in path[::2]:
                flow[step] += amount
            for step in path[1::2]:
                flow[step] -= amount
            spare[start] -= amount
            spare[end] += amount if mine[end] else -amount
            if not mine[end] and not spare[end]:
                closed.add(end)
