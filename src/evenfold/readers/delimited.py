"""Bytes to grid, for CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..errors import DataError
from .limits import check_shape
from .sheet import Sheet, columns_of

Opener = Callable[[], IO[bytes]]

# Left to choose among all code pages, the detector mistakes a table with a few accents for another script.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251"]
# In the order that settles ties: a comma may be a decimal mark, and a space may be anything.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_HEAD_ROWS = 100
_UNCLOSED = "has a quotation mark that is not closed, which swallows the rows below. Close or remove it."


def read_delimited(opener: Opener) -> Sheet:
    encoding, text = _decoded(opener)
    if not text or text.isspace():
        raise DataError("The file is empty.")
    separator = _separator(text[:1_000_000])
    check_shape((text.count("\n") or text.count("\r")) - 1, 1)
    quoted = '"' in text
    # Arrow knows nothing of padding between a separator and a quote.
    padded = separator == " " or (quoted and f'{separator} "' in text)
    del text

    with io.TextIOWrapper(opener(), encoding, newline="") as lines:
        records = _records(lines, separator)
        columns, widths = columns_of(islice(records, _HEAD_ROWS))
        rest = None
        if len(widths) == _HEAD_ROWS and not padded:
            rest = _read_regular(opener, encoding, separator, len(columns))
        if rest:
            pairs = zip(columns, rest, strict=True)
            columns = [pa.chunked_array([*head.chunks, *tail.chunks]) for head, tail in pairs]
            widths = np.append(widths, np.full(len(rest[0]), len(columns), dtype=widths.dtype))
        elif len(widths) == _HEAD_ROWS:
            lines.seek(0)
            columns, widths = columns_of(_records(lines, separator))
    check_shape(len(widths) - 1, len(columns))
    if quoted:
        _refuse_swallowed_rows(columns, separator)
    name = encoding.removesuffix("_sig").replace("_", "-").replace("cp", "Windows-").replace("utf", "UTF")
    origin = f"{name} text separated by {_SEPARATORS[separator]}"
    return Sheet(columns, origin, separator=separator, widths=widths)


def _decoded(opener: Opener) -> tuple[str, str]:
    with opener() as stream:
        matches = charset_normalizer.from_bytes(stream.read(), cp_isolation=_ENCODINGS, threshold=10)
    # The detector ranks by how much the text is like prose, but bytes are never valid UTF-8 by chance.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None or str(match)[:20].count("\0") > 2:
        raise DataError("The file is not a table in a known format or encoding. Save it as CSV UTF-8 or xlsx.")
    return match.encoding + ("_sig" if match.encoding == "utf_8" and match.bom else ""), str(match)


def _records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    row = 0
    try:
        for record in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            row += 1
            yield record
    except csv.Error:
        raise DataError(
            f"Row {row + 1} has a cell of over {csv.field_size_limit():,} characters, or {_UNCLOSED}"
        ) from None


def _separator(head: str) -> str:
    """The separator that splits the most lines, and splits them alike."""
    if declared := re.match(r'"?sep=([\t;|,])', head):
        return declared[1]

    def score(separator: str) -> int:
        lines = islice(io.StringIO(head, newline=""), _HEAD_ROWS)
        try:
            widths = Counter(len(record) for record in _records(lines, separator) if record)
        except DataError:
            return -1
        if separator == " " and len(widths) > 1:
            return -1
        del widths[1]
        return widths.total() + max(widths.values(), default=0) or -(separator != ",")

    return max(_SEPARATORS, key=score)


def _read_regular(opener: Opener, encoding: str, separator: str, width: int) -> list[pa.ChunkedArray] | None:
    """The rows below the head, at Arrow's speed; None unless each of them has `width` fields."""
    names = [str(position) for position in range(width)]
    try:
        with opener() as stream:
            table = pyarrow.csv.read_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    column_names=names,
                    skip_rows_after_names=_HEAD_ROWS,
                    encoding=encoding.removesuffix("_sig"),
                    block_size=4 << 20,
                    use_threads=False,
                ),
                pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
                ),
            )
    except pa.ArrowInvalid:
        return None
    return table.columns


def _refuse_swallowed_rows(columns: list[pa.ChunkedArray], separator: str) -> None:
    """A stray quote is valid CSV, but leaves a cell that holds what looks like a whole row."""
    whole_row = f"[\r\n](?:[^\r\n{separator}]*[{separator}]){{{min(max(len(columns) - 1, 1), 200)}}}"
    for column in columns:
        if (pc.max(pc.binary_length(column)).as_py() or 0) > 2 * len(columns):
            row = pc.index(pc.match_substring_regex(column, whole_row), True).as_py()
            if row >= 0 and separator != " ":
                raise DataError(f"Row {row + 1} {_UNCLOSED}")
