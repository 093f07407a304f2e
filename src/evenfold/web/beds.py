"""A bed's growing file: whether it has changed, and its last stretch as a recording."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from ..errors import EvenfoldError
from ..readers.traces.files import ENDINGS, Recording, read_trace
from ..tracking.stored_model import StoredModel
from .limits import TRACE_UPLOAD
from .replies import Reply, page_reply, records_of
from .strip import assess_traces, review
from .wording import for_clinicians

TEXT_ENDINGS = (".csv", ".tsv", ".txt")
FIRST_BYTES = 200
"""Enough to tell two recordings apart. In EDF, they end before the count of records, which grows."""
BLOCK = 4096
TAIL_BYTES = 350_000
"""A little over an hour of three columns at 4 Hz."""
STRIP_SECONDS = 2 * 3600


def bed_files(folder: Path) -> list[Path]:
    """Of a WFDB record, it is the signal file that grows."""
    named = (path for path in folder.iterdir() if path.name.lower().endswith((*ENDINGS, ".dat")))
    return [
        path for path in named if path.suffix != ".hea" and not path.name.startswith((".", "~$")) and path.is_file()
    ]


@dataclass(frozen=True)
class Glance:
    """A file's two ends. Its date would not do: a stalled exporter may go on saving the same samples."""

    first: bytes
    last: bytes
    size: int

    @classmethod
    def at(cls, path: Path) -> Self:
        with path.open("rb") as file:
            first, size = file.read(FIRST_BYTES), file.seek(0, 2)
            file.seek(max(0, size - BLOCK))
            return cls(first, file.read(BLOCK), size)

    def continues(self, earlier: Self) -> bool:
        return self.size >= earlier.size and self.first.startswith(earlier.first)


def read_latest(path: Path, seconds: float, rate: float | None) -> Recording:
    """At least the last `seconds`, at a cost that does not grow with a text file. A half-written line is left out."""
    if path.suffix.lower() not in TEXT_ENDINGS:
        return read_trace(path, rate, limits=TRACE_UPLOAD)
    wanted = int(TAIL_BYTES * seconds / 3600)
    with path.open("rb") as file, tempfile.TemporaryDirectory() as scratch:
        header, size, copy = _header_of(file.read(BLOCK)), file.seek(0, 2), Path(scratch, path.name)
        while True:
            whole = not header or wanted >= size - len(header)
            TRACE_UPLOAD.check_bytes(size if whole else wanted)
            file.seek(0 if whole else size - wanted)
            text = file.read() if whole else header + file.read().partition(b"\n")[2]
            copy.write_bytes(text[: max(text.rfind(b"\n"), text.rfind(b"\r")) + 1])
            recording = read_trace(copy, rate)
            if whole or recording.trace.seconds >= seconds:
                return recording
            wanted *= 2


def _header_of(start: bytes) -> bytes:
    """The lines down to the one that names the heart rate."""
    found = re.match(rb"(?is).*(?:hr|heart|fcf|rcf)[^\n]*\n", start)
    return found[0] if found else b""


def assess_beds(model: StoredModel, paths: Sequence[Path], rate: float | None) -> list[dict[str, Any]]:
    """For each bed its `cells` and `answer`, or its `trouble`. One bed's trouble is no other's."""
    results: dict[Path, dict[str, Any]] = {}
    recordings = {}
    for path in paths:
        try:
            recordings[path] = read_latest(path, _history(model), rate)
        except EvenfoldError as error:
            results[path] = {"trouble": for_clinicians(str(error).removeprefix(f"{path.name}: "))}
        except Exception:  # the file may be in any state, or gone
            results[path] = {"trouble": "The recording cannot be read."}
    if recordings:
        cases = assess_traces(model, list(recordings.values()), {})
        for path, cells, answer in zip(recordings, records_of(cases.cells), records_of(cases.answer), strict=True):
            results[path] = {"cells": cells, "answer": answer}
    return [results[path] for path in paths]


def review_bed(model: StoredModel, path: Path, rate: float | None) -> Reply:
    recording = read_latest(path, STRIP_SECONDS + _history(model) + 60, rate)
    if recording.trace.seconds > STRIP_SECONDS + 60:
        recording = _from_a_whole_minute(recording)
    since = max(0, recording.trace.seconds - STRIP_SECONDS) // 60 * 60
    return page_reply(model, review(model, recording, {}, since)[0] | {"account": []})


def _from_a_whole_minute(recording: Recording) -> Recording:
    """So that the moments stay where they are while the stretch moves on."""
    trace = recording.trace
    skip = round(-recording.first_second % 60 * trace.rate)
    shorter = replace(trace, fhr=trace.fhr[skip:], uc=None if trace.uc is None else trace.uc[skip:])
    return replace(recording, trace=shorter, first_second=recording.first_second + skip / trace.rate)


def _history(model: StoredModel) -> float:
    """The seconds that an assessment looks back on."""
    from ..traces.measures import HISTORY_MINUTES

    return 60 * max(HISTORY_MINUTES, model.card.contract.trace_minutes)
