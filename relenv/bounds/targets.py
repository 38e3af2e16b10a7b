"""Choose a certificate with a target of its own for each edge, by gradient descent.

The costs are `F @ F.T` for a matrix F of positive factors, which keeps them positive semidefinite.
The amount of work depends on the size of the matrix alone.
"""

from fractions import Fraction

import numpy as np

from ..relations.relation import Matrix
from . import columns
from .certificates import Certificate, reachable_edge_terms
from .columns import Floats
from .line_search import minimise

MAX_ROWS = 512
MAX_WORK = 2**31  # rows squared times columns, which any matrix of 128 rows is within
SAMPLE = 512  # the most columns that the descent plays


def can_optimize(n: int, m: int) -> bool:
    """Whether a matrix has edges, and is small enough for free targets."""
    return 1 < n <= MAX_ROWS and n * n * m <= MAX_WORK


def target_certificate(matrix: Matrix, beta: Fraction) -> Certificate:
    """The best certificate found with free targets, for a matrix that `can_optimize` accepts."""
    signs, _ = columns.mixed_columns(matrix)
    up, down = columns.log_factors(beta)
    distances = columns.distances(signs).astype(float)
    factors = _descend(signs, distances, up, down / up)
    pairs = np.triu_indices(len(signs), 1)
    costs = (factors @ factors.T)[pairs]

    def edge_total(price: float) -> float:
        terms = reachable_edge_terms(costs * price / up, distances[pairs], up, down)
        return float(len(costs) + terms.sum()) / price

    even = up / costs.mean()  # the price at which the targets average 1
    price = float(minimise(edge_total, even / 2, even * 2)[1])
    factors = (factors * np.sqrt(price / up)).round(5)
    return {"kind": "targets", "beta": str(beta), "price": price, "factors": factors.tolist()}


def _descend(signs: Matrix, distances: Floats, up: float, ratio: float) -> Floats:
    """Factors whose costs give a low bound, from Adam's steps on their logarithms."""
    n, m = signs.shape
    exact = columns.few_sets(signs)
    sample = signs[:, np.random.default_rng(0).permutation(m)[:SAMPLE]]
    zeros, ones, width = sample < 0, sample > 0, max(sample.shape[1], 1)
    work = 256 * width * 2**n if exact else n * n * (4 * n + 16 * width)
    steps = min(max(2**35 // work, 40), 128)

    # Start with low costs, and only between rows that are much nearer than the average.
    nearness = np.exp(-6 * distances / max(float(distances.mean()), 1)) + 1e-5
    logs = np.log(nearness / nearness.sum(axis=1, keepdims=True) / 2)
    mean, square = np.zeros((2, n, n))
    erring: Floats = np.zeros(sample.shape)
    for step in range(steps):
        factors = np.exp(logs)
        costs = factors @ factors.T
        rough = costs.astype(np.float32)
        if exact:
            erring = _best_sets(sample, rough, ratio)
        else:
            rewards = columns.rewards(sample, rough, columns.opposing_costs(sample, rough))
            erring = columns.relaxed_mistakes(rough, rewards, erring, rounds=10)

        # The bound's slope in a cost is ln(target / weight) / G, for the weight that these
        # mistakes would leave on the edge. A disagreeing pair without a mistake is spared.
        agreeing = np.hstack([erring * zeros, erring * ones])
        spared = ((1 - erring) * zeros) @ ((1 - erring) * ones).T * (ratio if exact else 1)
        raised = m / width * (agreeing @ agreeing.T + spared + spared.T) - ratio * distances
        slope = np.log(costs * n * (n - 1) / (costs.sum() - costs.trace())) / up - raised
        np.fill_diagonal(slope, m / width * (erring * (1 - erring)).sum(axis=1))

        gradient = slope @ factors * factors
        mean += 0.2 * (gradient - mean)
        square += 0.05 * (gradient**2 - square)
        deviation = np.sqrt(square / (1 - 0.95 ** (step + 1))) + 1e-8
        logs = np.clip(logs - 0.3 * (1 - step / steps) ** 2 * mean / deviation, -12, 4)
    return np.exp(logs)


def _best_sets(signs: Matrix, costs: Floats, ratio: float) -> Floats:
    """Mark the set of mistakes that gains the most in each column, if any order were possible."""
    n, m = signs.shape
    agreement = signs.T[:, :, None] * signs.T[:, None, :]
    pairs = np.triu(costs, 1) * np.where(agreement < 0, np.float32(ratio), agreement)
    rewards = ((signs != 0) + ratio * columns.opposing_costs(signs, costs)).T
    # A set is a set of upper rows and one of lower rows, and one product pairs them all.
    upper, lower = slice(n // 2), slice(n // 2, n)
    above, below = columns.members(n // 2), columns.members(n - n // 2)
    gains = above @ -pairs[:, upper, lower] @ below.T
    for sets, half, axis in (above, upper, 2), (below, lower, 1):
        own = ((rewards[:, None, half] - sets @ pairs[:, half, half]) * sets).sum(axis=2)
        gains += np.expand_dims(own, axis)
    first, second = np.divmod(gains.reshape(m, 2**n).argmax(axis=1), len(below))
    return np.hstack([above[first], below[second]]).T
