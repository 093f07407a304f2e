"""From bytes to a sheet, for CSV and its relatives."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...errors import DataError
from ..notes import Note
from .raw_file import RawFile
from .sheet import Sheet, columns_of

# In the order that settles ties: a comma may be a decimal mark, and a space may be anything.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_HEAD_ROWS = 100
_BLOCK = 2 << 20
_UNCLOSED = "has a quotation mark that is not closed, which swallows the rows below. Close or remove it."


def read_delimited(source: RawFile) -> Sheet:
    encoding, counts = scan_text(source)
    with source.unpacked() as stream:
        lines = io.TextIOWrapper(stream, encoding, newline="")
        if not (head := lines.read(1_000_000)).strip():
            raise DataError("The file is empty.")
        separator = _separator(head)
        # Arrow knows nothing of padding between a separator and a quote.
        padded = separator == " " or counts[f'{separator} "'] > 0
        lines.seek(0)
        records = _records(lines, separator)
        columns, widths = columns_of(islice(records, _HEAD_ROWS), source)
        if not counts['"']:  # Then the lines are the rows, and a table too large need not be read.
            source.check_shape(counts["lines"] - 1, len(columns))
        rest = None
        if len(widths) == _HEAD_ROWS and not padded:
            rest = _read_regular(source, encoding, separator, len(columns))
        if rest:
            pairs = zip(columns, rest, strict=True)
            columns = [pa.chunked_array([*head.chunks, *tail.chunks]) for head, tail in pairs]
            widths = np.append(widths, np.full(len(rest[0]), len(columns), dtype=widths.dtype))
        elif len(widths) == _HEAD_ROWS:
            lines.seek(0)
            columns, widths = columns_of(_records(lines, separator), source)
    if counts['"']:
        _refuse_swallowed_rows(columns, separator)
    name = encoding.removesuffix("-sig").upper()
    notes = [] if source.encoding or name.startswith("UTF") else [Note("encoding")]
    return Sheet(
        columns, f"{name} text separated by {_SEPARATORS[separator]}", None, False, separator, widths, notes=notes
    )


def scan_text(source: RawFile) -> tuple[str, Counter[str]]:
    """The encoding, and counts of bytes, lines and quotes. It keeps no text, so a refusal is cheap."""
    counts, sample, size = Counter[str](), b"", 0
    with source.unpacked() as stream:
        while block := stream.read(_BLOCK):
            source.check_unpacked(size := size + len(block))
            if not sample or (sample.isascii() and not block.isascii()):
                sample = block
            lines = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))) or block.count(b"\r")
            counts.update(lines=lines, bytes=len(block))
            if len(block) == _BLOCK and not lines:
                raise DataError(f"The file is not a table, or has a line past the limit of {_BLOCK:,} bytes.")
            if b'"' in block:
                narrow = block.replace(b"\0", b"")  # as UTF-16 pads these characters
                counts.update(mark for mark in ['"', *(f'{s} "' for s in _SEPARATORS)] if mark.encode() in narrow)
    return _encoding(source.encoding, sample), counts


def _encoding(named: str | None, sample: bytes) -> str:
    era = chardet.EncodingEra.MODERN_WEB
    name = named or chardet.detect(sample, encoding_era=era, max_bytes=_BLOCK, compat_names=False)["encoding"]
    if name is None:
        raise DataError("The file is not a table in a known format or encoding. Save it as CSV UTF-8 or xlsx.")
    try:
        "".encode(name)
    except LookupError:
        raise DataError(f"There is no encoding {name!r}. Some names are utf-8, cp1250 and latin-1.") from None
    name = codecs.lookup(name).name
    return "utf-8-sig" if name in ("ascii", "utf-8") else name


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


def _read_regular(source: RawFile, encoding: str, separator: str, width: int) -> list[pa.ChunkedArray] | None:
    """The rows below the head, at Arrow's speed; None unless each of them has `width` fields."""
    names = [str(position) for position in range(width)]
    batches, rows = [], _HEAD_ROWS - 1
    try:
        with source.unpacked() as stream:
            reader = pyarrow.csv.open_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    column_names=names,
                    skip_rows_after_names=_HEAD_ROWS,
                    encoding=encoding.removesuffix("-sig"),
                    block_size=4 << 20,
                    use_threads=False,
                ),
                pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
                ),
            )
            for batch in reader:
                batches.append(batch)
                source.check_shape(rows := rows + len(batch), width)
    except pa.ArrowInvalid:
        return None
    return pa.Table.from_batches(batches, reader.schema).columns


def _refuse_swallowed_rows(columns: list[pa.ChunkedArray], separator: str) -> None:
    """A stray quote is valid CSV, but leaves a cell that holds what looks like a whole row."""
    whole_row = f"[\r\n](?:[^\r\n{separator}]*[{separator}]){{{min(max(len(columns) - 1, 1), 200)}}}"
    for column in columns:
        if (pc.max(pc.binary_length(column)).as_py() or 0) > 2 * len(columns):
            row = pc.index(pc.match_substring_regex(column, whole_row), True).as_py()
            if row >= 0 and separator != " ":
                raise DataError(f"Row {row + 1} {_UNCLOSED}")
