import _thread
from dataclasses import replace

import numpy as np
import pytest
from own_learners import LastBit

from relenv import InputError
from relenv.games.setting import Setting
from relenv.learners import LEARNERS
from relenv.support.rng import make_rng
from relenv_agents.adversaries import Budget
from relenv_agents.experiments.registry import make_adversary
from relenv_agents.search.anneal import Annealer
from relenv_agents.search.beam import BeamSearch, BeamSettings
from relenv_agents.search.plan import Plan, count_mistakes, plan_of, play_out
from relenv_agents.search.priced import PricedGames

search, greedy = make_adversary("search"), make_adversary("greedy")


def holed(setting):
    matrix = setting.drawn(1).relation.matrix.astype(float)
    matrix[np.random.default_rng(0).random(matrix.shape) < 0.2] = np.nan
    return setting.on(matrix)


def assert_sound(witness, setting):
    assert witness.faults() == []
    assert len(witness.order) == witness.matrix.size - witness.relation.missing
    assert len(np.unique(witness.order, axis=0)) == len(witness.order)
    assert witness.mistakes <= setting.bounds().upper


@pytest.mark.slow
@pytest.mark.parametrize("game", ["given", "missing", "noisy", "adaptive", "noisy adaptive"])
@pytest.mark.parametrize(
    "learner", [*LEARNERS, {"name": "learn-relation", "beta": "1/3"}, LastBit], ids=str
)
def test_every_learner_gets_a_sound_game_no_worse_than_greedy(learner, game):
    noise = 3 * ("noisy" in game)
    setting = Setting.of(n=6, m=5, k=2, noise=noise, learner=learner, adaptive="adaptive" in game)
    setting = holed(setting) if game == "missing" else setting.drawn(1)
    witness = search.play(setting, 4, Budget(iterations=300)).witness
    assert_sound(witness, setting)
    assert witness.mistakes >= greedy.play(setting, 4, Budget()).witness.mistakes


@pytest.mark.parametrize(("n", "m", "k"), [(1, 1, 1), (1, 7, 1), (7, 1, 2), (5, 5, 5), (300, 2, 3)])
@pytest.mark.parametrize("adaptive", [False, True])
@pytest.mark.parametrize("budget", [Budget(0), Budget(iterations=0), Budget(iterations=500)])
def test_odd_sizes_and_empty_budgets(n, m, k, adaptive, budget):
    setting = Setting.of(n=n, m=m, k=k, adaptive=adaptive).drawn(0)
    witness = search.play(setting, 0, budget).witness
    assert_sound(witness, setting)
    assert witness.mistakes >= greedy.play(setting, 0, budget).witness.mistakes


@pytest.mark.parametrize("target", [None, 66])
@pytest.mark.parametrize("adaptive", [False, True])
def test_a_seed_and_iterations_decide_the_game_on_any_number_of_threads(adaptive, target):
    setting = Setting.of(n=14, m=12, k=4, adaptive=adaptive).drawn(0)
    budget = Budget(iterations=30_000, target=target)
    one, many = (search.play(setting, 1, replace(budget, workers=w)).witness for w in (1, 4))
    assert one.to_json() == many.to_json()
    assert one.to_json() != search.play(setting, 2, budget).witness.to_json()


def test_annealing_does_not_depend_on_how_it_is_divided():
    setting = Setting.of(n=10, m=10, k=3).drawn(0)
    start = plan_of(greedy.play(setting, 0, Budget()).witness)
    whole, divided = (Annealer(setting, start, 0.05, make_rng(0)) for _ in range(2))
    whole.run(0.1, 100, 3000)
    for iterations in 1, 999, 2000:
        divided.run(0.1, 100, iterations)
    assert whole.best().moves.tolist() == divided.best().moves.tolist()
    assert count_mistakes(setting, whole.best()) == whole.mistakes > count_mistakes(setting, start)


@pytest.mark.slow
@pytest.mark.parametrize("beta", [0, "1/4"])
def test_a_draft_alone_beats_greedy_and_a_wider_beam_does_better(beta):
    setting = Setting.of(n=40, m=40, k=3, beta=beta).drawn(0)

    def beamed(width):
        beam_search = BeamSearch(
            setting, setting.relation.types, BeamSettings(2, 8), width, make_rng(0)
        )
        while beam_search.advance():
            pass
        return play_out(setting, beam_search.plan()).witness.mistakes

    assert beamed(64) > max(beamed(1), greedy.play(setting, 0, Budget()).witness.mistakes)


@pytest.mark.parametrize(("n", "m", "k"), [(6, 6, 2), (10, 10, 2), (5, 40, 2)])
def test_it_stops_at_the_ceiling(n, m, k):
    setting = Setting.of(n=n, m=m, k=k, adaptive=True)
    witness = search.play(setting, 0, Budget(iterations=10**12)).witness
    assert witness.mistakes == setting.bounds().upper


@pytest.mark.slow
def test_it_spends_noise():
    pure, noisy = (Setting.of(n=6, m=6, noise=noise, beta="1/4", adaptive=True) for noise in (0, 4))
    budget = Budget(iterations=20_000)
    forced = [search.play(each, 0, budget).witness.mistakes for each in (pure, noisy)]
    assert forced[1] >= forced[0] + 4


def test_it_starts_from_the_plane_where_that_helps():
    setting = Setting.of(n=49, m=49, adaptive=True)
    assert search.play(setting, 0, Budget(iterations=0)).witness.mistakes == 343


def test_ctrl_c_keeps_the_best_game():
    setting, told = Setting.of(n=20, m=20, k=5, adaptive=True), []

    def interrupt(best):
        told.append(best)
        if len(told) == 1:
            _thread.interrupt_main()

    outcome = search.play(setting, 0, Budget(seconds=3600, progress=interrupt))
    assert outcome.interrupted
    assert outcome.witness.mistakes >= told[0]
    assert_sound(outcome.witness, setting)


@pytest.mark.parametrize(
    "game", [{"n": 513, "m": 512}, {"n": 65, "m": 64, "k": 1, "learner": "halving"}]
)
def test_past_its_limit_it_refuses(game):
    with pytest.raises(InputError, match="past the limit of search"):
        search.play(Setting.of(adaptive=True, **game), 0, Budget())


def real_like(n, m, seed):
    """A few types under much noise, with some entries missing."""
    rng = np.random.default_rng(seed)
    matrix = rng.integers(2, size=(4, m))[rng.integers(4, size=n)] ^ (rng.random((n, m)) < 0.1)
    return np.where(rng.random((n, m)) < 0.05, np.nan, matrix)


@pytest.mark.parametrize(
    "learner",
    [
        "learn-relation",
        pytest.param("cons-majority", marks=pytest.mark.slow),
        pytest.param({"name": "learn-relation", "beta": "1/4"}, marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_a_priced_game_beats_greedy_and_leaves_no_mistake_behind(learner):
    setting = Setting.of(matrix=real_like(60, 14, 0), learner=learner)
    games = PricedGames(setting, make_rng(0))
    games.begin(games.starts[0], np.zeros(0, np.int64))
    games.advance(10**6)
    moves, mistakes = games.result()
    plan = Plan(moves, setting.relation.types)
    assert count_mistakes(setting, plan) == mistakes
    if learner == "cons-majority":  # it learns from every trial, and needs its prices tuned
        mistakes = search.play(setting, 0, Budget(iterations=100_000)).witness.mistakes
    else:
        assert play_out(setting, plan).witness.mistakes == mistakes
    assert mistakes > 1.03 * greedy.play(setting, 0, Budget()).witness.mistakes


def test_prices_kept_trial_by_trial_equal_those_worked_out_afresh():
    setting = Setting.of(matrix=real_like(20, 9, 1))
    followed, fresh = (PricedGames(setting, make_rng(0)) for _ in range(2))
    weights = followed.starts.mean(axis=0)
    followed.begin(weights, np.zeros(0, np.int64))
    followed.advance(70)
    fresh.begin(weights, followed.result()[0])
    hidden = (fresh.market.sign != 0) & (fresh.market.seen == 0)
    for name in "price", "support", "opposition":
        ours, theirs = (getattr(games.market, name)[hidden] for games in (followed, fresh))
        np.testing.assert_allclose(ours, theirs, atol=1e-3)


def test_tuning_finds_more_than_the_starting_prices():
    setting = Setting.of(matrix=real_like(50, 12, 2))
    short, long = (search.play(setting, 0, Budget(iterations=i)).witness for i in (8000, 400_000))
    assert_sound(long, setting)
    assert long.mistakes > short.mistakes
