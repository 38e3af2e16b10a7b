"""Bringing weights and counts into a range that suits a network, all in single precision."""

import numpy as np

from relenv.support.jit import jit

ZERO, HALF, ONE, TWO, NO_OFFER = map(np.float32, (0, 0.5, 1, 2, 1e9))


@jit
def unsquash(value: np.float32) -> np.float32:
    """The weight or the count that an observation's value stands for."""
    return value / max(ONE - value, np.float32(1e-6))


@jit
def level(value: np.float32) -> np.float32:
    """Fine steps among small amounts, and a limit that large boards cannot leave."""
    return np.float32(3) * value / (np.float32(4) + value)


@jit
def amount(units: np.float32) -> np.float32:
    """Nearly in proportion up to several units, so that sums of these can act as prices."""
    return np.float32(6) * units / (np.float32(20) + abs(units))


@jit
def root(value: np.float32) -> np.float32:
    return np.sqrt(max(value, ZERO))


@jit
def clip(value: np.float32, most: int) -> np.float32:
    return min(max(value, ZERO), np.float32(most))
