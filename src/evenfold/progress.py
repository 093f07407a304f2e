"""Progress with the time remaining: a bar in a terminal, an occasional line in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress

SECONDS_BETWEEN_LINES = 5


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int, int], None]]:
    """Yield a function to call with the jobs done, reused from an earlier run, and expected."""
    console, started = Console(), time.monotonic()
    bar = Progress(title, BarColumn(), "{task.description}", console=console, disable=not console.is_terminal)
    task, last_line = bar.add_task(""), started

    def report(done: int, reused: int, expected: int) -> None:
        nonlocal last_line
        now, left = time.monotonic(), expected - done - reused
        text = f"{done + reused} of {expected} jobs" + (f" ({reused} reused)" if reused else "")
        if left and done > (expected - reused) / 5:  # the first jobs are the longest, and pay for the workers' start
            text += f", about {(now - started) / done * left:.0f} s remaining"
        bar.update(task, completed=done + reused, total=expected, description=text)
        if bar.disable and (not left or now - last_line >= SECONDS_BETWEEN_LINES):
            print(f"{title}: {text}", flush=True)
            last_line = now

    with bar:
        yield report
