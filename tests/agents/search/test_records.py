import runpy
from pathlib import Path

import twins

from relenv import Witness

ROOT = Path(__file__).parents[3]


def test_the_page_of_records_is_what_the_witnesses_replay_to():
    script = runpy.run_path(str(ROOT / "benchmarks/records.py"))
    records = script["records"]()
    assert (ROOT / "docs/records.md").read_text() == script["page"](records)
    for record in records:
        witness = Witness.load(ROOT / "docs" / script["file_of"](*record.size))
        matrix, order = witness.matrix.tolist(), witness.order.tolist()
        guesses = twins.learn_relation(matrix, order, 0)
        wrong = sum(guess != matrix[i][j] for guess, (i, j) in zip(guesses, order, strict=True))
        assert wrong == record.mistakes <= record.ceiling <= record.theorem_4
