"""`relenv verify`."""

from pathlib import Path
from typing import Any

import click
from click import argument, option

from . import options
from .output import print_json, print_line, print_note


@click.command()
@argument("witnesses", metavar="W.json...", type=Path, nargs=-1, required=True)
@options.own_learner
@option("--explain", is_flag=True, help="Show where the proof has slack.")
@options.json
def verify(witnesses: tuple[Path, ...], learner: str | None, explain: bool, json: bool) -> None:
    """Replay witnesses. The status is 1 if a claim is false, and 2 if a file is malformed."""
    from relenv import InputError, Witness, audit

    from ..experiments.progress import progress
    from .explain import explain as show_audit

    own = options.resolve_learner(learner)
    status, reports = 0, []
    for path in witnesses:
        report: dict[str, Any] = {"file": str(path), "valid": False}
        reports.append(report)
        try:
            with progress(f"Replaying {path}"):
                witness = Witness.load(path, own)
                faults = witness.faults()
                audited = audit(witness) if explain and (json or not faults) else None
        except InputError as error:
            status, report["error"] = 2, str(error)
            print_note(f"relenv: {error}")
            continue
        status = max(status, int(bool(faults)))
        report |= {"valid": not faults, "claimed": witness.mistakes, "faults": faults}
        report["mistakes"] = int(witness.mistaken().sum()) if faults else witness.mistakes
        if json:
            report |= {"audit": audited.to_json()} if audited else {}
        elif faults:
            print_line(f"{path}: FALSE: {'; '.join(faults)}")
        else:
            print_line(f"{path}: ok: {witness.mistakes} mistakes by {witness.learner}")
            if audited:
                show_audit(audited)
    if json:
        print_json({"valid": status == 0, "results": reports})
    raise click.exceptions.Exit(status)
