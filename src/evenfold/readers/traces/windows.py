"""A table whose rows point at traces: `record` names the file, and `start` and `end` the window in it."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Self

import numpy as np
import pyarrow as pa

from ...data.cells import level_of, listed
from ...data.contract import Contract
from ...data.letter_case import loosely
from ...data.numerals import decimal_mark, read_numbers
from ...errors import DataError, SettingsError
from ...files import digest, read_json, write_json
from ...template import package_files
from ...traces.measures import window_bounds
from ..columns.names import bare_key, key
from ..layout.header import read_raw_table
from ..notes import counted, numbered
from ..raw_table import RawTable
from .files import HEART, TABLE_ENDINGS, find_traces, read_trace, record_name

RECORD, START, END = WINDOW_COLUMNS = ("record", "start", "end")
_Window = tuple[float, float]


@dataclass
class TraceFolder:
    files: dict[str, list[Path]]
    rate: float | None = None
    cache: Path | None = None
    """A folder that keeps measures by the content of each trace, and of the code that measured it."""
    sheet: str | None = None
    package: str = "evenfold"
    """Whose code measures. A stored model's own copy makes its inputs what they were in training."""
    measured: int = 0
    """How many traces were not in the cache."""

    @classmethod
    def at(cls, folder: Path, rate: float | None = None, cache: Path | None = None) -> Self:
        return cls(find_traces(folder), rate, cache)

    def add_measures(self, raw: RawTable, contract: Contract, training: bool) -> None:
        """Give the table a column for each measure. To predict, a row whose trace fails costs only itself."""
        if not contract.measures:
            raise SettingsError("Traces were given, but this model or contract takes no measure from a trace.")
        if unknown := [name for name in contract.measures if name not in self._code.MEASURES]:
            raise SettingsError(f"The contract calls {unknown[0]} measured, but traces have no such measure.")
        windows = list(zip(*(bounds.tolist() for bounds in window_columns(raw)), strict=True))
        rows_of: dict[str, list[int]] = defaultdict(list)
        at = position_of(raw, RECORD)
        records = np.array(["" if cell is None else str(cell).strip() for cell in raw.columns[at].to_pylist()], object)
        for row, record in enumerate(records):
            rows_of[record].append(row)

        values = np.full((len(contract.measures), len(windows)), np.nan)
        faults, kinds = dict[int, str](), Counter[str]()
        code = digest(
            package_files("traces/*.py", "readers/*.py", "data/*.py"), f"{self.rate} {contract.trace_minutes}"
        )
        for record, rows in rows_of.items():
            try:
                path = self._file(record)
                found = self._measures(path, [windows[row] for row in rows], contract, code)
            except DataError as error:
                faults |= dict.fromkeys(rows, str(error))
                continue
            values[:, rows] = [[found[str(windows[row])][name] for row in rows] for name in contract.measures]
            records[rows] = record_name(path)  # two spellings of one record must not make two groups
            kinds[found["read"]] += 1
        if faults and (training or len(faults) > len(windows) / 2):
            first = min(faults)
            raise DataError(
                f"The trace cannot be measured for {numbered(raw.rows[sorted(faults)], 8)}. "
                f"Row {raw.rows[first]}: {faults[first]}"
            )
        raw.columns[at] = pa.chunked_array([records], pa.string())
        raw.misshapen |= {int(raw.rows[row]): fault for row, fault in faults.items()}
        _set_columns(raw, dict(zip(contract.measures, values, strict=True)))
        read = listed(f"{counted(count, 'trace')} {kind}" for kind, count in kinds.items())
        raw.note("said", detail=f"Took {counted(len(contract.measures), 'measure')} from {read}.")

    def summary(self) -> str:
        return f"Measured {counted(self.measured, 'new or changed trace')}; the others' measures were kept."

    @property
    def _code(self) -> ModuleType:
        return import_module(f"{self.package}.traces.measures")

    def _file(self, record: str) -> Path:
        paths = self.files.get(record) or self.files.get(record_name(Path(record)))
        if not paths:  # a spreadsheet drops leading zeros, and people change letter case
            paths = [path for name, files in self.files.items() if _loosely(name) == _loosely(record) for path in files]
        if not paths:
            raise DataError(f"No trace is named {record[:60]!r}. The folder has {listed(self.files, 3)}.")
        if len(paths) > 1:
            raise DataError(f"{record!r} could be {listed(path.name for path in paths)}. Keep one of them.")
        return paths[0]

    def _measures(self, path: Path, windows: list[_Window], contract: Contract, code: str) -> dict:
        """By window, and under "read" what kind of trace it is."""
        entry = self.cache / f"{digest(_parts(path), code)}.json" if self.cache else None
        known = read_json(entry) if entry and entry.is_file() else {}
        if new := [window for window in windows if str(window) not in known]:
            trace = read_trace(path, self.rate, self.sheet).trace
            self.measured += 1
            known["read"] = f"at {trace.rate:g} Hz" + " without contractions" * (trace.uc is None)
            own = self._code.Trace(trace.fhr, trace.uc, trace.rate)
            for window in new:
                found = self._code.measure(own, *window_bounds(trace, *window, contract.trace_minutes))
                known[str(window)] = {name: None if np.isnan(value) else value for name, value in found.items()}
            if entry:
                write_json(entry, known)
        return known


def is_table_of_windows(path: Path, contract: Contract, sheet: str | None) -> bool:
    """Whether a file that came without a folder is a table of measures, and not a trace."""
    if not path.name.lower().removesuffix(".gz").endswith(TABLE_ENDINGS):
        return False
    raw = read_raw_table(path, {key(name): name for name in (*contract.measures, RECORD, *HEART)}, sheet)
    names = set(map(bare_key, raw.headers))
    if len(names & set(map(key, contract.measures))) > len(contract.measures) / 2:
        return True
    if RECORD in names and names.isdisjoint(map(key, HEART)):
        raise DataError(f"{path.name} points at traces. Name their folder with --traces FOLDER.")
    return False


def position_of(raw: RawTable, name: str, required: bool = True) -> int:
    """Of one of WINDOW_COLUMNS, or -1."""
    spelling = re.compile(rf"{name}(id|name)?" if name == RECORD else rf"{name}(time)?(s|secs?|seconds)?")
    found = [j for j, header in enumerate(raw.headers) if spelling.fullmatch(bare_key(header))]
    if len(found) > 1:
        raise DataError(f"{listed(raw.names[j] for j in found)} could each be the column {name}. Keep one.")
    if not found and required:
        raise DataError(
            f"The table needs a column {name}, with each trace's file name without its ending. "
            f"It has: {listed(raw.names, 12)}."
        )
    return found[0] if found else -1


def window_columns(raw: RawTable) -> list[np.ndarray]:
    """Each row's start and end in seconds; NaN where it has none."""
    bounds = []
    for name in (START, END):
        in_other_units = re.compile(rf"{name}(time)?\W*(ms|min|mins|minutes?|h|hours?|samples?)\W*")
        for header in filter(lambda header: in_other_units.fullmatch(key(header)), raw.headers):
            raise DataError(f"{header} must be in seconds, and be called {name}.")
        if (j := position_of(raw, name, required=False)) < 0:
            bounds.append(np.full(len(raw.rows), np.nan))
            continue
        numbers = read_numbers(raw.columns[j], raw.separator, decimal_mark(raw.columns))
        if numbers.faults or numbers.doubtful:
            cell = numbers.doubtful or numbers.unreadable[0]
            raise DataError(f"{raw.names[j]} must be plain seconds from the trace's start, not {cell[:30]!r}.")
        bounds.append(numbers.values)
    return bounds


def _loosely(record: str) -> str:
    return loosely(level_of(record) or "")


def _parts(path: Path) -> list[Path]:
    """A WFDB header names the files that hold its samples."""
    lines = path.read_text("latin-1").splitlines()[1:] if path.suffix == ".hea" else []
    named = sorted({path.parent / line.split()[0] for line in lines if re.match(r"\s*\w", line)})
    return [path, *filter(Path.is_file, named)]


def _set_columns(raw: RawTable, measures: dict[str, np.ndarray]) -> None:
    taken = set(map(key, measures))
    kept = [j for j, header in enumerate(raw.headers) if bare_key(header) not in taken]
    if replaced := [name for j, name in enumerate(raw.names) if j not in kept]:
        raw.note("said", detail=f"Measured from the traces, and not read from the table: {listed(replaced)}.")
    raw.headers, raw.names = ([names[j] for j in kept] + list(measures) for names in (raw.headers, raw.names))
    raw.columns = [raw.columns[j] for j in kept] + [pa.chunked_array([column]) for column in measures.values()]
