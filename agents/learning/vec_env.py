"""The native Stable-Baselines3 `VecEnv` of the matrix games."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from relenv.envs.batch import MAX_SLOTS
from relenv.envs.single import MatrixEnv
from relenv.envs.vector import MatrixVectorEnv
from relenv.support.checks import InputError, check_choice, check_int


class NativeVecEnv(VecEnv):
    """Equals `DummyVecEnv` over the single environment, but steps all slots in one kernel call."""

    def __init__(self, native: MatrixVectorEnv) -> None:
        self.native, self.batch = native, native.batch
        self._actions: Any = None
        super().__init__(
            native.num_envs, native.single_observation_space, native.single_action_space
        )
        self.metadata = dict(MatrixEnv.metadata)

    def reset(self) -> np.ndarray:
        self.native.seed_slots(self._seeds, range(self.num_envs))
        for index, options in enumerate(self._options):
            self.batch.reset([index], options)
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = [self.batch.info(index) for index in range(self.num_envs)]
        return self.batch.observations()

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        batch = self.batch
        batch.step(self._actions)
        rewards, dones = batch.rewards().astype(np.float32), batch.finished()
        infos = _slot_infos(batch.infos())
        if batch.max_steps:
            for index in np.flatnonzero(batch.truncate() & ~dones).tolist():
                dones[index] = infos[index]["TimeLimit.truncated"] = True
        ended = np.flatnonzero(dones)
        if len(ended):
            finals = batch.observations(ended)
            batch.reset(ended)
            for index, final in zip(ended.tolist(), finals, strict=True):
                infos[index]["terminal_observation"] = final
                self.reset_infos[index] = batch.info(index)
        return batch.observations(), rewards, dones, infos

    def action_masks(self) -> np.ndarray:
        return self.batch.masks()

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "action_masks" and indices is None:  # asked at every step
            return list(self.batch.masks())
        chosen = list(self._get_indices(indices))
        return self.native.call_slots(chosen, method_name, *args, **kwargs)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        chosen = list(self._get_indices(indices))
        if callable(method := getattr(self.native, attr_name)):
            return [method] * len(chosen)
        return self.native.call_slots(chosen, attr_name)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise InputError("the slots of a native VecEnv share attributes; leave out indices")
        setattr(self.native, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self.native.render() if self.render_mode == "rgb_array" else [None] * self.num_envs

    def close(self) -> None:
        self.native.close()


def _slot_infos(infos: dict[str, np.ndarray]) -> list[dict[str, Any]]:
    """One dict for each slot. This is most of a step's cost, and a literal builds it fastest."""
    columns = (infos[key].tolist() for key in ("mistakes", "action", "prediction", "illegal"))
    return [
        {
            "action_mask": mask,
            "mistakes": mistakes,
            "action": action,
            "prediction": prediction,
            "illegal": illegal,
            "TimeLimit.truncated": False,
        }
        for mask, mistakes, action, prediction, illegal in zip(
            infos["action_mask"], *columns, strict=True
        )
    ]


def make_vec_env(id: str, n_envs: int = 1, seed: int | None = None, **kwargs: Any) -> VecEnv:
    """Make a Stable-Baselines3 `VecEnv` of any relenv game.

    Args:
        id: The game's id, such as "relenv/Reveal-v0".
        n_envs: The number of games that step together.
        seed: If given, the seed of the first reset.
        **kwargs: The keywords of `gymnasium.make`.

    Returns:
        A native `VecEnv` for the matrix games, and SB3's own `DummyVecEnv` for the others. Neither
        has a monitor, so wrap it in `VecMonitor` to log returns.

    Examples:
        >>> import relenv_agents
        >>> relenv_agents.make_vec_env("relenv/Reveal-v0", 4, seed=0, n=3, m=2).reset().shape
        (4, 66)
    """
    ids = [known for known in gymnasium.registry if known.startswith("relenv/")]
    id = check_choice("id", str(id).removeprefix("relenv:"), ids)
    n_envs = check_int("n_envs", n_envs, 1, MAX_SLOTS)
    env: VecEnv
    if gymnasium.spec(id).vector_entry_point is None:
        env = DummyVecEnv([lambda: gymnasium.make(id, **kwargs)] * n_envs)
    else:
        native: Any = gymnasium.make_vec(id, n_envs, **kwargs)
        env = NativeVecEnv(native)
    if seed is not None:
        env.seed(seed)
    return env
