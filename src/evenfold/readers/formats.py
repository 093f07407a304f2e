"""From bytes to sheets. The format is told by the content, since an upload's name says nothing."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, cast

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from ..errors import DataError
from .delimited import read_delimited
from .sheet import Sheet, typed_sheet
from .source import Source, damaged
from .statistical import read_arff, read_statistical, statistical_format
from .workbooks import read_workbook

_GZIP, _ZIP, _OLD_EXCEL, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_ARFF = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%.*\n)*+@relation\s", re.IGNORECASE)
_DAMAGED = (OSError, EOFError, zlib.error, zipfile.BadZipFile, pa.ArrowException)


def read_sheets(source: Source) -> list[Sheet]:
    """Each sheet of the file, or the one that is named. Most formats have just one."""
    try:
        if isinstance(source.content, Path) and not source.content.is_file():  # A pipe can be read only once.
            with source.open() as file:
                source = replace(source, content=file.read(source.limits.bytes + 1))
        source.limits.check_bytes(source.size)
        with source.open() as file:
            head = file.read(100_000)
    except OSError as error:
        raise DataError(f"Cannot read {error.filename}: {error.strerror}.") from None

    @contextmanager
    def unpacked() -> Iterator[IO[bytes]]:
        with source.open() as file:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if head.startswith(_GZIP) else file

    try:
        if head.startswith(_PARQUET):
            return [_read_parquet(source)]
        if head.startswith((_OLD_EXCEL, _ZIP)):
            return read_workbook(source, zipped=head.startswith(_ZIP))
        if name := statistical_format(head):
            return [read_statistical(source, name)]
        with unpacked() as stream:
            is_arff = _ARFF.match(stream.read(100_000))
        return [(read_arff if is_arff else read_delimited)(source, unpacked)]
    except UnicodeError as error:
        raise DataError(
            f"The file is not all {getattr(error, 'encoding', source.encoding)} text. Save it as CSV UTF-8. "
            "`data.encoding` or `--encoding` names another encoding."
        ) from None
    except _DAMAGED as error:
        raise damaged(error) from None


def _read_parquet(source: Source) -> Sheet:
    with source.open() as stream:
        file = pyarrow.parquet.ParquetFile(stream)
        fields, metadata = list(file.schema_arrow), file.metadata
        source.check_shape(metadata.num_rows, len(fields))
        source.limits.check_bytes(sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups)))
        # One long text on every row is stored once, so texts stay packed until their size is known.
        texts = [field.name for field in fields if field.type in (pa.string(), pa.large_string(), pa.binary())]
        table = pyarrow.parquet.ParquetFile(stream, metadata=metadata, read_dictionary=texts).read(use_threads=False)
    chunks = [
        chunk
        for name, column in zip(table.column_names, table.columns, strict=True)
        if name in texts
        for chunk in column.chunks
    ]
    source.check_unpacked(sum(pc.sum(pc.binary_length(c.dictionary).take(c.indices)).as_py() or 0 for c in chunks))
    return typed_sheet(table, "Parquet")
