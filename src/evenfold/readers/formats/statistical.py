"""The files of statistics programs: Stata, SPSS, SAS and Weka."""

import io
import re

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import DataError
from ..raw_table import replaced
from .delimited import scan_text
from .raw_file import RawFile, damaged
from .sheet import Sheet, typed_sheet

# Each format's first bytes, and its reader in pyreadstat.
_FORMATS = {
    "Stata": (rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", "read_dta"),
    "SPSS": (rb"\$FL[23]", "read_sav"),
    "SAS": (rb"\0{12}\xc2\xea\x81\x60", "read_sas7bdat"),
    "SAS transport": (rb"HEADER RECORD\*{7}LIB", "read_xport"),
}


def statistical_format(head: bytes) -> str | None:
    return next((name for name, (start, _) in _FORMATS.items() if re.match(start, head)), None)


def read_statistical(source: RawFile, name: str) -> Sheet:
    """Values that the file declares missing are. A column whose codes all have labels holds those labels."""
    import pyreadstat

    read = getattr(pyreadstat, _FORMATS[name][1])
    try:
        with source.open() as file:
            _, about = read(file, metadataonly=True, encoding=source.encoding)
            source.check_shape(about.number_rows or 0, about.number_columns)
            file.seek(0)
            frame, about = read(file, encoding=source.encoding, row_limit=source.limits.rows + 1)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, OverflowError) as error:
        raise damaged(error) from None
    source.check_shape(*frame.shape)
    sheet = typed_sheet(pa.Table.from_pandas(frame, preserve_index=False), name)
    for j, (header, column) in enumerate(zip(frame.columns, sheet.columns, strict=True)):
        labels = about.variable_value_labels.get(header, {})
        labels = {float(code): text for code, text in labels.items() if not isinstance(code, str)}
        is_coded = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        if is_coded and 0 < len(labels) == len(set(labels.values())):
            sheet.value_labels[header] = labels
            if labels.keys() >= set(pc.unique(column).drop_null().to_pylist()):
                sheet.columns[j] = replaced(column, labels)
    return sheet


def read_arff(source: RawFile) -> Sheet:
    import arff

    encoding, _ = scan_text(source)
    with source.unpacked() as stream:
        # The library knows no dates, so they are read as text.
        lines = (
            re.sub(r"(?i)^(\s*@attribute\s.*\s)date\b[^{}]*$", r"\1string", line)
            for line in io.TextIOWrapper(stream, encoding)
        )
        try:
            content = arff.load(lines, return_type=arff.DENSE_GEN)
            names, rows = [name for name, _ in content["attributes"]], []
            for row in content["data"]:
                rows.append(row)
                source.check_shape(len(rows), len(names))
        except (DataError, UnicodeError):
            raise
        except (arff.ArffException, ValueError) as error:  # The library's own messages can fail to format.
            line = f" in line {error.line}" if isinstance(error, arff.ArffException) else ""
            raise damaged(f"{type(error).__name__}{line}") from None
    return typed_sheet(pa.table([[row[j] for row in rows] for j in range(len(names))], names), "ARFF")
