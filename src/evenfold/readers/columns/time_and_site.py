"""The columns that say when and where a row was recorded. A fault in them costs no row."""

import numpy as np
import pandas as pd

from ...data.cells import level_of, shown
from ...data.contract import Site, Time
from ...data.dates import DateOrder
from ...data.letter_case import in_one_spelling
from ...data.numerals import read_numbers
from ..raw_table import RawTable
from .values import dates_of, levels_of


def read_times(raw: RawTable, j: int, time: Time, order: DateOrder | None) -> pd.Series | None:
    """Dates or, where the column holds other numbers, those: they still put the rows in order."""
    name, column = raw.names[j], raw.columns[j]
    times, doubtful = dates_of(column, time.order or order)
    if doubtful.any():
        raw.note("time_doubtful", name, cells=[shown(column[doubtful.argmax()].as_py())], detail=time.column)
        return None
    if np.isnat(times).sum() > column.null_count:
        numbers = read_numbers(column, raw.separator, guess=True).values
        if np.isfinite(numbers).sum() > (~np.isnat(times)).sum():
            times = np.where(np.isfinite(numbers), numbers, np.nan)
    unknown = pd.isna(times)
    if unknown.all():
        raw.note("time_ignored", name)
        return None
    if unknown.any():
        cells = [shown(cell) for cell in column.filter(unknown).unique()[:20].to_pylist() if level_of(cell)]
        raw.note("unknown", name, rows=raw.rows[unknown], cells=cells[:3], detail="time")
    return pd.Series(times, name=time.column)


def read_sites(raw: RawTable, j: int, site: Site) -> pd.Series | None:
    levels, _ = levels_of(raw.labelled(j))
    if (blank := levels.isna()).any():
        raw.note("unknown", raw.names[j], rows=raw.rows[blank], detail="site")
    return None if blank.all() else pd.Series(in_one_spelling(levels), dtype="str", name=site.column)
