"""What an evaluation found, and its statistics."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from relenv.analysis.witness import Witness
from relenv.bounds import Bounds
from relenv.support.storage import PathLike
from relenv.support.tables import Table, Tabular, data_frame

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

Interval = tuple[float, float]
THEOREMS = {"theorem-4": "Theorem 4", "theorem-5": "Theorem 5"}


@dataclass(frozen=True)
class Result:
    """The mistakes that one adversary forced in an evaluation, in a single pass.

    Attributes:
        adversary: Its name.
        mean: The mean number of mistakes.
        interval: The 95% confidence interval of the mean. One board gives None.
        share_of_ceiling: The mean, divided by the mean of the boards' proven ceilings.
        illegal: The masked actions that it chose, which the environment replaced.
        game_seconds: The time for one game.
        scores: The mistakes of every game, in the shape (training seeds, boards).
        best: The game with the most mistakes.
        difference: The mean difference from greedy, board by board, if greedy played.
        difference_interval: The 95% confidence interval of that difference.
        gap_closed: On a suite, the share of the way from greedy to the best known.
        unfinished: The games that a search's seconds cut short. They count as far as they got.
        untrained: A learned policy's mean by its hand-set start alone.
        best_of: The number of games on each board for `best_of_mean`.
        best_of_mean: The mean of the best game on each board, if `best_of` is above 1.
        games: Every game, if `evaluate` was given `keep_games=True`.

    Examples:
        >>> import relenv_agents
        >>> result = relenv_agents.evaluate("greedy", matrix=["01", "01"], episodes=3)["greedy"]
        >>> result.mean, result.scores.tolist()
        (1.0, [[1, 1, 1]])
    """

    adversary: str
    mean: float
    interval: Interval | None
    share_of_ceiling: float
    illegal: int
    game_seconds: float
    scores: np.ndarray = field(repr=False)
    best: Witness = field(repr=False)
    difference: float | None = None
    difference_interval: Interval | None = None
    gap_closed: float | None = None
    unfinished: int = 0
    untrained: float | None = None
    best_of: int = 1
    best_of_mean: float | None = None
    games: list[Witness] = field(default_factory=list, repr=False)

    def to_json(self) -> dict[str, Any]:
        """The attributes as plain data, without `games`, and with the mistakes of `best`."""
        data = {each.name: getattr(self, each.name) for each in fields(self)}
        del data["games"]
        return data | {"scores": self.scores.tolist(), "best": self.best.mistakes}


@dataclass(frozen=True, repr=False)
class Evaluation(Tabular):
    """The results on one set of boards. `evaluation["greedy"]` is that adversary's `Result`.

    Attributes:
        boards: The name of the set of boards.
        size: The rows and columns of the largest board.
        learner: The learner's name, with its parameters.
        ceilings: The proven ceiling of each board.
        best_known: The mean of the best games known, if the boards come with them.
        bounds: The proven bounds that hold for all of the boards, if there are any.
        results: A result for each adversary.

    Examples:
        >>> import relenv_agents
        >>> found = relenv_agents.evaluate(["random", "greedy"], n=4, m=4, episodes=10)
        >>> found.size, [row["adversary"] for row in found.rows()]
        ((4, 4), ['random', 'greedy'])
    """

    boards: str
    size: tuple[int, int]
    learner: str
    ceilings: list[int]
    best_known: float | None
    bounds: Bounds | None
    results: list[Result]

    def __getitem__(self, adversary: str) -> Result:
        return {result.adversary: result for result in self.results}[adversary]

    @property
    def ceiling(self) -> float:
        """The mean of the boards' proven ceilings."""
        return float(np.mean(self.ceilings))

    @property
    def theorem(self) -> tuple[str, int] | None:
        """Goldman and Warmuth's bound for these boards, where one holds."""
        proven = self.bounds.bounds if self.bounds else {}
        return next(((name, proven[name]) for name in THEOREMS if name in proven), None)

    @property
    def theorem_is_vacuous(self) -> bool:
        """Whether that bound is above the number of entries."""
        return bool(self.bounds and self.theorem and self.theorem[0] in self.bounds.vacuous)

    def to_json(self) -> dict[str, Any]:
        """The results and the bounds, as plain data."""
        return {
            "boards": self.boards,
            "learner": self.learner,
            "episodes": len(self.ceilings),
            "results": [result.to_json() for result in self.results],
            "ceiling": self.ceiling,
            "best_known": self.best_known,
            "bounds": self.bounds.to_json() if self.bounds else {},
        }

    def to_frame(self) -> DataFrame:
        """A DataFrame with a line for each adversary, and the columns of `rows`."""
        return data_frame(self.rows())

    def plot(self, path: PathLike | None = None, show: str | Sequence[str] = ()) -> Figure:
        """Draw this evaluation alone, as `relenv_agents.plot` does.

        Args:
            path: If given, the png, svg or pdf file to write.
            show: The measures, of which each gets a panel: "share", "difference" or "mistakes".

        Returns:
            The matplotlib figure.
        """
        from .plots import plot

        return plot(self, path, show)

    def _table(self) -> Table:
        """The adversaries, then the bounds."""
        limits = {"best known": self.best_known, "ceiling (proven)": self.ceiling}
        if self.theorem is not None:
            name, bound = self.theorem
            limits[THEOREMS[name] + " (says nothing)" * self.theorem_is_vacuous] = bound
        lines = [_printed(row) for row in self.rows()]
        lines += [{"adversary": k, "mean": f"{v:.2f}"} for k, v in limits.items() if v is not None]
        header = list({key: None for line in lines for key in line})
        count = f"{len(self.ceilings)} board{'s' * (len(self.ceilings) != 1)}"
        title = f"Mistakes forced on {count}: {self.boards}; {self.learner}"
        return Table(header, [[line.get(key, "") for key in header] for line in lines], title)

    def rows(self) -> list[dict[str, Any]]:
        """One flat record for each adversary, for a CSV file or a plot."""
        theorem, bound = self.theorem or (None, None)
        shared = {
            "boards": self.boards,
            "n": self.size[0],
            "m": self.size[1],
            "learner": self.learner,
        }
        limits = {"ceiling": self.ceiling, "best_known": self.best_known}
        rows = []
        for result in self.results:
            row = result.to_json()
            del row["scores"]
            for key, name in ("interval", "mean"), ("difference_interval", "difference"):
                row[f"{name}_low"], row[f"{name}_high"] = row.pop(key) or (None, None)
            counts = dict(zip(("training_seeds", "episodes"), result.scores.shape, strict=True))
            rows.append(
                shared
                | row
                | counts
                | limits
                | {
                    "theorem": theorem,
                    "theorem_bound": bound,
                    "theorem_is_vacuous": self.theorem_is_vacuous,
                }
                | share_columns(result.scores, np.array(self.ceilings))
            )
        return rows


def _printed(row: dict[str, Any]) -> dict[str, str]:
    """The columns of the printed table that one of `Evaluation.rows` has values for."""
    paired = row["difference"] is not None
    span = (
        "[{difference_low:+.2f}, {difference_high:+.2f}]"
        if paired
        else "[{mean_low:.2f}, {mean_high:.2f}]"
    )
    columns = [
        ("adversary", "{adversary}", True),
        ("mean", "{mean:.2f}", True),
        ("untrained", "{untrained:.2f}", row["untrained"] is not None),
        ("vs greedy", "{difference:+.2f}", paired),
        ("its 95% interval" if paired else "95% interval", span, row["mean_low"] is not None),
        ("of ceiling", "{share_of_ceiling:.1%}", True),
        ("gap closed", "{gap_closed:.0%}", row["gap_closed"] is not None),
        ("illegal", "{illegal}", True),
        ("cut short", "{unfinished}", row["unfinished"] > 0),
        ("ms/game", f"{1000 * row['game_seconds']:.1f}", True),
        (f"best of {row['best_of']}", "{best_of_mean:.2f}", row["best_of_mean"] is not None),
        ("seeds", "{training_seeds}", row["training_seeds"] > 1),
    ]
    return {title: form.format(**row) for title, form, applies in columns if applies}


def interval(scores: np.ndarray) -> Interval | None:
    """A 95% confidence interval for the mean of scores laid out as (training seeds, boards).

    The boards and the seeds each give Student's margin, and the two add in squares (Banerjee,
    1961). One board gives no interval.
    """
    from scipy.special import stdtrit

    boards = scores.shape[1]
    if boards < 2:
        return None
    margins = [
        stdtrit(len(means) - 1, 0.975) * means.std(ddof=1) / np.sqrt(len(means))
        for means in (scores.mean(axis=0), scores.mean(axis=1))
        if len(means) > 1
    ]
    # Counts often all agree by chance. The rule of three allows for the boards that were not seen.
    margin = max(float(np.linalg.norm(margins)), 3 / boards)
    return float(scores.mean()) - margin, float(scores.mean()) + margin


def share_columns(scores: np.ndarray, ceilings: np.ndarray) -> dict[str, float | None]:
    """The mean score as a share of the mean ceiling, and the ends of its 95% interval.

    Each board counts against its own ceiling, so that boards which differ in their ceilings alone
    do not widen the interval. This is the usual estimate for a ratio of two means.
    """
    ceiling = float(ceilings.mean())
    share = float(scores.mean()) / ceiling if ceiling else 1.0
    ends = interval(scores - share * ceilings) if ceiling else None
    low, high = (min(max(share + end / ceiling, 0), 1) for end in ends) if ends else (None, None)
    return {"share_of_ceiling": share, "share_low": low, "share_high": high}
