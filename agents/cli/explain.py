"""`relenv verify --explain`: the audit of a game, as tables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from relenv.support.tables import Table

from .output import print_line

if TYPE_CHECKING:
    from relenv import Audit

MOST_LINES = 12  # of one table; `relenv.audit` has every number


def explain(found: Audit) -> None:
    """Print the forces of the mistakes, the weight over time, and the slack in Lemmas 1 to 3."""
    _show_forces(found)
    _show_types(found)
    _show_weight(found)


def _show_forces(found: Audit) -> None:
    import numpy as np

    counts = np.bincount(found.force)
    print_line()
    print_line("A mistake's force is the number of rows of its type already shown in its column.")
    _show_first(["force", "mistakes"], list(enumerate(counts)))


def _show_types(found: Audit) -> None:
    import numpy as np

    columns: dict[str, np.ndarray | None] = {
        "rows": np.bincount(found.types),
        "mistakes": found.type_mistakes,
        "force": found.type_force,
        "Lemma 1": found.lemma_1_slack,
        "Jensen": found.jensen_slack,
        "Lemma 3": found.lemma_3_slack,
    }
    cells = {name: map(_number, values) for name, values in columns.items() if values is not None}
    print_line()
    print_line(
        "Slack by type. Lemma 3 would allow that many more mistakes at the same total force."
    )
    if found.lemma_1_slack is not None:
        print_line(
            "Lemma 1 counts bits of inner weight lost to noise; Jensen, those lost to unevenness."
        )
    rows = [(t, *row) for t, row in enumerate(zip(*cells.values(), strict=True))]
    _show_first(["type", *cells], rows)


def _show_weight(found: Audit) -> None:
    import numpy as np

    print_line()
    if found.total_weight is None or found.inner_weight is None or found.lemma_2_slack is None:
        return print_line(
            "This learner has no weights between rows, so Lemmas 1 and 2 do not apply."
        )
    print_line("Weight over time. The slack in Lemma 2 is weight that has been destroyed.")
    times = np.unique(np.linspace(0, len(found.total_weight) - 1, MOST_LINES - 1).astype(int))
    weights = found.total_weight, found.inner_weight, found.lemma_2_slack
    rows = [(t, np.searchsorted(found.trials, t), *(_number(w[t]) for w in weights)) for t in times]
    print(Table(["trials", "mistakes", "total", "within types", "Lemma 2"], rows, left=()))


def _show_first(header: list[str], rows: list[tuple]) -> None:
    print(Table(header, rows[:MOST_LINES], left=()))
    if len(rows) > MOST_LINES:
        print_line(f"and {len(rows) - MOST_LINES} more lines, which relenv.audit returns")


def _number(value: float) -> str:
    return f"{value:z.2f}".removesuffix(".00")
