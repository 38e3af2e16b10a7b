import json

from relenv import Witness
from relenv_agents.cli import main


def test_a_size_is_solved_and_its_witness_verifies(tmp_path, capsys):
    out = str(tmp_path / "w.json")
    assert main(["attack", "--size", "6x6", "--seconds", "3600", "--out", out]) == 0
    assert capsys.readouterr().out == "search forced 16 mistakes, which is optimal.\n"
    assert main(["verify", out]) == 0


def test_a_file_keeps_its_names_and_json_is_alone_on_standard_output(tmp_path, capsys):
    file, out = tmp_path / "pets.csv", tmp_path / "w.json"
    file.write_text("name,fur,fins,flies\ncat,1,0,0\ndog,1,0,0\ncod,0,1,?\nbat,1,0,1\n")
    assert main(["attack", str(file), "--iterations", "999", "--json", "--out", str(out)]) == 0
    printed, witness = json.loads(capsys.readouterr().out), Witness.load(out)
    assert printed["mistakes"] == witness.mistakes <= printed["upper"]
    assert printed["optimal"] == (printed["mistakes"] == printed["upper"])
    assert witness.relation.row_names == ("cat", "dog", "cod", "bat")


def test_a_target_past_the_ceiling_is_called_impossible(capsys):
    assert main(["attack", "--size", "6x6", "--target", "17"]) == 0
    assert "The target of 17 cannot be reached." in capsys.readouterr().out


def test_a_bad_out_is_found_before_the_search(tmp_path, capsys):
    args = ["attack", "--size", "20x20", "--k", "5", "--seconds", "3600", "--out", str(tmp_path)]
    assert main(args) == 2
    assert "not an ordinary file" in capsys.readouterr().err
