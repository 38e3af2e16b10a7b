"""Seconds end every adversary's game, limits come before any game, and a long task is seen to run.

The clock here counts trials or readings, so that no test depends on the machine's speed.
"""

import itertools
import threading

import numpy as np
import pytest

import relenv
from relenv_agents import Adversary, attack, evaluate
from relenv_agents.adversaries import budget
from relenv_agents.cli import main
from relenv_agents.experiments import progress

MATRIX = np.random.default_rng(0).integers(2, size=(30, 30))


@pytest.fixture
def hurried(monkeypatch):
    """Each look at the clock takes a second."""
    monkeypatch.setattr(budget, "working_time", itertools.count().__next__)


@pytest.mark.parametrize(
    ("adversary", "game"),
    [
        *((name, {"matrix": MATRIX}) for name in ("random", "greedy", "as-given", "search")),
        (lambda observation, mask, rng: mask.argmax(), {"matrix": MATRIX}),
        *((name, {"n": 30, "m": 30}) for name in ("geometric", "contradict", "search")),
    ],
)
def test_an_attack_that_runs_out_of_time_keeps_a_sound_game_so_far(hurried, adversary, game):
    found = attack(adversary=adversary, seconds=1, **game)
    assert found.unfinished and 0 < len(found.witness.order) < MATRIX.size
    assert found.witness.faults() == []


def test_an_evaluation_counts_the_games_that_its_seconds_cut_short(hurried):
    players = ["greedy", "as-given", lambda observation, mask, rng: mask.argmax()]
    cut, whole = (evaluate(players, matrix=MATRIX, episodes=2, seconds=s) for s in (1, None))
    assert [result.unfinished for result in cut.results] == [2, 2, 2]
    assert [result.unfinished for result in whole.results] == [0, 0, 0]


class Forbidden(Adversary):
    def play(self, setting, seed, budget):
        pytest.fail("a game began before the limits were checked")


@pytest.mark.parametrize(
    ("adversary", "game", "cause"),
    [
        ("exact", {"n": 40, "m": 40}, "limit of exact"),
        ("search", {"n": 600, "m": 600}, "limit of search"),
        ("geometric", {}, "makes its own matrix"),
        ("as-given", {"adaptive": True}, "chooses no bits"),
        ("greedy", {"n": 30, "learner": "halving"}, "past its limit"),
    ],
)
def test_an_evaluation_refuses_before_its_first_game(adversary, game, cause):
    with pytest.raises(relenv.InputError, match=cause):
        evaluate([Forbidden, adversary], episodes=1, **game)


def test_the_command_checks_every_size_before_it_plays_the_first(monkeypatch, capsys):
    monkeypatch.setattr("relenv_agents.search.exact.Exact.play", Forbidden.play)
    assert main(["evaluate", "exact", "--size", "3x3", "--size", "40x40"]) == 2
    assert "limit of exact" in capsys.readouterr().err


def test_a_task_that_reports_nothing_is_still_seen_to_run(monkeypatch):
    lines, shown = [], threading.Event()
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr("sys.stderr.write", lambda text: (lines.append(text), shown.set()))
    with progress.progress("Thinking"):
        assert shown.wait(60)
    assert lines[0].startswith("Thinking (")


def test_a_quick_task_shows_nothing(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 60)
    with progress.progress("Thinking") as update:
        update("half", 0.5)
    assert capsys.readouterr().err == ""
