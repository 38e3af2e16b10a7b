"""Progress and results in a real IPython kernel."""

import pytest

pytestmark = pytest.mark.slow

SET_UP = """
import logging, relenv, relenv_agents
logging.getLogger("relenv").setLevel("ERROR")  # whether a cell compiles depends on the cache
"""
CELLS = {
    "evaluate": "found = relenv_agents.evaluate({'<b>': 'greedy'}, n=4, m=4, episodes=2); found",
    "attack": "worst = relenv_agents.attack(n=4, m=4, adversary='greedy'); worst",
    "train": "relenv_agents.train(n=4, m=4, steps=64, episodes=1)",
    "sweep": "relenv_agents.sweep({'sizes': '3x3', 'adversaries': 'greedy', 'episodes': 2}, 'out')",
    "witness": "worst.witness",
    "plot": "found.plot()",
    "own": "relenv_agents.evaluate('greedy', episodes=2, progress=lambda *_: None);",
}


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    """For each cell, all that it displayed in turn, and the outputs that it left."""
    from nbclient import NotebookClient
    from nbformat.v4 import new_code_cell, new_notebook

    notebook = new_notebook(cells=[new_code_cell(code) for code in (SET_UP, *CELLS.values())])
    displayed = [[] for _ in notebook.cells]

    class Client(NotebookClient):
        def process_message(self, message, cell, index):
            if message["msg_type"].endswith("display_data"):
                displayed[index].append(message["content"]["data"]["text/plain"])
            return super().process_message(message, cell, index)

    folder = str(tmp_path_factory.mktemp("notebook"))
    Client(notebook, resources={"metadata": {"path": folder}}).execute()
    outputs = [cell.outputs for cell in notebook.cells]
    return dict(zip(CELLS, zip(displayed[1:], outputs[1:], strict=True), strict=True))


@pytest.mark.parametrize(
    ("cell", "status"),
    [
        ("evaluate", "Playing: <b>"),
        ("attack", ", ceiling "),
        ("train", "Training: "),
        ("sweep", "Sweeping: 1 of 1 cells"),
    ],
)
def test_progress_shows_and_then_gives_way_to_a_table(shown, cell, status):
    displayed, (bar, result) = shown[cell]
    assert any(status in text for text in displayed)
    assert not any(bar.data.values())
    assert "<table>" in result.data["text/html"] and "<b>" not in result.data["text/html"]


@pytest.mark.parametrize("cell", ["witness", "plot"])
def test_pictures_show(shown, cell):
    (result,) = shown[cell][1]
    assert result.data.keys() == {"text/plain", "image/png"}


def test_a_function_of_ones_own_replaces_the_bar(shown):
    assert shown["own"] == ([], [])
