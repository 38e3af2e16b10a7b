"""What the sweep tests share, on this machine and on Ray."""

import csv
import time

# An adversary whose games depend on its seed, and which a test can stop in mid-game: while the
# file `hold` exists, a worker that meets a 3x3 board adds its process id there and waits.
HELD = """
import os, time
from contextlib import suppress
from pathlib import Path

def play(observation, mask, rng):
    hold = Path({hold!r})
    if len(mask) == 9:
        with suppress(FileNotFoundError), open(os.open(hold, os.O_WRONLY | os.O_APPEND), "w") as f:
            f.write(str(os.getpid()) + " ")
        while hold.exists():
            time.sleep(0.05)
    return rng.choice(mask.nonzero()[0])
"""


def wait_for(condition, seconds=300):
    """The condition's first true value. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def results(folder):
    """A sweep's table without its timing columns, with the text of each row's witness."""
    with (folder / "results.csv").open(newline="") as file:
        return [
            {key: value for key, value in row.items() if not key.endswith("_seconds")}
            | {"game": row["witness"] and (folder / row["witness"]).read_text()}
            for row in csv.DictReader(file)
        ]
