"""A large file to score, cut into pieces that the one reader takes in turn, so that memory stays flat."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from ..data.contract import Contract
from ..errors import DataError
from .formats import format_of, open_parquet, refusing_damage, text_bytes
from .formats.delimited import scan_text
from .formats.raw_file import RawFile
from .notes import Note
from .table import Table, read_table

PIECE_BYTES = 16_000_000
Pieces = Iterator[tuple[Table, float]]


def read_pieces(path: Path, contract: Contract, sheet: str | None = None, encoding: str | None = None) -> Pieces:
    """Tables read to predict, each with the share of the file that is done. A small file is one piece."""
    source = RawFile(path, sheet, encoding)
    # Groups, times and sites are of no use in scoring, and slow to read.
    plain = contract.model_copy(update={"group": None, "time": None, "site": None})
    with refusing_damage(source):
        kind = format_of(source) if path.is_file() else None
        if kind == "Parquet" and _cells(path) * 8 > 2 * PIECE_BYTES:
            yield from _parquet_pieces(source, plain)
            return
        if kind == "text" and source.size > PIECE_BYTES // 10:  # It may be packed.
            found, counts = scan_text(source)
            source.check_shape(counts["lines"] - 1, 1)
            if counts["bytes"] > 2 * PIECE_BYTES and not found.startswith(("utf-16", "utf-32")):  # cut at bytes
                with source.unpacked() as stream:
                    yield from _text_pieces(stream, plain, found, counts["bytes"])
                return
    yield read_table(path, contract, purpose="predict", sheet=sheet, encoding=encoding), 1


def merged(notes: Iterable[Note]) -> list[Note]:
    """The pieces' notes as those of one table."""
    alike: dict[tuple[str, str | None, str], list[Note]] = defaultdict(list)
    for note in notes:
        alike[note.kind, note.column, note.detail].append(note)
    return [
        replace(
            some[0],
            rows=np.unique(np.concatenate([note.rows for note in some])),
            cells=list(dict.fromkeys(cell for note in some for cell in note.cells)),
        )
        for some in alike.values()
    ]


def _cells(path: Path) -> int:
    about = pyarrow.parquet.read_metadata(path)
    return about.num_rows * about.num_columns


def _parquet_pieces(source: RawFile, contract: Contract) -> Pieces:
    with source.open() as stream:
        file, done = open_parquet(stream), 0
        rows, width = file.metadata.num_rows, file.metadata.num_columns
        source.limits.check_shape(rows, 1)
        for batch in file.iter_batches(max(1, PIECE_BYTES // (8 * width)), use_threads=False):
            source.check_unpacked(text_bytes(cells := pa.table(batch)))
            table = _moved(read_table(cells, contract, purpose="predict", partial=True), 1, done)
            table.notes[0] = Note("format", detail="Parquet")
            yield table, (done := done + len(batch)) / rows


def _text_pieces(stream: IO[bytes], contract: Contract, encoding: str, size: int) -> Pieces:
    """Each piece is read under the file's own first lines, down to its header and any units."""
    read = partial(read_table, contract=contract, purpose="predict", encoding=encoding, partial=True)
    blocks = _blocks(stream)
    table = read(first := next(blocks, b""))
    if any(note.kind == "row_names" for note in table.notes):  # Only the first rows show that these are such.
        table = read(b"".join([first, *blocks]))
    head_rows, done = int(table.rows[0]) - 1, len(first)
    head = _first_rows(first, head_rows)
    yield table, done / size
    for block in blocks:
        last_row = int(max(rows.max(initial=0) for rows in (table.rows, *(note.rows for note in table.notes))))
        try:
            table = _moved(read(head + block), head_rows, last_row - head_rows)
        except DataError as error:
            raise DataError(f"From row {last_row + 1} on, which counts as row {head_rows + 1} here: {error}") from None
        yield table, (done := done + len(block)) / size


def _moved(table: Table, head_rows: int, by: int) -> Table:
    """With the file's row numbers, and without notes on the lines that the first piece has too."""
    notes = [replace(note, rows=note.rows[note.rows > head_rows] + by) for note in table.notes]
    kept = [new for new, old in zip(notes, table.notes, strict=True) if len(new.rows) or not len(old.rows)]
    return replace(table, rows=table.rows + by, notes=kept)


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """Each ends at a line's end outside quotes. The last takes along a rest that is too short to judge alone."""
    ahead = stream.read(PIECE_BYTES)
    while ahead:
        lines = [ahead + stream.readline()]
        quotes = lines[0].count(b'"')
        while quotes % 2 and (line := stream.readline()):
            lines.append(line)
            quotes += line.count(b'"')
        if len(ahead := stream.read(PIECE_BYTES)) < PIECE_BYTES // 4:
            lines.append(ahead)
            ahead = b""
        yield b"".join(lines)


def _first_rows(block: bytes, rows: int) -> bytes:
    head = b""
    for line in block[:2_000_000].splitlines(keepends=True):
        if not rows:
            break
        head += line
        rows -= head.count(b'"') % 2 == 0
    return head
