"""From bytes to sheets. The format is told by the content, since an upload's name says nothing."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from ...errors import DataError
from .delimited import read_delimited
from .raw_file import RawFile, damaged
from .sheet import Sheet, typed_sheet
from .statistical import read_arff, read_statistical, statistical_format
from .workbooks import read_workbook

_STARTS = {b"PK\x03\x04": "zip", b"\xd0\xcf\x11\xe0": "xls", b"PAR1": "Parquet"}
_ARFF = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%.*\n)*+@relation\s", re.IGNORECASE)
_TEXTS = (pa.string(), pa.large_string(), pa.binary())
# zipfile raises RuntimeError for a locked archive, or a kind of it for an unknown packing.
_DAMAGED = (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile, pa.ArrowException)


def read_sheets(source: RawFile) -> list[Sheet]:
    """Each sheet of the file, or the one that is named. Most formats have just one."""
    with refusing_damage(source):
        if isinstance(source.content, Path) and not source.content.is_file():  # A pipe can be read only once.
            with source.open() as file:
                source = replace(source, content=file.read(source.limits.bytes + 1))
        source.limits.check_bytes(source.size)
        match kind := format_of(source):
            case "Parquet":
                return [_read_parquet(source)]
            case "xls" | "zip":
                return read_workbook(source, zipped=kind == "zip")
            case "ARFF":
                return [read_arff(source)]
            case "text":
                return [read_delimited(source)]
        return [read_statistical(source, kind)]


def format_of(source: RawFile) -> str:
    with source.open() as file:
        head = file.read(100)
    if kind := next((kind for start, kind in _STARTS.items() if head.startswith(start)), statistical_format(head)):
        return kind
    with source.unpacked() as stream:
        return "ARFF" if _ARFF.match(stream.read(100_000)) else "text"


@contextmanager
def refusing_damage(source: RawFile) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise DataError(
            f"The file is not all {getattr(error, 'encoding', source.encoding)} text. Save it as CSV UTF-8. "
            "`data.encoding` or `--encoding` names another encoding."
        ) from None
    except _DAMAGED as error:
        if isinstance(error, OSError) and error.filename:
            raise DataError(f"Cannot read {error.filename}: {error.strerror}.") from None
        raise damaged(error) from None


def _read_parquet(source: RawFile) -> Sheet:
    with source.open() as stream:
        file = open_parquet(stream)
        about = file.metadata
        source.check_shape(about.num_rows, len(file.schema_arrow))
        source.limits.check_bytes(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
        table = file.read(use_threads=False)
    source.check_unpacked(text_bytes(table))
    return typed_sheet(table, "Parquet")


def open_parquet(stream: IO[bytes]) -> pyarrow.parquet.ParquetFile:
    """One long text on every row is stored once, so texts stay packed until `text_bytes` has been asked."""
    plain = pyarrow.parquet.ParquetFile(stream)
    texts = [field.name for field in plain.schema_arrow if field.type in _TEXTS]
    return pyarrow.parquet.ParquetFile(stream, metadata=plain.metadata, read_dictionary=texts, pre_buffer=False)


def text_bytes(table: pa.Table) -> int:
    packed = [c for c in table.columns if pa.types.is_dictionary(c.type) and c.type.value_type in _TEXTS]
    sizes = (pc.binary_length(chunk.dictionary).take(chunk.indices) for column in packed for chunk in column.chunks)
    return sum(pc.sum(size).as_py() or 0 for size in sizes)
