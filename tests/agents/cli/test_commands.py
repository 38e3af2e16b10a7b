"""train, evaluate, verify and bounds as users type them; and any command line at all."""

import csv
import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import relenv
from relenv_agents.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr("relenv_agents.experiments.progress._QUIET_SECONDS", 3600)
    (tmp_path / "m.csv").write_text("name,a,b,legs\nx,1,0,4\ny,0,1,2\nz,1,0,0\n")
    relenv.replay([[0, 1], [1, 1]], [0, 2]).save("w.json")

    def run(line):
        status = main(line.split() if isinstance(line, str) else line)
        return status, *capsys.readouterr()

    return run


def test_bounds_of_a_size_and_of_a_file(run):
    found = json.loads(run("bounds --json")[1])
    assert (found["upper"], found["bounds"]["theorem-4"], found["lower"]) == (24, 48, 22)
    assert "theorem-4" not in json.loads(run("bounds --noise 3 --beta 0 --json")[1])["bounds"]
    _, out, err = run("bounds m.csv --ignore legs")
    assert "3x2, 2 distinct rows, 0 missing" in err
    assert f"more than {relenv.mistake_bounds([[1, 0], [0, 1], [1, 0]]).upper} mistakes" in out


def test_evaluate_writes_a_table_json_csv_and_a_plot(run, tmp_path):
    line = "evaluate random greedy --size 4x4 --size 5x6 --episodes 9 --csv r.csv --plot r.png"
    table, found = run(line)[1], json.loads(run(line + " --json --overwrite")[1])
    means = [result["mean"] for each in found for result in each["results"]]
    with (tmp_path / "r.csv").open() as file:
        assert [float(row["mean"]) for row in csv.DictReader(file)] == means
    assert all(f"{mean:.2f}" in table for mean in means)
    assert (tmp_path / "r.png").read_bytes().startswith(b"\x89PNG")


def test_evaluate_takes_a_file_and_a_users_code(run, tmp_path):
    (tmp_path / "own_first.py").write_text(
        "def first(seen, mask, rng):\n    return mask.argmax()\n"
    )
    line = "evaluate own_first:first m.csv --ignore legs --learner interop:LastInColumn --json"
    assert json.loads(run(line)[1])["results"][0]["mean"] == 5


def test_train_names_its_policy_and_several_seeds_evaluate_as_one(run):
    for seed in 0, 1:
        line = f"train --size 4x4 --steps 64 --set width=8 --seed {seed} --out runs/{seed} --json"
        status, out, _ = run(line)
        assert (status, json.loads(out)["results"][-1]["adversary"]) == (0, "trained")
    (result,) = json.loads(run("evaluate runs --size 4x4 --episodes 3 --json")[1])["results"]
    assert [len(scores) for scores in result["scores"]] == [3, 3]


def test_verify_tells_sound_false_and_malformed_apart(run, tmp_path):
    text = (tmp_path / "w.json").read_text()
    (tmp_path / "false.json").write_text(text.replace('"mistakes":2', '"mistakes":3'))
    (tmp_path / "cut.json").write_text(text[:40])
    assert run("verify w.json")[0] == 0
    assert json.loads(run("verify w.json --explain --json")[1])["results"][0]["audit"]["force"] == [
        0,
        0,
    ]
    status, out, _ = run("verify w.json false.json")
    assert (status, "claims 3 mistakes but replays to 2" in out) == (1, True)
    status, _, err = run("verify cut.json false.json")
    assert (status, "cut off" in err) == (2, True)


@pytest.mark.parametrize(
    "line",
    [
        "train --out w.json/run",
        "train --out w.json",
        "evaluate greedy --csv w.json/r.csv",
        "attack --out .",
    ],
)
def test_a_bad_place_to_write_is_found_before_the_work(run, line):
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (2, "", 1)


VALUES = st.sampled_from(
    ["0", "1", "3", "-1", "nan", "inf", "1e999", "9" * 30, "1/0", "1/4", "3x3", "0x4", "9999x9999",
     "", "x", "a:b", ":", "m.csv", "w.json", ".", "legs", "greedy", "cons-majority", "\x1b[31m\n",
     "\udcff", "x" * 5000]
)  # fmt: skip
FLAGS = st.sampled_from(
    ["--size", "--k", "--noise", "--beta", "--learner", "--seed", "--ignore", "--true", "--suite",
     "--observation", "--csv", "--plot", "--out", "--resume", "--config", "--set", "--gif", None]
)  # fmt: skip
COMMANDS = st.sampled_from(
    ["bounds", "verify", "replay", "sweep", "evaluate greedy --episodes 2",
     "attack --adversary greedy", "train --steps 0 --episodes 1 --set width=0"]
)  # fmt: skip


@settings(max_examples=400)
@given(COMMANDS, st.lists(st.tuples(FLAGS, VALUES), max_size=2))
def test_any_command_line_works_or_fails_in_one_line(run, command, pairs):
    status, _, err = run(
        [*command.split(), *(word for pair in pairs for word in pair if word is not None)]
    )
    faults = [line for line in err.splitlines() if not line.startswith(("Read ", "Wrote "))]
    assert status in (0, 2)
    assert "\x1b" not in err
    if status == 2 and command != "verify":
        assert [line[:8] for line in faults] == ["relenv: "]


LIMITS = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
from relenv_agents.cli import main
for line in sys.argv[1:]:
    print(main(line.split()))
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_each_limit_refuses_under_a_cap_of_2_gb(tmp_path):
    (tmp_path / "huge.mtx").write_text(
        "%%MatrixMarket matrix coordinate pattern general\n999999 999999 1\n1 1\n"
    )
    lines = [
        "bounds --size 4097x1",
        "evaluate greedy --size 4096x4097",
        "bounds huge.mtx",
        f"bounds --beta 0.{'3' * 1000}",
        "evaluate greedy --episodes 99999999",
        "evaluate greedy --size 4096x4096",
        "evaluate greedy --size 40x40 --learner halving",
        "attack --size 4096x4096",
        "attack --size 4096x4096 --adversary exact",
        "play --size 4096x4096",
    ]
    done = subprocess.run(
        [sys.executable, "-c", LIMITS, *lines], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.split() == ["2"] * len(lines)
    assert "out of memory" not in done.stderr


def test_a_users_prints_stay_out_of_the_json(run, tmp_path):
    (tmp_path / "own_loud.py").write_text("print('hello')\nfrom interop import LastInColumn\n")
    _, out, err = run("bounds --learner own_loud:LastInColumn --json")
    assert (json.loads(out)["upper"], err) == (64, "hello\n")


def test_the_reading_flags_settle_a_file_and_the_command_says_how_it_read(run, tmp_path):
    (tmp_path / "two.csv").write_text("0,1\n1,0\n1,1\n")
    status, _, err = run("bounds two.csv")
    assert (status, "--header or --no-header" in err) == (2, True)
    assert "2x2" in run("bounds two.csv --header")[2]
    assert "3x2, 3 distinct rows, 0 missing; no header" in run("bounds two.csv --no-header")[2]
    assert "3x1" in run("bounds two.csv --no-header --row-names")[2]
    assert "--row-names says how to read a FILE" in run("bounds --row-names")[2]
