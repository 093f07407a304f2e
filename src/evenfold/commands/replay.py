"""Playing recordings into a folder as monitors would write them, one growing file for each bed."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import DataError
from ..files import replacing
from ..readers.notes import counted
from ..readers.traces.files import find_traces, read_trace
from ..traces.trace import Trace

MARK = ".replay"
"""Marks a folder whose files may be written over, so that no real ward or recording ever is."""


@dataclass
class Monitor:
    path: Path
    trace: Trace
    seconds: float = 0
    """How much of the trace has been written."""

    def start(self, seconds: float) -> None:
        """Half of a short recording is kept back, so that there is something to watch."""
        with replacing(self.path) as scratch:
            scratch.write_text("seconds,fhr,uc\n" + self._lines(min(seconds, self.trace.seconds / 2)))

    def advance(self, seconds: float) -> None:
        with self.path.open("a") as file:
            file.write(self._lines(seconds))

    def _lines(self, seconds: float) -> str:
        trace, first = self.trace, round(self.seconds * self.trace.rate)
        self.seconds += seconds
        samples = np.arange(first, min(round(self.seconds * trace.rate), len(trace.fhr)))
        uc = np.nan if trace.uc is None else trace.uc[samples]
        frame = pd.DataFrame({"seconds": samples / trace.rate, "fhr": trace.fhr[samples], "uc": uc})
        return frame.round(4).to_csv(header=False, index=False, lineterminator="\n")


def replay(
    source: Path, folder: Path, beds: int, speed: float, minutes: float, rate: float | None, say: Callable[[str], None]
) -> None:
    """Each bed starts `minutes` into a recording, and takes the next when that ends. Returns when all have ended."""
    paths = [path for found in find_traces(source).values() for path in found] if source.is_dir() else [source]
    waiting = _readable(paths, rate, say)
    if not (first := [trace for _, trace in zip(range(beds), waiting, strict=False)]):
        raise DataError(f"There is no readable recording in {source}.")
    _claim(folder)
    monitors = [Monitor(folder / f"bed-{number}.csv", trace) for number, trace in enumerate(first, 1)]
    for monitor in monitors:
        monitor.start(60 * minutes)
    say(f"Replaying {counted(len(monitors), 'bed')} into {folder}. Watch with `evenfold serve --watch {folder}`.")
    last = time.monotonic()
    while monitors:
        time.sleep(1)
        passed, last = (now := time.monotonic()) - last, now
        for monitor in monitors:
            if monitor.seconds < monitor.trace.seconds:
                monitor.advance(speed * passed)
            elif trace := next(waiting, None):
                monitor.trace, monitor.seconds = trace, 0
                monitor.start(60 * minutes)
            else:
                monitors = [other for other in monitors if other is not monitor]
    say("All recordings have ended.")


def _readable(paths: Iterable[Path], rate: float | None, say: Callable[[str], None]) -> Iterator[Trace]:
    for path in paths:
        try:
            yield read_trace(path, rate).trace
        except DataError as error:
            say(f"Left out: {error}")


def _claim(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()) and not (folder / MARK).exists():
        raise DataError(f"{folder} holds other files, which a replay could overwrite. Give a new or empty folder.")
    (folder / MARK).touch()
    (folder / ".gitignore").write_text("*\n")  # The recordings may be patients'.
