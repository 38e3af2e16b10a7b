import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from sweep_tools import HELD, results, wait_for

import relenv
import relenv_agents
from relenv_agents.cli import main
from relenv_agents.sweeps import read_grid

STORED = Path(__file__).parents[2] / "stored" / "sweep-1"
GRID = """
sizes = ["3x3", "4x4"]
adversaries = ["greedy", "held:play"]
seeds = [0, 1]
episodes = 3
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A grid, with an undisturbed sweep of it by two workers in `whole`."""
    home = tmp_path_factory.mktemp("sweep")
    (home / "grid.toml").write_text(GRID)
    (home / "held.py").write_text(HELD.format(hold=str(home / "hold")))
    assert relenv_agents.sweep(home / "grid.toml", home / "whole", workers=2).ran == 8
    return home


def test_a_row_is_what_evaluate_finds_and_its_witness_replays(home):
    rows = results(home / "whole")
    assert len(rows) == len(list(home.glob("whole/cells/*"))) == 8
    assert (home / "whole/results.png").read_bytes().startswith(b"\x89PNG")
    for row in rows:
        witness = relenv.Witness.load(home / "whole" / row["witness"])
        assert not witness.faults()
        assert float(row["mean"]) <= witness.mistakes == int(row["best"])
        if row["adversary"] == "greedy":
            game = {key: int(row[key]) for key in ("n", "m", "k", "seed", "episodes")}
            assert float(row["mean"]) == relenv_agents.evaluate("greedy", **game)["greedy"].mean


def test_a_killed_sweep_resumes_to_the_undisturbed_results(home, tmp_path):
    (home / "hold").touch()
    command = ["sweep", str(home / "grid.toml"), "--out", str(tmp_path), "--workers", "1"]
    driver = subprocess.Popen(
        [sys.executable, "-m", "relenv_agents", *command], stderr=subprocess.PIPE
    )
    try:
        wait_for((home / "hold").read_text)
    finally:
        driver.kill()
        driver.communicate(timeout=60)  # the pipe closes only once the worker has ended too
        (home / "hold").unlink()
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("cells/*.json")}
    resumed = relenv_agents.sweep(home / "grid.toml", tmp_path, workers=1)
    assert (resumed.reused, resumed.ran) == (len(kept), 2)
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    assert results(tmp_path) == results(home / "whole")


def test_damaged_cells_are_run_again(home, tmp_path):
    shutil.copytree(home / "whole", tmp_path, dirs_exist_ok=True)
    cut, edited, orphan, *_ = sorted(tmp_path.glob("cells/*"))
    cut.write_text(cut.read_text()[:50])
    edited.write_text(edited.read_text().replace('"mean":', '"mean":1'))
    (tmp_path / "witnesses" / orphan.name).unlink()
    assert relenv_agents.sweep(home / "grid.toml", tmp_path, workers=1).ran == 3
    assert results(tmp_path) == results(home / "whole")


def test_failing_cells_are_reported_and_stop_nothing(tmp_path, capfd):
    (tmp_path / "=rough.txt").write_text("010\n1?1\n011\n")
    (tmp_path / "rough.py").write_text(
        "import os\n"
        "def fail(*_): print('noise'); raise KeyError('$x^$')\n"
        "def crash(*_): os._exit(1)\n"
    )
    (tmp_path / "grid.toml").write_text(
        'files = "=rough.txt"\nadversaries = ["rough:crash", "rough:fail", "greedy"]\nepisodes = 1'
    )
    assert main(["sweep", str(tmp_path / "grid.toml"), "--out", str(tmp_path), "--json"]) == 1
    report = json.loads(capfd.readouterr().out)
    crashed, failed, sound = results(tmp_path)
    assert (report["ran"], list(report["failed"])) == (1, [crashed["cell"], failed["cell"]])
    assert crashed["error"].startswith("its worker died")
    assert (failed["error"], failed["mean"]) == ("KeyError: '$x^$'", "")
    assert (sound["error"], sound["file"]) == ("", "'=rough.txt")
    assert [path.stem for path in tmp_path.glob("cells/*")] == [sound["cell"]]


def test_a_folder_of_format_1_opens_and_resumes(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    found = relenv_agents.sweep(tmp_path / "grid.toml", tmp_path, workers=1)
    assert (found.reused, found.ran, found.failed) == (3, 1, {})
    for row in found.rows:
        assert relenv.Witness.load(tmp_path / row["witness"]).mistaken().sum() == row["best"]


def test_a_changed_grid_reports_its_own_cells_alone(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    grid = {"sizes": ["3x3", "1x3"], "k": [2], "adversaries": "greedy", "episodes": 2}
    with pytest.raises(relenv.InputError, match="k is 2, more types than the 1 rows"):
        relenv_agents.sweep(grid, tmp_path)
    found = relenv_agents.sweep(grid | {"k": [1, 2]}, tmp_path, workers=1)
    assert (found.reused, found.ran, len(found.failed), len(results(tmp_path))) == (1, 2, 1, 4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--out", "grid.toml"], "cannot write"),
        (["--out", "newer"], "upgrade relenv-gym"),
        (["--out", "new", "--workers", "0"], "workers is 0"),
        (["--out", "new", "--workers", "2", "--ray", "auto"], "leave out workers"),
    ],
)
def test_bad_options_are_refused_before_any_work(tmp_path, monkeypatch, capsys, options, message):
    monkeypatch.chdir(tmp_path)
    Path("grid.toml").write_text('adversaries = "greedy"')
    Path("newer").mkdir()
    Path("newer/sweep.json").write_text('{"format": 2}')
    assert main(["sweep", "grid.toml", *options]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.rglob("cells"))


def test_training_gives_one_policy_on_any_worker_and_a_folder_counts_by_its_contents(tmp_path):
    grid = {"sizes": "3x3", "adversaries": "train", "steps": 64, "episodes": 3}
    both = relenv_agents.sweep(grid | {"seeds": [0, 1]}, tmp_path / "both", workers=1)
    assert not both.failed
    first, second = (tmp_path / "both" / row["policy"] for row in both.rows)
    shutil.copytree(second, tmp_path / "mine")
    grid |= {"adversaries": ["train", tmp_path / "mine"], "seeds": 1}
    again, copied = relenv_agents.sweep(grid, tmp_path / "alone", workers=1).rows
    weights = (tmp_path / "alone" / again["policy"] / "policy.safetensors").read_bytes()
    assert weights == (second / "policy.safetensors").read_bytes()
    assert again["mean"] == copied["mean"] == both.rows[1]["mean"]

    shutil.copytree(first, tmp_path / "mine", dirs_exist_ok=True)
    assert read_grid(grid).cells[1].name != copied["cell"]


def test_live_functions_and_learners_reach_the_workers(tmp_path):
    class Zero:
        reset = update = lambda self, *args: None
        predict = lambda self, i, j: 0  # noqa: E731

    def first(observation, mask, rng):
        return mask.argmax()

    (tmp_path / "m.txt").write_text("011\n110\n")
    grid = {"files": tmp_path / "m.txt", "adversaries": first, "learners": Zero, "episodes": 1}
    (row,) = relenv_agents.sweep(grid, tmp_path, workers=1).rows
    assert (row["adversary"], row["learner"], row["mean"]) == ("first", "Zero", 4)
