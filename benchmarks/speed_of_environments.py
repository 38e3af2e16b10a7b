"""Steps per second. A job plays whole episodes of recorded legal actions, resets included."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from timing import Comparison, Job, Measure

import relenv  # noqa: F401 - registers the ids
import relenv_agents

REVEAL, ADAPTIVE = "relenv/Reveal-v0", "relenv/AdaptiveReveal-v0"
OBSERVATIONS = "state", "blind", "features"
ENVS = 1024


def legal_actions(id: str, envs: int, **game: Any) -> np.ndarray:
    """A uniformly random episode for each slot, as (steps, envs). It stays legal after a reset."""
    env = gymnasium.make_vec(id, envs, **{**game, "observation": "blind"})
    env.reset(seed=0)
    steps = env.batch.setting.n * env.batch.setting.m
    rng, last = np.random.default_rng(0), env.single_action_space.n
    return np.array([env.step(rng.integers(last, size=envs))[4]["action"] for _ in range(steps)])


def native(id: str = REVEAL, envs: int = ENVS, **game: Any) -> Job:
    actions = list(legal_actions(id, envs, **game))
    env = gymnasium.make_vec(id, envs, on_illegal="raise", **game)
    env.reset(seed=0)

    def job() -> int:
        for action in actions:
            env.step(action)
        env.step(actions[0])  # the step that resets is timed, but not counted
        return len(actions) * envs

    return job


def copying(**game: Any) -> Job:
    """The machine's limit: only copy the arrays that a step returns."""
    env = gymnasium.make_vec(REVEAL, ENVS, **game)
    env.reset(seed=0)
    *arrays, infos = env.step(np.zeros(ENVS, int))
    arrays += infos.values()

    def job() -> int:
        for _ in range(8):
            [array.copy() for array in arrays]
        return 8 * ENVS

    return job


def pgx_game(name: str) -> Job:
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make(name)
    step = jax.jit(jax.vmap(auto_reset(env.step, env.init)))
    keys = jax.random.split(jax.random.PRNGKey(0), ENVS)
    state = start = jax.jit(jax.vmap(env.init))(keys)
    rng, actions = np.random.default_rng(0), []
    for _ in range(128):
        mask = np.asarray(state.legal_action_mask)
        actions.append(jax.numpy.asarray((rng.random(mask.shape) + mask).argmax(axis=1)))
        state = step(state, actions[-1], keys)

    def job() -> int:
        state = start
        for action in actions:
            state = step(state, action, keys)
        jax.block_until_ready(state)
        return len(actions) * ENVS

    return job


def sb3(dummy: bool, envs: int = 256, **game: Any) -> Job:
    from sb3_contrib.common.maskable.utils import get_action_masks
    from stable_baselines3.common.vec_env import DummyVecEnv

    actions = list(legal_actions(REVEAL, envs, **game))
    if dummy:
        env = DummyVecEnv([partial(gymnasium.make, REVEAL, **game)] * envs)
    else:
        env = relenv_agents.make_vec_env(REVEAL, envs, **game)
    env.reset()

    def job() -> int:
        for action in actions:
            get_action_masks(env)
            env.step(action)
        return len(actions) * envs

    return job


def single(id: str = REVEAL, **game: Any) -> Job:
    actions = legal_actions(id, 1, **game)[:, 0].tolist()
    env = gymnasium.make(id, on_illegal="raise", **game)
    env.reset(seed=0)

    def job() -> int:
        env.reset()
        for action in actions:
            env.step(action)
        return len(actions)

    return job


def saving(restore: bool, **game: Any) -> Job:
    env = gymnasium.make(REVEAL, **game).unwrapped
    env.reset(seed=0)
    call = partial(env.set_state, env.get_state()) if restore else env.get_state
    return lambda: len([call() for _ in range(64)])


def copying_slots(envs: int, **game: Any) -> Job:
    env = gymnasium.make_vec(REVEAL, envs, **game)
    env.reset(seed=0)
    sources = np.random.default_rng(0).integers(envs, size=envs)
    return lambda: len(env.copy_slots(sources)[0])


def at_random(id: str, **game: Any) -> Job:
    """For games whose legal actions cannot be recorded: a masked action is replaced."""
    env = gymnasium.make(id, **game)
    env.reset(seed=0)
    rng = np.random.default_rng(0)

    def job() -> int:
        for action in rng.integers(env.action_space.n, size=256).tolist():
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return 256

    return job


class LastInColumn:
    def reset(self, n: int, m: int) -> None:
        self.last = [1] * m

    def predict(self, i: int, j: int) -> int:
        return self.last[j]

    def update(self, i: int, j: int, bit: int) -> None:
        self.last[j] = bit


def against_peers() -> Iterator[Comparison]:
    small = {"n": 6, "m": 7, "observation": "state"}
    yield (
        "vector, state, 6x7",
        partial(native, **small),
        "Pgx connect_four",
        partial(pgx_game, "connect_four"),
        8,
    )
    yield "vector, features, 8x8", native, "Pgx othello", partial(pgx_game, "othello"), 4
    for observation in OBSERVATIONS:
        for n, m in (16, 16), (16, 32), (32, 16), (23, 27), (32, 32):
            game = {"n": n, "m": m, "observation": observation}
            name = f"vector, {observation}, {n}x{m}"
            yield name, partial(native, **game), "NumPy copy", partial(copying, **game), 0.5
    for observation, n in ("state", 8), ("features", 8), ("features", 16):
        plain = partial(native, n=n, m=n, observation=observation)
        name = f"vector, {observation}, {n}x{n}"
        yield f"{name}, beta 1/4", partial(plain, beta="1/4"), "beta 0", plain, 0.5
        yield f"{name}, adaptive", partial(plain, ADAPTIVE), "Reveal", plain, 0.5
    yield "SB3 VecEnv with masks, 8x8", partial(sb3, False), "DummyVecEnv", partial(sb3, True), 20
    cart_pole = "CartPole-v1", partial(at_random, "CartPole-v1")
    yield "single, features, 8x8", single, *cart_pole, 3
    for name in "ExpertAdvice", "PredictiveSorting":
        yield name, partial(at_random, f"relenv/{name}-v0"), *cart_pole, 0.5
    for n in 8, 32:
        for name, restore in ("get_state", False), ("set_state", True):
            saved, step = partial(saving, restore, n=n, m=n), partial(single, n=n, m=n)
            yield f"{name}, {n}x{n}", saved, "step", step, 0.5
    beam = {"envs": 128, "n": 16, "m": 16}
    yield "copy_slots, 16x16", partial(copying_slots, **beam), "step", partial(native, **beam), 0.5


def other_environments() -> Iterator[Measure]:
    for name, game in {
        "features, 8x8, 10,240 environments": {"envs": 10240},
        "features, 80x8, k=3": {"n": 80, "m": 8, "k": 3, "envs": 256},
        "features, 8x80, k=3": {"n": 8, "m": 80, "k": 3, "envs": 256},
        "features, 13x21, k=5, noise 9": {"n": 13, "m": 21, "k": 5, "noise": 9, "envs": 256},
        "features, 8x8, shaping": {"shaping": True},
        "features, 8x8, cons-majority": {"learner": "cons-majority"},
        "features, 8x8, halving": {"learner": "halving", "envs": 16},
        "features, 8x8, a Python learner": {"learner": LastInColumn, "envs": 4},
    }.items():
        yield f"vector, {name}", partial(native, **game), "steps"
    for name, game in {
        "state, 8x8": {"observation": "state"},
        "features, 8x8, adaptive": {"id": ADAPTIVE},
        "features, 100x100, k=6": {"n": 100, "m": 100, "k": 6},
        "state, 8x8, a Python learner": {"learner": LastInColumn, "observation": "state"},
    }.items():
        yield f"single, {name}", partial(single, **game), "steps"
    for n, k in (16, 2), (12, 3):
        for label, game in {
            "halving": {"learner": "halving"},
            "partition-vote, noise 4": {"learner": "partition-vote", "noise": 4},
            "partition-vote, tuned": {"learner": "partition-vote", "noise": 4, "beta": "tuned"},
        }.items():
            name = f"single, features, {n}x{n}, k={k}, {label}"
            yield name, partial(single, n=n, m=n, k=k, **game), "steps"
    experts = partial(at_random, "relenv/ExpertAdvice-v0", experts=12)
    yield "ExpertAdvice, 12 experts", experts, "steps"
    yield (
        "PredictiveSorting, 16 teams",
        partial(at_random, "relenv/PredictiveSorting-v0", teams=16),
        "steps",
    )
