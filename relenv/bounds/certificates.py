"""From a certificate to the ceiling that it proves for Learn-Relation at 0 < beta < 1.

Every certificate proves some ceiling, so the code that chooses one needs no trust. Each ceiling
that is reported was computed here. docs/theory.md has the format and the proofs.
"""

from collections.abc import Mapping
from math import comb, expm1, floor
from typing import Any

import numpy as np

from ..relations.relation import MISSING, Matrix, as_array, as_relation, as_types
from ..support.checks import InputError, check_beta, check_choice, check_int, check_size, quote
from . import columns
from .columns import Floats

Certificate = dict[str, Any]

KEYS = {
    "blocks": ("beta", "price", "types", "targets"),
    "size": ("beta", "price", "n", "m", "k", "noise", "charge", "targets"),
    "targets": ("beta", "price", "factors"),
}
LARGEST = 1e50  # of a certificate's numbers, so that nothing overflows
MARGIN = 2**-32  # for rounding, as a share of the size of all terms
NEAR = 4  # the greatest distance between two rows at which their possible weights are listed


def check_certificate(matrix: Any, certificate: Mapping[str, Any]) -> int:
    """Recompute the ceiling that a certificate proves.

    Args:
        matrix: The matrix that the ceiling is for, or None for the certificate of a size.
        certificate: One of `Bounds.certificates`. A malformed one raises `InputError`.

    Returns:
        A bound on Learn-Relation's mistakes in every order, at the certificate's beta.

    Examples:
        >>> import relenv
        >>> blocks = dict(kind="blocks", beta="1/4", price=1, types=[0, 0, 0], targets=[1])
        >>> relenv.check_certificate(["0011", "0011", "0010"], blocks)
        6
    """
    if not isinstance(certificate, Mapping):
        raise InputError(f"the certificate is {quote(certificate)}; give one of `certificates`")
    kind = check_choice("the certificate's kind", certificate.get("kind"), KEYS)
    if lacking := [key for key in KEYS[kind] if key not in certificate]:
        raise InputError(f"the certificate lacks {', '.join(lacking)}; give the whole of it")
    beta, price = check_beta(certificate["beta"]), float(_numbers(certificate, "price", ()))
    if beta == 0 or price < 1 / LARGEST:
        raise InputError(f"a certificate needs a beta above 0 and a price of {1 / LARGEST} or more")
    if (kind == "size") != (matrix is None):
        raise InputError("give None with the certificate of a size, and the matrix with any other")
    up, down = columns.log_factors(beta)

    if matrix is None:
        n, m = check_size(certificate["n"], certificate["m"])
        entries = n * m
        total, scale = _size(n, m, certificate, price, up, down)
    else:
        bits = as_relation(matrix).matrix
        n, entries = len(bits), int(np.count_nonzero(bits != MISSING))
        signs, unmixed = columns.mixed_columns(bits)
        add_up = _blocks if kind == "blocks" else _targets
        total, scale = add_up(signs, certificate, price, up, down)
        total += unmixed
    budget = comb(n, 2) / price
    return min(floor(budget + total + MARGIN * (entries + budget + scale)), entries)


def edge_terms(targets: Any) -> Floats:
    """For each target u, the greatest `u * ln(w) - w` over all weights w."""
    return targets * (np.log(np.maximum(targets, 1e-300)) - 1)


def reachable_edge_terms(targets: Floats, distances: Floats, up: float, down: float) -> Floats:
    """As `edge_terms`, over only the weights that rows at these distances can reach."""
    terms, near = edge_terms(targets), distances <= NEAR
    u, lowered = targets[near], down * np.minimum(np.arange(NEAR + 1)[:, None], distances[near])
    # One more raise pays while the weight is below u * up / (e^up - 1).
    raises = np.ceil((np.log(np.maximum(u, 1e-300) * up / expm1(up)) + lowered) / up)
    logarithms = up * np.maximum(raises, 0) - lowered
    terms[near] = (u * logarithms - np.exp(logarithms)).max(axis=0)
    return terms


def best_split(sizes: Any, worths: Floats, k: int) -> float:
    """At least the total worth of k clusters; `sizes` rises from 0 to all their rows."""
    mean = sizes[-1] / k
    small, large = sizes <= mean, sizes >= mean
    below, above = sizes[small, None], sizes[large]
    share = (mean - below) / np.maximum(above - below, 1)
    return k * float(((1 - share) * worths[small, None] + share * worths[large]).max())


# Each function below returns its sum of edge terms and gains, and a limit on the terms' size.


def _blocks(
    signs: Matrix, certificate: Mapping[str, Any], price: float, up: float, down: float
) -> tuple[float, float]:
    types = as_types(certificate["types"], len(signs))
    sizes = np.bincount(types)
    targets = _numbers(certificate, "targets", sizes.shape)
    edges, costs = sizes * (sizes - 1) / 2, targets[:, None] * up / price
    total = (edges * edge_terms(targets)).sum() / price
    for chunk in columns.column_chunks(signs[np.argsort(types)]):
        counts = np.add.reduceat([chunk < 0, chunk > 0], sizes.cumsum() - sizes, axis=1, dtype=int)
        total += columns.block_gain(counts.max(axis=0), counts.min(axis=0), costs, down / up).sum()
    return float(total), float((edges * _scale(targets, signs.shape[1], down)).sum() / price)


def _size(
    n: int, m: int, certificate: Mapping[str, Any], price: float, up: float, down: float
) -> tuple[float, float]:
    k, noise = (
        check_int("k", certificate["k"], 1, n),
        check_int("noise", certificate["noise"], 0, n * m),
    )
    charge = float(_numbers(certificate, "charge", ()))
    targets = _numbers(certificate, "targets", (n,))
    sizes, worths = np.arange(n + 1), np.zeros(n + 1)
    edges = sizes[1:] * sizes[:-1] / 2
    for size, target in enumerate(targets, 1):
        minority = np.arange(size // 2 + 1)
        gains = columns.block_gain(size - minority, minority, target * up / price, down / up)
        worths[size] = m * (gains - charge * minority).max()
    worths[1:] += edges * edge_terms(targets) / price
    # A cluster of s rows has a share of at most n / s in the split.
    scale = n * (edges * _scale(targets, m, down) / sizes[1:]).max() / price
    return charge * noise + best_split(sizes, worths, k), charge * noise + scale


def _targets(
    signs: Matrix, certificate: Mapping[str, Any], price: float, up: float, down: float
) -> tuple[float, float]:
    n, m = signs.shape
    factors = _numbers(certificate, "factors", (n, n))
    targets, pairs = factors @ factors.T, np.triu_indices(n, 1)
    distances = columns.distances(signs)[pairs].astype(float)
    total = reachable_edge_terms(targets[pairs], distances, up, down).sum() / price
    costs, rounds = targets * up / price, min(max(2**34 // (n * (n + 128) * m + 1), 8), 300)
    for chunk in columns.column_chunks(signs):
        if columns.few_sets(signs):
            total += columns.exact_gains(chunk, costs, down / up).sum()
        else:
            total += columns.convex_gains(chunk, costs, down / up, rounds).sum()
    return float(total), float(_scale(targets, m, down).sum() / price)


def _scale(targets: Floats, m: int, down: float) -> Floats:
    """The size of an edge's term and of its progress in all columns, up to a small factor."""
    return abs(edge_terms(targets)) + targets * (1 + m * down)


def _numbers(certificate: Mapping[str, Any], key: str, shape: tuple[int, ...]) -> Floats:
    values = as_array(certificate[key])
    numeric = values.shape == shape and values.dtype.kind in "iuf"
    if not numeric or not ((values >= 0) & (values <= LARGEST)).all():
        raise InputError(
            f"the certificate has {key} {quote(certificate[key])}; "
            f"give {' x '.join(map(str, shape)) or 1} of the numbers from 0 to {LARGEST}"
        )
    return values.astype(float)
