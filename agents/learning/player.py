"""A network at a batch of games: what it makes of their positions."""

from typing import Any

import numpy as np
import torch

from relenv.envs.batch import Batch
from relenv.envs.potential import exhausted
from relenv.games.episode import Episode
from relenv.games.illegal import RAISE
from relenv.support.jit import jit, slot

from .network import Network
from .shortlist import Screen, Shortlist


class Player:
    """`rules` starts as the network's linear rule. It may be replaced by one for each slot."""

    def __init__(self, network: Network, batch: Batch) -> None:
        self.network, self.batch, self.rules = network, batch, network.screening_rule()
        game = batch.setting.n, batch.setting.m, batch.observation, batch.setting.adaptive
        self.screen = Screen(batch.count, *game, network.candidates)
        self._leads = np.zeros(batch.count, np.int64)

    def spent(self) -> np.ndarray:
        """The slots in which no mistake is possible, so that every order scores the same."""
        return exhausted(self.batch, self._leads)

    def judge(self, slots: np.ndarray) -> tuple[Shortlist, np.ndarray]:
        """Those slots' candidates, and the scores of their actions: -inf for an illegal one."""
        episodes, setting = self.batch.episodes, self.batch.setting
        found = self.screen(self.batch.observations(), self.rules, slots)
        scores = found.scores
        if self.network.score.any():  # until PPO has run, the layers add nothing
            with torch.inference_mode():
                inputs = torch.from_numpy(found.inputs).to(self.network.score.device)
                scores = scores + self.network.refine(inputs, setting.n, setting.m)[0].cpu().numpy()
        return found, np.where(found.legal(episodes.game.mask, slots), scores, -np.inf)


def finish(batch: Batch, chosen: np.ndarray) -> None:
    """Show all that is hidden in the slots that these booleans choose."""
    _finish(batch.learners, batch.episodes, chosen)


@jit
def _finish(learners: Any, episodes: Episode, chosen: np.ndarray) -> None:
    for index in range(len(chosen)):
        episode = slot(episodes, index)
        for action in range(len(episode.game.mask) if chosen[index] and episode.left[0] else 0):
            if episode.game.mask[action]:
                episode.act(slot(learners, index), action, RAISE)
