"""Plots of evaluations: each adversary's mean with its 95% interval, by one of three measures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from relenv.rendering.scene import short
from relenv.support.storage import PathLike

from .figures import COLOURS, figure
from .tables import LIMITS, Comparison, Evaluations, Row, first, measured

_TITLES = {
    "share": "share of the proven ceiling",
    "difference": "mistakes more than greedy",
    "mistakes": "mistakes forced",
}
_MARKERS = "osD^vP<X>"  # nine, beside seven colours, so that 63 pairs differ
_LETTERS = 40  # of a name on an axis; the legend has room for more


def plot(
    evaluations: Evaluations, path: PathLike | None = None, show: str | Sequence[str] = ()
) -> Figure:
    """Draw each adversary's mean with its 95% interval.

    Args:
        evaluations: One evaluation, a list, or a dict by the name that its boards should have.
        path: If given, the png, svg or pdf file to write.
        show: The measures, of which each gets a panel: "share" of the ceiling, "difference" from
            greedy, or "mistakes". By default these are the share and, where greedy played, the
            difference. For several learners, whose ceilings differ, they are the mistakes and the
            share.

    Returns:
        The matplotlib figure.

    Examples:
        >>> import relenv_agents
        >>> found = relenv_agents.evaluate(["random", "greedy"], n=4, m=4, episodes=10)
        >>> len(relenv_agents.plot(found, "results.png").axes)
        2
    """
    found = Comparison.of(evaluations)
    measures, names = _measures(found, show), found.adversaries
    places = [
        ("\n".join(short(part, _LETTERS) for part in found.label(game)), rows)
        for game, rows in found.games.items()
    ]
    (boards, learner), *others = found.games
    if not others:
        places = [(short(name, _LETTERS), {name: row}) for name, row in places[0][1].items()]
    sideways = not others or "learner" in found.varying
    room = sum(0.2 + 0.12 * len(rows) for _, rows in places)
    margin = 0.07 * _longest([label for label, _ in places]) / len(measures)
    size = (4 + margin, max(2.4, 1.1 + room)) if sideways else (max(4.4, 1 + room), 3.8)
    with figure(path, len(measures), len(measures), size) as made:
        for axes, measure in zip(made.axes, measures, strict=True):
            Panel(axes, measure, names, sideways).draw(places)
        for axes in made.axes[1:] if sideways else ():
            axes.tick_params(labelleft=False)
        shared = [boards] * all(boards == other for other, _ in others)
        shared += [learner] * all(learner == other for _, other in others)
        made.suptitle("; ".join([*(short(part, _LETTERS) for part in shared), "95% intervals"]))
    return made


def _measures(found: Comparison, show: str | Sequence[str]) -> list[str]:
    if show:
        return [found.check_measure(each) for each in ([show] if isinstance(show, str) else show)]
    if "learner" in found.varying:
        return ["mistakes", "share"]
    return ["share"] + ["difference"] * found.has_differences


@dataclass(frozen=True)
class Panel:
    """One measure, at places along the bottom or, if `sideways`, down the side."""

    axes: Axes
    measure: str
    adversaries: Sequence[str]  # of the whole figure, so that each keeps its look in all panels
    sideways: bool = False

    def draw(self, places: Sequence[tuple[str, Mapping[str, Row]]]) -> None:
        """Each place has a label, and a row like those of `Evaluation.rows` for each adversary."""
        labels, games = zip(*places, strict=True)
        firsts = [first(rows) for rows in games]
        # On boards of several sizes, differences in mistakes would show only the largest.
        scaled = self.measure == "difference" and len({row["ceiling"] for row in firsts}) > 1
        self._limits(firsts)
        for name in self.adversaries:
            points = [
                (place + _shift(name, list(rows)), *self._values(rows[name], scaled))
                for place, rows in enumerate(games)
                if name in rows
            ]
            if points:
                self._series(name, *np.array(points).T)
        self._label_places(labels)
        self._label_values(scaled)

    def _values(self, row: Row, scaled: bool) -> np.ndarray:
        return np.divide(measured(row, self.measure), (row["ceiling"] or 1) if scaled else 1)

    def _series(self, name: str, places: Any, values: Any, lows: Any, highs: Any) -> None:
        number = self.adversaries.index(name)
        colour, marker = COLOURS[number % len(COLOURS)], _MARKERS[number % len(_MARKERS)]
        look = {"color": colour, "marker": marker, "markersize": 4}
        self._line(
            places, values, short(name, 3 * _LETTERS), linewidth=0 if self.sideways else 0.7, **look
        )
        bars = self.axes.hlines if self.sideways else self.axes.vlines
        bars(places, lows, highs, color=colour)

    def _limits(self, rows: Sequence[Row]) -> None:
        """Mark the ceiling and the best known at each place, or else greedy's level."""
        if self.measure == "difference":
            (self.axes.axvline if self.sideways else self.axes.axhline)(0, color="grey", lw=0.8)
            return
        edges = np.repeat(np.arange(len(rows)), 2) + np.tile([-0.5, 0.5], len(rows))
        for (key, label), dashes in zip(LIMITS.items(), ("--", ":"), strict=True):
            levels = np.array([row.get(key) for row in rows], float)
            if self.measure == "share":
                levels /= [row["ceiling"] or np.nan for row in rows]
            if not np.isnan(levels).all():
                look = {"color": "black", "linestyle": dashes, "linewidth": 1}
                self._line(edges, np.repeat(levels, 2), label, **look)

    def _line(self, places: Any, values: Any, label: str, **look: Any) -> None:
        x, y = (values, places) if self.sideways else (places, values)
        self.axes.plot(x, y, label=label, **look)

    def _label_places(self, labels: Sequence[str]) -> None:
        ticks, limits = range(len(labels)), (-0.5, len(labels) - 0.5)
        if self.sideways:
            self.axes.set_yticks(ticks, labels)
            self.axes.set_ylim(limits[::-1])
            return
        crowded = (_longest(labels) + 2) * len(labels) > 48
        slanted: Any = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
        self.axes.set_xticks(ticks, labels, **slanted if crowded else {})
        self.axes.set_xlim(limits)

    def _label_values(self, scaled: bool) -> None:
        axis = self.axes.xaxis if self.sideways else self.axes.yaxis
        axis.set_label_text(_TITLES[self.measure] + ",\nas a share of the ceiling" * scaled)
        axis.grid(alpha=0.3)
        if scaled or self.measure == "share":
            axis.set_major_formatter(PercentFormatter(1))


def _longest(labels: Sequence[str]) -> int:
    return max(len(line) for label in labels for line in label.split("\n"))


def _shift(name: str, names: list[str]) -> float:
    """How far from the middle of its place an adversary stands, so that none hides another."""
    return (names.index(name) - (len(names) - 1) / 2) * min(0.12, 0.7 / len(names))
