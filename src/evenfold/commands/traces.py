"""`evenfold trace`, and reading traces for a model to score."""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ..data.cells import listed
from ..data.contract import Contract
from ..errors import DataError, SettingsError
from ..readers.notes import Note, counted
from ..readers.table import Table, read_table
from ..readers.traces.files import Recording, find_traces, read_trace, record_name
from ..readers.traces.windows import END, RECORD, START, TraceFolder, is_table_of_windows
from ..spreadsheet import write_csv
from ..traces.analysis import analyse
from ..traces.catalogue import SECTIONS
from ..traces.measures import FEWEST_MINUTES_HEARD, measure, moments
from .output import check_output, check_picture, writing
from .source import Source


def trace(source: Path, output: Path | None, plot: Path | None, rate: float | None, sheet: str | None) -> list[str]:
    """Measure each whole trace. A folder's table goes to `output`, or else to standard output. Returns notes."""
    if plot and source.is_dir():
        raise SettingsError("--plot draws one trace, not a folder.")
    if plot:
        check_picture(plot)
    if source.is_dir():
        return _measure_folder([path for files in find_traces(source).values() for path in files], output, rate, sheet)
    check_output(source, output)
    recording = read_trace(source, rate, sheet)
    row = _row(source, recording)
    if output:
        _write([row], output)
    if plot:
        from ..report.trace_plot import plot_trace

        with writing(plot) as scratch:
            plot_trace(analyse(recording.trace), record_name(source), scratch)
    return [*recording.notes, *_described(row), *(f"Wrote {path}." for path in (output, plot) if path)]


def _measure_folder(paths: list[Path], output: Path | None, rate: float | None, sheet: str | None) -> list[str]:
    rows, faults, rates = [], [], Counter[float]()
    for path in paths:
        try:
            recording = read_trace(path, rate, sheet)
        except DataError as error:
            faults.append(str(error))
            continue
        check_output(path, output)
        rows.append(_row(path, recording))
        rates[recording.trace.rate] += 1
    if not rows:
        raise DataError(f"No file in the folder can be read as a trace. {faults[0]}")
    _write(rows, output)
    minutes = [row[END] / 60 for row in rows]
    kinds = listed(f"{counted(count, 'trace')} at {each:g} Hz" for each, count in rates.items())
    return [
        f"Measured {kinds}, of {min(minutes):,.1f} to {max(minutes):,.1f} minutes.",
        *map("Left out {}".format, faults),
    ]


def _row(path: Path, recording: Recording) -> dict:
    seconds = recording.trace.seconds
    return {RECORD: record_name(path), START: 0, END: seconds, **measure(recording.trace, 0, seconds)}


def _write(rows: list[dict], output: Path | None) -> None:
    if output is None:
        write_csv(pd.DataFrame(rows), sys.stdout)
        return
    with writing(output) as scratch:
        write_csv(pd.DataFrame(rows), scratch)


def _described(row: dict) -> list[str]:
    if pd.isna(row["rate_mean"]):
        lost = f"{row['signal_loss']:.0f}% of the signal is lost"
        return [f"Nothing can be measured on under {FEWEST_MINUTES_HEARD} minutes of heart rate; {lost}."]
    lines = []
    for section, measures in SECTIONS.items():
        lines.append(f"\n{section}")
        for each in measures:
            value = row[each.name]
            lines.append(f"  {each.title:<52}" + (f"{'-':>7}" if pd.isna(value) else f"{value:7.1f} {each.unit}"))
    return lines


def read_with_traces(source: Source, contract: Contract, package: str) -> Table:
    """To predict: a table that points at traces, a table of measures, or one trace with a row for each moment.

    `package` is the stored model's own copy of the code.
    """
    file, sheet, folder, rate = source.file, source.sheet, source.traces, source.rate
    if folder or is_table_of_windows(file, contract, sheet):
        traces = TraceFolder(find_traces(folder), rate, package=package) if folder else None
        return read_table(file, contract, purpose="predict", sheet=sheet, encoding=source.encoding, traces=traces)
    if others := [name for name in contract.feature_names if name not in contract.measures]:
        raise DataError(
            f"This model also needs {listed(others)}, which a trace does not hold. Give a table with those columns "
            "and record, and name the traces' folder with --traces."
        )
    recording = read_trace(file, rate, sheet)
    ends = moments(recording.trace.seconds)
    windows = pa.table({RECORD: [record_name(file)] * len(ends), END: ends})
    traces = TraceFolder({record_name(file): [file]}, rate, sheet=sheet, package=package)
    table = read_table(windows, contract, purpose="predict", traces=traces)
    return replace(table, notes=[Note("said", detail=line) for line in recording.notes])
