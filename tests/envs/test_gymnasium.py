"""Gymnasium's contracts, against the real library. `.ci/run` repeats them on several versions."""

import copy
import pickle
from fractions import Fraction
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import RecordEpisodeStatistics
from gymnasium.wrappers import vector as vector_wrappers
from interop import (
    ADAPTIVE,
    IDS,
    MATRIX_IDS,
    REVEAL,
    SMALL,
    SMALLEST,
    LastInColumn,
    assert_fresh,
    assert_same,
    legal,
)

import relenv
from relenv import InputError

SLOTS = 4
MODES = [mode.value for mode in AutoresetMode]
LEARNERS = {"compiled": {}, "own": {"learner": LastInColumn, "beta": None}}
BOARD = [[0, 1, 1], [0, 1, 1], [1, 0, 1]]

every_id = pytest.mark.parametrize("id", IDS)
matrix_ids = pytest.mark.parametrize("id", MATRIX_IDS)
every_mode = pytest.mark.parametrize("mode", MODES)


def make(id, **kwargs):
    return gymnasium.make(id, **SMALL[id] | kwargs)


def native(id, mode="NextStep", **kwargs):
    return gymnasium.make_vec(id, SLOTS, autoreset_mode=mode, **SMALL[id] | kwargs)


def sync(id, mode="NextStep", **kwargs):
    return SyncVectorEnv([partial(make, id, **kwargs)] * SLOTS, autoreset_mode=AutoresetMode(mode))


def play(env, steps, seed=0):
    """What a single environment returns over some steps, with masked actions among them."""
    results = []
    for action in np.random.default_rng(seed).integers(env.action_space.n, size=steps):
        results.append(env.step(action))
        if results[-1][2]:
            results.append(env.reset())
    return results


def play_vector(envs, steps, illegal_share=0.0):
    """What a vector environment returns over some steps, with its slots out of step."""
    rng = np.random.default_rng(0)
    results = [envs.reset(seed=7)]
    masks = results[0][1]["action_mask"].copy()

    def reset(chosen):
        results.append(envs.reset(options={"reset_mask": chosen}))
        masks[chosen] = results[-1][1]["action_mask"][chosen]

    for step in range(steps):
        anything = rng.integers(masks.shape[1], size=SLOTS)
        actions = np.where(rng.random(SLOTS) < illegal_share, anything, legal(masks, rng))
        results.append(envs.step(actions))
        _, _, terminated, truncated, infos = results[-1]
        masks[:], done = infos["action_mask"], terminated | truncated
        if done.any() and envs.metadata["autoreset_mode"] is AutoresetMode.DISABLED:
            reset(done)
        if step % 11 == 2:
            reset(np.arange(SLOTS) == step % SLOTS)
    return results


def test_every_registered_id_is_tested_here():
    assert {id for id in gymnasium.registry if id.startswith("relenv/")} == set(IDS)


@every_id
@pytest.mark.parametrize("sizes", [{}, SMALLEST], ids=["default", "smallest"])
@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
def test_check_env_passes_with_no_warning(id, sizes):
    check_env(gymnasium.make(id, **sizes.get(id, {})).unwrapped)


@pytest.mark.parametrize("observation", ["features", "state", "blind"])
@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
def test_check_env_passes_on_each_observation(observation):
    env = gymnasium.make(REVEAL, n=2, m=2, learner=LastInColumn, observation=observation)
    check_env(env.unwrapped, skip_render_check=True)


@every_id
def test_steps_have_the_types_that_libraries_expect(id):
    env = make(id)
    results = [env.reset(seed=0), *play(env, 20)]
    for observation, *outcome, info in results:
        assert observation in env.observation_space
        assert info.keys() == results[0][1].keys()
        assert all(isinstance(value, np.ndarray | np.integer) for value in info.values())
        assert info["illegal"].dtype == info["action_mask"].dtype == np.int8
        if outcome:
            assert list(map(type, outcome)) == [float, bool, bool]
            assert outcome[2] is False
    assert env.spec.max_episode_steps is None
    assert_fresh(results)


@every_id
def test_sampling_with_the_mask_is_legal_until_the_mask_is_empty(id):
    env = RecordEpisodeStatistics(make(id, on_illegal="raise"))
    _, info = env.reset(seed=0)
    terminated = False
    while not terminated:
        assert_same(env.get_wrapper_attr("action_masks")(), info["action_mask"].astype(bool))
        _, _, terminated, _, info = env.step(env.action_space.sample(mask=info["action_mask"]))
    assert not info["action_mask"].any()
    assert info["episode"]["r"] == info["mistakes"]


@every_id
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_in_mid_episode_continues_identically(id, clone):
    env = make(id)
    env.reset(seed=1)
    play(env, 2)
    twin = clone(env)
    assert_same(play(env, 25), play(twin, 25))


@matrix_ids
def test_a_pickled_vector_environment_continues_identically(id):
    envs = native(id)
    play_vector(envs, 3)
    twin = pickle.loads(pickle.dumps(envs))
    for actions in np.random.default_rng(0).integers(9, size=(25, SLOTS)):
        assert_same(envs.step(actions), twin.step(actions))


@every_id
def test_the_spec_survives_json(id):
    env = relenv.mask_in_observation(make(id), "obs", "mask", bool)
    twin = gymnasium.make(EnvSpec.from_json(env.spec.to_json()))
    assert_same([twin.reset(seed=0), play(twin, 9)], [env.reset(seed=0), play(env, 9)])


@every_id
def test_the_largest_seed_and_unknown_options_are_accepted(id):
    env = make(id)
    first = env.reset(seed=2**64 - 1, options={"minari_autoseed": False})
    assert_same(env.reset(seed=2**64 - 1), first)


def test_seeds_are_not_cut_to_32_bits():
    env = gymnasium.make(REVEAL)
    assert (env.reset(seed=1)[0] != env.reset(seed=2**32 + 1)[0]).any()


@every_id
def test_interleaved_environments_match_separate_runs(id):
    envs, together = [make(id), make(id)], [[], []]
    for seed, env in enumerate(envs):
        env.reset(seed=seed)
    for step in range(25):
        for env, results in zip(envs, together, strict=True):
            results += play(env, 1, step)
    for seed, results in enumerate(together):
        envs[0].reset(seed=seed)
        assert_same([result for step in range(25) for result in play(envs[0], 1, step)], results)


@every_id
def test_an_action_outside_the_space_is_refused(id):
    env = make(id).unwrapped
    env.reset(seed=0)
    for action in -1, int(env.action_space.n), 1.5, 2**70, "1", None:
        with pytest.raises(InputError, match="action"):
            env.step(action)


@every_id
def test_a_step_before_reset_or_after_the_end_is_refused(id):
    env = make(id).unwrapped
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset(seed=0)
    while not env.step(0)[2]:
        pass
    with pytest.raises(ResetNeeded):
        env.step(0)


@matrix_ids
@every_mode
@pytest.mark.parametrize("on_illegal", ["replace", "raise", "terminate"])
@pytest.mark.parametrize("learner", LEARNERS)
def test_native_equals_sync_step_for_step(id, mode, on_illegal, learner):
    kwargs = {"on_illegal": on_illegal, **LEARNERS[learner]}
    ours, theirs = native(id, mode, **kwargs), sync(id, mode, **kwargs)
    assert type(ours).__module__ == "relenv.envs.vector"
    assert ours.metadata["autoreset_mode"] is AutoresetMode(mode)
    for space in "observation_space", "action_space":
        assert getattr(ours, space) == getattr(theirs, space)
        assert getattr(ours, f"single_{space}") == getattr(theirs, f"single_{space}")
    illegal_share = 0 if on_illegal == "raise" else 0.2
    results = play_vector(ours, 30, illegal_share)
    assert_same(results, play_vector(theirs, 30, illegal_share))
    steps = [result for result in results if len(result) == 5]
    assert any(0 < terminated.sum() < SLOTS for _, _, terminated, _, _ in steps)
    illegal = [infos.get("final_info", infos)["illegal"].any() for *_, infos in steps]
    assert any(illegal) == (on_illegal != "raise")


@matrix_ids
def test_native_equals_sync_on_listed_seeds_and_given_positions(id):
    ours, theirs = native(id), sync(id)
    position = {"matrix": BOARD, "order": [(0, 0), (2, 1)]}
    for seed, options in ([3, 1, 4, 1], {}), ([None, 5, None, 9], position), (None, {}):
        assert_same(*(envs.reset(seed=seed, options=options) for envs in (ours, theirs)))
        for _ in range(12):
            assert_same(*(envs.step(np.arange(SLOTS)) for envs in (ours, theirs)))


@every_mode
def test_vector_results_are_fresh(mode):
    assert_fresh(play_vector(native(REVEAL, mode), 12))


def test_next_step_ignores_the_action_after_the_end():
    envs = native(REVEAL, on_illegal="raise")
    envs.reset(seed=0)
    for action in range(9):
        envs.step([action] * SLOTS)
    _, rewards, terminated, _, infos = envs.step([0] * SLOTS)
    assert not rewards.any() and not terminated.any() and infos["action_mask"].all()


def test_disabled_refuses_to_step_a_finished_slot():
    envs = native(REVEAL, "Disabled", on_illegal="terminate")
    envs.reset(seed=0)
    envs.step([0, 0, 0, 0])
    assert envs.step([1, 0, 1, 1])[2].tolist() == [False, True, False, False]
    with pytest.raises(ResetNeeded, match="slot 1"):
        envs.step([2, 2, 2, 2])


@pytest.mark.parametrize("last", [0, -1, 9, 1.5])
def test_a_refused_batch_of_actions_plays_nothing(last):
    envs = native(REVEAL, on_illegal="raise")
    envs.reset(seed=0)
    masks = envs.step([0, 0, 0, 0])[4]["action_mask"]
    with pytest.raises(InputError):
        envs.step([1, 1, 1, last])
    assert_same(envs.action_masks(), masks.astype(bool))


@pytest.mark.parametrize("index", [-1, SLOTS, 0.0])
def test_a_slot_outside_the_batch_is_refused(index):
    envs = native(REVEAL)
    envs.reset(seed=0)
    for method in envs.witness, envs.bounds:
        with pytest.raises(InputError, match="from 0 to 3"):
            method(index)


def test_a_partial_reset_leaves_its_options_and_the_other_slots_alone():
    envs = vector_wrappers.RecordEpisodeStatistics(native(REVEAL, "Disabled"))
    envs.reset(seed=0)
    before = envs.step([0] * SLOTS)[0]
    options = {"reset_mask": np.array([True, False, False, False])}
    envs.unwrapped.reset(options=options)
    assert options["reset_mask"].tolist() == [True, False, False, False]
    after, _ = envs.reset(options=options)  # the wrapper looks for the key after we have had it
    assert_same(after[1:], before[1:])
    for action in range(1, 9):
        _, _, terminated, _, infos = envs.step([action] * SLOTS)
    assert terminated.tolist() == [False, True, True, True]
    assert infos["episode"]["r"][1:].tolist() == infos["mistakes"][1:].tolist()


def test_final_info_holds_the_true_return_of_every_same_step_episode():
    envs, totals, episodes = native(ADAPTIVE, "SameStep"), np.zeros(SLOTS), 0
    envs.reset(seed=0)
    for _ in range(27):
        _, rewards, terminated, _, infos = envs.step([0] * SLOTS)
        totals += rewards
        if terminated.all():
            assert infos["final_info"]["mistakes"].tolist() == totals.tolist()
            totals, episodes = np.zeros(SLOTS), episodes + 1
    assert episodes == 3


@pytest.mark.parametrize(
    ("id", "vectorise"), [*((id, sync) for id in IDS), *((id, native) for id in MATRIX_IDS)]
)
def test_autoreset_modes_coexist(id, vectorise):
    made = {mode: vectorise(id, mode) for mode in MODES}
    assert [envs.metadata["autoreset_mode"].value for envs in made.values()] == MODES
    assert "autoreset_mode" not in make(id).metadata


@pytest.mark.slow
@pytest.mark.parametrize("context", ["fork", "forkserver", "spawn"])
def test_workers_started_after_a_step_equal_the_native_class(context):
    expected = play_vector(native(REVEAL), 12)
    # Only the prefix tells a new process to import relenv.
    worker = partial(gymnasium.make, f"relenv:{REVEAL}", **SMALL[REVEAL])
    envs = AsyncVectorEnv([worker] * 2, context=context)
    try:
        observations, _ = envs.reset(seed=7)
        assert_same(observations, expected[0][0][:2])
        assert_same(envs.step(expected[1][4]["action"][:2])[0], expected[1][0][:2])
    finally:
        envs.close()


@every_id
@pytest.mark.parametrize("dtype", [bool, np.int8, "float32"])
def test_the_wrapper_puts_the_mask_in_the_observation(id, dtype):
    env, bare = relenv.mask_in_observation(make(id), "obs", "mask", dtype), make(id)
    results = [env.reset(seed=0), *play(env, 12)]
    for (seen, *rest), (observation, *outcome, info) in zip(
        results, [bare.reset(seed=0), *play(bare, 12)], strict=True
    ):
        assert seen in env.observation_space
        assert_same(seen, {"obs": observation, "mask": info["action_mask"].astype(dtype)})
        assert_same(rest, [*outcome, info])
    assert_same(env.action_masks(), bare.unwrapped.action_masks())


@every_mode
@pytest.mark.parametrize("vectorise", [native, sync])
def test_the_vector_wrapper_equals_wrapping_each_slot(mode, vectorise):
    ours = relenv.mask_in_observation(vectorise(REVEAL, mode))
    theirs = SyncVectorEnv(
        [lambda: relenv.mask_in_observation(make(REVEAL))] * SLOTS,
        autoreset_mode=AutoresetMode(mode),
    )
    assert ours.autoreset_mode is AutoresetMode(mode)
    assert ours.observation_space == theirs.observation_space
    results = play_vector(ours, 14)
    assert_same(results, play_vector(theirs, 14))
    assert_same(ours.action_masks(), np.stack(theirs.call("action_masks")))
    assert_fresh(results)


@pytest.mark.parametrize(
    ("kwargs", "message"),
    [
        ({"mask_key": "observation"}, "two different strings"),
        ({"observation_key": 0}, "two different strings"),
        ({"mask_dtype": "mask"}, "mask_dtype is 'mask'"),
        ({"mask_dtype": str}, "mask_dtype"),
        ({"env": REVEAL}, "gymnasium.make"),
    ],
)
def test_the_wrapper_refuses_bad_settings(kwargs, message):
    with pytest.raises(InputError, match=message):
        relenv.mask_in_observation(**{"env": make(REVEAL)} | kwargs)


@every_mode
@pytest.mark.parametrize("limit", [4, 9, 12])
def test_a_time_limit_equals_that_of_sync(mode, limit):
    results = play_vector(native(REVEAL, mode, max_episode_steps=limit), 30)
    assert_same(results, play_vector(sync(REVEAL, mode, max_episode_steps=limit), 30))
    assert any(result[3].any() for result in results if len(result) == 5) == (limit <= 9)


def test_call_and_attributes_equal_those_of_sync():
    ours, theirs = native(REVEAL, render_mode="ansi"), sync(REVEAL, render_mode="ansi")
    for envs in ours, theirs:
        play_vector(envs, 2)
        envs.set_attr("colour", "red")
    assert_same(ours.call("action_masks"), theirs.call("action_masks"))
    for name in "render", "bounds", "action_space", "np_random_seed", "render_mode", "colour":
        assert ours.get_attr(name) == theirs.get_attr(name)
    with pytest.raises(InputError, match="cannot be called on one slot"):
        ours.call("step", 0)
    with pytest.raises(InputError, match="one value for all"):
        ours.set_attr("colour", list(range(SLOTS)))


def boards(env, count=3):
    return [env.reset()[0].tolist() for _ in range(count)]


MAKERS = [partial(gymnasium.make, REVEAL), partial(gymnasium.make_vec, REVEAL, 2)]


@pytest.mark.parametrize("maker", MAKERS, ids=["single", "vector"])
def test_np_random_seed_repeats_the_boards_of_an_unseeded_environment(maker):
    env, other = maker(), maker()
    first = boards(env)
    assert first == [other.reset(seed=env.np_random_seed)[0].tolist(), *boards(other, 2)]


@pytest.mark.parametrize("maker", MAKERS, ids=["single", "vector"])
@pytest.mark.parametrize("kind", [np.random.PCG64, np.random.MT19937])
def test_setting_np_random_decides_the_boards(maker, kind):
    env, found = maker(), []
    for seed in 1, 2, 1:
        env.np_random = np.random.Generator(kind(seed))
        found.append(boards(env))
    assert found[0] == found[2] != found[1] and found[0][0] != found[0][1]


def test_restoring_np_random_repeats_the_boards():
    env = gymnasium.make(REVEAL)
    env.reset(seed=0)
    state, first = env.np_random.bit_generator.state, boards(env)
    env.np_random.bit_generator.state = state
    assert boards(env) == first


def test_a_seed_draws_the_boards_of_the_first_release():
    env, drawn = gymnasium.make(REVEAL, n=3, m=4), []
    for seed in 3, None, None:
        env.reset(seed=seed)
        drawn.append(" ".join(env.unwrapped.witness().relation.lines()))
    assert drawn == ["1110 1111 1110", "0010 1110 0010", "0110 1000 1000"]


@pytest.mark.parametrize(
    ("id", "keywords"),
    [
        (REVEAL, {"matrix": np.array([[0, 1], [np.nan, 1]]), "beta": Fraction(1, 3)}),
        (REVEAL, {"matrix": relenv.allergist(5, 4, k=2, noise=3), "beta": np.float32(0.1)}),
        (ADAPTIVE, {"m": np.int64(3), "type_sizes": np.array([2, 1])}),
        ("relenv/ExpertAdvice-v0", {"epsilon": Fraction(1, 3)}),
    ],
)
def test_a_spec_of_arrays_and_fractions_survives_json(id, keywords):
    env = gymnasium.make(id, render_mode="ansi", **keywords)
    twin = gymnasium.make(EnvSpec.from_json(env.spec.to_json()))
    assert_same([twin.reset(seed=0), play(twin, 9)], [env.reset(seed=0), play(env, 9)])
    assert twin.render() == env.render()


def test_a_vector_spec_survives_json():
    envs = gymnasium.make_vec(REVEAL, 2, matrix=np.eye(3), autoreset_mode=AutoresetMode.SAME_STEP)
    twin = gymnasium.make_vec(EnvSpec.from_json(envs.spec.to_json()))
    assert_same(twin.reset(seed=0), envs.reset(seed=0))
    assert twin.autoreset_mode is AutoresetMode.SAME_STEP


@pytest.mark.slow
@pytest.mark.parametrize("observation", ["features", "state", "blind"])
def test_fetching_ahead_changes_no_step(monkeypatch, observation):
    def play():
        envs = gymnasium.make_vec("relenv/Reveal-v0", 5, n=4, m=3, observation=observation)
        envs.reset(seed=0)
        return [envs.step(np.full(5, step % 12))[0] for step in range(30)]

    plain = play()
    monkeypatch.setattr("relenv.envs.batch._CACHE_BYTES", 0)
    assert np.array_equal(play(), plain)
