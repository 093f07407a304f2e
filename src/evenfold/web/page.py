"""What the page asks for: the model's description, one case with its explanation, or a whole table."""

import csv
import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pandas as pd

from ..data.cells import check_columns
from ..data.contract import Contract
from ..errors import DataError, EvenfoldError
from ..readers.table import Table, read_table
from ..scoring import as_spreadsheet, score_table
from ..spreadsheet import write_csv
from ..tracking.stored_model import StoredModel
from .limits import MOST_BYTES, MOST_ROWS, check_rows
from .protocol import load_json
from .workers import Reply


def describe(model: StoredModel) -> Reply:
    card = model.card.model_dump(mode="json", exclude={"baseline", "package", "format"})
    # JavaScript reorders keys that look like numbers, so the order of the classes travels as a list.
    facts = {"classes": model.card.contract.classes, "limits": {"bytes": MOST_BYTES, "rows": MOST_ROWS}}
    return _reply(model, card | facts)


def assess(model: StoredModel, body: bytes) -> Reply:
    """The answer for the form's values, or else what is wrong with each of them."""
    values = load_json(body)
    if not isinstance(values, dict) or not {str, int, float, type(None)}.issuperset(map(type, values.values())):
        raise DataError("The body must be a JSON object from column names to single values.")
    cells = {name: [values.get(name)] for name in model.card.contract.feature_names}
    if problems := check_columns(model.card.contract, cells).problems:
        return _reply(model, {"problems": problems[0]})
    answer = {name: column[0] for name, column in model.answer(cells, "shap").items()}
    return _reply(model, {"answer": answer}, {answer["prediction"]: 1})


def score_upload(model: StoredModel, content: bytes, sheet: str | None) -> Reply:
    return _listing(model, _read(content, model.card.contract, sheet))


def score_pasted(model: StoredModel, content: bytes) -> Reply:
    contract = model.card.contract
    try:
        table = _read(content, contract)
    except DataError:
        if not (header := _header_for(content.decode(errors="replace"), contract)):
            raise
        table = _read(header.encode() + content, contract)
    return _listing(model, table)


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


def _listing(model: StoredModel, table: Table) -> Reply:
    """All that the page needs to list, open and save the rows, since the server keeps none of it."""
    classes = model.card.contract.classes
    scored = pd.concat(score_table(model, table))
    sheet = io.StringIO()
    write_csv(as_spreadsheet(model, table, scored), sheet)
    risks = scored[[f"probability_{name}" for name in classes]].to_numpy(float)
    urgency = pd.Index(classes).get_indexer(scored["prediction"])
    # By class, then by the risk of the most urgent class, and so on down. Rows without a class come last.
    order = np.lexsort([*-risks.T, -urgency])
    columns = {
        "row": table.rows.tolist(),
        "ids": table.extras[table.ids].astype("str").fillna("").to_numpy().tolist(),
        "values": table.features.to_numpy(object).tolist(),
        "risks": risks.round(5).tolist(),
        **{name: scored[name].tolist() for name in ("prediction", "plausible", "warnings")},
        "problems": [table.problems.get(row) for row in range(len(scored))],
    }
    content = {
        "rows": [{name: column[row] for name, column in columns.items()} for row in order.tolist()],
        "ids": table.ids,
        "account": table.account,
        "csv": sheet.getvalue(),
    }
    return _reply(model, content, scored["prediction"].value_counts().to_dict())


def _reply(model: StoredModel, content: dict[str, Any], predictions: dict[str, int] | None = None) -> Reply:
    stamp = {"name": model.name, "version": model.version}
    return Reply(orjson.dumps(content | stamp), predictions or {})
