"""Resumable grids of evaluations, on this machine or on a Ray cluster."""

from .grid import read_grid
from .run import Sweep, sweep

__all__ = ["Sweep", "read_grid", "sweep"]
