"""The Gymnasium side of the two lecture games: masks, illegal actions, rewards and info."""

from abc import ABC, abstractmethod
from functools import cache
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from ..bounds import Bounds
from ..games.illegal import (
    NONE,
    PLAY,
    RAISE,
    TERMINATE,
    as_action,
    check_on_illegal,
    refusal,
    ruling,
)
from ..games.lecture import LectureGame
from ..rendering import METADATA, Scene, frames, set_render_mode
from .spec import JsonSpec

Observation = NDArray[np.float32]
_int64, _int8 = cache(np.int64), cache(np.int8)  # looking a scalar up is quicker than making it


class LectureEnv[Game: LectureGame](gymnasium.Env[Observation, np.int64], ABC):
    """Pays 1 for each mistake in `game`, which holds the state and the history."""

    metadata = METADATA
    spec: Any = JsonSpec()

    def __init__(self, game: Game, on_illegal: str, render_mode: str | None) -> None:
        self.metadata = dict(self.metadata)  # vector environments write into it
        self.game = game
        self._on_illegal = check_on_illegal(on_illegal)
        set_render_mode(self, render_mode)
        self._actions = len(game.legal())
        self._mask, self._ended = np.zeros(self._actions, np.bool_), True
        self.action_space = Discrete(self._actions)
        self.observation_space = Box(0, 1, self._observe().shape, np.float32)

    @abstractmethod
    def _observe(self) -> Observation:
        """A fresh flat array of values from 0 to 1."""

    @abstractmethod
    def _scene(self) -> Scene:
        """What a frame shows."""

    def render(self) -> Any:
        return frames(self.render_mode, 1, lambda _: self._scene())[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.game.reset()
        self._mask, self._ended = self.game.legal(), False
        return self._observe(), self._info(NONE, NONE, illegal=False)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._ended:
            raise ResetNeeded("step was called with no episode in play; call reset first")
        action = as_action(action, self._actions)
        verdict = ruling(self._mask, action, self._on_illegal)
        illegal = verdict != PLAY
        if verdict == RAISE:
            raise refusal(action, self._actions)
        if verdict == TERMINATE:
            self._mask[:], self._ended = False, True
            return self._observe(), 0.0, True, False, self._info(NONE, NONE, illegal)
        if illegal:
            (legal,) = self._mask.nonzero()
            action = legal.item(self.np_random.integers(len(legal)))
        turn = self.game.play(action)
        self._mask = self.game.legal()
        self._ended = 1 not in self._mask.tobytes()  # ten times as quick as `any`
        info = self._info(action, turn.prediction, illegal)
        return self._observe(), float(turn.mistake), self._ended, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """A boolean for each action, which says whether it is legal."""
        return self._mask.copy()

    def bounds(self) -> Bounds:
        """The proven bounds on the mistakes of one episode."""
        return self.game.bounds()

    def _info(self, action: int, prediction: int, illegal: bool) -> dict[str, Any]:
        return {
            "action_mask": self._mask.astype(np.int8),
            "mistakes": _int64(self.game.mistakes),
            "action": _int64(action),
            "prediction": _int64(prediction),
            "illegal": _int8(illegal),
        }
