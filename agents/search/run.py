"""One thread's search: drafts with ever wider beams, then annealing from the best of them."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from relenv.rng import Rng, word
from relenv.setting import Setting

from .anneal import Annealer
from .costs import cross_weight, has_edges
from .draft import Drafter, Recipe
from .effort import Effort
from .line import Line, count_mistakes

_HEAT, _COOLING, _STAGES = 0.57, 0.55, 32
_CHARGE = 0.08  # what annealing takes off a mistake for its cost, on average
_TRIES = 12  # the most recipes tried at one width
_WIDTHS = 6  # one width gets about one part in so many of the time for drafts
_BEAM_CELLS = 2**19
_MAX_WIDTH = 2**12
_LARGE = 2**13  # entries; from here on a wider beam gains more than annealing


class Run:
    """Keeps its best line where the main thread can read it."""

    def __init__(self, setting: Setting, start: Line, goal: int, rng: Rng, effort: Effort) -> None:
        self.setting, self.goal, self.rng, self.effort = setting, goal, rng, effort
        self.line, self.mistakes = start, count_mistakes(setting, start)

    def __call__(self) -> None:
        drafting = 0.75 if self.setting.n * self.setting.m > _LARGE else 0.3
        drafted = self.draft(until=drafting) if has_edges(self.setting) else None
        if self.setting.adaptive and drafted is not None:
            # Free bits drift towards whatever is cheap now, so the drafted ones are held at first.
            self.anneal(drafted, until=0.85)
        self.anneal(self.line._replace(templates=None), until=1.0)
        if self.mistakes >= self.goal:
            self.effort.arrive()

    def busy(self, until: float) -> bool:
        return self.mistakes < self.goal and self.effort.spent() < until

    def keep(self, line: Line, mistakes: int) -> None:
        if mistakes > self.mistakes:
            self.line, self.mistakes = line, mistakes

    def mean_cost(self, line: Line) -> float:
        return max(cross_weight(line.types), 1) / max(self.mistakes, 1)

    def draft(self, until: float) -> Line | None:
        """Improve a recipe by trial, widening the beam for as long as the budget allows."""
        setting, random = self.setting, np.random.default_rng(word(self.rng))
        cost = self.mean_cost(self.line)
        recipe = Recipe(cost, 4 * cost, 3, max(math.isqrt(setting.k - 1), 1))
        widest = min(_BEAM_CELLS // setting.n, _MAX_WIDTH, 2 ** (setting.n // 3))
        width, best, most = 1, None, -1
        while width <= widest:
            began, record = self.effort.spent(), -1
            for attempt in range(_TRIES):
                tried = recipe.varied(random, setting.k) if attempt else recipe
                if (line := self.follow(tried, width, until)) is None:
                    return best
                mistakes = count_mistakes(setting, line)
                self.keep(line, mistakes)
                if mistakes > record:
                    recipe, record = tried, mistakes
                if mistakes > most:
                    best, most = line, mistakes
                if attempt and self.effort.spent() - began > until / _WIDTHS:
                    break
            width *= 4 if width < 16 else 2
        return best

    def follow(self, recipe: Recipe, width: int, until: float) -> Line | None:
        """One draft, unless the budget ends first. A column takes about `width` iterations."""
        beam = Drafter(self.setting, recipe, width, self.rng)
        while self.busy(until):
            self.effort.used += width
            if not beam.advance():
                return beam.line()
        return None

    def anneal(self, start: Line, until: float) -> None:
        if not self.busy(until):
            return
        annealer = Annealer(self.setting, start, _CHARGE / self.mean_cost(start), self.rng)
        shares = np.linspace(self.effort.spent(), until, _STAGES + 1)[1:].tolist()
        hot = _HEAT / math.log(self.mistakes + 10)  # a longer line has more ways to get worse
        heats = np.geomspace(hot, hot * _COOLING, _STAGES).tolist()
        for share, heat in zip(shares, heats, strict=True):
            while self.busy(share):
                self.effort.spend(partial(annealer.run, heat, self.goal), share)
                if annealer.mistakes > self.mistakes:
                    self.keep(annealer.best(), annealer.mistakes)
