import copy
import pickle
import subprocess
import sys
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from interop import MATRIX_IDS, moves
from PIL import Image

import relenv
from relenv.rendering.matrix import MOST_FRAMES, SceneMaker, replay_scenes
from relenv.rendering.picture import _tiles, picture, save_gif
from relenv.rendering.scene import MOST_LINES, Look, figure
from relenv.rendering.text import text

IDS = [id for id in gymnasium.registry if id.startswith("relenv/")]


def test_the_text_of_a_game_worked_by_hand():
    env = gymnasium.make("relenv/Reveal-v0", matrix=["01", "1?", "01"], render_mode="ansi")
    env.reset()
    for action in 0, 2:  # a tie predicts 1; then row 0 misleads row 1, and their edge is cut
        env.step(action)
    assert env.render().splitlines()[2:] == [
        "    0  1       0   2   1",
        "0 + 0* :           1   0",
        "2 | .  :       1       1",
        "   ------",
        "1 + 1*         0   1",
        "",
        ". : hidden 0, 1   0 1 shown   0* 1* mistake   (blank) missing",
        "[#############-------] 2 mistakes, ceiling 3; trial 2 of 5",
    ]


@pytest.mark.parametrize("id", IDS)
def test_every_frame_marks_the_mistakes_and_names_the_ceiling(id):
    env = gymnasium.make(id, render_mode="ansi")
    for seed in range(2):
        for info in moves(env, seed):
            *board, _legend, score = env.render().splitlines()
            assert "".join(board).count("*") == info["mistakes"]
            assert f"] {info['mistakes']} mistake" in score
            assert f"ceiling {env.unwrapped.bounds().upper};" in score


@pytest.mark.parametrize("id", IDS)
@pytest.mark.filterwarnings("error")
def test_gymnasium_accepts_every_mode(id):
    check_env(gymnasium.make(id).unwrapped)


@pytest.mark.parametrize("id", MATRIX_IDS)
@pytest.mark.parametrize("mode", ["ansi", "rgb_array", "human"])
def test_the_native_vector_class_renders_as_the_sync_one(id, mode, capsys):
    seen = []
    for kind in "vector_entry_point", "sync":
        envs = gymnasium.make_vec(id, 2, kind, n=2, m=2, render_mode=mode)
        info, frames = envs.reset(seed=1)[1], []
        for _ in range(6):
            info = envs.step(info["action_mask"].argmax(axis=1))[-1]
            frames.append(envs.render())
        assert all(type(each) is tuple for each in frames)
        seen.append((frames, capsys.readouterr().out))
    np.testing.assert_equal(*seen)


@pytest.mark.parametrize("id", IDS)
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_human_mode_prints_each_move_of_its_own_game(id, clone, capsys):
    env = gymnasium.make(id, render_mode="human").unwrapped
    action = env.reset(seed=0)[1]["action_mask"].argmax()
    start = capsys.readouterr().out
    clone(env).step(action)
    assert capsys.readouterr().out not in ("", start)
    assert env.render() is None
    assert capsys.readouterr().out == start


@pytest.mark.filterwarnings("ignore:.*render_mode")
@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
@pytest.mark.parametrize("id", IDS)
def test_an_unknown_mode_is_refused(make, id):
    with pytest.raises(relenv.InputError, match="render_mode is 'svg'; choose from ansi"):
        make(id, render_mode="svg")


def test_a_render_mode_alone_imports_no_drawing_library():
    code = f"""
import sys, gymnasium, relenv
for id in {IDS}:
    gymnasium.make(id, render_mode="rgb_array")
print({{"PIL", "matplotlib", "rich", "pygame"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("cell", [6, 10, 36])
def test_the_looks_differ_without_colour(cell):
    grey = _tiles(cell) @ [0.3, 0.59, 0.11]
    for one in Look:
        for other in range(one):
            assert np.abs(grey[one] - grey[other]).max() > 20, (one, other)


def test_names_stay_text():
    names = ("$\\frac{$", "[bold]x[/]", "\x1b[2J\n", "x" * 10_000)
    relation = replace(relenv.as_relation(np.eye(4)), row_names=names, column_names=names)
    (scene,) = replay_scenes(relenv.replay(relation, []))
    shown = text(scene).plain
    assert all(name in shown for name in ["$\\frac{$", "[bold]x[/]", "\\x1b[2J\\n", "xx.. 3"])
    assert "\x1b" not in shown
    assert max(picture(scene).shape) < 800


@pytest.mark.parametrize(("n", "m"), [(1, 1), (1, 5000), (700, 2)])
def test_a_frame_has_a_bounded_size(n, m):
    env = gymnasium.make("relenv/Reveal-v0", n=n, m=m, k=1, observation="blind").unwrapped
    env.reset(seed=0)
    env.step(n * m - 1)
    scene = SceneMaker(env.batch.game).scene()
    assert scene.looks.shape == (min(n, MOST_LINES), min(m, MOST_LINES))
    assert ("a sample" in text(scene).plain) == (n * m > 1)
    assert max(picture(scene).shape) < 1200


def test_a_learner_without_edges_has_no_weights():
    class Zero:
        reset = update = lambda self, *args: None
        predict = lambda self, i, j: 0  # noqa: E731

    *_, last = replay_scenes(relenv.replay(["01"], [0, 1], Zero))
    assert last.weights is None
    assert last.looks.tolist() == [[Look.SHOWN_0, Look.MISTAKE_1]]
    assert picture(last).ndim == 3


def test_a_long_replay_skips_frames_but_not_the_end():
    witness = relenv.replay(np.eye(20), np.arange(400))
    scenes = list(replay_scenes(witness))
    assert len(scenes) == MOST_FRAMES + 1
    assert (scenes[-1].mistakes, scenes[-1].status) == (witness.mistakes, "trial 400 of 400")


def test_a_gif_holds_the_frames(tmp_path):
    scenes = list(replay_scenes(relenv.replay(np.eye(2), np.arange(4))))
    save_gif(scenes, tmp_path / "game.gif", fps=4)
    with Image.open(tmp_path / "game.gif") as gif:
        assert gif.n_frames == 5
        gif.seek(4)
        assert np.abs(np.array(gif.convert("RGB")) - picture(scenes[-1]).astype(int)).mean() < 3


def test_a_figure_is_short():
    weights = [0, 1e-9, 0.064, 0.4, 0.999, 2.56, 9.99, 128, 999.7, 2**22]
    assert " ".join(map(figure, weights)) == "0 .0+ .06 .4 1 2.6 10 128 1e3 4e6"
