"""MLflow's scoring protocol: from the body of a request to cells by column, and from the answer to records."""

import csv
import io
import json
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import orjson

from ..data.cells import listed, shown
from ..errors import DataError
from ..models.explain import check_request
from ..monitoring.log import case_id_of
from ..tracking.stored_model import StoredModel
from .limits import MOST_ROWS, Refusal, check_rows
from .replies import CASE_ID, SAMPLES, Cases, Reply, records_of, reply

FORMS = ("dataframe_records", "dataframe_split", "instances", "inputs")
JSON, CSV = "application/json", "text/csv"
TOO_DEEP = "The JSON is nested too deeply. Each cell must be one number, text or null."

Cells = dict[str, Sequence[Any]]
Names = dict[str, bool]
"""The columns to take, and whether every record must have each."""


@dataclass(frozen=True)
class Question:
    cells: Cells
    explain: str | None = None

    @property
    def rows(self) -> int:
        return max(map(len, self.cells.values()), default=0)


def media_type(content_type: str) -> str:
    kind, _, options = content_type.lower().replace(" ", "").replace('"', "").partition(";")
    if kind not in (JSON, CSV) or options not in ("", "charset=utf-8"):
        raise Refusal(415, f"The Content-Type must be {JSON} or {CSV}, in UTF-8, and not {shown(content_type)}.")
    return kind


def invoke(model: StoredModel, body: bytes, kind: str, context: list[str]) -> Reply:
    return reply_to(model, parse(model, body, kind, context))


def parse(model: StoredModel, body: bytes, kind: str, context: list[str]) -> Question:
    """Other columns than the model's, the case's id and those in `context` are left out, as MLflow leaves them out."""
    contract = model.card.contract
    optional = [CASE_ID, *context, *(SAMPLES if contract.measures else ())]
    names = dict.fromkeys(optional, False) | dict.fromkeys(contract.feature_names, True)
    try:
        return _from_json(body, names) if kind == JSON else Question(_from_csv(body, names))
    except RecursionError:
        raise DataError(TOO_DEEP) from None


def reply_to(model: StoredModel, question: Question) -> Reply:
    given = question.cells.get(CASE_ID)
    try:
        ids = None if given is None else list(map(case_id_of, given))
        answer = model.ask(question.cells, question.explain)
    except RecursionError:  # from quoting the cell in a message
        raise DataError(TOO_DEEP) from None
    if given is not None and len(given) != len(answer["prediction"]):
        raise DataError(f"{CASE_ID} needs a value for each of the {len(answer['prediction'])} rows.")
    columns = answer if given is None else {**answer, CASE_ID: given}
    return reply({"predictions": records_of(columns)}, Cases.of(question.cells, answer, ids))


def load_json(body: bytes) -> Any:
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError as error:
        word = error.doc[max(error.pos - 1, 0) : error.pos + 4]
        hint = " JSON has no NaN or Infinity: send null for a missing value." if "NaN" in word or "Inf" in word else ""
        raise DataError(f"The body is not valid JSON: {error}.{hint}") from None


def _from_json(body: bytes, names: Names) -> Question:
    request = load_json(body)
    forms = [form for form in FORMS if form in request] if isinstance(request, dict) else []
    if len(forms) != 1:
        raise DataError(f"The body must be a JSON object with exactly one of the keys {listed(FORMS)}.")
    form, data, params = forms[0], request[forms[0]], request.get("params")
    if form == "dataframe_split":
        cells = _from_split(data, names)
    elif isinstance(data, dict) and form != "dataframe_records":
        cells = _from_columns(data, names)
    else:
        cells = _from_records(data, names, form)
    question = Question(cells, _explain(params))
    if question.explain:
        check_request(question.explain, question.rows)
    # Of a key that stands twice, orjson keeps the last. The slow search is needed only if a colon is unaccounted for.
    keys = len(request) + len(params or ()) + (len(data) if isinstance(data, dict) else sum(map(len, data)))
    if body.count(b":") != keys:
        json.loads(body, object_pairs_hook=lambda pairs: _each_once([key for key, _ in pairs], "key"))
    return question


def _explain(params: Any) -> str | None:
    if params is None:
        return None
    if not isinstance(params, dict) or params.keys() - {"explain"} or not isinstance(params.get("explain", ""), str):
        raise DataError('params must be {"explain": "shap"} or {"explain": "lime"}.')
    return params.get("explain") or None


def _from_records(records: Any, names: Names, form: str) -> Cells:
    if not isinstance(records, list) or not {dict}.issuperset(map(type, records)):
        raise DataError(f"{form} must be a list of objects, each from column names to values.")
    _check_count(records)
    cells: Cells = {}
    for name, required in names.items():
        try:
            cells[name] = [record[name] for record in records]
        except KeyError:
            lacking = [row for row, record in enumerate(records, 1) if name not in record]
            if len(lacking) == len(records):  # The model names all the columns that it misses.
                continue
            if required:
                raise DataError(f"Row {lacking[0]} lacks the key {name}. Send null for a missing value.") from None
            cells[name] = [record.get(name) for record in records]
    return cells


def _from_columns(columns: dict[str, Any], names: Names) -> Cells:
    given = {name: columns[name] for name in names if name in columns}
    # In a single record of a trace model, the lists are samples and not columns.
    samples = None if names.get("fhr", True) else given.get("fhr")
    single = isinstance(samples, list) and not any(isinstance(each, list) for each in samples[:1])
    cells: Cells = {name: each if isinstance(each, list) and not single else [each] for name, each in given.items()}
    for values in cells.values():
        _check_count(values)
    return cells


def _from_split(split: Any, names: Names) -> Cells:
    if not isinstance(split, dict) or split.keys() - {"index"} != {"columns", "data"}:
        raise DataError("dataframe_split must be an object with the keys columns and data, and optionally index.")
    header, rows = split["columns"], split["data"]
    if not isinstance(header, list) or not {str, int}.issuperset(map(type, header)):
        raise DataError("In dataframe_split, columns must be a list of names.")
    if not isinstance(rows, list) or not {list}.issuperset(map(type, rows)):
        raise DataError("In dataframe_split, data must be a list of rows, each a list of values.")
    return _from_rows(list(map(str, header)), rows, names)


def _from_csv(body: bytes, names: Names) -> Cells:
    try:
        lines = filter(None, csv.reader(io.StringIO(body.decode("utf-8-sig"), newline=""), strict=True))
        header, rows = next(lines, []), list(islice(lines, MOST_ROWS + 1))
    except (UnicodeDecodeError, csv.Error) as error:
        raise DataError(f"The body is not valid CSV in UTF-8: {error}.") from None
    return _from_rows(header, rows, names)


def _from_rows(header: list[str], rows: list[list[Any]], names: Names) -> Cells:
    _check_count(rows)
    _each_once(header, "column")
    for number, row in enumerate(rows, 1):
        if len(row) != len(header):
            raise DataError(f"Row {number} has {len(row)} values, but there are {len(header)} columns.")
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    return {name: columns[name] for name in names if name in columns}


def _check_count(rows: Collection[Any]) -> None:
    if not rows:
        raise DataError("There are no rows to score.")
    check_rows(len(rows))


def _each_once(names: list[str], kind: str) -> None:
    if len(set(names)) < len(names):
        raise DataError(f"The {kind} {shown(Counter(names).most_common(1)[0][0])} stands more than once.")
