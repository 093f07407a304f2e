"""The OpenAPI description of /invocations, which follows the contract of the model being served."""

from math import sin
from typing import Any

from ..data.contract import Feature
from ..models.explain import METHODS, MOST_ROWS
from ..tracking.card import Card
from ..tracking.stored_model import StoredModel
from .protocol import CSV, FORMS, JSON
from .replies import CASE_ID

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
ID = {
    "type": ["string", "integer", "null"],
    "description": "Optional. It is returned, and outcomes are attached by it.",
}
STATUS = TEXT | {
    "enum": ["assessed", "rule", "not_assessed"],
    "description": "Under `rule`, a clinical rule holds. Under `not_assessed`, the prediction and the risks are null.",
}
SAMPLES = {"type": "array", "items": {"type": ["number", "null"]}}
TRACE: dict[str, Any] = {
    "fhr": SAMPLES | {"description": "Fetal heart rate in bpm, oldest first. Lost signal is 0 or null."},
    "uc": SAMPLES | {"description": "Uterine activity at the same times."},
    "rate": NUMBER | {"description": "Samples a second."},
    "start": NUMBER | {"description": "Of the window to assess, in seconds from the first sample."},
    "end": NUMBER | {"description": "The moment to assess, in seconds from the first sample. By default the last."},
}
MADE_UP_TRACE = {"fhr": [round(140 + 5 * sin(at / 1.3) + 3 * sin(at / 7)) for at in range(300)], "rate": 0.25}
REFUSALS = {
    "400": "The input is malformed or impossible. The message names the cause.",
    "401": "The server has a token, and it is missing or wrong.",
    "413": "The request is past a limit.",
    "415": "The Content-Type is neither JSON nor CSV.",
    "429": "Too many large requests are waiting.",
    "503": "There is no champion yet.",
}


def with_invocations(document: dict[str, Any], model: StoredModel | None) -> dict[str, Any]:
    card = model.card if model else None
    refusal = {JSON: {"schema": _object({"error_code": TEXT, "message": TEXT})}}
    answer = _object({"predictions": _list(_answer_schema(card, not model or model.guarded))})
    operation = {
        "summary": "Score rows",
        "description": f"MLflow's scoring protocol. A JSON body holds exactly one of {', '.join(FORMS)}.",
        "operationId": "invocations",
        "requestBody": {"required": True, "content": {JSON: _request_schema(card), CSV: {"schema": TEXT}}},
        "responses": {
            "200": {"description": "One record for each row, in order.", "content": {JSON: {"schema": answer}}},
            **{status: {"description": why, "content": refusal} for status, why in REFUSALS.items()},
        },
    }
    return document | {
        "paths": {"/invocations": {"post": operation}} | document["paths"],
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{}, {"token": []}],
    }


def _request_schema(card: Card | None) -> dict[str, Any]:
    features = [feature for feature in card.contract.features if not feature.measured] if card else []
    cells = {feature.name: _cell_schema(feature) for feature in features}
    required, cells = list(cells), cells | {CASE_ID: ID}
    example = [{name: row[name] for name in required} for row in card.examples.values()][:1] if card else []
    if card and card.contract.measures:
        required, cells, example = ["fhr", "rate", *required], TRACE | cells, [MADE_UP_TRACE | example[0]]
    records = _list(_object(cells) | {"required": required})
    either = {"anyOf": [records, _object({name: _list(cell) for name, cell in cells.items()})]}
    explain = TEXT | {"enum": list(METHODS), "description": f"Explain each row, up to {MOST_ROWS:,} of them."}
    properties = {
        "dataframe_records": records,
        "dataframe_split": _object({"columns": _list(TEXT), "data": _list(_list({}))}),
        "instances": either,
        "inputs": either,
        "params": _object({"explain": explain}),
    }
    return {"schema": _object(properties), "example": {"dataframe_records": example}}


def _cell_schema(feature: Feature) -> dict[str, Any]:
    cell: dict[str, Any] = {"type": ["number" if feature.kind == "number" else "string", "null"]}
    if about := ", ".join(filter(None, (feature.title, feature.unit))):
        cell["description"] = about
    return cell | dict(zip(("minimum", "maximum"), feature.possible or (), strict=False))


def _answer_schema(card: Card | None, guarded: bool) -> dict[str, Any]:
    classes = card.contract.classes if card else []
    label = TEXT | {"enum": classes} if classes else TEXT
    contributions = {"type": "object", "additionalProperties": NUMBER}
    measures = {"type": "object", "additionalProperties": _or_null(NUMBER)}
    explanation = _object({"method": TEXT, "class": label, "base": NUMBER, "contributions": contributions})
    return _object(
        {
            CASE_ID: ID,
            **({"status": STATUS} if guarded else {}),
            "prediction": _or_null(label),
            **{f"probability_{name}": _or_null(NUMBER) for name in classes},
            "plausible": _list(label) | {"description": "The classes that cannot be ruled out."},
            "warnings": _list(TEXT),
            "explanation": _or_null(explanation),
            **({"measures": measures} if card and card.contract.measures else {}),
            "model_version": TEXT,
        }
    )


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties}


def _or_null(schema: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [schema, {"type": "null"}]}


def _list(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}
