"""The environment that training steps: the public one, seen through the network's shortlist."""

from collections.abc import Iterable
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from relenv.envs.potential import has_remaining_ceiling

from .boards import Boards
from .inputs import INPUTS
from .network import Network
from .recipe import Recipe
from .shortlist import Screen
from .vec_env import NativeVecEnv


class RolloutVecEnv(NativeVecEnv):
    """Observes the candidates' inputs, so that PPO's updates need not describe a position again.

    It keeps the true mistakes of finished episodes in `scores`.
    """

    def __init__(
        self, boards: Boards, count: int, recipe: Recipe, network: Network, seed: int
    ) -> None:
        setting, self.boards, self.random = boards.setting, boards, np.random.default_rng(seed)
        id, keywords = setting.environment()
        shaping = recipe.shaping and has_remaining_ceiling(setting)
        keywords |= {"shaping": shaping, "stalling": recipe.stalling}
        keywords |= {"stop_early": recipe.stop_early, "observation": recipe.observation}
        native: Any = gymnasium.make_vec(id, count, **keywords)
        super().__init__(native)
        entries, game = setting.n * setting.m, (setting.n, setting.m, recipe.observation)
        self.network = network
        self.screen = Screen(count, *game, setting.adaptive, network.candidates)
        candidates = network.candidates or entries
        self.observation_space = spaces.Box(-np.inf, np.inf, (candidates + 1, len(INPUTS)))
        self.action_space = spaces.Discrete(2 * candidates)
        # Returns of about 1 at every size let one value head serve them all.
        self.scale = np.float32(4 / entries**0.5 if shaping else 3 / entries**0.75)
        self.scores: list[int] = []
        # First episodes are cut at staggered times, so that a rollout sees every phase of a game.
        self._cut = np.linspace(2, entries / 3 + 2, count)

    def reset(self) -> np.ndarray:
        self._begin(range(self.num_envs))
        return self._observe()

    def step_wait(self) -> VecEnvStepReturn:
        batch = self.batch
        batch.step(self.shortlist.take(self._actions))
        rewards, ended = batch.rewards().astype(np.float32) * self.scale, batch.finished()
        self.scores += batch.count_of("mistakes")[ended].tolist()
        ended |= batch.count_of("trials") >= self._cut
        self._cut[ended] = np.inf
        self._begin(np.flatnonzero(ended).tolist())
        return self._observe(), rewards, ended, [{}] * self.num_envs

    def env_method(self, method_name: str, *args: Any, **kwargs: Any) -> Any:
        if method_name == "action_masks":
            return self.shortlist.legal(self.batch.episodes.game.mask, np.arange(self.num_envs))
        return super().env_method(method_name, *args, **kwargs)

    def _begin(self, slots: Iterable[int]) -> None:
        for index in slots:
            self.batch.begin(np.array([index]), self.boards.draw(self.random))
            self.screen.seeds[index] = self.random.integers(2**31)

    def _observe(self) -> np.ndarray:
        self.shortlist = self.screen(self.batch.observations(), self.network.screening_rule())
        return self.shortlist.inputs
