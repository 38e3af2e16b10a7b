"""Proven mistake bounds, each reported only where its conditions hold."""

from .facts import Bound, Facts
from .report import LOWER_SOURCE, Bounds, mistake_bounds
from .row_votes import cons_majority_bounds, learn_relation_bounds

__all__ = [
    "LOWER_SOURCE",
    "Bound",
    "Bounds",
    "Facts",
    "cons_majority_bounds",
    "learn_relation_bounds",
    "mistake_bounds",
]
