"""The single environments of the matrix games: a batch of one."""

from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from ..analysis.witness import Witness
from ..bounds import Bounds
from ..rendering import METADATA, frames, set_render_mode
from ..rendering.matrix import SceneMaker
from .keywords import make_batch
from .spec import JsonSpec


class MatrixEnv(gymnasium.Env[np.ndarray, np.int64]):
    """The environment of `relenv/Reveal-v0` and `relenv/AdaptiveReveal-v0`.

    The adversary scores 1 for each mistake, until nothing is hidden. Build it with
    `gymnasium.make`, and reach the methods below through `env.unwrapped`.

    Args:
        render_mode: How `render` draws the game; docs/rendering.md lists the modes.
        **keywords: The game, such as `n`, `m`, `k`, `noise`, `matrix`, `learner`, `beta` and
            `observation`. docs/environments.md lists them all.

    Examples:
        >>> import gymnasium, relenv
        >>> env = gymnasium.make("relenv/Reveal-v0", matrix=["01", "01"])
        >>> observation, info = env.reset(seed=0)
        >>> observation, reward, terminated, truncated, info = env.step(0)
        >>> reward, env.unwrapped.action_masks().tolist()
        (1.0, [False, True, True, True])
        >>> env.unwrapped.witness().mistakes, env.unwrapped.bounds().upper
        (1, 1)
    """

    adaptive: ClassVar[bool]
    metadata = METADATA
    spec: Any = JsonSpec()

    def __init__(self, *, render_mode: str | None = None, **keywords: Any) -> None:
        self.batch = make_batch(self.adaptive, 1, **keywords)
        self.observation_space = self.batch.observation_space
        self.action_space = self.batch.action_space
        # Older vector classes write their autoreset mode into this.
        self.metadata = dict(self.metadata)
        set_render_mode(self, render_mode)
        self._scenes = SceneMaker(self.batch.game)
        self._finished = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is None and self.batch.seeds[0] is None and self.np_random_seed >= 0:
            seed = self.np_random_seed
        generator, deal_rng = self.np_random.bit_generator, self.batch.episodes.deal_rng[0]
        if seed is not None:
            self.batch.seed(0, seed)
        elif (word := generator.random_raw()) != deal_rng[0]:  # the user has set or used it
            self.batch.seed(0, word)
            deal_rng[0] = word
        try:
            self.batch.reset([0], options)
        finally:
            _set_next_word(generator, int(deal_rng[0]))
        self._finished = False
        return self.batch.reader.first(), self.batch.info(0)

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        batch = self.batch
        if self._finished:
            raise ResetNeeded("step was called after the episode ended; call reset first")
        reward, self._finished = batch.step_one(action)
        return batch.reader.first(), reward, self._finished, False, batch.info(0)

    def render(self) -> Any:
        return frames(self.render_mode, 1, self._scenes.scene)[0]

    def action_masks(self) -> np.ndarray:
        """A boolean for each action, which says whether it is legal."""
        return self.batch.episodes.game.mask[0].copy()

    def witness(self) -> Witness:
        """The game so far."""
        return self.batch.witness(0)

    def bounds(self) -> Bounds:
        """The proven bounds of the board in play."""
        return self.batch.board_in_play(0).bounds()

    def get_state(self) -> Any:
        """Save all of the environment's state, with its random generators.

        Returns:
            A value for `set_state`.
        """
        return self.batch.get_state(), self._finished, self.np_random.bit_generator.state

    def set_state(self, state: Any) -> tuple[np.ndarray, dict[str, Any]]:
        """Go back to a saved state.

        Args:
            state: What `get_state` returned, here or in an environment with the same keywords.

        Returns:
            The observation and the info.

        Examples:
            >>> import gymnasium, relenv
            >>> env = gymnasium.make("relenv/Reveal-v0", matrix=["01", "01"]).unwrapped
            >>> observation, info = env.reset(seed=0)
            >>> state = env.get_state()
            >>> env.step(0)[1]
            1.0
            >>> observation, info = env.set_state(state)
            >>> int(info["mistakes"])
            0
        """
        batch = self.batch
        batch.check_state(state)
        snapshot, self._finished, self.np_random.bit_generator.state = state
        batch.set_state(snapshot)
        return batch.reader.first(), batch.info(0)


def _set_next_word(generator: np.random.BitGenerator, word: int) -> None:
    """Make `word` the next output of Gymnasium's default generator.

    Kernels draw boards with a generator whose state is one word. Between episodes `np_random`
    holds that word, so that setting, copying or restoring `np_random` decides the boards.
    """
    if isinstance(generator, np.random.PCG64):
        state = generator.state
        state["state"]["state"] = word  # PCG64 outputs a state below 2^64 as it is
        generator.state = state
        generator.advance(-1)


class RevealEnv(MatrixEnv):
    """`relenv/Reveal-v0`: the adversary orders the entries of a matrix fixed at reset."""

    adaptive = False


class AdaptiveRevealEnv(MatrixEnv):
    """`relenv/AdaptiveReveal-v0`: the adversary chooses each entry's bit too."""

    adaptive = True
