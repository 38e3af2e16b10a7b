"""One thread's search: priced games or ever wider beams, then rounds of annealing."""

import math
from functools import partial

import numpy as np

from relenv.games.setting import Setting
from relenv.relations.relation import Types
from relenv.support.rng import Rng, word

from ..adversaries.budget import Clock
from .anneal import FULL, LEAN, Annealer
from .beam import BeamSearch, BeamSettings
from .costs import cross_weight
from .plan import Plan, count_mistakes
from .priced import PricedGames
from .tuner import Tuner

_LARGE, _BEAM_SHARE = 2**14, 0.8  # the larger the board, the more of the budget goes to beams
_MEDIUM, _CONSTRUCTING = 1200, 0.9  # the same for a given matrix, where priced games compete
_RACE, _TUNING = 0.12, 0.5  # the parts of that share by which they have raced, and been tuned
_TRIES = 12  # the most settings tried at one width, and matrices for one round
_WIDTHS = 6  # one width gets about one part in so many of the time for beams
_BEAM_ENTRIES, _MAX_WIDTH = 2**19, 2**12
_ROUND, _GROWTH = 30, 1.2  # the first round takes _ROUND * entries^2 iterations
_HELD = 0.75  # the share of a round in which the beam's bits are held
_HEAT, _COOLING, _STAGES = 0.55, 0.55, 32
_CHARGE = 0.1  # what annealing takes off a mistake for its cost, on average


class Worker:
    """Keeps its best plan where the main thread can read it."""

    def __init__(
        self, setting: Setting, start: Plan, mistakes: int, goal: int, rng: Rng, clock: Clock
    ) -> None:
        self.setting, self.goal, self.rng, self.clock = setting, goal, rng, clock
        self.plan, self.mistakes = start, mistakes
        self.style = LEAN
        self.random = np.random.default_rng(word(rng))
        weight, mistakes = max(cross_weight(self.even_types()), 1), max(self.mistakes, 1)
        self.rate, self.settings = (
            _CHARGE * mistakes / weight,
            BeamSettings.guess(setting, weight, mistakes),
        )

    def __call__(self) -> None:
        setting, entries = self.setting, self.setting.n * self.setting.m
        start, iterations = self.plan, float(_ROUND * entries**2)
        if setting.learner.edges and setting.adaptive:
            until = min(math.sqrt(entries / _LARGE), 1) * _BEAM_SHARE
            start = self.best_beam_plan(until) or start
        elif setting.learner.edges:
            self.construct(until=min(entries / _MEDIUM, _CONSTRUCTING))
            start = self.plan
        while self.busy(1.0):
            if start.templates is not None:
                # Free bits drift towards whatever is cheap now, and seldom find their way back.
                used = self.clock.share_used()
                start = self.anneal(start, iterations * _HELD, used + (1 - used) * _HELD)
                self.anneal(start._replace(templates=None), iterations * (1 - _HELD), 1.0)
            else:
                self.anneal(start, iterations, 1.0)
            start, iterations = self.fresh_start(), iterations * _GROWTH
            self.style = FULL if self.style is LEAN and not setting.adaptive else LEAN
        if self.mistakes >= self.goal:
            self.clock.stop()

    def construct(self, until: float) -> None:
        """Race priced games against the beam, and give the rest of this share to the better."""

        def keep(moves: np.ndarray, mistakes: int) -> None:
            self.keep(Plan(moves, self.plan.types), mistakes)

        tuner = Tuner(PricedGames(self.setting, self.rng), self.random, self.clock, keep)
        beamed = self.best_beam_plan(until * _RACE / 2)
        tuner.run(self.busy, until * _RACE)
        if beamed is None or tuner.mistakes >= count_mistakes(self.setting, beamed):
            tuner.run(self.busy, until * _TUNING)
            tuner.run(self.busy, until, settle=True)
        else:
            self.best_beam_plan(until)

    def busy(self, until: float) -> bool:
        return self.mistakes < self.goal and self.clock.within(until)

    def keep(self, plan: Plan, mistakes: int) -> None:
        if mistakes > self.mistakes:
            self.plan, self.mistakes = plan, mistakes

    def even_types(self) -> Types:
        if self.setting.adaptive:
            return np.arange(self.setting.n, dtype=np.int32) % self.setting.k
        return self.plan.types

    def fresh_start(self) -> Plan:
        """Where the matrix is free, a new one, whose own ceiling leaves room for a better game."""
        setting = self.setting
        if not setting.adaptive or not self.busy(1.0):
            return self.plan
        for _ in range(_TRIES):
            types = self.shaken_types()
            if not setting.learner.edges:
                return Plan(self.plan.moves, types)
            mixed = self.settings.mixed * self.random.lognormal(0, 0.3)
            plan = self.beam_plan(types, self.settings._replace(mixed=mixed), 16, 1.0)
            if plan is None or plan.templates is None:
                break
            ceiling = setting.on(plan.templates[types] > 0).bounds().upper
            if setting.noise or ceiling > self.mistakes:
                return plan
        return self.plan

    def shaken_types(self) -> Types:
        """On small boards the best types are often of uneven sizes."""
        n, k, types = self.setting.n, self.setting.k, self.even_types()
        while self.random.random() < min(5 / n, 0.7):
            moved = types.copy()
            moved[self.random.integers(n)] = self.random.integers(k)
            types = moved if len(np.unique(moved)) == k else types
        return types

    def best_beam_plan(self, until: float) -> Plan | None:
        """Improve the beam's settings by trial, and widen it for as long as the budget allows."""
        n, k = self.setting.n, self.setting.k
        width, best, most = 1, None, -1
        while width <= min(_BEAM_ENTRIES // n, _MAX_WIDTH, 2 ** (n // 3)):
            began, record = self.clock.share_used(), -1
            for attempt in range(_TRIES):
                settings = self.settings.varied(self.random, k) if attempt else self.settings
                if (plan := self.beam_plan(self.even_types(), settings, width, until)) is None:
                    return best
                mistakes = count_mistakes(self.setting, plan)
                self.keep(plan, mistakes)
                if mistakes > record:
                    self.settings, record = settings, mistakes
                if mistakes > most:
                    best, most = plan, mistakes
                if attempt and self.clock.share_used() - began > until / _WIDTHS:
                    break
            width *= 4 if width < 16 else 2
        return best

    def beam_plan(
        self, types: Types, settings: BeamSettings, width: int, until: float
    ) -> Plan | None:
        """One beam search, unless the budget ends first. A column counts as `width` iterations."""
        beam_search = BeamSearch(self.setting, types, settings, width, self.rng)
        while self.busy(until):
            self.clock.used += width
            if not beam_search.advance():
                return beam_search.plan()
        return None

    def anneal(self, start: Plan, iterations: float, until: float) -> Plan:
        """Cool over so many iterations, or faster if the budget would end first."""
        if not self.busy(until):
            return start
        clock, annealer = (
            self.clock,
            Annealer(self.setting, start, self.rate, self.rng, self.style),
        )
        self.keep(annealer.best(), annealer.mistakes)
        hot = _HEAT / math.log(self.mistakes + 10)  # a longer plan has more ways to get worse
        stages = (
            np.geomspace(hot, hot * _COOLING, _STAGES + 1),
            np.linspace(clock.share_used(), until, _STAGES + 1),
            np.linspace(clock.used, clock.used + iterations, _STAGES + 1),
        )
        for heat, share, most in np.transpose(stages)[1:].tolist():
            while self.busy(share) and clock.used < most:
                clock.spend(partial(annealer.run, heat, self.goal), share, most)
                if annealer.mistakes > self.mistakes:
                    self.keep(annealer.best(), annealer.mistakes)
        return annealer.best()
