"""Concentration steps for many subsets at once, as two matrix products a step.

Write ``y = (1, x)`` for a row with a one in front. A subset's *moment matrix* is the sum of
``y yᵀ`` over its rows, and two facts about it carry the whole search:

* its determinant is ``h`` times that of the subset's scatter, ``(h - 1) S``;
* a row's *leverage* ``yᵀ M⁻¹ y`` is ``1/h + D²/(h - 1)``, so it ranks rows as ``D`` does.

Both are linear in the products ``y[i] * y[j]``, which are therefore tabulated once.
A subset is a boolean mask over the rows. Leading axes hold separate data sets.
"""

from typing import NamedTuple

import numpy as np

from mahaedu.covariance.robust.subsets import RIDGE, Floats, Mask, smallest


class Products:
    """The pairwise products of rows of shape ``(..., n, p)``, whose scale should be near 1.

    ``fixed`` is the moment matrix of further rows that belong to every subset.
    """

    def __init__(self, rows: Floats, fixed: Floats | None = None) -> None:
        *sets, self.n, p = rows.shape
        self.size = p + 1
        y = np.ones((*sets, self.size, self.n))
        y[..., 1:, :] = rows.mT
        self.first, self.second = np.triu_indices(self.size)
        self.table = y[..., self.first, :]
        self.table *= y[..., self.second, :]
        self.fixed = fixed
        self.multiplicity = np.where(self.first == self.second, 1.0, 2.0)
        self.slot = np.empty((self.size, self.size), dtype=np.intp)
        self.slot[self.first, self.second] = np.arange(len(self.first))
        self.slot[self.second, self.first] = np.arange(len(self.first))

    def moments(self, subsets: Mask) -> Floats:
        """Moment matrices ``(..., k, p + 1, p + 1)`` of subsets ``(..., k, n)``."""
        sums = subsets.astype(float) @ self.table.mT
        diagonal = self.slot.diagonal()
        sums[..., diagonal] += RIDGE * (sums[..., diagonal] + 1)
        moments = sums.take(self.slot, axis=-1)
        return moments if self.fixed is None else moments + self.fixed

    def leverages(self, moments: Floats) -> Floats:
        """Each row's leverage ``(..., k, n)`` under each moment matrix."""
        inverses = np.linalg.inv(moments)
        # Rounding leaves an inverse slightly asymmetric. The mean of both triangles is more exact.
        both = inverses[..., self.first, self.second] + inverses[..., self.second, self.first]
        return (both * (self.multiplicity / 2)) @ self.table


class Subsets(NamedTuple):
    """Subsets ``(..., k, n)`` of one size, with their moment matrices."""

    masks: Mask
    moments: Floats

    def best(self, count: int) -> "Subsets":
        """The ``count`` with the least determinants, best first, copies of one another last."""
        log_dets = np.linalg.slogdet(self.moments).logabsdet
        order = np.argsort(log_dets, axis=-1, kind="stable")
        ranked = np.take_along_axis(log_dets, order, axis=-1)
        is_copy = np.diff(ranked, axis=-1, prepend=-np.inf) < 1e-12
        distinct_first = np.argsort(is_copy, axis=-1, kind="stable")[..., :count]
        chosen = np.take_along_axis(order, distinct_first, axis=-1)
        where = (*np.indices(chosen.shape, sparse=True)[:-1], chosen)
        return Subsets(self.masks[where], self.moments[where])


def nearest(products: Products, moments: Floats, h: int) -> Subsets:
    """One concentration step: the ``h`` rows nearest to each estimate."""
    subsets = smallest(products.leverages(moments), h)
    return Subsets(subsets, products.moments(subsets))


def concentrate(
    products: Products, found: Subsets, h: int, steps: int, *, held_out: bool = False
) -> Subsets:
    """Take concentration steps until no subset changes, or ``steps`` are done.

    A member of a subset pulls the estimate towards itself, which keeps it in and stalls plain
    steps early. With ``held_out`` each member is judged by the leverage ``a / (1 - a)`` that
    it would have from outside. Such steps reach lower determinants but need not settle.
    """
    for _ in range(steps):
        leverages = products.leverages(found.moments)
        if held_out:
            leverages /= np.maximum(1 - leverages * found.masks, RIDGE)
        subsets = smallest(leverages, h)
        if np.array_equal(subsets, found.masks):
            break
        found = Subsets(subsets, products.moments(subsets))
    return found
