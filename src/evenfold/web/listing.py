"""A table of cases for the page: read, scored, and put in the order in which to look at them."""

import io
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..data.contract import Contract
from ..errors import DataError, EvenfoldError
from ..monitoring.log import case_id_of
from ..readers.columns.names import key
from ..readers.formats.workbooks import SheetError
from ..readers.table import Table, read_table
from ..scoring import as_spreadsheet, score_table
from ..spreadsheet import write_csv
from ..tracking.stored_model import StoredModel
from .limits import UPLOAD, check_rows
from .replies import CASE_ID, Cases, Reply, page_reply, records_of
from .urgency import attention
from .wording import for_clinicians, notes_for_clinicians

MOST_IDS_LISTED = 6


def list_upload(model: StoredModel, content: bytes, context: list[str], sheet: str | None) -> Reply:
    try:
        return _listing(model, _read(model, content, sheet=sheet), context)
    except SheetError as error:
        return page_reply(model, {"sheets": error.sheets, "message": for_clinicians(str(error))})


def list_pasted(model: StoredModel, content: bytes, context: list[str]) -> Reply:
    return _listing(model, _read(model, content, headerless=True), context)


def _read(model: StoredModel, content: bytes, **options: Any) -> Table:
    try:
        table = read_table(content, model.card.contract, purpose="predict", limits=UPLOAD, **options)
    except EvenfoldError:
        raise
    except Exception as error:  # the libraries that parse damaged files can raise anything
        raise DataError(f"This cannot be read as a table ({type(error).__name__}). Save it as CSV or xlsx.") from None
    check_rows(len(table.rows))
    return table


def _listing(model: StoredModel, table: Table, context: list[str]) -> Reply:
    """All that the page needs to list, open and save the rows, so that it need not ask for them again."""
    contract = model.card.contract
    scored = pd.concat(score_table(model, table))
    sheet = io.StringIO()
    write_csv(as_spreadsheet(model, table, _as_listed(contract, scored)), sheet)
    risks = scored[[f"probability_{name}" for name in contract.classes]].to_numpy(float)
    answer = _lists(scored[model.fields])
    ids = table.extras[table.ids].astype("str").fillna("")
    rows = records_of(
        {
            "position": range(len(scored)),
            "row": table.rows.tolist(),
            "ids": ids.to_numpy().tolist(),
            "values": table.features.to_numpy(object).tolist(),
            "risks": risks.round(5).tolist(),
            **{name: answer[name] for name in ("status", "prediction", "plausible", "warnings") if name in answer},
        }
    )
    for position, problems in table.problems.items():
        rows[position]["problems"] = {name: for_clinicians(why) for name, why in problems.items()}
        rows[position]["refused"] = table.refused.get(position, {})
    content = {
        "rows": [rows[position] for position in _order(contract, answer, risks)],
        "ids": table.ids,
        "listed_ids": _most_telling(ids),
        "account": notes_for_clinicians(table.account),
        "csv": sheet.getvalue(),
    }
    return page_reply(model, content, _cases(contract, table, scored[model.fields], context))


def _as_listed(contract: Contract, scored: pd.DataFrame) -> pd.DataFrame:
    """Under a rule, the download holds no more than the list: no risks, and no class that is less urgent."""
    if "status" not in scored:
        return scored
    ruled = scored["status"] == "rule"
    risks = {name: scored[name].mask(ruled) for name in scored if str(name).startswith("probability_")}
    at_least = {name: contract.classes[at:] for at, name in enumerate(contract.classes)}
    return scored.assign(**risks, plausible=scored["plausible"].mask(ruled, scored["prediction"].map(at_least)))


def _most_telling(ids: pd.DataFrame) -> list[int]:
    """The positions of the columns that best tell the rows apart. A wide file has more than a list has room for."""
    return sorted(np.argsort(-ids.nunique().to_numpy(), kind="stable")[:MOST_IDS_LISTED].tolist())


def _order(contract: Contract, answer: dict[str, list[Any]], risks: np.ndarray) -> list[int]:
    """Within a class, rows under a rule lead, and then those with the highest risk of the most urgent class."""
    ranks = {name: attention(contract, name) for name in (*contract.classes, None)}
    by_class = np.array([ranks[name] for name in answer["prediction"]])
    by_rule = np.array(answer.get("status", [None] * len(risks))) == "rule"
    keys = [*risks.T, by_rule, by_class] if contract.label.ordered else [by_class]
    return np.lexsort(-np.array(keys, dtype=float)).tolist()


def _cases(contract: Contract, table: Table, answer: pd.DataFrame, context: list[str]) -> Cases:
    """The rows that were put to the model."""
    named = {key(name): name for name in (CASE_ID, *context)}
    others = {named[key(name)]: cells for name, cells in table.extras.items() if key(name) in named}
    if contract.time and table.time is not None:  # as it was read, since only the whole file tells day from month
        others |= dict.fromkeys((contract.time.column, *contract.time.aliases), table.time.astype("str"))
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
