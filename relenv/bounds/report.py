"""The proven bounds of one learner on one scope, as users get them."""

from __future__ import annotations

from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Any

from ..support.tables import Table, Tabular, data_frame
from .certificates import Certificate
from .scope import Bound

if TYPE_CHECKING:
    from pandas import DataFrame

LOWER_SOURCE = "any deterministic learner, on a matrix the adversary chooses; see docs/theory.md"


@dataclass(frozen=True, repr=False)
class Bounds(Tabular):
    """The proven bounds on a learner's mistakes, as `mistake_bounds` returns them.

    Attributes:
        upper: The least of the upper bounds. No order forces more mistakes.
        bounds: Each upper bound by its name, rounded down.
        lower: What an adversary that chooses the matrix can force. A given matrix has None.
        sources: Where each upper bound was proved, by its name.
        certificates: What `check_certificate` needs to recompute a bound, by its name.

    Examples:
        >>> import relenv
        >>> bounds = relenv.mistake_bounds(n=8, m=8, k=2)
        >>> bounds.upper, bounds.bounds["theorem-4"]
        (24, 48)
    """

    upper: int
    bounds: dict[str, int]
    lower: int | None
    sources: dict[str, str]
    certificates: dict[str, Certificate]

    @classmethod
    def of(cls, proven: list[Bound], lower: int | None = None) -> Bounds:
        values = {bound.name: bound.value for bound in proven}
        sources = {bound.name: bound.source for bound in proven}
        certificates = {bound.name: bound.certificate for bound in proven if bound.certificate}
        return cls(min(values.values()), values, lower, sources, certificates)

    @property
    def vacuous(self) -> list[str]:
        """The names of the bounds that say nothing, because they exceed the number of entries."""
        entries = self.bounds.get("entries", inf)
        return [name for name, value in self.bounds.items() if value > entries]

    def to_json(self) -> dict[str, Any]:
        """The attributes and `vacuous`, as plain data."""
        return {
            "upper": self.upper,
            "bounds": dict(self.bounds),
            "lower": self.lower,
            "sources": dict(self.sources),
            "vacuous": self.vacuous,
            "certificates": dict(self.certificates),
        }

    def to_frame(self) -> DataFrame:
        """A DataFrame with a line for each upper bound, from the least."""
        table = self._table()
        return data_frame(table.rows, table.header)

    def _table(self) -> Table:
        names = sorted(self.bounds, key=self.bounds.__getitem__)
        rows = [(name, self.bounds[name], self.sources[name]) for name in names]
        notes = []
        if self.vacuous:
            entries, vacuous = self.bounds["entries"], ", ".join(self.vacuous)
            notes.append(f"A bound above the {entries} entries says nothing: {vacuous}.")
        if self.lower is not None:
            notes.append(f"Lower bound: {self.lower} can be forced on {LOWER_SOURCE}.")
        title = f"No order forces more than {self.upper} mistakes."
        return Table(["upper bound", "mistakes", "source"], rows, title, notes, left=(0, 2))
