"""A training's learning curve: its policy's mistakes on fixed boards, from the first step on."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from relenv.analysis.suites import Suite
from relenv.support.jit import working_time

from ..adversaries import Adversary, Budget
from .reports import write_csv
from .results import THEOREMS, Evaluation

if TYPE_CHECKING:
    from ..learning.trainer import Trainer

_MARKS = 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75  # the shares of the budget at which to measure
_POINT_SHARE, _POINT_SECONDS = 0.01, 0.3  # what one point may cost: the larger of the two
_CURVE_SHARE = 0.08  # and all of them
_COLUMNS = "steps", "mistakes", "boards"


class Curve:
    """Watches a trainer, and adds points of (steps, mean mistakes, boards) to its `curve`.

    Under a budget in seconds, it keeps as many of the suite's boards as are quick to play.
    """

    def __init__(self, policy: Adversary, suite: Suite) -> None:
        self.policy, self.suite, self.marks = policy, suite, list(_MARKS)
        self.seconds: float | None = None  # what the first point took
        self._spent = 0.0

    def watch(self, trainer: Trainer) -> None:
        share, began = trainer.clock.share_used(), working_time()
        if self.seconds is None:
            self._begin(trainer)
            self.seconds = working_time() - began
        elif self.marks and self.marks[0] <= share < 1 and self._can_afford(trainer):
            self._add(trainer, self._play(0, len(self.suite.boards), Budget()))
        self.marks = [mark for mark in self.marks if mark > share]
        self._spent += working_time() - began

    def close(self, trainer: Trainer, found: Evaluation, name: str) -> None:
        """End with the closing evaluation's point, and write curve.csv and curve.png."""
        count, points = len(self.suite.boards), trainer.curve
        if not found[name].unfinished:
            self._add(trainer, found[name].scores[0, :count].tolist())
            trainer.save()
        rows = [dict(zip(_COLUMNS, point, strict=False)) for point in points]
        write_csv(trainer.folder / "curve.csv", rows, _COLUMNS)
        _draw(trainer.folder / "curve.png", points, count, found)

    def _can_afford(self, trainer: Trainer) -> bool:
        """A point may take only a small share of the seconds, and fewer steps than led to it."""
        board, last = self.suite.boards[0], trainer.curve[-1][0] if trainer.curve else 0
        in_time = self._spent + (self.seconds or 0) <= _CURVE_SHARE * trainer.clock.seconds
        return in_time and len(self.suite.boards) * board.n * board.m <= trainer.steps - last

    def _add(self, trainer: Trainer, scores: list[int]) -> None:
        """Add a point, if the games were all finished and the policy has learned since the last."""
        points = trainer.curve
        is_new = not points or points[-1][::2] != (trainer.steps, len(scores))
        if is_new and len(scores) == len(self.suite.boards):
            points.append((trainer.steps, float(np.mean(scores)), len(scores)))

    def _begin(self, trainer: Trainer) -> None:
        began, seconds, count = working_time(), trainer.clock.seconds, len(self.suite.boards)
        allowed = max(_POINT_SHARE * seconds, _POINT_SECONDS)
        if trainer.curve and trainer.curve[-1][2:]:  # a resumed run keeps its boards
            count, allowed = min(count, trainer.curve[-1][2]), np.inf
        budget = Budget(None if seconds == np.inf else seconds / 2).from_now()
        scores: list[int] = []
        done = 0
        while done < count and (not done or 2 * (working_time() - began) < allowed):
            stop = count if allowed == np.inf else min(max(2 * done, 1), count)
            scores, done = scores + self._play(done, stop, budget), stop
        self.suite = first_boards(self.suite, done)
        self._add(trainer, scores)

    def _play(self, start: int, stop: int, budget: Budget) -> list[int]:
        boards, seeds = self.suite.boards[start:stop], self.suite.seeds[start:stop]
        games = list(self.policy.play_all(boards, seeds, budget))
        if any(game.interrupted for game in games):
            raise KeyboardInterrupt
        return [game.witness.mistakes for game in games if not game.unfinished]


def first_boards(suite: Suite, count: int) -> Suite:
    return replace(suite, boards=suite.boards[:count], seeds=suite.seeds[:count])


def _draw(path: Path, points: list[tuple[Any, ...]], count: int, found: Evaluation) -> None:
    """Plot the points of `count` boards, between the levels that `found` has on those boards."""
    from .figures import COLOURS, figure

    level = {result.adversary: result.scores[0, :count].mean() for result in found.results}
    near: list[tuple[str, Any, dict[str, Any]]] = [
        (
            "proven ceiling",
            np.mean(found.ceilings[:count]),
            {"color": "black", "linestyle": "--"},
        ),
        ("untrained", level["untrained"], {"color": COLOURS[0], "linestyle": ":"}),
        ("greedy", level["greedy"], {"color": COLOURS[1]}),
    ]
    wide = [*near, ("random", level["random"], {"color": COLOURS[2]})]
    if found.theorem is not None and not found.theorem_is_vacuous:
        theorem, bound = found.theorem
        wide.append((THEOREMS[theorem], bound, {"color": "black", "linestyle": "-."}))
    shown = np.array([point[:2] for point in points if point[2:] == (count,)]).reshape(-1, 2)
    with figure(path, panels=2, columns=2) as made:
        panels = made.axes
        for axes, levels in zip(panels, (wide, near), strict=True):
            for label, height, look in sorted(levels, key=lambda line: -line[1]):
                axes.axhline(height, label=label, linewidth=1, **look)
            axes.plot(*shown.T, color=COLOURS[0], marker=".", label="in training")
            axes.set(xlabel="training steps", ylabel="mistakes forced, mean")
        panels[0].set(title=f"{count} fixed boards: {found.boards}", ylim=(0, None))
        panels[1].set(title="near the ceiling")
