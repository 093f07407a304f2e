"""Writing tables that are safe to open in a spreadsheet."""

from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .data.numerals import NUMBER

_FORMULA = "^(?:[\\s\\p{Z}\\v]*[-=+@\uff1d\uff0b\uff0d\uff20]|\t)"
_ROWS_AT_ONCE = 50_000


def write_csv(frame: pd.DataFrame, path_or_buffer: Path | str | IO[str], header: bool = True) -> None:
    """Write UTF-8 CSV in which no text can run as a formula: such text gets a leading apostrophe.

    Arrow builds the lines, several times faster than `to_csv`. Its own writer would quote every text.
    """
    if isinstance(path_or_buffer, Path | str):
        with Path(path_or_buffer).open("w", encoding="utf-8", newline="") as file:
            write_csv(frame, file, header)
        return
    if header:
        path_or_buffer.write(",".join(_fields(pd.Series(list(frame.columns), dtype=object)).to_pylist()) + "\n")
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        columns = [_fields(cells) for _, cells in frame.iloc[start : start + _ROWS_AT_ONCE].items()]
        lines = pc.binary_join_element_wise(*columns, ",").to_pylist()
        path_or_buffer.write("".join((line or '""') + "\n" for line in lines))


def _fields(cells: pd.Series) -> pa.Array:
    if cells.dtype.kind in "fiu":
        text = pa.chunked_array(pa.array(cells, from_pandas=True)).combine_chunks().cast(pa.string())
        if cells.dtype.kind == "f":  # so that a column of whole floats is read back as floats
            text = pc.if_else(pc.ascii_is_decimal(pc.ascii_ltrim(text, "-")), _between("", text, ".0"), text)
        return text.fill_null("")
    codes, distinct = pd.factorize(cells.astype("str").fillna(""))
    # A bare CR would start a new row with whatever follows it.
    text = pc.replace_substring_regex(pa.array(distinct.tolist(), pa.string()), r"\r\n?", "\n")
    # Where the list separator is a semicolon, a spreadsheet starts a new cell after one, or after a tab.
    text = pc.replace_substring_regex(text, r'([;\t\n])([ "]*[=+\-@])', r"\1'\2")
    runs = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, f"^{NUMBER}$"))
    text = pc.if_else(runs, _between("'", text, ""), text)
    quoted = _between('"', pc.replace_substring(text, '"', '""'), '"')
    return pc.if_else(pc.match_substring_regex(text, '[,"\n]'), quoted, text).take(codes)


def _between(before: str, text: pa.Array, after: str) -> pa.Array:
    return pc.binary_join_element_wise(before, text, after, "")
