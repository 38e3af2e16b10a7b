"""The integer ceilings: every mistake costs weight, and there is only so much weight to spend."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from math import comb, log2

import numpy as np
from numpy.typing import NDArray

from ..relations.partitions import as_signs, segment_margins
from ..relations.relation import Matrix, Types
from ..support.jit import jit
from .columns import distances
from .formulas import closed_form, floored

LEVELS = 64  # an edge of weight 2^d is at level d
Offer = tuple[int, int]  # a cost, and how many mistakes are to be had at it
# For each force, the mixed columns in which a type has more zeros than that, and more ones.
Supply = tuple[tuple[int, int], ...]


def size_ceiling(n: int, m: int, k: int) -> int:
    """Learn-Relation, beta = 0, any matrix with at most k <= min(n, 2^m) types."""
    return min(
        pair_ceiling(n, m, k),
        _buy(m, k, 2, comb(n, 2)),
        floored(closed_form(n, m, k, log2(k))),
    )


def pair_ceiling(n: int, m: int, k: int) -> int:
    """As `size_ceiling`, from pairs of different types alone; holds for ConsMajorityPredict too."""
    rows, larger = divmod(n, k)
    inner = larger * comb(rows + 1, 2) + (k - larger) * comb(rows, 2)
    return min(n * m, _buy(m, k, 1, comb(n, 2) - inner))


def matrix_ceiling(matrix: Matrix, types: Types) -> int:
    """Learn-Relation, beta = 0, this matrix; `types` is a partition of it without noise."""
    return _matrix_ceiling(matrix, types, _weight_offers)


def matrix_pair_ceiling(matrix: Matrix, types: Types) -> int:
    """ConsMajorityPredict, this matrix; `types` is a partition of it without noise."""
    return _matrix_ceiling(matrix, types, _pair_offers)


def _matrix_ceiling(
    matrix: Matrix, types: Types, offers_of: Callable[[Supply], Iterator[Offer]]
) -> int:
    """The most mistakes that the pairs of rows that differ can pay for."""
    signs, sizes = as_signs(matrix), np.bincount(types).tolist()
    # Without noise, a margin is a type's number of entries in a column, signed by their bit.
    margins = segment_margins(signs, types)
    has_zero, has_one = (margins < 0).any(axis=0), (margins > 0).any(axis=0)
    free = int(np.count_nonzero(margins[:, ~has_one]))
    mixed = margins.compress(has_zero & has_one, axis=1)
    supplies = Counter(map(_supply, mixed, sizes, strict=True))

    def offers(supply: Supply) -> Iterator[Offer]:
        return ((cost, left * supplies[supply]) for cost, left in offers_of(supply))

    if signs.all():
        budget = comb(len(matrix), 2) - sum(comb(size, 2) for size in sizes)
    else:
        budget = int(np.count_nonzero(distances(signs))) // 2
    return free + _spend(heapq.merge(*map(offers, supplies)), budget)


def _supply(margins: NDArray[np.int16], size: int) -> Supply:
    """The supply of a type with `size` rows, from its margins in the mixed columns."""
    columns = np.bincount(margins + size, minlength=2 * size + 1)
    zeros, ones = columns[:size].cumsum()[::-1], columns[:size:-1].cumsum()[::-1]
    return tuple(zip(zeros.tolist(), ones.tolist(), strict=True))


def _spend(offers: Iterable[Offer], budget: int) -> int:
    """Count the mistakes bought, in the order offered, before one costs more than is left."""
    bought = 0
    for cost, supply in offers:
        if cost * supply > budget:
            return bought + budget // cost
        bought += supply
        budget -= cost * supply
    return bought


def _buy(m: int, k: int, price: int, budget: int) -> int:
    """The most mistakes within the budget, at `price` per unit of force and 1 per missed one."""
    if k == 1:
        return m
    column = 1 + (k - 1) * price  # to open it, and for its k - 1 cheapest mistakes
    opened, left = divmod(budget, column)
    if opened < m:
        return k * m + opened * (k - 1) + max(left - 1, 0) // price
    offers = (
        offer
        for force in count(1)
        for offer in ((price * force + 1, m), (price * (force + 1), (k - 1) * m))
    )
    return k * m + (k - 1) * m + _spend(offers, budget - m * column)


def _pair_offers(supply: Supply) -> Iterator[Offer]:
    """A type's mistakes, cheapest first, at the number of pairs that each makes inconsistent."""
    for force, columns in enumerate(supply):
        for bit, left in enumerate(columns):
            yield force + bit, left


def _weight_offers(supply: Supply) -> Iterator[Offer]:
    """A type's mistakes, cheapest first, at the weight that each destroys or moves inside it."""
    edges = comb(len(supply), 2)
    yield from enumerate(supply[0])
    doublings = 0
    for force, columns in enumerate(supply[1:], 1):
        for bit, left in enumerate(columns):
            while left:
                # Doublings go round the inner edges, and cost twice as much on each lap.
                lap, done = divmod(doublings, edges)
                overrun = max(done + force - edges, 0)
                run = 1 if overrun else min(left, (edges - done) // force)
                yield bit + ((force + overrun) << lap), run
                doublings += run * force
                left -= run


@jit
def buy_cheapest(
    budget: int, offers: np.ndarray, levels: np.ndarray, places: np.ndarray, prices: np.ndarray
) -> float:
    """`matrix_ceiling`'s count from mid-game, as a kernel: training needs it at every step.

    `offers[t, 2 * force + bit]` counts type t's possible mistakes, and `levels[t, d]` its edges of
    weight 2^d. Both are used up, and the last two arrays are scratch. Returns how many of the
    cheapest mistakes the budget pays for, with the fraction of one more.
    """
    places[:] = 0
    for t in range(len(offers)):
        prices[t] = _next_price(offers[t], levels[t], places[t:])
    bought = 0
    while True:
        t = 0
        for other in range(len(prices)):
            t = other if prices[other] < prices[t] else t
        if prices[t] > budget:
            return bought + budget / prices[t]
        budget -= prices[t]
        bought += 1
        prices[t] = _next_price(offers[t], levels[t], places[t:])


@jit
def _next_price(offers: np.ndarray, levels: np.ndarray, place: np.ndarray) -> int:
    """Take a type's next offer, doubling its lightest edges, and return what that costs."""
    while offers[place[0]] == 0:
        if place[0] == len(offers) - 1:
            return 2**60
        place[0] += 1
    offers[place[0]] -= 1
    doublings, price, level = place[0] >> 1, place[0] & 1, 0
    while doublings and level < LEVELS // 2:
        taken = min(doublings, levels[level])
        levels[level] -= taken
        levels[level + 1] += taken
        price += taken << level
        doublings -= taken
        level += 1
    return price
