import io
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import relenv
from relenv.games.setting import Setting
from relenv_agents.cli import main
from relenv_agents.cli.session import Session


@pytest.fixture
def play(monkeypatch, capsys, tmp_path):
    def run(typed, *args, terminal=False):
        stdin = io.StringIO(typed)
        stdin.isatty = lambda: terminal
        monkeypatch.setattr("sys.stdin", stdin)
        status = main(["play", "--overwrite", "--out", str(tmp_path / "w.json"), *map(str, args)])
        return status, "".join(capsys.readouterr())

    return run


def test_a_whole_game_on_a_file(play, tmp_path):
    (tmp_path / "m.txt").write_text("01\n10\n")
    status, shown = play("1 1\nundo\n0 0\n\n1,0\n0 1\n1 1\n", tmp_path / "m.txt")
    witness = relenv.Witness.load(tmp_path / "w.json")
    assert (status, witness.order.tolist()) == (0, [[0, 0], [1, 0], [0, 1], [1, 1]])
    assert not witness.faults()
    assert "You forced 3;" in shown


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["", "quit\n0 1 1\n"])
def test_an_unfinished_adaptive_game_is_saved(play, tmp_path, ending):
    assert play(f"undo\n0 0 0\n1 0 0\n{ending}", "--size", "2x2", "--adaptive")[0] == 0
    witness = relenv.Witness.load(tmp_path / "w.json")
    assert (witness.relation.lines(), witness.mistakes) == (["0?", "0?"], 1)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("0 0 0\n0 0 1", "already shown"),
        ("0 0 0\n1 0 1", "contradicts its type"),
        ("8 0 0", "the row is 8"),
        ("0 0 2", "the bit is 2"),
        ("0 0", "type ROW COLUMN BIT"),
        ("-1 0 0", "no move"),
    ],
)
def test_a_bad_move_stops_a_pipe_but_not_a_person(play, typed, message):
    for terminal, expected in (False, 2), (True, 0):
        status, shown = play(typed, "--adaptive", terminal=terminal)
        assert status == expected
        assert message in shown


def test_a_board_too_large_to_show_is_refused(play):
    assert play("", "--size", "2x500")[0] == 2


@pytest.mark.slow
@pytest.mark.parametrize("beta", [0, "1/4"])
@given(st.permutations(range(12)), st.integers(0, 11), st.integers(0, 99))
def test_the_hints_are_exactly_the_mistakes_on_offer(beta, order, played, seed):
    session = Session(Setting.of(n=4, m=3, beta=beta).drawn(seed))
    for entry in order[: played + 1]:
        session.move([str(each) for each in divmod(entry, 3)])
    session.undo()
    offered = {
        divmod(entry, 3)
        for entry in order[played:]
        if relenv.replay(session.setting.relation, [*order[:played], entry], beta=beta).mistaken()[
            -1
        ]
    }
    assert session.scene(hinting=True).hints == offered
    if offered:
        assert session.move(re.findall(r"\d+", session.hint())).endswith("a mistake!")


def test_each_move_shows_the_vote_from_before_its_update(play, tmp_path):
    (tmp_path / "m.txt").write_text("01\n10\n01\n")
    shown = play("0 0\n1 0\nundo\n1 0\n2 0\n", tmp_path / "m.txt")[1]
    assert "No row votes. That is a tie, so the learner predicts 1.\nRow 0, column 0 is 0." in shown
    assert shown.count("For 0: 1 (row 0)\nFor 1: no row\nBit 0 leads by 1, so") == 2
    assert "For 0: 1 (row 0)\nFor 1: 1 (row 1)\nThe vote is a tie, so the learner" in shown


def test_a_users_learner_without_votes_is_played(play):
    status, shown = play("0 0\n", "--size", "2x2", "--learner", "own_learners:LastBit")
    assert status == 0
    assert "Without showing a vote, the learner predicts 1." in shown


def test_replay_shows_the_end_or_writes_a_gif(tmp_path, capsys):
    path, gif = tmp_path / "w.json", tmp_path / "out" / "w.gif"
    witness = relenv.replay(["01", "10"], [0, 2, 1])
    witness.save(path)
    assert main(["replay", str(path)]) == 0
    assert re.findall(r"\d+ mistakes.*", capsys.readouterr().out) == [
        "2 mistakes, ceiling 3; trial 3 of 4"
    ]
    assert main(["replay", str(path), "--gif", str(gif), "--fps", "10"]) == 0
    with Image.open(gif) as image:
        assert (image.n_frames, image.info["duration"]) == (4, 100)
    assert main(["replay", str(path), "--gif", str(tmp_path)]) == 2
    replace(witness, mistakes=3).save(path)
    assert main(["replay", str(path)]) == 1
    assert "claims 3 mistakes but replays to 2" in capsys.readouterr().err
