"""Working out the "features" from an observation that says less."""

import numpy as np

from relenv.envs.features import Feature
from relenv.envs.observations import split_observation
from relenv.learners.trial import predicts_one


def as_features(observations: np.ndarray, name: str, n: int, m: int, undecided: bool) -> np.ndarray:
    """From a batch of flat observations. The types are the sets of rows that nowhere differ.

    An entry without a bit is hidden if `undecided` is set, and otherwise missing.
    """
    parts, count = split_observation(observations, n, m, name), len(observations)
    bit, shown = parts["bits"], parts["shown"]
    signs, others = bit * shown, 1 - np.eye(n, dtype=np.float32)
    if "edges" in parts:
        edges = np.zeros((count, n, n), np.float32)
        rows, columns = np.tril_indices(n, -1)
        weights = parts["edges"] / np.maximum(1 - parts["edges"], 1e-6)
        edges[:, rows, columns] = edges[:, columns, rows] = weights
    elif "mistakes" in parts:
        # A guess at the edges: cut where two rows differ in a column in which one of them erred.
        clashes = parts["mistakes"] @ shown.mT - (parts["mistakes"] * signs) @ signs.mT
        edges = (clashes + clashes.mT == 0) * others
    else:
        edges = np.broadcast_to(others, (count, n, n))
    margin, total, hidden = edges @ signs, edges @ shown, (1 if undecided else abs(bit)) - shown
    slack = 1e-4 * total + 1e-9  # the weights are rounded, and a tie must stay one
    prediction = np.where(predicts_one(margin + slack), hidden, -hidden)
    entries = Feature(
        hidden,
        bit,
        prediction,
        mistake=hidden * (prediction != bit),
        for_=hidden * _squash((total + abs(margin)) / 2),
        against=hidden * _squash(np.maximum(total - abs(margin), 0) / 2),
        force=np.zeros_like(bit),  # the inputs count it themselves
        noise=np.zeros_like(bit),
    )
    same_type = (abs(bit) @ abs(bit).mT == bit @ bit.mT) * others
    flat = np.stack(entries, axis=-1), _squash(edges), same_type
    return np.concatenate([part.reshape(count, -1) for part in flat], axis=1)


def _squash(amounts: np.ndarray) -> np.ndarray:
    return amounts / (1 + amounts)
