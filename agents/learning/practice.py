"""The environment as training sees it: shaped, and ended once no mistake is possible."""

from __future__ import annotations

import numpy as np

from relenv.envs.vector import MatrixVectorEnv

from ..vec_env import NativeVecEnv
from .outlook import has_remaining_ceiling, remaining_ceiling, spent


class PracticeEnv(NativeVecEnv):
    """Rewards differ from the game's by a potential and a scale, so the best policy is the same.

    With the remaining ceiling as the potential, a move is charged at once for what it wastes.
    """

    def __init__(self, native: MatrixVectorEnv, shaping: bool, stop_early: bool) -> None:
        super().__init__(native)
        setting = self.batch.setting
        self.shaping, self.stop_early = shaping and has_remaining_ceiling(setting), stop_early
        # Returns of about 1 at every size let one value head serve them all.
        entries = setting.n * setting.m
        self.scale = 4 / entries**0.5 if self.shaping else 3 / entries**0.75
        self.scores: list[int] = []  # the true mistakes of finished episodes
        self._before = np.zeros(self.num_envs)

    def step_async(self, actions: np.ndarray) -> None:
        super().step_async(actions)
        if self.shaping:
            self._before = remaining_ceiling(self.batch)

    def score(self) -> tuple[np.ndarray, np.ndarray]:
        rewards, ended = super().score()
        if self.stop_early:
            ended |= spent(self.batch)
        if self.shaping:
            rewards += remaining_ceiling(self.batch) * ~ended - self._before
        self.scores += self.batch.episodes.mistakes[ended, 0].tolist()
        return rewards * np.float32(self.scale), ended
