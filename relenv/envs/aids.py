"""Aids to training: shaped rewards, and an end to episodes in which no mistake is left."""

import numbers
from typing import Any

import numpy as np

from ..support.checks import InputError, quote
from .batch import Batch
from .potential import exhausted, has_remaining_ceiling, remaining_ceiling


class AidedBatch(Batch):
    """Changes rewards and ends, but never the count of mistakes."""

    def __init__(self, *batch: Any, shaping: Any, stalling: Any, stop_early: Any) -> None:
        super().__init__(*batch)
        for name, flag in ("shaping", shaping), ("stop_early", stop_early):
            if not isinstance(flag, bool | np.bool_):
                raise InputError(f"{name} is {quote(flag)}; give True or False")
        if not (isinstance(stalling, numbers.Real) and 0 <= float(stalling) < np.inf):
            raise InputError(f"stalling is {quote(stalling)}; give a number from 0, such as 0.1")
        if shaping and not has_remaining_ceiling(self.setting):
            raise InputError(
                "shaping needs learn-relation at beta 0 without noise, "
                f"not {self.setting.learner} on {self.setting}; leave it out"
            )
        self.shaping, self.stalling, self.stop_early = shaping, float(stalling), stop_early
        self._potential = np.full(self.count, np.nan)  # not known until an episode's first step
        self._leads = np.zeros(self.count, np.int64)

    def begin(self, chosen: np.ndarray, *board: Any) -> None:
        super().begin(chosen, *board)
        self._potential[chosen] = np.nan

    def arrays(self) -> list[np.ndarray]:
        return [*super().arrays(), self._potential]

    def _step_checked(self, actions: np.ndarray) -> int:
        playing, episodes = ~self.finished(), self.episodes
        if self.shaping and len(new := np.flatnonzero(playing & np.isnan(self._potential))):
            self._potential[new] = remaining_ceiling(self, new)
        super()._step_checked(actions)
        rewards = episodes.reward[:, 0]
        rewards -= self.stalling * (1 - rewards) * playing
        if self.stop_early:
            spent = exhausted(self, self._leads)
            episodes.left[spent], episodes.game.mask[spent] = 0, False
        finished = self.finished()
        if self.shaping:
            after = np.zeros(self.count)
            after[~finished] = remaining_ceiling(self, np.flatnonzero(~finished))
            rewards[playing] += (after - self._potential)[playing]
            self._potential[:] = after
        return int(finished.sum())
