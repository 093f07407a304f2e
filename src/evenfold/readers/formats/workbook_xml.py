"""What calamine does not tell: which cells show a percentage, and how large a sheet is before it is loaded.

Calamine takes memory for the whole rectangle around a sheet's cells, so one stray cell can cost gigabytes.
"""

import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from functools import cache, reduce
from operator import itemgetter
from xml.etree import ElementTree

from .raw_file import RawFile, damaged

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})([0-9]{1,7})"[^>/]*>')
_PLACE = re.compile(rb"""r ?= ?["']([A-Z]{1,3})([0-9]{1,7})["'][^>/]*>""")  # the same cells, found faster
_BUILT_IN_PERCENT = ("9", "10")
# A few cells beyond this many empty rows or columns are no part of the table.
_GAP_ROWS, _GAP_COLUMNS, _MOST_STRAYS = 1000, 100, 10
_ODS_PART = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)((?: [^>]*)?)>")


@dataclass(frozen=True)
class SheetFacts:
    percentages: list[tuple[int, int]] = field(default_factory=list)
    """The row and column of each cell that stores 0.45 and shows 45%."""
    strays: list[str] = field(default_factory=list)
    """The cells that were cut, such as CV900000."""
    may_merge: bool = True
    """Looking for merged cells makes calamine parse the sheet again."""


def inspect_xlsx(archive: zipfile.ZipFile, source: RawFile) -> tuple[dict[str, SheetFacts], bytes | None]:
    """The facts of each wanted sheet and, if there are stray cells, a copy of the workbook without them."""
    facts, mended = {}, {}
    try:
        styles = "|".join(_percent_styles(archive)).encode()
        for name, member in _sheet_members(archive).items():
            if not source.wants(name):
                continue
            xml = archive.read(member)
            height, width, strays = _extent(xml)
            source.check_sheet(name, height, width)
            if strays:
                cut = rb'(?s)<((?:\w+:)?c) [^>]*?\br="(?:%b)"[^>/]*>.*?</\1>' % "|".join(strays).encode()
                mended[member] = re.sub(cut, b"", xml)
            styled = re.compile(rb' s="(?:%b)"' % styles)
            cells = (cell for cell in _FILLED_CELL.finditer(xml) if styled.search(cell[0])) if styles else ()
            facts[name] = SheetFacts(
                [(int(cell[2]) - 1, _column(cell[1]) - 1) for cell in cells], strays, b"mergeCell" in xml
            )
    except (KeyError, ElementTree.ParseError) as error:
        raise damaged(error) from None
    if not mended:
        return facts, None
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as out:
        for member in dict.fromkeys(archive.namelist()):
            out.writestr(member, mended.get(member) or archive.read(member))
    return facts, copy.getvalue()


def check_ods(archive: zipfile.ZipFile, source: RawFile) -> None:
    """An ods file says how often a row or cell repeats, and calamine unpacks all sheets when it opens one."""
    name, row, column, width = "", 0, 0, 0
    for part in _ODS_PART.finditer(archive.read("content.xml")):
        tag, attributes = part.groups()
        times = int(found[1]) if (found := re.search(rb'-repeated="(\d{1,18})"', attributes)) else 1
        if tag == b"table":
            name, row, width = b"".join(re.findall(rb'table:name="([^"]*)"', attributes)).decode(), 0, 0
        elif tag == b"table-row":
            row, column = row + times, 0
        else:
            column += times
            if b"value-type=" in attributes:
                source.check_sheet(name, row, width := max(width, column))


def _elements(archive: zipfile.ZipFile, member: str, path: str) -> list[ElementTree.Element]:
    return ElementTree.fromstring(archive.read(member)).findall(path) if member in archive.namelist() else []


def _sheet_members(archive: zipfile.ZipFile) -> dict[str, str]:
    targets = {
        link.attrib["Id"]: link.attrib["Target"] for link in _elements(archive, "xl/_rels/workbook.xml.rels", "*")
    }
    return {
        sheet.attrib["name"]: "xl/" + targets[link].removeprefix("/").removeprefix("xl/")
        for sheet in _elements(archive, "xl/workbook.xml", "{*}sheets/*")
        for key, link in sheet.attrib.items()
        if key.endswith("}id") and link
    }


def _percent_styles(archive: zipfile.ZipFile) -> list[str]:
    formats = {f.get("numFmtId"): f.get("formatCode", "") for f in _elements(archive, "xl/styles.xml", "{*}numFmts/*")}
    # A quoted or escaped percent sign is only text, and does not scale the number.
    percent = {
        *_BUILT_IN_PERCENT,
        *(key for key, code in formats.items() if "%" in re.sub(r'"[^"]*"|[\\_].', "", code)),
    }
    styles = _elements(archive, "xl/styles.xml", "{*}cellXfs/*")
    return [str(position) for position, style in enumerate(styles) if style.get("numFmtId") in percent]


def _extent(xml: bytes) -> tuple[int, int, list[str]]:
    """The height and width of a sheet without its stray cells, and those cells."""
    numbers, letters = Counter[bytes](), Counter[bytes]()
    start = 0
    while start < len(xml):
        end = xml.find(b"<", start + 1_000_000) % (len(xml) + 1)
        places, start = _PLACE.findall(xml, start, end), end
        numbers.update(map(itemgetter(1), places))
        letters.update(map(itemgetter(0), places))
    rows = Counter({int(number): count for number, count in numbers.items()})
    columns = Counter({_column(letter): count for letter, count in letters.items()})
    height, width = _last_near(rows, _GAP_ROWS), _last_near(columns, _GAP_COLUMNS)
    if (height, width) == (max(rows, default=0), max(columns, default=0)):
        return height, width, []
    far = (cell for cell in _FILLED_CELL.finditer(xml) if int(cell[2]) > height or _column(cell[1]) > width)
    if strays := [(cell[1] + cell[2]).decode() for cell in far]:
        return height, width, strays
    return max(rows), max(columns), []


def _last_near(filled: Counter[int], gap: int) -> int:
    """The last row or column before a wide gap with next to nothing behind it."""
    last, behind = 0, filled.total()
    for position in sorted(filled):
        # Several cells in one far row may be a patient's.
        if position - last > gap and behind <= _MOST_STRAYS and max(n for p, n in filled.items() if p > last) <= 2:
            break
        last, behind = position, behind - filled[position]
    return last


@cache
def _column(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
