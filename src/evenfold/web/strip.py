"""A recording as the page draws it: the signals, what is marked on them, and the answer at each moment."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..data.numerals import number_of
from ..errors import DataError
from ..monitoring.log import case_id_of
from ..readers.traces.files import Recording, read_trace
from ..tracking.stored_model import StoredModel
from .limits import TRACE_UPLOAD
from .page import load_values
from .protocol import load_json
from .replies import CASE_ID, Cases, Reply, page_reply, records_of
from .wording import notes_for_clinicians

MOST_FILES = 8
SHORTEST_GAP_MARKED = 2
"""In seconds. A shorter one shows as a break in the line."""
NOT_A_TRACE_MODEL = "The model being served does not read traces."


def unpack_upload(body: bytes, folder: Path) -> tuple[Path, bytes]:
    """An upload is a line with the files' names and sizes, a line of typed values, and the files end to end.

    Returns the file to read, and the values. A WFDB header names its signal file, so the names are kept.
    """
    try:
        listing, values, content = body.split(b"\n", 2)
        files, start = load_json(listing)[:MOST_FILES], 0
        paths = [folder / Path(name).name for name, _ in files]
        for path, (_, size) in zip(paths, files, strict=True):
            path.write_bytes(content[start : (start := start + size)])
    except (ValueError, TypeError, KeyError, IsADirectoryError):
        raise DataError("The upload did not arrive whole. Try again.") from None
    readable = [path for path in paths if path.suffix != ".dat"] or paths
    if len(readable) != 1 or [path.suffix for path in paths] == [".hea"]:
        raise DataError("Choose one recording at a time. A WFDB recording is a .hea file together with its .dat file.")
    return readable[0], values


def review_upload(model: StoredModel, path: Path, typed: bytes) -> Reply:
    """Only the recording's last moment counts as a case."""
    values = load_values(typed)
    try:
        rate = number_of(str(values.get("rate") or "").replace(",", "."))
    except ValueError:
        raise DataError("The rate must be a number, such as 4.") from None
    content, cases = review(model, read_trace(path, None if np.isnan(rate) else rate, limits=TRACE_UPLOAD), values)
    cells, answer = ({name: column[-1:] for name, column in part.items()} for part in (cases.cells, cases.answer))
    return page_reply(model, content, Cases(cells, answer, [case_id_of(values.get(CASE_ID))]))


def review(
    model: StoredModel, recording: Recording, typed: Mapping[str, Any], since: float = 0
) -> tuple[dict[str, Any], Cases]:
    """The strip from `since` seconds into the recording. Its times are those of the file."""
    from ..traces.analysis import analyse  # SciPy's signal tools take long to import
    from ..traces.measures import moments
    from ..traces.trace import HZ

    trace, offset = recording.trace, recording.first_second
    ends = [end for end in moments(trace.seconds) if end > since]
    cases = assess_traces(model, [recording] * len(ends), typed, ends)
    inputs = zip(*(cases.cells[name] for name in model.card.contract.feature_names), strict=True)
    found = analyse(trace, since)
    heard = trace.resampled(found.start, trace.seconds)[0]
    marks = [
        *(("acceleration", "", each.start, each.end) for each in found.accelerations),
        *(("deceleration", each.kind, each.start, each.end) for each in found.decelerations),
        *(("contraction", "", each.start, each.end) for each in found.contractions),
        *(("lost", "", *gap) for gap in found.lost(SHORTEST_GAP_MARKED)),
    ]
    content = {
        "start": offset + found.start,
        "end": offset + trace.seconds,
        "rate": HZ,
        **{name: getattr(found, name).round(1) for name in ("fhr", "uc", "baseline")},
        # What was taken for an artefact is drawn too, so that a reader can disagree.
        "ignored": np.where(np.isnan(found.fhr), heard, np.nan).round(1),
        "events": [
            {"kind": kind, "label": label, "start": offset + a, "end": offset + b} for kind, label, a, b in marks
        ],
        "moments": records_of({**cases.answer, "time": [offset + end for end in ends], "values": list(inputs)}),
        "account": notes_for_clinicians(recording.notes),
    }
    return content, cases


def assess_traces(
    model: StoredModel, recordings: Sequence[Recording], typed: Mapping[str, Any], ends: Sequence[float] = ()
) -> Cases:
    """One answer for each recording, at its end or at the given time."""
    contract = model.card.contract
    if not contract.measures:
        raise DataError(NOT_A_TRACE_MODEL)
    unmeasured = [name for name in contract.feature_names if name not in contract.measures]
    cells = {name: [getattr(each.trace, name) for each in recordings] for name in ("fhr", "uc", "rate")}
    cells |= {name: [typed.get(name)] * len(recordings) for name in unmeasured}
    return Cases.of(cells, model.ask(cells | ({"end": list(ends)} if ends else {})))
