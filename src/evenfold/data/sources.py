"""Bytes to grids. The format is told by the content, since an upload's name says nothing."""

import datetime
import gzip
import zipfile
import zlib
from functools import partial
from pathlib import Path
from typing import IO, cast

import pyarrow as pa
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..errors import DataError
from . import limits
from .delimited import Opener, read_delimited
from .grid import Grid, columns_of
from .values import listed

_GZIP, _ZIP, _OLD_EXCEL, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_DAMAGED = (OSError, EOFError, zlib.error, zipfile.BadZipFile, CalamineError, pa.ArrowException, UnicodeError)


def read_grids(path: Path, sheet: str | None = None) -> list[Grid]:
    """One grid for each sheet of the file, or for the one that is named."""
    try:
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from None
    opener: Opener = partial(_unpacked, path, magic.startswith(_GZIP))
    try:
        if magic == _PARQUET:
            return [_read_parquet(path)]
        if magic == _OLD_EXCEL:
            return _read_workbook(path, sheet)
        if magic == _ZIP:
            with zipfile.ZipFile(path) as archive:
                limits.check_bytes(sum(member.file_size for member in archive.infolist()))
                if not {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
                    raise DataError("The file is a zip archive. Unpack it, and give the table inside.")
            return _read_workbook(path, sheet)
        if magic.startswith(_GZIP):
            with opener() as stream:  # Seeking unpacks without keeping anything.
                limits.check_bytes(stream.seek(limits.MAX_BYTES + 1))
        return [read_delimited(opener)]
    except _DAMAGED as error:
        cause = " ".join(str(error).split())[:200]
        raise DataError(f"The file is damaged, locked or not a table ({cause}). Save it again.") from None


def _unpacked(path: Path, gzipped: bool) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path) if gzipped else path.open("rb"))


def _read_parquet(path: Path) -> Grid:
    with pyarrow.parquet.ParquetFile(path) as file:
        names = file.schema_arrow.names
        limits.check_shape(file.metadata.num_rows, len(names))
        table = file.read(use_threads=False)
    return Grid([_plain(column) for column in table.columns], "Parquet", names=names)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    as_text = column.type in (pa.large_string(), pa.string_view(), pa.null())
    return column.cast(pa.string()) if as_text else column


def _read_workbook(path: Path, wanted: str | None) -> list[Grid]:
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
        sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        named = [sheet for sheet in sheets if wanted is None or sheet.name.casefold() == wanted.casefold()]
        if not named:
            names = listed(repr(sheet.name) for sheet in sheets)
            raise DataError(f"The workbook has no sheet {wanted!r}. Its sheets are {names}.")
        grids = []
        for sheet in named:
            cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            limits.check_shape(cells.total_height, cells.total_width)
            rows = cells.to_python(skip_empty_area=False)
            columns, _ = columns_of([_text(cell) for cell in row] for row in rows)
            hidden = sheet.visible != SheetVisibleEnum.Visible
            grids.append(Grid(columns, f"the workbook's sheet {sheet.name!r}", sheet.name, hidden))
    return grids


def _text(cell: object) -> str:
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
