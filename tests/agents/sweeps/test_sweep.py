import json
import os
import shutil
import subprocess
import sys
from importlib import import_module
from itertools import product
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from sweep_tools import HELD, results, wait_for

import relenv
import relenv_agents
from relenv_agents.cli import main
from relenv_agents.sweeps import read_grid

pytestmark = pytest.mark.slow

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


@pytest.fixture
def lines(monkeypatch):
    """For each panel that is saved, the heights of each adversary's line."""
    panels, save = [], Figure.savefig

    def note_and_save(figure, *args, **options):
        for axes in figure.axes:
            solid = [line for line in axes.lines if line.get_linestyle() == "-"]
            panels.append({line.get_label(): list(line.get_ydata()) for line in solid})
        save(figure, *args, **options)

    monkeypatch.setattr(Figure, "savefig", note_and_save)
    return panels


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_sweep_keeps_others_out_and_resumes_after_a_kill(home, tmp_path):
    (home / "hold").touch()
    command = ["sweep", str(home / "grid.toml"), "--out", str(tmp_path), "--workers", "1"]
    driver = subprocess.Popen(
        [sys.executable, "-m", "relenv_agents", *command], stderr=subprocess.PIPE
    )
    try:
        wait_for((home / "hold").read_text)
        with pytest.raises(relenv.InputError, match="a sweep is running in"):
            relenv_agents.sweep(home / "grid.toml", tmp_path, workers=1, overwrite=True)
    finally:
        driver.kill()
        driver.communicate(timeout=60)  # the pipe closes only once the worker has ended too
        (home / "hold").unlink()
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("cells/*.json")}
    resumed = relenv_agents.sweep(home / "grid.toml", tmp_path, workers=1)
    assert (resumed.reused, resumed.ran) == (len(kept), 2)
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    assert results(tmp_path) == results(home / "whole")


@pytest.mark.slow
def test_a_sweep_ends_on_a_system_without_pgrep(tmp_path):
    (tmp_path / "grid.toml").write_text('sizes = "3x3"\nadversaries = "greedy"')
    command = [sys.executable, "-m", "relenv_agents", "sweep", "grid.toml", "--out", "out"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": ""}, check=True, timeout=300)
    assert len(results(tmp_path / "out")) == 1


@pytest.mark.slow
def test_a_worker_ends_with_its_driver_even_if_its_parent_id_stays_as_on_windows():
    script = (
        "import sys; from relenv_agents.sweeps.backends import end_with\n"
        "end_with(int(sys.argv[1]))\n"
        "for line in sys.stdin: print(line, end='', flush=True)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", "input()"], **pipes) as driver,
        subprocess.Popen([sys.executable, "-c", script, str(driver.pid)], **pipes) as worker,
    ):
        os.write(worker.stdin.fileno(), b"alive\n")
        assert worker.stdout.readline().strip() == b"alive"
        driver.kill()
        assert worker.wait(timeout=60) == 1


@pytest.mark.slow
def test_damaged_cells_are_run_again(home, tmp_path):
    shutil.copytree(home / "whole", tmp_path, dirs_exist_ok=True)
    cut, edited, orphan, *_ = sorted(tmp_path.glob("cells/*"))
    cut.write_text(cut.read_text()[:50])
    edited.write_text(edited.read_text().replace('"mean":', '"mean":1'))
    (tmp_path / "witnesses" / orphan.name).unlink()
    assert relenv_agents.sweep(home / "grid.toml", tmp_path, workers=1).ran == 3
    assert results(tmp_path) == results(home / "whole")


@pytest.mark.slow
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
    out = tmp_path / "out"
    assert main(["sweep", str(tmp_path / "grid.toml"), "--out", str(out), "--json"]) == 1
    report = json.loads(capfd.readouterr().out)
    crashed, failed, sound = results(out)
    assert (report["ran"], list(report["failed"])) == (1, [crashed["cell"], failed["cell"]])
    assert crashed["error"].startswith("its worker died")
    assert (failed["error"], failed["mean"]) == ("KeyError: '$x^$'", "")
    assert (sound["error"], sound["file"]) == ("", "'=rough.txt")
    assert [path.stem for path in out.glob("cells/*")] == [sound["cell"]]


def test_a_folder_of_format_1_opens_and_resumes(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    found = relenv_agents.sweep(tmp_path / "grid.toml", tmp_path, workers=1)
    assert (found.reused, found.ran, found.failed) == (3, 1, {})
    for row in found.rows:
        assert relenv.Witness.load(tmp_path / row["witness"]).mistaken().sum() == row["best"]


def test_cells_of_release_0_1_0_with_a_users_own_inputs_keep_their_numbers(tmp_path, monkeypatch):
    shutil.copytree(STORED.with_name("sweep-1-own"), tmp_path, dirs_exist_ok=True)
    before = results(tmp_path / "out")
    found = relenv_agents.sweep(tmp_path / "grid.toml", tmp_path / "out")
    assert (found.reused, found.ran, found.failed) == (4, 0, {})
    for old, new in zip(before, results(tmp_path / "out"), strict=True):
        assert new == old | {"release": "0.1.0", "untrained": ""}

    monkeypatch.syspath_prepend(tmp_path)
    live = {"sizes": "3x3", "adversaries": import_module("stride").play, "episodes": 2}
    assert relenv_agents.sweep(live, tmp_path / "out").reused == 1


@pytest.mark.slow
def test_releases_are_told_apart_in_the_table_the_plot_and_the_summary(tmp_path, lines):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    grid = {"sizes": "3x3", "adversaries": "greedy", "seeds": [0, 1], "episodes": 2}
    found = relenv_agents.sweep(grid, tmp_path, workers=1)
    assert [row["release"] for row in results(tmp_path)] == ["0.1.0", relenv.__version__]
    assert "1 reused (with results of release 0.1.0)" in str(found)
    assert lines == [{f"greedy, {row['release']}": [row["share_of_ceiling"]] for row in found.rows}]


@pytest.mark.slow
def test_adversaries_and_learners_of_one_name_stay_apart(tmp_path, lines):
    def constant(bit):
        class Constant:
            reset = update = lambda self, *args: None
            predict = lambda self, i, j: bit  # noqa: E731

        return Constant

    (tmp_path / "m.txt").write_text("011\n110\n")
    adversaries = [lambda _, mask, rng: mask.argmax(), lambda _, mask, rng: mask.nonzero()[0][-1]]
    grid = {"files": tmp_path / "m.txt", "adversaries": adversaries, "episodes": 1}
    relenv_agents.sweep(
        grid | {"learners": [constant(0), constant(1)]}, tmp_path / "out", workers=1
    )
    assert [(row["learner"], row["adversary"]) for row in results(tmp_path / "out")] == list(
        product(["Constant", "Constant (2)"], ["<lambda>", "<lambda> (2)"])
    )
    assert lines[0] == {"<lambda>": [4, 2], "<lambda> (2)": [4, 2]}


READS = """
import numpy, pathlib
HERE = pathlib.Path(__file__).parent
EARLY = int((HERE / "early.txt").read_text())

def play(observation, mask, rng):
    with open(HERE / "log.txt", "a") as log:
        log.write(".")
    return mask.nonzero()[0][(EARLY + int(numpy.loadtxt(HERE / "late.txt"))) % mask.sum()]
"""


@pytest.mark.slow
def test_a_cell_runs_again_when_a_data_file_that_it_read_has_changed(tmp_path):
    (home := tmp_path / "first").mkdir()
    (home / "reads.py").write_text(READS)
    (home / "grid.toml").write_text(
        'sizes = "3x3"\nadversaries = ["greedy", "reads:play"]\nseeds = [0, 1]\nepisodes = 1'
    )

    def cells_run_and_first_move(home, early, late):
        (home / "early.txt").write_text(str(early))
        (home / "late.txt").write_text(str(late))
        found = relenv_agents.sweep(home / "grid.toml", home / "out", workers=1)
        witness = relenv.Witness.load(home / "out" / found.rows[-1]["witness"])
        return found.ran, list(witness.order[0])

    assert cells_run_and_first_move(home, 0, 0) == (4, [0, 0])
    assert cells_run_and_first_move(home, 0, 0) == (0, [0, 0])
    assert cells_run_and_first_move(home, 0, 1) == (2, [0, 1])
    assert cells_run_and_first_move(home, 3, 1) == (2, [1, 1])
    assert cells_run_and_first_move(shutil.copytree(home, tmp_path / "copy"), 3, 2) == (2, [1, 2])


@pytest.mark.slow
def test_a_live_adversary_with_changed_state_scores_what_evaluate_finds(tmp_path, monkeypatch):
    (tmp_path / "weighted.py").write_text(
        "W = 0\n"
        "def play(_, mask, rng): return mask.argmax() if W else rng.choice(mask.nonzero()[0])"
    )
    monkeypatch.syspath_prepend(tmp_path)
    mine, means = import_module("weighted"), set()
    for mine.W in 0, 1:
        grid = {"sizes": "6x6", "adversaries": mine.play, "episodes": 20}
        (row,) = relenv_agents.sweep(grid, tmp_path / "out", workers=1).rows
        assert row["mean"] == relenv_agents.evaluate(mine.play, n=6, m=6, episodes=20)["play"].mean
        means.add(row["mean"])
    assert len(means) == 2


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_live_functions_and_learners_reach_the_workers(tmp_path):
    class Zero:
        reset = update = lambda self, *args: None
        predict = lambda self, i, j: 0  # noqa: E731

    def first(observation, mask, rng):
        return mask.argmax()

    (tmp_path / "m.txt").write_text("011\n110\n")
    grid = {"files": tmp_path / "m.txt", "adversaries": first, "learners": Zero, "episodes": 1}
    (row,) = relenv_agents.sweep(grid, tmp_path / "out", workers=1).rows
    assert (row["adversary"], row["learner"], row["mean"]) == ("first", "Zero", 4)
