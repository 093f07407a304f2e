"""Writing tables that are safe to open in a spreadsheet."""

from pathlib import Path
from typing import IO, Any

import pandas as pd

from .data.numerals import NUMBER

_FORMULA = "(?:\\s*[-=+@\uff1d\uff0b\uff0d\uff20]|\t)"


def write_csv(frame: pd.DataFrame, path_or_buffer: Path | str | IO[Any], header: bool = True) -> None:
    """Write UTF-8 CSV in which no text can run as a formula: such text gets a leading apostrophe."""
    columns = {
        position: cells if cells.dtype.kind in "fiubM" else _defused(cells)
        for position, (_, cells) in enumerate(frame.reset_index(drop=True).items())
    }
    safe = pd.DataFrame(columns, copy=False).set_axis(_defused(pd.Series(list(frame.columns))), axis=1)
    safe.to_csv(path_or_buffer, header=header, index=False, lineterminator="\n")


def _defused(cells: pd.Series) -> pd.Series:
    codes, distinct = pd.factorize(cells.astype("str"), use_na_sentinel=False)
    # A bare CR would go unquoted, and start a new row with whatever follows it.
    text = pd.Series(distinct).str.replace(r"\r\n?", "\n", regex=True)
    # Where the list separator is a semicolon, a spreadsheet starts a new cell after one, or after a tab.
    text = text.str.replace(r'([;\t\n])([ "]*[=+\-@])', r"\1'\2", regex=True)
    text = text.mask(text.str.match(_FORMULA) & ~text.str.fullmatch(NUMBER), "'" + text)
    return pd.Series(text.to_numpy(object)[codes], dtype=object)
