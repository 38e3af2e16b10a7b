"""The native Gymnasium vector classes: one kernel call steps every slot."""

import numbers
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..analysis.witness import Witness
from ..bounds import Bounds
from ..relations.relation import as_array
from ..rendering import frames, set_render_mode
from ..rendering.matrix import SceneMaker
from ..support.checks import InputError, check_choice, check_int, quote
from .batch import Batch
from .keywords import make_batch
from .single import MatrixEnv
from .spec import JsonSpec


class MatrixVectorEnv(VectorEnv):
    """Many matrix games, each in a slot, that step together.

    It equals `SyncVectorEnv` over `MatrixEnv`, step for step, in each autoreset mode. Build it with
    `gymnasium.make_vec`.

    Args:
        num_envs: The number of slots.
        autoreset_mode: When a finished game is reset, as one of Gymnasium's modes.
        render_mode: How `render` draws the games; docs/rendering.md lists the modes.
        max_episode_steps: If given, a game is truncated after this many steps.
        disable_env_checker: It has no effect, and is accepted because `gymnasium.make` takes it.
        **keywords: The game, as for `MatrixEnv`.

    Examples:
        >>> import gymnasium, relenv
        >>> envs = gymnasium.make_vec("relenv/Reveal-v0", 2, matrix=["01", "01"])
        >>> observations, infos = envs.reset(seed=0)
        >>> observations, rewards, terminated, truncated, infos = envs.step([0, 1])
        >>> rewards.tolist(), envs.action_masks().shape
        ([1.0, 0.0], (2, 4))
        >>> envs.witness(1).mistakes, envs.bounds(1).upper
        (0, 1)
    """

    adaptive: ClassVar[bool]
    metadata = MatrixEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}
    spec: Any = JsonSpec()

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,  # `make_vec` hands on the keywords of `make`
        **keywords: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            check_choice("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = dict(self.metadata, autoreset_mode=self.autoreset_mode)
        set_render_mode(self, render_mode)
        self.batch = make_batch(self.adaptive, num_envs, max_episode_steps, **keywords)
        self.num_envs = self.batch.count
        self._scenes = SceneMaker(self.batch.game)
        self.single_observation_space = self.batch.observation_space
        self.single_action_space = self.batch.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._everyone = np.ones(self.num_envs, np.bool_)
        self._waiting = np.zeros(0, np.int64)  # finished, and not yet reset
        self._seeded_by: np.random.Generator | None = None

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        chosen = np.asarray((options or {}).get("reset_mask", self._everyone))
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise InputError(f"reset_mask is {quote(chosen)}; give {self.num_envs} booleans")
        indices = np.flatnonzero(chosen)
        self.seed_slots(seed, indices.tolist())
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
        truncated, done = batch.truncate(), terminated
        if batch.max_steps:
            done = terminated | truncated
            ended = int(done.sum())
        self._waiting = np.flatnonzero(done) if ended else waiting[:0]
        if ended and self.autoreset_mode is AutoresetMode.SAME_STEP:
            final = self._final(done)
            batch.reset(self._waiting)
            self._waiting = waiting[:0]
        infos = self._infos(self._everyone) | final
        return batch.observations(), rewards, terminated, truncated, infos

    def get_state(self) -> Any:
        """Save the state of all slots, with their random generators.

        Returns:
            A value for `set_state`.
        """
        return (self.batch.get_state(),)

    def set_state(self, state: Any) -> tuple[np.ndarray, dict[str, Any]]:
        """Go back to a saved state.

        Args:
            state: What `get_state` returned, here or in an environment with the same keywords.

        Returns:
            The observations and the infos.
        """
        self.batch.check_state(state)
        self.batch.set_state(state[0])
        self._after_restoring()
        return self.observe()

    def copy_slots(self, sources: Any) -> tuple[np.ndarray, dict[str, Any]]:
        """Make each slot a copy of another, as a beam search does.

        Args:
            sources: A slot's number for each slot. Slot i becomes a copy of slot `sources[i]`.

        Returns:
            The observations and the infos.

        Examples:
            >>> import gymnasium, relenv
            >>> envs = gymnasium.make_vec("relenv/Reveal-v0", 2, matrix=["01", "01"])
            >>> observations, infos = envs.reset(seed=0)
            >>> envs.step([0, 1])[1].tolist()
            [1.0, 0.0]
            >>> observations, infos = envs.copy_slots([0, 0])
            >>> infos["mistakes"].tolist()
            [1, 1]
        """
        given, count = as_array(sources), self.num_envs
        is_list = given.shape == (count,) and given.dtype.kind in "iu"
        if not is_list or given.min() < 0 or given.max() >= count:
            raise InputError(
                f"the sources are {quote(sources)}; give {count} slots, each from 0 to {count - 1}"
            )
        self.copy_from(self.batch, given.astype(np.int64))
        return self.observe()

    def copy_from(self, origin: Batch, sources: np.ndarray) -> None:
        """Fill the slots from those of any batch of this kind."""
        self.batch.copy_slots(sources, origin)
        self._after_restoring()

    def observe(self) -> tuple[np.ndarray, dict[str, Any]]:
        """The observations and infos as they stand."""
        return self.batch.observations(), self._infos(self._everyone)

    def _after_restoring(self) -> None:
        self._waiting = np.flatnonzero(self.batch.finished())
        self._seeded_by = self.np_random  # so that the next reset keeps the slots' generators

    def seed_slots(self, seed: Any, indices: Iterable[int]) -> None:
        """Seed these slots from one seed, from a list with a seed or None for each slot, or None.

        At first, and after `np_random` has been set, that decides the slots that get no seed.
        """
        if isinstance(seed, numbers.Integral):
            super().reset(seed=int(seed))
            seed = range(int(seed), int(seed) + self.num_envs)
        elif seed is None:
            seed = [None] * self.num_envs
        elif not hasattr(seed, "__len__") or len(seed) != self.num_envs:
            raise InputError(f"seed is {quote(seed)}; give one, or a list of {self.num_envs}")
        first: Any = self.np_random_seed
        is_new, self._seeded_by = self.np_random is not self._seeded_by, self.np_random
        if first < 0:
            first = int(self.np_random.integers(2**62))
        for index in indices:
            if seed[index] is not None:
                self.batch.seed(index, seed[index])
            elif is_new or self.batch.seeds[index] is None:
                self.batch.seed(index, first + index)

    def call(self, name: str, *args: Any, **keywords: Any) -> tuple[Any, ...]:
        """For each slot, what that method or attribute of a single environment would give."""
        return tuple(self.call_slots(range(self.num_envs), name, *args, **keywords))

    def call_slots(
        self, indices: Sequence[int], name: str, *args: Any, **keywords: Any
    ) -> list[Any]:
        """`call`, for some of the slots."""
        if name in ("witness", "bounds"):
            return [getattr(self, name)(index, *args, **keywords) for index in indices]
        if name in ("action_masks", "render", "np_random_seed"):
            each = self.batch.seeds if name == "np_random_seed" else getattr(self, name)()
            return [each[index] for index in indices]
        value = getattr(self.batch if name in ("observation_space", "action_space") else self, name)
        if callable(value):
            raise InputError(
                f"{quote(name)} cannot be called on one slot; "
                "action_masks, render, witness and bounds can"
            )
        return [value] * len(indices)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """An attribute, for each slot."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute. The slots share theirs, so a list must hold one value throughout."""
        if isinstance(values, list | tuple):
            if len(values) != self.num_envs or any(each != values[0] for each in values):
                raise InputError(f"the slots share {quote(name)}; give one value for all of them")
            values = values[0]
        setattr(self, name, values)

    def render(self) -> tuple[Any, ...]:
        """One frame for each slot."""
        return frames(self.render_mode, self.num_envs, self._scenes.scene)

    def action_masks(self) -> np.ndarray:
        """Which actions are legal, as booleans of the shape (num_envs, actions)."""
        return self.batch.masks()

    def witness(self, index: int = 0) -> Witness:
        """Record one slot's game.

        Args:
            index: The slot.

        Returns:
            Its game so far.
        """
        return self.batch.witness(self._slot(index))

    def bounds(self, index: int = 0) -> Bounds:
        """Bound the mistakes on one slot's board.

        Args:
            index: The slot.

        Returns:
            The proven bounds of its board.
        """
        return self.batch.board_in_play(self._slot(index)).bounds()

    def _slot(self, index: Any) -> int:
        return check_int("the slot", index, 0, self.num_envs - 1)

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
        rows = self.batch.observations(terminated)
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
