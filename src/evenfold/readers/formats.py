"""Bytes to grids. The format is told by the content, since an upload's name says nothing."""

import datetime
import gzip
import zipfile
import zlib
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

import pyarrow as pa
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..data.cells import listed
from ..errors import DataError
from . import limits
from .delimited import Opener, read_delimited
from .sheet import Sheet, columns_of

_GZIP, _ZIP, _OLD_EXCEL, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_DAMAGED = (OSError, EOFError, zlib.error, zipfile.BadZipFile, CalamineError, pa.ArrowException, UnicodeError)


def read_sheets(path: Path, sheet: str | None = None) -> list[Sheet]:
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
                names = set(archive.namelist())
                if not {"[Content_Types].xml", "content.xml"} & names:
                    raise DataError("The file is a zip archive. Unpack it, and give the table inside.")
            return _read_workbook(path, sheet, merges="content.xml" not in names)  # those of ods cannot be read
        if magic.startswith(_GZIP):
            with opener() as stream:  # Seeking unpacks without keeping anything.
                limits.check_bytes(stream.seek(limits.MAX_BYTES + 1))
        return [read_delimited(opener)]
    except _DAMAGED as error:
        cause = " ".join(str(error).split())[:200]
        raise DataError(f"The file is damaged, locked or not a table ({cause}). Save it again.") from None


def _unpacked(path: Path, gzipped: bool) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path) if gzipped else path.open("rb"))


def _read_parquet(path: Path) -> Sheet:
    with pyarrow.parquet.ParquetFile(path) as file:
        names = file.schema_arrow.names
        limits.check_shape(file.metadata.num_rows, len(names))
        table = file.read(use_threads=False)
    return Sheet([_plain(column) for column in table.columns], "Parquet", names=names)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    as_text = column.type in (pa.large_string(), pa.string_view(), pa.null())
    return column.cast(pa.string()) if as_text else column


def _read_workbook(path: Path, wanted: str | None, merges: bool = True) -> list[Sheet]:
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
        sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        named = [sheet for sheet in sheets if wanted is None or sheet.name.casefold() == wanted.casefold()]
        if not named:
            names = listed(repr(sheet.name) for sheet in sheets)
            raise DataError(f"The workbook has no sheet {wanted!r}. Its sheets are {names}.")
        grids = []
        for sheet in named:
            columns, _ = columns_of([_text(cell) for cell in row] for row in _rows(workbook, sheet.name, merges))
            hidden = sheet.visible != SheetVisibleEnum.Visible
            grids.append(Sheet(columns, f"the workbook's sheet {sheet.name!r}", sheet.name, hidden))
    return grids


def _rows(workbook: CalamineWorkbook, name: str, merges: bool) -> list[list[Any]]:
    """A cell merged down over several rows, such as a patient's visits, counts for each of them."""
    try:
        cells = workbook.get_sheet_by_name(name, load_merged_cells=merges)
        limits.check_shape(cells.total_height, cells.total_width)
    except (DataError, CalamineError) as error:
        if "limit" not in str(error):
            raise
        raise DataError(
            f"Sheet {name!r}: {str(error).rstrip('.')}. If the table is smaller, a stray cell lies far outside it: "
            "Ctrl+End finds the corner."
        ) from None
    rows: list[list[Any]] = cells.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in cells.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _text(cell: object) -> str:
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
