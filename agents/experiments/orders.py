"""Orders as adversaries and as files: the data's own order, a witness's, or one in a CSV file."""

import csv
import re
from pathlib import Path
from typing import Any

from relenv.analysis.witness import TRIAL_COLUMNS, Witness
from relenv.games.setting import Setting
from relenv.relations.names import labels
from relenv.relations.readers.text import decode
from relenv.relations.relation import Relation
from relenv.support.checks import InputError
from relenv.support.storage import PathLike

from ..adversaries import Adversary, Budget, Outcome
from .reports import for_spreadsheets, write_csv


class AsGiven(Adversary):
    """Plays a long table line by line, and any other matrix row by row."""

    name, varies = "as-given", False

    def check_limits(self, setting: Setting) -> None:
        _relation(self, setting)

    def play(self, setting: Setting, seed: int, budget: Budget) -> Outcome:
        return _play(setting, _relation(self, setting).given_order(), budget)


class StoredOrder(Adversary):
    """Plays the order of a witness or an order file, as far as that goes."""

    varies = False

    def __init__(self, source: PathLike | Witness) -> None:
        self.name = "witness" if isinstance(source, Witness) else str(source)
        if not isinstance(source, Witness) and _start(source).lstrip().startswith("{"):
            source = Witness.load(source)
        self.witness = source if isinstance(source, Witness) else None
        self.pairs = [] if isinstance(source, Witness) else _read_pairs(source)

    def check_limits(self, setting: Setting) -> None:
        _relation(self, setting)

    def play(self, setting: Setting, seed: int, budget: Budget) -> Outcome:
        relation = _relation(self, setting)
        try:
            return _play(setting, self._order(relation), budget)
        except InputError as error:
            raise InputError(f"{self.name} does not fit {setting}: {error}") from None

    def _order(self, relation: Relation) -> list[tuple[object, object]]:
        ours = labels(relation)
        if self.witness is None:
            rows, columns = ({for_spreadsheets(name): name for name in names} for names in ours)
            return [(rows.get(i, i), columns.get(j, j)) for i, j in self.pairs]
        theirs = self.witness.relation
        if theirs.shape != relation.shape:
            raise InputError("it is for a {}x{} matrix; name that one".format(*theirs.shape))
        # Where both have names, the names count, so the file may have been sorted since.
        row_keys = labels(theirs)[0] if theirs.row_names and relation.row_names else ours[0]
        keys = labels(theirs)[1] if theirs.column_names and relation.column_names else ours[1]
        return [(row_keys[i], keys[j]) for i, j in self.witness.order.tolist()]


def holds_order(path: PathLike) -> bool:
    """Whether a file starts as a witness or an order file does, and not as a matrix."""
    start = re.compile(r'\s*(\{\s*"|"?trial\W+row\W+column\b)', re.IGNORECASE)
    return start.match(_start(path)) is not None


def save_game(witness: Witness, path: Path) -> None:
    """Write the order by name if the path ends in .csv, and otherwise the witness."""
    if path.suffix.lower() != ".csv":
        return witness.save(path)
    write_csv(path, list(witness.trials()), TRIAL_COLUMNS)


def _play(setting: Setting, order: Any, budget: Budget) -> Outcome:
    witness = Witness.of(setting, order, budget.from_now().is_overdue)
    return Outcome(witness, unfinished=len(witness.order) < len(order))


def _relation(adversary: Adversary, setting: Setting) -> Relation:
    if setting.relation is None:
        raise InputError(f"{adversary.name} is an order and chooses no bits; give it a matrix")
    return setting.relation


def _start(path: PathLike) -> str:
    with Path(path).open("rb") as file:
        return file.read(200).replace(b"\0", b"").decode("ascii", "ignore")


def _read_pairs(path: PathLike) -> list[tuple[str, str]]:
    """The row and the column of each line, sorted by its trial if the file numbers them."""
    try:
        header, *lines = decode(Path(path).read_bytes())
        dialect = csv.Sniffer().sniff(header, ",;\t")
        text = (line + "\n" for line in [header.lower(), *lines])
        read = csv.DictReader(text, delimiter=dialect.delimiter, restval="")
        records = [record for record in read if record["row"] or record["column"]]
        records.sort(key=lambda record: int(record.get("trial", 0)))
    except csv.Error, KeyError, ValueError:
        raise InputError(
            f"{path} is neither a witness nor an order file, which is a CSV file with the columns "
            "trial, row and column"
        ) from None
    return [(record["row"], record["column"]) for record in records]
