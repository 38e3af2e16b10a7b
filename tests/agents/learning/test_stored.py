"""Policies that earlier releases stored, and the inputs that today's depend on."""

import json
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from interop import REVEAL
from sb3_contrib import MaskablePPO

from relenv_agents import attack, make_vec_env, train
from relenv_agents.learning.weights import load_network, load_tensors

STORED = Path(__file__).parents[2] / "stored"


def read(*parts):
    return json.loads(STORED.joinpath(*parts).read_text())


@pytest.mark.parametrize("folder", ["policy-1", "policy-2"])
def test_a_stored_policy_gives_the_same_scores(folder):
    expected = read(folder, "logits.json")
    env = gymnasium.make(REVEAL, matrix=expected["matrix"])
    seen = torch.from_numpy(env.reset(options={"order": expected["order"]})[0])[None]
    logits = load_network(STORED / folder)[0](seen, *np.shape(env.unwrapped.witness().matrix))[0]
    np.testing.assert_allclose(logits.detach()[0], expected["logits"], atol=1e-4)


def test_a_policy_of_format_1_plays_the_same_game():
    game = read("policy-1", "game.json")
    found = attack(game["matrix"], adversary=STORED / "policy-1", seed=game["seed"])
    assert np.array(found.witness.order).tolist() == game["order"]


def test_a_run_of_format_1_resumes_and_keeps_its_curve(tmp_path):
    folder = Path(shutil.copytree(STORED / "policy-1", tmp_path / "run"))
    tensors, before = load_tensors(folder / "checkpoint.safetensors")
    run = train(resume=folder, steps=64, episodes=2)
    later, after = load_tensors(folder / "checkpoint.safetensors")
    assert run.steps >= before["steps"] + 64 and later["adam.0.step"] > tensors["adam.0.step"]
    assert after["curve"][: len(before["curve"])] == before["curve"]
    assert load_network(folder)[0].candidates == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["plain", "shared"])
def test_a_model_that_sb3_saved_with_release_0_1_loads_and_trains_on(name):
    expected = read("sb3-0.1.0", "logits.json")
    env = make_vec_env(REVEAL, 2, n=3, m=4)
    model = MaskablePPO.load(STORED / "sb3-0.1.0" / f"{name}.zip", env)
    logits = model.policy.get_distribution(
        torch.tensor([expected["observation"]])
    ).distribution.logits
    np.testing.assert_allclose(logits.detach()[0], expected[name], atol=1e-4)
    before = model.policy.network.direct.clone()
    assert not torch.equal(model.learn(16).policy.network.direct, before)
