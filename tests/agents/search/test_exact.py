import itertools
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from own_learners import LastBit

from relenv import InputError
from relenv.games.setting import Setting
from relenv.learners import LEARNERS
from relenv.learners.order import mistaken
from relenv_agents import attack
from relenv_agents.adversaries import Budget
from relenv_agents.search.exact import Exact, Prover
from relenv_agents.search.plan import play_out

OPTIMA = {
    (2, 2, 2): 4, (3, 2, 2): 5, (3, 3, 2): 7, (3, 4, 2): 9, (4, 2, 2): 6, (4, 3, 2): 8,
    (4, 3, 3): 11, (4, 4, 2): 10, (4, 4, 3): 14, (5, 2, 2): 7, (5, 3, 2): 9, (6, 2, 2): 8,
}  # fmt: skip
EVERY_LEARNER = [*LEARNERS, {"name": "learn-relation", "beta": "1/3"}, LastBit]


def assert_optimum(setting, optimum, ceilings=True):
    """Ask the prover alone, so that neither `search` nor the bounds can cover for it."""
    prover, clock = Prover(setting, ceilings), Budget().clock()
    assert prover.reach(optimum + 1, clock) is None
    assert prover.refuted
    witness = play_out(setting, prover.reach(optimum, clock)).witness
    assert witness.mistakes == optimum
    assert witness.faults() == []


def best_of_all_orders(learner, matrix):
    orders = itertools.permutations(np.argwhere(matrix >= 0))
    return max(mistaken(learner, matrix, np.array(order, np.int32)).sum() for order in orders)


def best_at_beta_0(rows):
    """Learn-Relation from the paper, with every order tried and no position pruned."""
    n = len(rows)
    entries = {(i, j) for i in range(n) for j, bit in enumerate(rows[i]) if bit != "?"}

    @cache
    def most(shown, weights):
        best = 0
        for i, j in entries - shown:
            voters = [r for r in range(n) if (r, j) in shown]
            margin = sum(weights[i * n + r] * (2 * int(rows[r][j]) - 1) for r in voters)
            mistake, after = (margin >= 0) != int(rows[i][j]), list(weights)
            for r in voters if mistake else ():
                after[i * n + r] = after[r * n + i] = (
                    2 * after[i * n + r] * (rows[r][j] == rows[i][j])
                )
            best = max(best, mistake + most(shown | {(i, j)}, tuple(after)))
        return best

    return most(frozenset(), (1,) * n * n)


@pytest.mark.slow
@pytest.mark.parametrize("ceilings", [True, False])
@pytest.mark.parametrize(("size", "optimum"), OPTIMA.items())
def test_the_known_optima(size, optimum, ceilings):
    n, m, k = size
    found = attack(n=n, m=m, k=k, adversary=Exact(ceilings), iterations=10**9)
    assert (found.mistakes, found.optimal) == (optimum, True)
    assert_optimum(Setting.of(n=n, m=m, k=k, adaptive=True), optimum, ceilings)


@given(st.sampled_from([(3, 3), (5, 2), (4, 2), (2, 4)]), st.data())
def test_given_matrices_agree_with_brute_force(shape, data):
    row = st.text("0011?", min_size=shape[1], max_size=shape[1])
    rows = ["0" * shape[1], *(data.draw(row) for _ in range(shape[0] - 1))]
    assert_optimum(Setting.of(matrix=rows), best_at_beta_0(rows))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_the_ceilings_prune_nothing_that_matters(seed):
    setting = Setting.of(n=5 + seed % 2, m=3, k=2 + seed % 3).drawn(seed)
    plain = Exact(ceilings=False).play(setting, 0, Budget(iterations=10**9))
    assert_optimum(setting, plain.upper)


@pytest.mark.slow
@pytest.mark.parametrize("learner", EVERY_LEARNER, ids=str)
@pytest.mark.parametrize("rows", [["01", "11", "01"], ["0?", "11", "10"]])
def test_every_learner_agrees_with_all_orders(learner, rows):
    setting = Setting.of(matrix=rows, k=2, noise=1, learner=learner)
    assert_optimum(setting, best_of_all_orders(setting.learner, setting.relation.matrix))


@pytest.mark.slow
@pytest.mark.parametrize("learner", EVERY_LEARNER, ids=str)
@pytest.mark.parametrize(("k", "noise"), [(1, 0), (1, 1), (2, 0)])
def test_a_size_agrees_with_all_matrices(learner, k, noise):
    setting = Setting.of(n=4, m=1, k=k, noise=noise, learner=learner, adaptive=True)
    columns = (np.array(bits, np.int8)[:, None] for bits in itertools.product((0, 1), repeat=4))
    allowed = [bits for bits in columns if k == 2 or min(bits.sum(), 4 - bits.sum()) <= noise]
    assert_optimum(setting, max(best_of_all_orders(setting.learner, bits) for bits in allowed))


@pytest.mark.slow
def test_it_proves_more_than_the_bounds_do():
    found = attack(n=5, m=5, k=4, adversary="exact", iterations=10**6)
    assert (found.mistakes, found.upper, found.bounds.upper) == (22, 22, 24)


@pytest.mark.slow
def test_out_of_budget_it_reports_an_interval():
    found = attack(n=8, m=8, k=4, adversary="exact", iterations=20_000)
    assert found.mistakes < found.upper == 43
    assert not found.optimal


def test_past_its_limit_it_refuses():
    with pytest.raises(InputError, match="past the limit of exact"):
        attack(n=33, m=32, adversary="exact")
