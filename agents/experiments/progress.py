"""Showing how far a long task has come: in a terminal, in a log or in a notebook."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import Any

from relenv.support.tables import plain

Update = Callable[[str, float], None]  # told a status, and the share done
_QUIET_SECONDS = 1.0  # a task that ends within these shows nothing
_LOG_SECONDS, _NOTEBOOK_SECONDS = 5, 0.25  # between two updates


class _Task:
    """The latest report. A thread shows it, so that a task that is silent is still seen to run."""

    def __init__(self, title: str) -> None:
        self.title, self.began, self.ended = title, time.monotonic(), Event()
        self.line, self.done = title, -1.0

    def update(self, status: str, done: float) -> None:
        self.line, self.done = f"{self.title}: {status}", done

    def __str__(self) -> str:
        return f"{plain(self.line)} ({time.monotonic() - self.began:.0f} s)"

    def __rich__(self) -> Any:
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        row = Table.grid(padding=(0, 1))
        row.add_row(ProgressBar(1, self.done, width=20, pulse=self.done < 0), Text(str(self)))
        return row


@contextmanager
def progress(title: str) -> Iterator[Update]:
    """Show a bar in a terminal or a notebook, and otherwise a line every few seconds."""
    task = _Task(title)
    thread = Thread(target=_notebook_view(task) if _in_notebook() else lambda: _show(task))
    thread.start()
    try:
        yield task.update
    finally:
        task.ended.set()
        thread.join()


@contextmanager
def or_notebook(
    given: Callable[..., None] | None,
    title: str,
    adapt: Callable[[Update], Callable[..., None]] = lambda update: update,
) -> Iterator[Callable[..., None]]:
    """Yield the caller's own function. Without one, a notebook gets a bar, and a script nothing.

    `adapt` makes a function like the caller's out of the bar's.
    """
    if given is None and _in_notebook():
        with progress(title) as update:
            yield adapt(update)
    else:
        yield (lambda *_: None) if given is None else given


def _in_notebook() -> bool:
    if "IPython" not in sys.modules:  # importing rich would slow the quick commands
        return False
    from rich.console import Console

    return Console().is_jupyter


def _show(task: _Task) -> None:
    if task.ended.wait(_QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.live import Live

    console = Console(stderr=True)
    if console.is_terminal:
        with Live(task, console=console, transient=True, redirect_stdout=sys.stdout.isatty()):
            task.ended.wait()
    while not task.ended.is_set():
        print(task, file=sys.stderr)
        task.ended.wait(_LOG_SECONDS)


def _notebook_view(task: _Task) -> Callable[[], None]:
    """Keep the bar in one output of the cell. rich's own live display would need ipywidgets."""
    from IPython.display import display
    from rich.padding import Padding

    output: Any = display(Padding(task, 0), display_id=True)

    def refresh() -> None:
        ended = False
        while not ended:
            ended = task.ended.wait(_NOTEBOOK_SECONDS)
            output.update(Padding(task, 0))
        output.update({"text/plain": "", "text/html": ""}, raw=True)

    return refresh
