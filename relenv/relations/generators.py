"""Random matrices with planted types: those of the environments, and the paper's allergist."""

import numpy as np

from ..support.checks import check_int, check_size
from ..support.jit import assign, jit
from ..support.rng import Rng, below, word
from .relation import Relation

REACTION_RATE = 0.35  # the chance that an allergy type reacts to an allergen


def allergist(
    patients: int = 60, allergens: int = 40, k: int = 3, noise: int = 24, seed: int = 0
) -> Relation:
    """Draw a matrix of patients and allergens, in which the patients have k allergy types.

    Args:
        patients: The number of rows.
        allergens: The number of columns.
        k: The number of allergy types.
        noise: How many entries are then flipped, as individual deviations.
        seed: The same seed gives the same matrix.

    Returns:
        A relation whose `types` is the planted partition, which has a noise of at most `noise`.

    Examples:
        >>> import relenv
        >>> clinic = relenv.allergist(patients=6, allergens=4, k=2, noise=1)
        >>> clinic.row_names[0], relenv.partition_noise(clinic, clinic.types)
        ('patient 1', 1)
    """
    n, m = check_size(patients, allergens)
    k, noise = check_int("k", k, 1, n), check_int("noise", noise, 0, n * m)
    rng = np.random.default_rng(check_int("seed", seed))
    profiles = (rng.random((k, m), np.float32) < REACTION_RATE).astype(np.int8)
    types = rng.permutation(np.arange(n, dtype=np.int32) % k)
    matrix = profiles[types]
    matrix.reshape(-1)[rng.choice(n * m, noise, replace=False)] ^= 1
    return Relation(
        matrix,
        row_names=tuple(f"patient {i + 1}" for i in range(n)),
        column_names=tuple(f"allergen {j + 1}" for j in range(m)),
        types=types,
    )


@jit
def draw(
    rng: Rng, matrix: np.ndarray, types: np.ndarray, templates: np.ndarray, noise: int
) -> None:
    """Overwrite the arrays: distinct uniform templates, each used, then `noise` flipped entries."""
    (n, m), k = matrix.shape, len(templates)
    drawn = 0
    while drawn < k:
        bits = np.uint64(0)
        for j in range(m):
            bits = word(rng) if j % 64 == 0 else bits >> np.uint64(1)
            templates[drawn, j] = bits & np.uint64(1)
        drawn += _is_new(templates, drawn)
    for i in range(n):  # an inside-out shuffle
        place = below(rng, i + 1)
        types[i] = types[place]
        types[place] = i if i < k else below(rng, k)
    for i in range(n):
        assign(matrix[i], templates[types[i]])
    while noise:
        i, j = below(rng, n), below(rng, m)
        if matrix[i, j] == templates[types[i], j]:
            matrix[i, j] ^= 1
            noise -= 1


@jit
def _is_new(templates: np.ndarray, row: int) -> bool:
    m = templates.shape[1]
    for other in range(row):
        j = 0
        while j < m and templates[other, j] == templates[row, j]:
            j += 1
        if j == m:
            return False
    return True
