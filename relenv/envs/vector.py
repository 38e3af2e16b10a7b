"""The native Gymnasium vector classes: one kernel call steps every slot."""

from __future__ import annotations

import numbers
from typing import Any, ClassVar

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..bounds import Bounds
from ..checks import InputError, brief, one_of, whole
from ..rendering import frames, set_render_mode
from ..rendering.matrix import Camera
from ..setting import Setting
from ..witness import Witness
from .batch import Batch
from .single import MatrixEnv


class MatrixVectorEnv(VectorEnv):
    """Equals `SyncVectorEnv` over `MatrixEnv`, step for step, in each autoreset mode."""

    adaptive: ClassVar[bool]
    metadata = MatrixEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        observation: str = "features",
        on_illegal: str = "replace",
        render_mode: str | None = None,
        **setting: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            one_of("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = dict(self.metadata, autoreset_mode=self.autoreset_mode)
        set_render_mode(self, render_mode)
        game = Setting.of(adaptive=self.adaptive, **setting)
        self.batch = Batch(game, num_envs, observation, on_illegal)
        self.num_envs = self.batch.count
        self._camera = Camera(self.batch)
        self.single_observation_space = self.batch.observation_space
        self.single_action_space = self.batch.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._everyone = np.ones(self.num_envs, np.bool_)
        self._waiting = np.zeros(0, np.int64)  # finished, and not yet reset

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        chosen = np.asarray((options or {}).get("reset_mask", self._everyone))
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise InputError(f"reset_mask is {brief(chosen)}; give {self.num_envs} booleans")
        indices = np.flatnonzero(chosen)
        if seed is not None:
            if isinstance(seed, numbers.Integral):
                super().reset(seed=int(seed))
                seed = range(int(seed), int(seed) + self.num_envs)
            if not hasattr(seed, "__len__") or len(seed) != self.num_envs:
                raise InputError(f"seed is {brief(seed)}; give one, or a list of {self.num_envs}")
            for index in indices.tolist():
                if seed[index] is not None:
                    self.batch.seed(index, seed[index])
        self.batch.reset(indices, options)
        self._waiting = self._waiting[~chosen[self._waiting]]
        return self.batch.observations(), self._infos(chosen)

    def step(
        self, actions: Any
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        batch, waiting = self.batch, self._waiting
        if len(waiting) and self.autoreset_mode is AutoresetMode.DISABLED:
            raise ResetNeeded(
                f"slot {waiting[0]} has ended and autoreset is disabled; "
                'call reset(options={"reset_mask": terminated}) first'
            )
        ended = batch.step(actions) - len(waiting)
        if len(waiting):
            batch.reset(waiting)
        rewards, terminated, final = batch.rewards(), batch.finished(), {}
        self._waiting = np.flatnonzero(terminated) if ended else waiting[:0]
        if ended and self.autoreset_mode is AutoresetMode.SAME_STEP:
            final = self._final(terminated)
            batch.reset(self._waiting)
            self._waiting = waiting[:0]
        infos = self._infos(self._everyone) | final
        return batch.observations(), rewards, terminated, np.zeros(self.num_envs, np.bool_), infos

    def render(self) -> tuple[Any, ...]:
        """One frame for each slot."""
        return frames(self.render_mode, self.num_envs, self._camera.scene)

    def action_masks(self) -> np.ndarray:
        """Which actions are legal, as (num_envs, actions)."""
        return self.batch.masks()

    def witness(self, index: int = 0) -> Witness:
        """One slot's game so far."""
        return self.batch.witness(self._slot(index))

    def bounds(self, index: int = 0) -> Bounds:
        """The proven bounds of one slot's board."""
        return self.batch.board_in_play(self._slot(index)).bounds()

    def _slot(self, index: Any) -> int:
        return whole("the slot", index, 0, self.num_envs - 1)

    def _infos(self, chosen: np.ndarray) -> dict[str, Any]:
        """Gymnasium's layout: `_key` says which slots have `key`, and the others hold zeros."""
        infos = self.batch.infos()
        for key, values in list(infos.items()):
            if chosen is not self._everyone:
                values[~chosen] = 0
            infos["_" + key] = chosen.copy()
        return infos

    def _final(self, terminated: np.ndarray) -> dict[str, Any]:
        observations = np.full(self.num_envs, None, object)
        rows = self.batch.episodes.observation.values[terminated]
        observations[terminated] = np.fromiter(rows, object, len(rows))
        return {
            "final_obs": observations,
            "_final_obs": terminated.copy(),
            "final_info": self._infos(terminated),
            "_final_info": terminated.copy(),
        }


class RevealVectorEnv(MatrixVectorEnv):
    adaptive = False


class AdaptiveRevealVectorEnv(MatrixVectorEnv):
    adaptive = True
