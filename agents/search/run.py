"""One thread's search: drafts with ever wider beams, then rounds of annealing."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from relenv.relation import Types
from relenv.rng import Rng, word
from relenv.setting import Setting

from .anneal import FULL, LEAN, Annealer
from .costs import cross_weight, has_edges
from .draft import Drafter, Recipe
from .effort import Effort
from .line import Line, count_mistakes

_LARGE, _DRAFTING = 2**14, 0.8  # the larger the board, the more of the budget goes to drafts
_TRIES = 12  # the most recipes tried at one width, and matrices for one round
_WIDTHS = 6  # one width gets about one part in so many of the time for drafts
_BEAM_CELLS, _MAX_WIDTH = 2**19, 2**12
_ROUND, _GROWTH = 30, 1.2  # the first round takes _ROUND * entries^2 iterations
_HELD = 0.75  # the share of a round in which the drafted bits are held
_HEAT, _COOLING, _STAGES = 0.55, 0.55, 32
_CHARGE = 0.1  # what annealing takes off a mistake for its cost, on average


class Run:
    """Keeps its best line where the main thread can read it."""

    def __init__(self, setting: Setting, start: Line, goal: int, rng: Rng, effort: Effort) -> None:
        self.setting, self.goal, self.rng, self.effort = setting, goal, rng, effort
        self.line, self.mistakes = start, count_mistakes(setting, start)
        self.style = LEAN
        self.random = np.random.default_rng(word(rng))
        weight, mistakes = max(cross_weight(self.even_types()), 1), max(self.mistakes, 1)
        self.rate, self.recipe = (
            _CHARGE * mistakes / weight,
            Recipe.guess(setting, weight, mistakes),
        )

    def __call__(self) -> None:
        setting, entries = self.setting, self.setting.n * self.setting.m
        start, iterations = self.line, float(_ROUND * entries**2)
        if has_edges(setting):
            drafted = self.best_draft(until=min(math.sqrt(entries / _LARGE), 1) * _DRAFTING)
            start = drafted if setting.adaptive and drafted else self.line
        while self.busy(1.0):
            if start.templates is not None:
                # Free bits drift towards whatever is cheap now, and seldom find their way back.
                spent = self.effort.spent()
                start = self.anneal(start, iterations * _HELD, spent + (1 - spent) * _HELD)
                self.anneal(start._replace(templates=None), iterations * (1 - _HELD), 1.0)
            else:
                self.anneal(start, iterations, 1.0)
            start, iterations = self.fresh_start(), iterations * _GROWTH
            self.style = FULL if self.style is LEAN and not setting.adaptive else LEAN
        if self.mistakes >= self.goal:
            self.effort.arrive()

    def busy(self, until: float) -> bool:
        return self.mistakes < self.goal and self.effort.within(until)

    def keep(self, line: Line, mistakes: int) -> None:
        if mistakes > self.mistakes:
            self.line, self.mistakes = line, mistakes

    def even_types(self) -> Types:
        if self.setting.adaptive:
            return np.arange(self.setting.n, dtype=np.int32) % self.setting.k
        return self.line.types

    def fresh_start(self) -> Line:
        """Where the matrix is free, a new one, whose own ceiling leaves room for a better game."""
        setting = self.setting
        if not setting.adaptive or not self.busy(1.0):
            return self.line
        for _ in range(_TRIES):
            types = self.shaken_types()
            if not has_edges(setting):
                return Line(self.line.moves, types)
            mixed = self.recipe.mixed * self.random.lognormal(0, 0.3)
            line = self.draft(types, self.recipe._replace(mixed=mixed), 16, 1.0)
            if line is None or line.templates is None:
                break
            ceiling = setting.on(line.templates[types] > 0).bounds().upper
            if setting.noise or ceiling > self.mistakes:
                return line
        return self.line

    def shaken_types(self) -> Types:
        """On small boards the best types are often of uneven sizes."""
        n, k, types = self.setting.n, self.setting.k, self.even_types()
        while self.random.random() < min(5 / n, 0.7):
            moved = types.copy()
            moved[self.random.integers(n)] = self.random.integers(k)
            types = moved if len(np.unique(moved)) == k else types
        return types

    def best_draft(self, until: float) -> Line | None:
        """Improve the recipe by trial, widening the beam for as long as the budget allows."""
        n, k = self.setting.n, self.setting.k
        width, best, most = 1, None, -1
        while width <= min(_BEAM_CELLS // n, _MAX_WIDTH, 2 ** (n // 3)):
            began, record = self.effort.spent(), -1
            for attempt in range(_TRIES):
                recipe = self.recipe.varied(self.random, k) if attempt else self.recipe
                if (line := self.draft(self.even_types(), recipe, width, until)) is None:
                    return best
                mistakes = count_mistakes(self.setting, line)
                self.keep(line, mistakes)
                if mistakes > record:
                    self.recipe, record = recipe, mistakes
                if mistakes > most:
                    best, most = line, mistakes
                if attempt and self.effort.spent() - began > until / _WIDTHS:
                    break
            width *= 4 if width < 16 else 2
        return best

    def draft(self, types: Types, recipe: Recipe, width: int, until: float) -> Line | None:
        """One draft, unless the budget ends first. A column counts as `width` iterations."""
        drafter = Drafter(self.setting, types, recipe, width, self.rng)
        while self.busy(until):
            self.effort.used += width
            if not drafter.advance():
                return drafter.line()
        return None

    def anneal(self, start: Line, iterations: float, until: float) -> Line:
        """Cool over so many iterations, or faster if the budget would end first."""
        if not self.busy(until):
            return start
        effort, annealer = (
            self.effort,
            Annealer(self.setting, start, self.rate, self.rng, self.style),
        )
        self.keep(annealer.best(), annealer.mistakes)
        hot = _HEAT / math.log(self.mistakes + 10)  # a longer line has more ways to get worse
        stages = (
            np.geomspace(hot, hot * _COOLING, _STAGES + 1),
            np.linspace(effort.spent(), until, _STAGES + 1),
            np.linspace(effort.used, effort.used + iterations, _STAGES + 1),
        )
        for heat, share, most in np.transpose(stages)[1:].tolist():
            while self.busy(share) and effort.used < most:
                effort.spend(partial(annealer.run, heat, self.goal), share, most)
                if annealer.mistakes > self.mistakes:
                    self.keep(annealer.best(), annealer.mistakes)
        return annealer.best()
