"""A witness: a matrix and an order that replay to a claimed number of mistakes."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..bounds import Bounds, Scope
from ..games.episode import LiveGame
from ..games.setting import Setting, partition_of, with_types
from ..learners import DEFAULT, Learner, make_learner
from ..learners.order import Order, as_order, mistaken
from ..learners.user import UserLearner
from ..relations.names import by_number, has_names, labels
from ..relations.relation import Matrix, Relation, as_relation
from ..rendering.matrix import played, replay_scenes
from ..support.checks import InputError, check_int, quote
from ..support.stages import Stop
from ..support.storage import PathLike, read_versioned, write_atomic
from ..support.tables import Table, data_frame

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT = 1
TRIAL_COLUMNS = "trial", "row", "column", "bit", "prediction", "mistake"
_REQUIRED = "learner", "matrix", "order", "mistakes"
_KNOWN = {"format", *_REQUIRED, "k", "noise", "types", "row_names", "column_names", "arrival"}


@dataclass(frozen=True, eq=False)
class Witness:
    """The record of one game, which anyone can replay to check its number of mistakes.

    Attributes:
        relation: The matrix, with its names and types.
        order: The entries that were asked, as an array with one (row, column) on each line.
        learner: The learner that predicted them.
        mistakes: The number of mistakes that it claims.
        k: If given, a claim that the matrix has at most this many row types.
        noise: If given, a claim that at most this many entries differ from their row's type.
        notes: Anything else, such as who found the game, and the seed.

    Examples:
        >>> import relenv
        >>> relenv.replay(["01", "01"], [(0, 0), (1, 0)]).save("game.json")
        >>> witness = relenv.Witness.load("game.json")
        >>> witness.mistakes, witness.mistaken().tolist(), witness.faults()
        (1, [True, False], [])
    """

    relation: Relation
    order: Order
    learner: Learner
    mistakes: int
    k: int | None = None
    noise: int | None = None
    notes: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, setting: Setting, order: Any, stop: Stop = None, **notes: Any) -> Self:
        """Score an order on a setting that has its matrix, or as much as comes before `stop`."""
        assert setting.relation is not None
        order = list(order) if isinstance(order, Iterator) else order
        if has_names(order):
            order = by_number(order, setting.relation)
        checked = as_order(order, setting.relation.matrix)
        errors = mistaken(setting.learner, setting.relation.matrix, checked, stop)
        checked, count = checked[: len(errors)], int(errors.sum())
        return cls(
            setting.relation, checked, setting.learner, count, setting.k, setting.noise, notes
        )

    @classmethod
    def of_game(cls, game: LiveGame) -> Self:
        """The game so far. Where the adversary chooses the bits, hidden ones are missing."""
        setting, (relation, order) = game.setting, played(game)
        return cls(relation, order, setting.learner, game.mistakes, setting.k, setting.noise)

    @property
    def matrix(self) -> Matrix:
        """The relation's array of 0, 1 and `MISSING`."""
        return self.relation.matrix

    def mistaken(self) -> np.ndarray:
        """Replay the game, and return for each trial whether it is a mistake."""
        return mistaken(self.learner, self.matrix, self.order)

    def trials(self) -> Iterator[dict[str, Any]]:
        """Replay the game, and yield a dict for each trial.

        Its keys are "trial", which counts from 1, "row" and "column", which go by their names,
        "bit", "prediction" and "mistake".
        """
        rows, columns = labels(self.relation)
        played = zip(self.order.tolist(), self.mistaken().tolist(), strict=True)
        for trial, ((i, j), mistake) in enumerate(played, 1):
            bit = int(self.matrix[i, j])
            values = trial, rows[i], columns[j], bit, bit ^ mistake, int(mistake)
            yield dict(zip(TRIAL_COLUMNS, values, strict=True))

    def to_frame(self) -> DataFrame:
        """A DataFrame with a line for each of the `trials`."""
        return data_frame(self.trials(), TRIAL_COLUMNS)

    def bounds(self) -> Bounds:
        """The proven bounds for any order of this matrix."""
        return self.learner.all_bounds(Scope.of_relation(self.relation))

    def faults(self) -> list[str]:
        """The claims that are false, each as a phrase. A sound witness has none."""
        found = []
        if (count := int(self.mistaken().sum())) != self.mistakes:
            found.append(f"claims {self.mistakes} mistakes but replays to {count}")
        if self.k is None:
            return found
        allowed, types = self.noise or 0, self.relation.types
        size, noise = partition_of(
            with_types(self.relation, self.k) if types is None else self.relation
        )
        if size > self.k:
            found.append(f"claims k={self.k} but its partition has {size} types")
        elif noise > allowed:
            fault = f"its partition has noise {noise}"
            if types is None:
                fault = f'the best partition found has noise {noise}; give a better one as "types"'
            found.append(f"claims k={self.k} and noise {allowed} but {fault}")
        return found

    def to_json(self) -> dict[str, Any]:
        """The plain data that `save` writes."""
        claims = {"k": self.k, "noise": self.noise}
        return {
            "format": FORMAT,
            "learner": self.learner.parameters(),
            "mistakes": self.mistakes,
            **{key: value for key, value in claims.items() if value is not None},
            **{key: value for key, value in self.notes.items() if key not in _KNOWN},
            **replace(self.relation, arrival=None).to_json(),
            "order": self.order.tolist(),
        }

    def save(self, path: PathLike) -> None:
        """Write the witness as JSON.

        Args:
            path: The file, which is written atomically: whole, or not at all.
        """
        write_atomic(path, json.dumps(self.to_json(), separators=(",", ":")) + "\n")

    @classmethod
    def load(cls, path: PathLike, learner: Any = None) -> Self:
        """Read a witness and check its form; `faults` checks its claims.

        Args:
            path: A file that `save` wrote. Nothing that it names is imported.
            learner: Your own learner, if the game was played against one.

        Returns:
            The witness.
        """
        data = read_versioned(path, "witness", FORMAT)
        try:
            return cls.from_json(data, learner)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    @classmethod
    def from_json(cls, data: dict[str, Any], own: Any = None) -> Self:
        """Rebuild a witness from plain data.

        Args:
            data: What `to_json` returned.
            own: Your own learner, if the game was played against one.

        Returns:
            The witness.
        """
        for key in _REQUIRED:
            if key not in data:
                raise InputError(f'the witness has no "{key}"; it needs {", ".join(_REQUIRED)}')
        relation = as_relation(data)
        n, m = relation.shape
        k = None if data.get("k") is None else check_int('"k"', data["k"], 1)
        noise = None if data.get("noise") is None else check_int('"noise"', data["noise"])
        if noise is not None and k is None:
            raise InputError('the witness claims a "noise" but no "k"; give both or neither')
        return cls(
            relation,
            as_order(data["order"], relation.matrix),
            _learner(data["learner"], own, n, m, k or relation.distinct_rows),
            check_int('"mistakes"', data["mistakes"]),
            k,
            noise,
            {key: value for key, value in data.items() if key not in _KNOWN},
        )

    def __repr__(self) -> str:
        n, m = self.relation.shape
        return f"<Witness: {self.mistakes} mistakes in {len(self.order)} trials on {n}x{m}>"

    def __str__(self) -> str:
        facts = {
            "learner": self.learner,
            "adversary": self.notes.get("adversary"),
            "matrix": "{}x{}".format(*self.relation.shape),
            "k": self.k,
            "noise": self.noise,
            "trials": len(self.order),
            "mistakes": self.mistakes,
        }
        known = {name: value for name, value in facts.items() if value is not None}
        return str(Table(list(known), [list(known.values())], left=()))

    def _repr_png_(self) -> bytes | None:
        """The board after the last trial. A witness that lacks its learner has no picture."""
        from ..rendering.picture import png

        if isinstance(self.learner, UserLearner) and self.learner.original is None:
            return None
        *_, last = replay_scenes(self, frames=1)
        return png(last)


def replay(
    matrix: Any,
    order: Any,
    learner: Any = DEFAULT,
    beta: Any = None,
    *,
    k: int | None = None,
    noise: int = 0,
) -> Witness:
    """Play an order against a learner, and count the mistakes.

    Args:
        matrix: Anything that `as_relation` takes.
        order: The entries to ask, as (row, column) pairs by number or by name, or as the numbers
            `row * m + column`. It may stop before every entry is shown.
        learner: A learner's name, or a learner of your own.
        beta: The learner's beta, such as 0.25 or "1/4". The default is 0, or 1/4 with noise.
        k: The number of row types. The default is the number of distinct rows.
        noise: The noise that the learner expects.

    Returns:
        The game, whose `mistakes` is the count.

    Examples:
        >>> import relenv
        >>> relenv.replay(["0", "1", "0"], [(0, 0), (1, 0), (2, 0)])
        <Witness: 3 mistakes in 3 trials on 3x1>
    """
    setting = Setting.of(matrix=matrix, learner=learner, beta=beta, k=k, noise=noise)
    return Witness.of(setting, order)


def _learner(stored: Any, own: Any, n: int, m: int, k: int) -> Learner:
    if not isinstance(stored, dict):
        raise InputError(f'"learner" is {quote(stored)}; it must be an object with a "name"')
    if isinstance(own, str) and own != stored.get("name"):
        raise InputError(f"the witness names its own learner, not {quote(own)}; leave that out")
    if stored.get("name") != UserLearner.name:
        return make_learner(stored, n=n, m=m, k=k)
    if own is None or isinstance(own, str):
        return UserLearner(None, str(stored.get("class")))
    return make_learner(own, n=n, m=m, k=k)
