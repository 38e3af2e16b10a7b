"""Improving a whole network with sb3-contrib's MaskablePPO."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.logger import Logger

from relenv.games.setting import Setting

from .boards import Boards
from .inputs import INPUTS
from .network import Network
from .policy import ShortlistPolicy
from .recipe import Recipe
from .rollouts import RolloutVecEnv

_ROLLOUT_BYTES = 2**28
_BATCH_FOOTPRINT = 2**19  # environments * n * (n + m), so that one step of them all is short
_MINIBATCH_ENTRIES = 2**17  # the activations of one minibatch then take under 1 GB
_ROLLOUT_FIELDS = (
    "observations", "actions", "values", "log_probs", "advantages", "returns", "action_masks"
)  # fmt: skip


class Ppo:
    """A model for one kind of boards. Those of a run share the network and the optimizer."""

    def __init__(
        self, network: Network, boards: Boards, recipe: Recipe, seed: int, optimizer: Any
    ) -> None:
        setting, self.left = boards.setting, 1.0
        # PPO cannot see what the rule keeps off the shortlist, and so spoils one that has evolved.
        network.direct.requires_grad_(recipe.evolution == 0)
        envs, rollout, minibatch = rollout_shape(setting, recipe)
        self.env = env = RolloutVecEnv(boards, envs, recipe, network, seed)
        env.reset()
        env.step(get_action_masks(env).argmax(axis=1))  # compile before the clock starts
        model: Any = MaskablePPO(
            ShortlistPolicy,
            env,
            learning_rate=lambda _: recipe.learning_rate * (self.left + 0.01),
            n_steps=rollout,
            batch_size=minibatch,
            n_epochs=recipe.epochs,
            gamma=1,
            gae_lambda=recipe.gae_lambda,
            ent_coef=recipe.entropy,
            vf_coef=recipe.value_weight,
            policy_kwargs={"network": network, "n": setting.n, "m": setting.m},
            rollout_buffer_class=_SeededBuffer,
            device=network.score.device,
        )
        self.model, model.policy.optimizer = model, optimizer
        # SB3's own `seed` would reseed the global generators, which belong to the caller.
        model.policy.generator = torch.Generator(model.device).manual_seed(seed)
        model.rollout_buffer.rng = np.random.default_rng(seed)
        model.set_logger(Logger(None, []))

    def learn(self, left: float, in_time: Callable[[], bool]) -> tuple[int, dict[str, float]]:
        """Learn from a rollout, with that share of the budget left. Returns its steps and a log."""
        model, before, self.left = self.model, self.model.num_timesteps, left
        model.learn(1, lambda *_: in_time(), log_interval=sys.maxsize, reset_num_timesteps=False)
        log = dict(model.logger.name_to_value)
        if self.env.scores:
            log["mistakes"] = float(np.mean(self.env.scores))
            self.env.scores.clear()
        return model.num_timesteps - before, log


class _SeededBuffer(MaskableRolloutBuffer):
    """Shuffles with its own generator. SB3's uses NumPy's global one, which threads share."""

    rng: np.random.Generator

    def get(self, batch_size: int | None = None) -> Iterator[Any]:  # type: ignore[override]
        if not self.generator_ready:
            for name in _ROLLOUT_FIELDS:
                setattr(self, name, self.swap_and_flatten(getattr(self, name)))
            self.generator_ready = True
        order = self.rng.permutation(self.buffer_size * self.n_envs)
        return map(self._get_samples, order.reshape(-1, batch_size or len(order)))


def rollout_shape(setting: Setting, recipe: Recipe) -> tuple[int, int, int]:
    """The recipe's environments, rollout and minibatch, cut down to fit memory and the budget."""
    n, m, entries = setting.n, setting.m, recipe.candidates or setting.n * setting.m
    samples = min(_ROLLOUT_BYTES // (4 * len(INPUTS) * entries), recipe.steps or 2**62)
    envs = min(recipe.envs, samples // recipe.rollout, _BATCH_FOOTPRINT // (n * (n + m)))
    envs = max(1, envs)
    rollout = max(2, min(recipe.rollout, samples // envs))
    most = min(recipe.minibatch, max(2, _MINIBATCH_ENTRIES // entries))
    # Equal minibatches: a last one of a single sample would have no spread to normalise by.
    divisors = [size for size in range(2, most + 1) if envs * rollout % size == 0]
    return envs, rollout, max(divisors, default=envs * rollout)
