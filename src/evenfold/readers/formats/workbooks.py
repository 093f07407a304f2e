"""From bytes to sheets, for xlsx, xls and ods."""

import datetime
import io
import zipfile
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...data.cells import listed
from ...errors import DataError
from ..notes import Note
from .raw_file import RawFile, damaged
from .sheet import Sheet, columns_of
from .workbook_xml import SheetFacts, check_ods, inspect_xlsx


class SheetError(DataError):
    """The user has to name one of `sheets`."""

    def __init__(self, message: str, sheets: list[str] | None = None) -> None:
        super().__init__(message)
        self.sheets = sheets or []


def read_workbook(source: RawFile, zipped: bool) -> list[Sheet]:
    facts: dict[str, SheetFacts] = {}
    mended, is_ods = None, False
    if zipped:
        with source.open() as file, zipfile.ZipFile(file) as archive:
            source.check_unpacked(sum(member.file_size for member in archive.infolist()))
            names = archive.namelist()
            if is_ods := "content.xml" in names:
                check_ods(archive, source)
            elif "[Content_Types].xml" in names:
                facts, mended = inspect_xlsx(archive, source)
            else:
                raise DataError("The file is a zip archive. Unpack it, and give the table inside.")
    try:
        with io.BytesIO(mended) if mended else source.open() as file, CalamineWorkbook.from_filelike(file) as workbook:
            every = {s.name: s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet}
            if not (wanted := [name for name in every if source.wants(name)]):
                names = list(every)
                raise SheetError(
                    f"The workbook has no sheet {source.sheet!r}. Its sheets are {listed(map(repr, names))}.", names
                )
            sheets = [
                _sheet(workbook, name, source, facts.get(name, SheetFacts(may_merge=not is_ods))) for name in wanted
            ]
    except CalamineError as error:
        raise damaged(error) from None
    for name, sheet in zip(wanted, sheets, strict=True):
        sheet.hidden = every[name].visible != SheetVisibleEnum.Visible
    return sheets


def _sheet(workbook: CalamineWorkbook, name: str, source: RawFile, facts: SheetFacts) -> Sheet:
    """A cell merged down over several rows, such as a patient's visits, counts for each of them."""
    cells = workbook.get_sheet_by_name(name, load_merged_cells=facts.may_merge)
    source.check_sheet(name, cells.total_height + 1, cells.total_width + 1)
    rows: list[list[Any]] = cells.to_python(skip_empty_area=False)
    for i, j in facts.percentages:
        if i < len(rows) and j < len(rows[i]) and type(rows[i][j]) in (int, float):
            rows[i][j] = f"{100 * rows[i][j]:.13g}%"
    for (top, left), (bottom, _) in cells.merged_cell_ranges if facts.may_merge else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    columns, _ = columns_of(([_text(cell) for cell in row] for row in rows), source)
    notes = [Note("stray_cells", detail=listed(facts.strays))] if facts.strays else []
    return Sheet(columns, f"the workbook's sheet {name!r}", name, notes=notes)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell.date() if isinstance(cell, datetime.datetime) and cell.time() == datetime.time() else cell)
