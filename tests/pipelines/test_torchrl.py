"""TorchRL's contracts, against the real library."""

import gymnasium
import pytest
import torch
from interop import IDS, REVEAL, SMALL, run_documented
from pipelines.learning import assert_learns
from torchrl.envs import ActionMask, GymEnv, GymWrapper, check_env_specs, default_info_dict_reader

import relenv
from relenv.envs.features import FEATURES

pytestmark = pytest.mark.pipeline


@pytest.mark.parametrize("id", IDS)
def test_gym_env_builds_from_the_id(id):
    check_env_specs(GymEnv(id, **SMALL[id]))


@pytest.mark.parametrize("id", IDS)
def test_a_masked_rollout_is_legal_and_its_info_is_read(id):
    masked = relenv.mask_in_observation(gymnasium.make(id, **SMALL[id]), mask_dtype=bool)
    env = GymWrapper(masked, categorical_action_encoding=True)
    env.set_info_dict_reader(default_info_dict_reader(["mistakes", "illegal", "prediction"]))
    after = env.append_transform(ActionMask()).rollout(100)["next"]
    assert after["terminated"][-1] and not after["truncated"].any()
    assert not after["illegal"].any()
    assert after["mistakes"][-1] == after["reward"].sum()


def test_the_documented_lines_roll_out_legally_across_episodes():
    rollout = run_documented("TorchRL").rollout
    assert rollout.shape == (16, 100)
    assert rollout["action_mask"].gather(2, rollout["action"][..., None]).all()
    assert rollout["next", "terminated"][:, 63].all()
    assert rollout["action_mask"][:, 64].all()


def test_slots_that_end_at_different_times_keep_their_own_masks():
    envs = gymnasium.make_vec(
        REVEAL, 8, autoreset_mode="Disabled", on_illegal="terminate", n=3, m=3
    )
    env = GymWrapper(
        relenv.mask_in_observation(envs, mask_dtype=bool), categorical_action_encoding=True
    )
    env.set_seed(0)
    rollout = env.rollout(30, break_when_any_done=False)
    ended = rollout["next", "terminated"][..., 0]
    assert (ended.any(0) & ~ended.all(0)).any()
    hidden = rollout["observation"][..., : 9 * len(FEATURES) : len(FEATURES)]
    assert torch.equal(rollout["action_mask"], hidden == 1)


@pytest.mark.parametrize("wrap", [lambda envs: envs, relenv.mask_in_observation])
def test_torchrl_sees_the_autoreset_mode(wrap):
    with pytest.raises(RuntimeError, match="auto-reset mode"):
        GymWrapper(wrap(gymnasium.make_vec(REVEAL, 2)))
    env = GymWrapper(
        wrap(gymnasium.make_vec(REVEAL, 2, autoreset_mode="Disabled", **SMALL[REVEAL])),
        categorical_action_encoding=True,
    )
    assert env.rollout(20, break_when_any_done=False)["next", "terminated"].sum() == 4


def test_the_example_learns(tmp_path):
    assert_learns(tmp_path, "torchrl_ppo", 16384)
