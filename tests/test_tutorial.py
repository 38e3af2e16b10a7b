"""The tutorial's hand-worked tables and printed output, against the product."""

import re
from itertools import combinations
from pathlib import Path

import pytest

import relenv

TUTORIAL = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text()


def section(title):
    return TUTORIAL.split(f"\n## {title}\n")[1].split("\n## ")[0]


def tables(text):
    """Each table, as a dictionary for each of its lines."""
    for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
        header, _, *lines = (line[2:-2].split(" | ") for line in table.splitlines())
        yield [dict(zip(header, line, strict=True)) for line in lines]


def entries(text):
    return [(int(i), int(j)) for i, j in re.findall(r"\((\d), (\d)\)", text)]


def worked(matrix, order):
    """What the tables must say of each trial."""
    game = relenv.replay(matrix, order)
    for played, ((i, j), trial) in enumerate(zip(order, game.trials(), strict=True)):
        line = {key: str(trial[key]) for key in ("trial", "prediction", "bit")}
        line |= {"entry": f"({i}, {j})", "mistake": "yes" if trial["mistake"] else "no"}
        voters = sorted(relenv.vote(game, i, j, after=played).voters)
        for bit in 0, 1:
            terms = [f"{voter.weight} (row {voter.row})" for voter in voters if voter.bit == bit]
            line[f"votes for {bit}"] = " + ".join(terms) or "none"
        old, new = (relenv.weights(game, after=after) for after in (played, played + 1))
        for a, b in combinations(range(len(matrix)), 2):
            bold = "**" * (new[a, b] != old[a, b])
            line[f"edge {a}-{b}"] = f"{bold}{new[a, b]}{bold}"
        yield line


def test_the_game_by_hand_is_right():
    text = section("One game by hand")
    rows, trials, edges = tables(text)
    matrix = [row["column 0"] + row["column 1"] for row in rows]
    order = entries(" ".join(trial["entry"] for trial in trials))
    assert [a | b for a, b in zip(trials, edges, strict=True)] == list(worked(matrix, order))
    assert f"has forced {relenv.replay(matrix, order).mistakes} mistakes" in text
    assert f"order = {order}" in TUTORIAL


def test_the_exercises_answer_is_right():
    text = section("Try one yourself")
    question, [answer] = text.split("Here is the answer")[0], tables(text)
    assert answer == list(worked(re.findall(r"`([01]+)`", question), entries(question)))


@pytest.mark.slow
def test_the_python_blocks_print_what_the_page_shows(tmp_path, monkeypatch, capsys):
    """The last block, whose output varies, is run with the rest of the manual."""
    monkeypatch.chdir(tmp_path)
    blocks, namespace = re.findall(r"```python\n([^`]*)```\n\n```text\n([^`]*)```", TUTORIAL), {}
    assert len(blocks) == TUTORIAL.count("```python") - 1
    for code, output in blocks:
        exec(code, namespace)
        assert capsys.readouterr().out == output
