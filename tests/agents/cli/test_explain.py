from interop import LastInColumn

import relenv
from relenv_agents.cli.explain import explain


def lines(capsys):
    return [line.split() for line in capsys.readouterr().out.splitlines()]


def test_it_prints_forces_slack_and_weight(capsys):
    explain(relenv.audit(relenv.replay(["0", "1", "0"], range(3))))
    printed = lines(capsys)
    assert ["0", "2"] in printed and ["1", "1"] in printed
    assert ["0", "2", "2", "1", "0", "0", "0.41"] in printed
    assert printed[-1] == ["3", "3", "2", "2", "1"]


def test_it_says_what_does_not_apply(capsys):
    explain(relenv.audit(relenv.replay(["0", "1", "0"], range(3), LastInColumn)))
    assert lines(capsys)[-1][-3:] == ["do", "not", "apply."]
