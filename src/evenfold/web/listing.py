"""A table of cases for the page: read, scored, and put in the order in which to look at them."""

import csv
import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.contract import Contract
from ..errors import DataError, EvenfoldError
from ..monitoring.log import case_id_of
from ..readers import limits as reader_limits
from ..readers.column_names import key
from ..readers.table import Table, read_table
from ..scoring import as_spreadsheet, score_table
from ..spreadsheet import write_csv
from ..tracking.stored_model import StoredModel
from .limits import MOST_CELLS, MOST_ROWS, MOST_UNPACKED_BYTES, check_rows
from .replies import CASE_ID, Cases, Reply, page_reply, records_of
from .urgency import attention
from .wording import for_clinicians


def list_upload(model: StoredModel, content: bytes, context: list[str], sheet: str | None) -> Reply:
    return _listing(model, _read(content, model.card.contract, sheet), context)


def list_pasted(model: StoredModel, content: bytes, context: list[str]) -> Reply:
    contract = model.card.contract
    try:
        table = _read(content, contract)
    except DataError:
        if not (header := _header_for(content.decode(errors="replace"), contract)):
            raise
        table = _read(header.encode() + content, contract)
    return _listing(model, table, context)


def _header_for(text: str, contract: Contract) -> str | None:
    """The line of column names for rows that came without one; None if they have their own."""
    line, _, below = text.strip("\r\n").partition("\n")
    separator = next((mark for mark in "\t;," if mark in line), "\t")
    try:
        cells = next(csv.reader([line], delimiter=separator), [])
    except csv.Error:
        return None
    known = {name.casefold() for feature in contract.features for name in (feature.name, *feature.aliases)}
    if not cells or (below and known.intersection(cell.strip().casefold() for cell in cells)):
        return None
    if len(cells) != len(contract.features):  # Any guess at which are spare could put values under the wrong names.
        raise DataError(
            f"The row has {len(cells)} values, and the model takes {len(contract.features)}. "
            "Copy the row of column names along with it, or copy just the model's columns."
        )
    header = io.StringIO()
    csv.writer(header, delimiter=separator, lineterminator="\n").writerow(contract.feature_names)
    return header.getvalue()


def _read(content: bytes, contract: Contract, sheet: str | None = None) -> Table:
    reader_limits.MAX_BYTES, reader_limits.MAX_ROWS = MOST_UNPACKED_BYTES, MOST_ROWS
    reader_limits.MAX_CELLS = MOST_CELLS
    with _as_file(content) as path:
        try:
            table = read_table(path, contract, purpose="predict", sheet=sheet)
        except EvenfoldError:
            raise
        except Exception as error:  # the libraries that parse damaged files can raise anything
            raise DataError(
                f"This cannot be read as a table ({type(error).__name__}). Save it as CSV or xlsx."
            ) from None
    check_rows(len(table.rows))
    return table


@contextmanager
def _as_file(content: bytes) -> Iterator[Path]:
    """The reader takes a path. On Linux, that can be a file which exists only in memory."""
    if hasattr(os, "memfd_create"):
        with os.fdopen(os.memfd_create("upload"), "wb") as file:
            file.write(content)
            file.flush()
            yield Path(f"/proc/self/fd/{file.fileno()}")
    else:
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "upload").write_bytes(content)
            yield Path(scratch, "upload")


def _listing(model: StoredModel, table: Table, context: list[str]) -> Reply:
    """All that the page needs to list, open and save the rows, so that it need not ask for them again."""
    contract = model.card.contract
    scored = pd.concat(score_table(model, table))
    sheet = io.StringIO()
    write_csv(as_spreadsheet(model, table, scored), sheet)
    risks = scored[[f"probability_{name}" for name in contract.classes]].to_numpy(float)
    answer = _lists(scored[model.fields])
    rows = records_of(
        {
            "position": range(len(scored)),
            "row": table.rows.tolist(),
            "ids": table.extras[table.ids].astype("str").fillna("").to_numpy().tolist(),
            "values": table.features.to_numpy(object).tolist(),
            "risks": risks.round(5).tolist(),
            **{name: answer[name] for name in ("status", "prediction", "plausible", "warnings") if name in answer},
        }
    )
    for position, problems in table.problems.items():
        rows[position]["problems"] = {name: for_clinicians(why) for name, why in problems.items()}
    content = {
        "rows": [rows[position] for position in _order(contract, answer, risks)],
        "ids": table.ids,
        "account": list(filter(None, (for_clinicians(line, otherwise="") for line in table.account))),
        "csv": sheet.getvalue(),
    }
    return page_reply(model, content, _cases(table, scored[model.fields], context))


def _order(contract: Contract, answer: dict[str, list[Any]], risks: np.ndarray) -> list[int]:
    """Within a class, rows under a rule lead, and then those with the highest risk of the most urgent class."""
    ranks = {name: attention(contract, name) for name in (*contract.classes, None)}
    by_class = np.array([ranks[name] for name in answer["prediction"]])
    by_rule = np.array(answer.get("status", [None] * len(risks))) == "rule"
    keys = [*risks.T, by_rule, by_class] if contract.label.ordered else [by_class]
    return np.lexsort(-np.array(keys, dtype=float)).tolist()


def _cases(table: Table, answer: pd.DataFrame, context: list[str]) -> Cases:
    """The rows that were put to the model."""
    named = {key(name): name for name in (CASE_ID, *context)}
    others = {named[key(name)]: cells for name, cells in table.extras.items() if key(name) in named}
    refused = list(table.problems)
    cells = _lists(table.features.assign(**others).drop(index=refused))
    ids = [_case_id(cell) for cell in cells[CASE_ID]] if CASE_ID in cells else None
    return Cases(cells, _lists(answer.drop(index=refused)), ids)


def _case_id(cell: Any) -> str | None:
    """An id that the log cannot keep must not cost its row the answer."""
    with suppress(DataError):
        return case_id_of(cell)
    return None


def _lists(frame: pd.DataFrame) -> dict[str, list[Any]]:
    return {str(name): cells.astype(object).where(cells.notna(), None).tolist() for name, cells in frame.items()}
