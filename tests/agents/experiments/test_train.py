import json
import pickle
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.metadata import version
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from interop import REVEAL, LastInColumn
from sb3_contrib import MaskablePPO
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import relenv
from relenv import InputError
from relenv.envs.batch import Batch
from relenv.envs.potential import exhausted, remaining_ceiling
from relenv.games.setting import Setting
from relenv_agents import evaluate, make_vec_env, train
from relenv_agents.experiments.registry import make_adversary
from relenv_agents.learning.inputs import INPUTS
from relenv_agents.learning.policy import EntryPolicy
from relenv_agents.learning.ppo import rollout_shape
from relenv_agents.learning.recipe import Recipe
from relenv_agents.learning.weights import load_network, load_tensors

TINY = {"n": 4, "m": 5, "steps": 256, "envs": 8, "rollout": 16, "episodes": 4}
EVOLVING = {"n": 4, "m": 5, "steps": 2000, "episodes": 4}


class Biases:
    def reset(self, n, m):
        self.rows, self.columns = np.zeros(n), np.zeros(m)

    def scores(self):
        return self.rows[:, None] + self.columns

    def predict(self, i, j):
        return int(self.scores()[i, j] >= 0)

    def update(self, i, j, bit):
        step = (2 * bit - 1 - np.tanh(self.scores()[i, j])) / 4
        self.rows[i] += step
        self.columns[j] += step


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(out=tmp_path_factory.mktemp("training") / "run", **TINY)


@pytest.fixture
def folder(run, tmp_path):
    return Path(shutil.copytree(run.folder, tmp_path / "copy"))


def curve(folder):
    lines = (folder / "curve.csv").read_text().splitlines()[1:]
    return [tuple(float(cell) for cell in line.split(",") if cell) for line in lines]


def weights(folder):
    return (Path(folder) / "policy.safetensors").read_bytes()


def test_a_run_holds_its_policy_curve_logs_and_best_game(run):
    names = ["random", "greedy", "untrained", "trained"]
    assert [result.adversary for result in run.evaluation.results] == names
    stored = json.loads((run.folder / "evaluation.json").read_text())
    assert [result["adversary"] for result in stored["results"]] == names
    witness = relenv.Witness.load(run.folder / "witness.json")
    assert (witness.faults(), witness.mistakes) == ([], run.evaluation["trained"].scores.max())
    assert (run.folder / "curve.png").read_bytes().startswith(b"\x89PNG")
    manifest = json.loads((run.folder / "policy.json").read_text())
    assert (manifest["settings"]["seed"], manifest["versions"]["torch"]) == (0, version("torch"))
    logs = EventAccumulator(str(run.folder / "tensorboard")).Reload()
    assert logs.Scalars("mistakes/4x5, k=2")[-1].step == run.steps == 256


@pytest.mark.slow
@pytest.mark.parametrize("method", [{"evolution": 1}, {"evolution": 0, "minibatch": 128}])
def test_each_method_learns_to_beat_greedy_from_no_preference(method, tmp_path):
    found = train(out=tmp_path, n=10, m=10, k=3, prior=False, steps=150_000, **method).evaluation
    assert found["untrained"].difference_interval[1] < 0 < found["trained"].difference_interval[0]


@pytest.mark.slow
def test_training_beats_greedy_against_a_users_learner(tmp_path):
    found = train(out=tmp_path, n=6, m=6, learner=Biases, steps=60_000).evaluation
    assert abs(found["untrained"].difference) < 0.5 < found["trained"].difference_interval[0]


def test_the_curve_runs_from_untrained_to_trained_on_the_same_boards(tmp_path):
    run = train(out=tmp_path, **EVOLVING)
    first, *between, last = curve(tmp_path)
    assert first == (0, run.evaluation["untrained"].mean, 4)
    assert last == (run.steps, run.evaluation["trained"].mean, 4)
    assert between and all(mean <= run.evaluation.ceiling for _, mean, _ in between)
    again = train(resume=tmp_path, steps=500, episodes=9)
    assert curve(tmp_path)[: len(between) + 2] == [first, *between, last]
    assert curve(tmp_path)[-1] == (again.steps, again.evaluation["trained"].scores[0, :4].mean(), 4)


def test_evolution_is_the_default_unless_a_setting_of_ppo_is_given(run, tmp_path):
    evolved, recipe = load_network(train(out=tmp_path / "a", **EVOLVING).folder)
    assert (recipe.evolution, recipe.prior, load_network(run.folder)[1].evolution) == (
        1,
        "price",
        0,
    )
    assert evolved.direct.any() and not evolved.score.any()
    assert weights(train(out=tmp_path / "b", **EVOLVING)) == weights(tmp_path / "a")


@pytest.mark.slow
@pytest.mark.parametrize("evolution", [0, 1])
def test_a_deadline_cuts_a_round_and_the_closing_games_short(evolution, tmp_path):
    run = train(out=tmp_path, n=400, m=400, seconds=0.5, evolution=evolution)
    assert run.evaluation["trained"].unfinished == 1 and "cut short" in str(run)
    assert run.evaluation["trained"].best.faults() == []


def test_the_seed_and_steps_decide_the_policy(run, tmp_path):
    assert weights(train(out=tmp_path / "a", **TINY)) == weights(run)
    assert weights(train(out=tmp_path / "b", seed=1, **TINY)) != weights(run)


def test_a_saved_policy_plays_as_it_did_and_loads_without_pickle(run, monkeypatch):
    with monkeypatch.context() as patch:
        for name in "load", "loads", "Unpickler":
            patch.setattr(pickle, name, None)
        loaded = make_adversary(run)
    again = evaluate(loaded, n=4, m=5, episodes=4).results[0]
    assert (again.scores == run.evaluation["trained"].scores).all()
    assert evaluate(run, n=9, m=3, k=3, episodes=2, adaptive=True).results[0].illegal == 0


def test_a_run_is_never_overwritten(folder):
    before = weights(folder)
    with pytest.raises(InputError, match=r"not empty.*--resume"):
        train(out=folder, **TINY)
    assert weights(folder) == before


def test_resuming_finishes_extends_or_branches(folder, tmp_path):
    before = weights(folder)
    assert train(resume=folder, episodes=2).steps == 256
    assert train(resume=folder, out=tmp_path / "new", n=5, m=5, steps=128, episodes=2).steps == 128
    assert weights(folder) == before
    assert train(resume=folder, steps=128, episodes=2).steps == 384
    with pytest.raises(InputError, match="has width 48"):
        train(resume=folder, width=8)


def test_ctrl_c_keeps_what_was_learned(tmp_path):
    def interrupt(status, done):
        if "steps" in status:
            raise KeyboardInterrupt

    run = train(out=tmp_path / "run", progress=interrupt, **TINY)
    assert (run.interrupted, run.steps) == (True, 128)
    assert load_network(run.folder)[0].direct.abs().sum() > 0
    assert train(resume=run.folder, episodes=2).steps == 256


@pytest.mark.slow
def test_a_killed_run_resumes_from_its_checkpoint(run, tmp_path):
    out = tmp_path / "run"
    words = [sys.executable, "-m", "relenv_agents", "train", "--size", "4x5", "--seconds", "600"]
    with subprocess.Popen([*words, "--out", out], stderr=subprocess.DEVNULL) as child:
        steps = 0
        while not steps and child.poll() is None:
            time.sleep(0.2)
            if (out / "policy.json").exists():
                steps = load_tensors(out / "checkpoint.safetensors")[1]["steps"]
        child.send_signal(signal.SIGKILL)
    assert train(resume=out, steps=64, episodes=2).steps >= steps + 64 > 64


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    [
        {"adaptive": True, "noise": 1, "beta": 0},
        {"noise": 2, "mix": ["3x6-k3"]},
        {"observation": "state"},
        {"candidates": 0, "mix": ["5x4-varied", "6x3-k2-varied"]},
        {"observation": "blind"},
        {"learner": LastInColumn, "observation": "state"},
        {"n": None, "m": None, "matrix": ["01?", "110", "010"]},
    ],
)
def test_every_kind_of_game_trains(game, tmp_path):
    result = train(out=tmp_path, **TINY | game | {"evolution": 0.5, "steps": 512}).evaluation[
        "trained"
    ]
    assert (result.illegal, result.best.faults()) == (0, [])


def test_settings_come_from_a_file_and_keywords_win(tmp_path):
    (tmp_path / "s.toml").write_text('size = "3x4"\nwidth = 8\nseconds = 100\n')
    run = train(out=tmp_path / "run", config=tmp_path / "s.toml", steps=64, episodes=2)
    assert (run.evaluation.size, run.steps, load_network(run.folder)[1].width) == ((3, 4), 64, 8)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"widht": 8}, "'widht'; choose from"),
        ({"learning_rate": "fast"}, "learning_rate is 'fast'"),
        ({"mix": ["large"]}, "16x16-k4"),
        ({"mix": ["4x4-varied"], "adaptive": True}, "no matrix is drawn"),
        ({"prior": "yes"}, "closest-call"),
        ({"evolution": 2}, "from 0 to 1"),
        ({"n": 1024, "m": 1024}, "512x512"),
        ({"device": "cuda:99"}, "not available"),
    ],
)
def test_bad_settings_are_refused_before_a_folder_is_made(bad, message, tmp_path):
    with pytest.raises(InputError, match=message):
        train(out=tmp_path / "run", **TINY | bad)
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_rollouts_fit_memory_at_64x64(tmp_path):
    setting = Setting.of(n=64, m=64)
    envs, rollout, minibatch = rollout_shape(setting, Recipe(seconds=1, candidates=0))
    assert envs * rollout * 64 * 64 * len(INPUTS) * 4 <= 2**28
    assert envs * rollout % minibatch == 0
    model = MaskablePPO(
        EntryPolicy, make_vec_env(REVEAL, 2, n=64, m=64), n_steps=4, batch_size=8, n_epochs=1,
        policy_kwargs={"n": 64, "m": 64},
    )  # fmt: skip
    assert model.learn(8).policy.network.direct.abs().sum() > 0


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda data: data.update(format=3), "upgrade"),
        (lambda data: data["layout"]["features"].pop(), "another layout"),
        (lambda data: data["settings"].update(width=9), "different runs"),
        (lambda data: data.pop("format"), "not a policy"),
    ],
)
def test_a_mismatched_folder_is_refused(folder, edit, message):
    data = json.loads((folder / "policy.json").read_text())
    edit(data)
    (folder / "policy.json").write_text(json.dumps(data))
    with pytest.raises(InputError, match=message):
        evaluate(folder)


@pytest.mark.slow
@settings(max_examples=150)
@given(
    st.sampled_from(["policy.json", "policy.safetensors"]),
    st.floats(0, 1),
    st.binary(max_size=3),
    st.booleans(),
)
def test_a_damaged_folder_loads_the_same_weights_or_is_refused(run, folder, name, at, junk, cut):
    good = (run.folder / name).read_bytes()
    at = int(at * len(good))
    (folder / name).write_bytes(good[:at] + junk + (b"" if cut else good[at + len(junk) :]))
    try:
        loaded = load_network(folder)[0].state_dict()
    except InputError as error:
        assert "\n" not in str(error)
    else:
        original = load_network(run.folder)[0].state_dict()
        assert all(torch.equal(loaded[key], original[key]) for key in original)
    finally:
        (folder / name).write_bytes(good)


def positions(setting, observation, steps):
    batch = Batch(setting, 32, observation)
    for index in range(32):
        batch.seed(index, index)
    batch.reset(range(32))
    for _ in range(steps):
        batch.step(np.zeros(32, int))
    return batch


@pytest.mark.slow
@pytest.mark.parametrize("game", [{}, {"noise": 2}, {"adaptive": True}])
def test_an_exhausted_position_yields_no_mistake_in_any_order(game):
    setting = Setting.of(n=3, m=3, **game)
    batch = positions(setting, "features", 6)
    verdicts = exhausted(batch)
    assert 0 < verdicts.sum() < 32
    for index, verdict in enumerate(verdicts):
        witness, mask = batch.witness(index), batch.masks()[index]
        if setting.adaptive and (batch.episodes.game.matrix[index] == relenv.MISSING).any():
            assert not verdict  # an undecided bit can contradict the learner
            continue
        board = replace(setting, type_sizes=None).on(batch.episodes.game.matrix[index])
        hidden = [divmod(entry, 3) for entry in np.flatnonzero(mask) // (1 + setting.adaptive)]
        orders = ([*witness.order, *rest] for rest in permutations(hidden))
        most = max(relenv.Witness.of(board, order).mistakes for order in orders)
        possible = most > witness.mistakes
        assert not (verdict and possible)
        assert verdict or possible or setting.noise  # with beta > 0, a tie counts as possible


def test_the_remaining_ceiling_starts_at_the_proven_one():
    batch = positions(Setting.of(n=9, m=7, k=3), "features", 0)
    proven = [batch.board_in_play(index).bounds().bounds["matrix-ceiling"] for index in range(32)]
    assert np.floor(remaining_ceiling(batch, np.arange(32))).tolist() == proven


def test_fine_tuning_starts_from_the_pretrained_weights(tmp_path):
    tuned = train(resume="pretrained", out=tmp_path, steps=0, episodes=8)
    assert (
        tuned.evaluation["trained"].scores == evaluate("pretrained", episodes=8).results[0].scores
    ).all()


def test_numpy_numbers_are_stored_as_numbers(tmp_path):
    numbers = {"steps": np.int64(8), "seconds": np.int64(99), "learning_rate": np.float32(0.5)}
    assert load_network(train(out=tmp_path, **TINY | numbers).folder)[1].steps == 8


def test_another_game_needs_another_folder(folder, tmp_path):
    with pytest.raises(InputError, match="another game; add --out"):
        train(resume=folder, k=3)
    assert train(resume=folder, n=4, m=5, k=2, beta=0, episodes=2).steps == 256


def test_overwrite_replaces_a_run_and_nothing_else(folder):
    (folder / "notes.txt").write_text("mine")
    before = weights(folder)
    assert train(out=folder, overwrite=True, seed=1, **TINY).steps == 256
    assert weights(folder) != before and (folder / "notes.txt").read_text() == "mine"
    assert len(list(folder.glob("tensorboard/*"))) == 1


@pytest.mark.slow
def test_two_trainings_never_share_a_folder(tmp_path):
    refused = []

    def start_others(status, done):
        for other in {"out": tmp_path, "overwrite": True}, {"resume": tmp_path}:
            with pytest.raises(InputError, match="another training"):
                train(**TINY | other)
            refused.append(other)

    train(out=tmp_path, progress=start_others, **TINY)
    assert refused


@pytest.mark.slow
def test_trainings_in_threads_equal_one_alone_and_leave_the_global_generators(run, tmp_path):
    before = (
        torch.get_rng_state().numpy(),
        np.random.get_state()[1].copy(),
        np.random.get_state()[2],
    )
    with ThreadPoolExecutor(2) as pool:
        both = list(pool.map(lambda name: train(out=tmp_path / name, **TINY), "ab"))
    assert [weights(each) for each in both] == [weights(run)] * 2
    np.testing.assert_equal((torch.get_rng_state().numpy(), *np.random.get_state()[1:3]), before)


@pytest.mark.slow
def test_resuming_keeps_a_planted_partition_and_the_names(tmp_path):
    planted = relenv.allergist(patients=6, allergens=4, k=2, noise=3)
    first = train(out=tmp_path, **TINY | {"n": None, "m": None, "matrix": planted})
    resumed = train(resume=tmp_path, steps=128, episodes=2)
    assert resumed.evaluation.boards == first.evaluation.boards
    manifest = json.loads((tmp_path / "policy.json").read_text())
    del manifest["relation"]  # as release 0.1.0 wrote it
    (tmp_path / "policy.json").write_text(json.dumps(manifest))
    resumed = train(resume=tmp_path, episodes=2)
    assert resumed.evaluation["trained"].best.relation.to_json() == planted.to_json()


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_loaded_tensors_do_not_keep_their_file_mapped(folder):
    tensors, _ = load_tensors(folder / "checkpoint.safetensors")
    assert tensors and str(folder) not in Path("/proc/self/maps").read_text()


def test_auto_is_the_cpu_even_beside_a_gpu(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    train(out=tmp_path, device="auto", **TINY | {"steps": 0})
    assert Recipe().device == "cpu" and weights(tmp_path)
