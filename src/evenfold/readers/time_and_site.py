"""The columns that say when and where a row was recorded. A fault in them costs no row."""

import numpy as np
import pandas as pd
import pyarrow as pa

from ..data.cells import level_of, shown
from ..data.contract import Site, Time
from ..data.dates import read_dates
from ..data.letter_case import case_slips, respelt
from .features import levels_of
from .numerals import read_numbers
from .raw_table import RawTable, numbered
from .sheet import encoded


def read_times(raw: RawTable, j: int, time: Time) -> pd.Series | None:
    """Dates or, where the column holds other numbers, those: they still put the rows in order."""
    name, (codes, cells) = raw.names[j], encoded(raw.columns[j])
    text = pd.Series(cells.cast(pa.string()), dtype="str")
    times, doubtful = read_dates(text, time.order)
    if doubtful.any():
        raw.account.append(
            f"Ignored {name}: nothing shows whether {shown(text[doubtful].iloc[0])} has the day or the month first. "
            f"In the contract, write time: {{column: {time.column}, order: day-first}} or month-first."
        )
        return None
    if np.isnat(times).any():
        numbers = read_numbers(pa.chunked_array([cells]), raw.separator, guess=True).values
        if np.isfinite(numbers).sum() > (~np.isnat(times)).sum():
            times = np.where(np.isfinite(numbers), numbers, np.nan)
    unknown = pd.isna(times)
    if unknown.all():
        raw.account.append(f"Ignored {name}: it holds neither dates nor numbers.")
        return None
    if unknown.any():
        unreadable = [cell for cell in text[unknown][:20] if level_of(cell)]
        such = f" (such as {shown(unreadable[0])})" if unreadable else ""
        raw.account.append(f"{name} gives no time{such} in {numbered(raw.rows[unknown[codes]], 5)}.")
    return pd.Series(times[codes], name=time.column)


def read_sites(raw: RawTable, j: int, site: Site) -> pd.Series | None:
    levels, _ = levels_of(raw.columns[j])
    if (blank := levels.isna()).any():
        raw.account.append(f"{raw.names[j]} gives no site in {numbered(raw.rows[blank], 5)}.")
    return None if blank.all() else pd.Series(respelt(levels, case_slips(levels)), dtype="str", name=site.column)
