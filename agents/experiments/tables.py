"""Several evaluations in one table: a line for each, and a column for each adversary."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any

from relenv.support.checks import InputError, check_choice, check_int, quote
from relenv.support.tables import Table, data_frame

from .results import Evaluation

if TYPE_CHECKING:
    from pandas import DataFrame

Row = Mapping[str, Any]  # like one of `Evaluation.rows`
Evaluations = Evaluation | Iterable[Evaluation] | Mapping[str, Evaluation]
MEASURES = {  # the keys of a row that hold each one, and the ends of its interval
    "share": ("share_of_ceiling", "share_low", "share_high"),
    "difference": ("difference", "difference_low", "difference_high"),
    "mistakes": ("mean", "mean_low", "mean_high"),
}
LIMITS = {"ceiling": "proven ceiling", "best_known": "best known"}
_FAULTS = {"illegal": "Illegal actions, replaced by legal ones", "unfinished": "Games cut short"}


@dataclass(frozen=True)
class Comparison:
    """The rows of several evaluations, by their boards and learner and then by adversary."""

    games: dict[tuple[str, str], dict[str, Row]]

    @classmethod
    def of(cls, given: Evaluations) -> Comparison:
        """Join evaluations of one game. A dict's keys take the place of the boards' names."""
        found = cls({})
        if isinstance(given, Mapping):
            named = list(given.items())
        else:
            named = [(None, each) for each in (given if isinstance(given, Iterable) else [given])]
        if not named or not all(isinstance(each, Evaluation) for _, each in named):
            raise InputError(f"{quote(given)} is not what evaluate returns, or a list of such")
        for name, each in named:
            found._add(each.boards if name is None else str(name), each)
        return found

    def _add(self, boards: str, evaluation: Evaluation) -> None:
        """Other boards or another learner under a name that is taken get a number."""
        ceilings = evaluation.ceilings
        rows = {row["adversary"]: row | {"ceilings": ceilings} for row in evaluation.rows()}
        key = boards, evaluation.learner
        for number in count(2):
            earlier = self.games.setdefault(key, {})
            if earlier and first(earlier)["ceilings"] != ceilings:
                key = f"{boards} ({number})", key[1]
            elif any(_differ(earlier[name], rows[name]) for name in earlier.keys() & rows.keys()):
                key = key[0], f"{evaluation.learner} ({number})"
            else:
                return earlier.update(rows)

    @property
    def adversaries(self) -> list[str]:
        return list({name: None for rows in self.games.values() for name in rows})

    @property
    def untrained(self) -> dict[str, str]:
        """The learned policies, by the title of the column for their hand-set start."""
        names = {row["adversary"]: None for row in self.rows if row["untrained"] is not None}
        return {"untrained" if len(names) == 1 else f"{name}, untrained": name for name in names}

    @property
    def varying(self) -> list[str]:
        """Which of "boards" and "learner" tell the games apart. One game goes by its boards."""
        values = zip(("boards", "learner"), zip(*self.games, strict=True), strict=True)
        return [part for part, each in values if len(set(each)) > 1] or ["boards"]

    def label(self, game: tuple[str, str]) -> list[str]:
        return [game[part == "learner"] for part in self.varying]

    @property
    def rows(self) -> list[Row]:
        return [row for each in self.games.values() for row in each.values()]

    @property
    def has_differences(self) -> bool:
        return all(row["difference"] is not None for row in self.rows)

    def check_measure(self, measure: str) -> str:
        if check_choice("show", measure, MEASURES) == "difference" and not self.has_differences:
            raise InputError("there is no difference from greedy to show; evaluate greedy too")
        return measure

    def table(self) -> Table:
        """What `relenv evaluate` prints for several learners."""
        lines = [
            [
                *self.label(game),
                *(_mean(rows[name]) for name in self.adversaries),
                *(f"{rows[name]['untrained']:.1f}" for name in self.untrained.values()),
                max(row["best"] for row in rows.values()),
                f"{first(rows)['ceiling']:.1f}",
            ]
            for game, rows in self.games.items()
        ]
        counts = {fault: sum(row[key] for row in self.rows) for key, fault in _FAULTS.items()}
        notes = [f"{fault}: {count}" for fault, count in counts.items() if count]
        title = "Mean mistakes forced, with 95% intervals. Fewer is better for a learner."
        header = [
            *self.varying,
            *self.adversaries,
            *self.untrained,
            "worst game",
            "ceiling (proven)",
        ]
        return Table(header, lines, title, notes, range(len(self.varying)))


def table(evaluations: Evaluations, show: str = "mistakes", digits: int = 1) -> DataFrame:
    """Make a table for a paper, with a line for each evaluation and a column for each adversary.

    Args:
        evaluations: One evaluation, a list, or a dict by the name that its boards should have.
        show: The measure: the mean "mistakes", "share" of the ceiling or "difference" from greedy.
        digits: The number of decimal places.

    Returns:
        A DataFrame of text. Each cell has the measure and its 95% margin, and says how many actions
        were illegal, if any were. A learned policy's hand-set start has a column of its own.

    Examples:
        >>> import relenv_agents
        >>> found = relenv_agents.evaluate("greedy", matrix=["01", "01"], episodes=10)
        >>> print(relenv_agents.table({"tiny": found}))
          boards     greedy proven ceiling
        0   tiny  1.0 ± 0.3            1.0
    """
    found = Comparison.of(evaluations)
    forms = {"mistakes": ".{}f", "share": ".{}%", "difference": "+z.{}f"}
    form = forms[found.check_measure(show)].format(check_int("digits", digits, 0, 9))

    def cell(row: Row) -> str:
        value, low, high = measured(row, show)
        margin = max(value - low, high - value)
        illegal = f" ({row['illegal']} illegal)" * (row["illegal"] > 0)
        return f"{value:{form}}" + f" ± {margin:{form.lstrip('+')}}" * (margin > 0) + illegal

    def start(row: Row) -> str:
        mean, greedy = row["untrained"], row["mean"] - (row["difference"] or 0)
        shown = {
            "mistakes": mean,
            "share": mean / (row["ceiling"] or 1),
            "difference": mean - greedy,
        }
        return f"{shown[show]:{form}}"

    limits = ["best_known"] * any(row["best_known"] for row in found.rows) + ["ceiling"]
    limits *= show == "mistakes"
    lines = [
        found.label(game)
        + [cell(rows[name]) if name in rows else "" for name in found.adversaries]
        + [start(rows[name]) if name in rows else "" for name in found.untrained.values()]
        + ["" if first(rows)[key] is None else f"{first(rows)[key]:{form}}" for key in limits]
        for game, rows in found.games.items()
    ]
    titles = [*found.varying, *found.adversaries, *found.untrained]
    return data_frame(lines, titles + [LIMITS[key] for key in limits])


def measured(row: Row, measure: str) -> list[float]:
    """The value and the two ends of its interval. Without an interval, all three are equal."""
    value, *ends = (row[key] for key in MEASURES[measure])
    return [value, *(value if end is None else end for end in ends)]


def first(rows: Mapping[str, Row]) -> Row:
    """Any adversary's row, for what they all share, such as the ceiling."""
    return next(iter(rows.values()))


def _differ(row: Row, other: Row) -> bool:
    return any(row[key] != other[key] for key in (*MEASURES["mistakes"], "best"))


def _mean(row: Row) -> str:
    varies = row["mean_low"] is not None and row["best"] != row["mean"]
    return f"{row['mean']:.1f}" + (f" +-{row['mean'] - row['mean_low']:.1f}" if varies else "")
