"""The mask inside the observation, where most RL libraries look for it."""

from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space
from numpy.typing import DTypeLike

from ..support.checks import InputError, quote


def mask_in_observation(
    env: Any,
    observation_key: str = "observation",
    mask_key: str = "action_mask",
    mask_dtype: DTypeLike = np.int8,
) -> Any:
    """Wrap an environment, so that it observes a dict with the action mask in it.

    Args:
        env: A single or a vector environment.
        observation_key: The dict's key for the observation.
        mask_key: The dict's key for the mask.
        mask_dtype: The NumPy type of the mask.

    Returns:
        The wrapped environment.

    Examples:
        >>> import gymnasium, relenv
        >>> env = relenv.mask_in_observation(gymnasium.make("relenv/Reveal-v0", n=2, m=2))
        >>> observation, info = env.reset(seed=0)
        >>> observation["action_mask"].tolist()
        [1, 1, 1, 1]
    """
    if isinstance(env, VectorEnv):
        return VectorMaskInObservation(env, observation_key, mask_key, mask_dtype)
    if isinstance(env, gymnasium.Env):
        return MaskInObservation(env, observation_key, mask_key, mask_dtype)
    raise InputError(f"env is {quote(env)}; give what gymnasium.make or make_vec returns")


class MaskInObservation(gymnasium.Wrapper, RecordConstructorArgs):
    """`mask_in_observation` of a single environment."""

    def __init__(
        self, env: gymnasium.Env, observation_key: str, mask_key: str, mask_dtype: DTypeLike
    ) -> None:
        self._layout = layout = _Layout.of(observation_key, mask_key, mask_dtype)
        RecordConstructorArgs.__init__(self, **vars(layout))
        super().__init__(env)
        self.observation_space = layout.space(env.observation_space, env.action_space)

    def reset(self, *, seed: Any = None, options: Any = None) -> Any:
        observation, info = self.env.reset(seed=seed, options=options)
        return self._layout.join(observation, info["action_mask"]), info

    def step(self, action: Any) -> Any:
        observation, *outcome, info = self.env.step(action)
        return self._layout.join(observation, info["action_mask"]), *outcome, info

    def action_masks(self) -> np.ndarray:
        return self.env.get_wrapper_attr("action_masks")()


class VectorMaskInObservation(VectorWrapper):
    """`mask_in_observation` of a vector environment, in any autoreset mode."""

    def __init__(
        self, env: VectorEnv, observation_key: str, mask_key: str, mask_dtype: DTypeLike
    ) -> None:
        super().__init__(env)
        self._layout = layout = _Layout.of(observation_key, mask_key, mask_dtype)
        single = layout.space(env.single_observation_space, env.single_action_space)
        self.single_observation_space = single
        self.observation_space = batch_space(single, env.num_envs)
        self.autoreset_mode = env.metadata["autoreset_mode"]  # where TorchRL looks for it
        self._masks = np.zeros((env.num_envs, *single[mask_key].shape), np.bool_)

    def reset(self, *, seed: Any = None, options: Any = None) -> Any:
        observations, infos = self.env.reset(seed=seed, options=options)
        # After a partial reset, `infos` says nothing of the slots that play on.
        chosen = infos["_action_mask"]
        self._masks[chosen] = infos["action_mask"][chosen]
        return self._layout.join(observations, self._masks), infos

    def step(self, actions: Any) -> Any:
        observations, *outcome, infos = self.env.step(actions)
        self._masks[:] = infos["action_mask"]
        if "final_obs" in infos:
            finals, masks = infos["final_obs"], infos["final_info"]["action_mask"]
            for index in np.flatnonzero(infos["_final_obs"]):
                finals[index] = self._layout.join(finals[index], masks[index])
        return self._layout.join(observations, self._masks), *outcome, infos

    def action_masks(self) -> np.ndarray:
        return self._masks.copy()


@dataclass(frozen=True)
class _Layout:
    """All text, so that an `EnvSpec` that holds it can be written as JSON."""

    observation_key: str
    mask_key: str
    mask_dtype: str

    @classmethod
    def of(cls, observation_key: Any, mask_key: Any, mask_dtype: Any) -> _Layout:
        keys = observation_key, mask_key
        if not all(isinstance(key, str) for key in keys) or observation_key == mask_key:
            raise InputError(f"the keys are {quote(keys)}; give two different strings")
        try:
            dtype = np.dtype(mask_dtype)
        except TypeError, ValueError, SyntaxError:
            dtype = np.dtype(object)
        if dtype.kind not in "biuf":
            raise InputError(
                f"mask_dtype is {quote(mask_dtype)}; give a numpy type such as bool or float32"
            )
        return cls(observation_key, mask_key, dtype.name)

    def space(self, observations: spaces.Space, actions: Any) -> Any:
        mask = spaces.Box(0, 1, (int(actions.n),), np.dtype(self.mask_dtype).type)
        return spaces.Dict({self.observation_key: observations, self.mask_key: mask})

    def join(self, observation: Any, mask: np.ndarray) -> dict[str, Any]:
        return {self.observation_key: observation, self.mask_key: mask.astype(self.mask_dtype)}
