"""Two adversaries that choose the matrix by a rule, with no search: see docs/theory.md."""

from abc import abstractmethod
from dataclasses import replace
from math import isqrt

import numpy as np

from relenv.games.setting import Setting
from relenv.relations.relation import row_types
from relenv.support.checks import InputError

from ..adversaries.base import Adversary, Outcome
from ..adversaries.budget import Budget
from .plan import MISTAKE, Plan, make_position, pack, play, play_out


class Construction(Adversary):
    """Plays the same game whatever the seed."""

    varies = False

    @abstractmethod
    def plan(self, setting: Setting) -> Plan:
        """The moves and the types, for an adaptive setting."""

    def check_limits(self, setting: Setting) -> None:
        if not setting.adaptive:
            raise InputError(
                f"{self.name} makes its own matrix, so it cannot play a given one; "
                "attack a size, or evaluate with --adaptive"
            )

    def play(self, setting: Setting, seed: int, budget: Budget) -> Outcome:
        self.check_limits(setting)
        stop = budget.from_now().is_overdue
        return play_out(setting, self.plan(setting), stop)


class Geometric(Construction):
    """Rows are the points of an affine plane and columns its lines, once for each bit of a type.

    On a whole plane, Learn-Relation at beta 0 errs on every point of every line. Other sizes drop
    the last points and lines of a plane, or pad it.
    """

    name = "geometric"

    def plan(self, setting: Setting) -> Plan:
        n, m, k = setting.n, setting.m, setting.k
        rounds = k.bit_length() - 1

        def promise(q: int) -> float:
            lines = min(m, rounds * q * q)
            return lines * min(n, q * q) / q + k * (m - lines)

        q = max(_primes(2 * isqrt(max(n, m)) + 2), key=promise)
        points = min(n, q * q)
        columns, x = np.ogrid[: min(m, rounds * q * q), : -(-points // q)]
        slope, offset = np.divmod(columns % (q * q), q)
        rows = x * q + (slope * x + offset) % q
        types = np.concatenate([np.arange(points) // q % 2**rounds, ~np.arange(n - points) % k])
        return Plan(pack(rows, columns, MISTAKE)[rows < points], types.astype(np.int32))


class Contradict(Construction):
    """Forces k*m + (n - k) * floor(lg k) mistakes on any deterministic learner.

    It contradicts every row in the first floor(lg k) columns, which sorts the rows into at most k
    groups, and then one row of each type in all the other columns.
    """

    name = "contradict"

    def plan(self, setting: Setting) -> Plan:
        n, m, k = setting.n, setting.m, setting.k
        first = k.bit_length() - 1
        opening = pack(np.arange(n), np.arange(first)[:, None], MISTAKE).ravel()
        unbound = make_position(replace(setting, k=n), np.arange(n, dtype=np.int32))
        play(setting.learner.state(n, m), unbound, opening)
        types = row_types(unbound.shown.sign[:, : max(first, 1)])
        leaders = np.unique(types, return_index=True)[1]
        split_off = np.setdiff1d(np.arange(n), leaders)[: k - len(leaders)]
        types[split_off] = np.arange(len(leaders), k)
        rest = pack(np.union1d(leaders, split_off), np.arange(first, m)[:, None], MISTAKE)
        return Plan(np.concatenate([opening, rest.ravel()]), types)


def _primes(most: int) -> list[int]:
    return [q for q in range(2, most + 1) if all(q % d for d in range(2, isqrt(q) + 1))]
