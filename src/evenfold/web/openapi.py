"""The OpenAPI description of /invocations, which follows the contract of the model being served."""

from typing import Any

from ..data.contract import Feature
from ..models.explain import METHODS, MOST_ROWS
from ..tracking.card import Card
from ..tracking.stored_model import StoredModel
from .protocol import CSV, FORMS, JSON
from .replies import CASE_ID, is_guarded

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
ID = {
    "type": ["string", "integer", "null"],
    "description": "Optional. It is returned, and outcomes are attached by it.",
}
STATUS = TEXT | {
    "enum": ["assessed", "rule", "not_assessed"],
    "description": "Under `rule`, a clinical rule holds. Under `not_assessed`, the prediction and the risks are null.",
}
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
    answer = _object({"predictions": _list(_answer_schema(card, not model or is_guarded(model)))})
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
    cells = {feature.name: _cell_schema(feature) for feature in card.contract.features} if card else {}
    required, cells = list(cells), cells | {CASE_ID: ID}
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
    example = {"dataframe_records": list(card.examples.values())[:1] if card else []}
    return {"schema": _object(properties), "example": example}


def _cell_schema(feature: Feature) -> dict[str, Any]:
    cell: dict[str, Any] = {"type": ["number" if feature.kind == "number" else "string", "null"]}
    if about := ", ".join(filter(None, (feature.title, feature.unit))):
        cell["description"] = about
    return cell | dict(zip(("minimum", "maximum"), feature.possible or (), strict=False))


def _answer_schema(card: Card | None, guarded: bool) -> dict[str, Any]:
    classes = card.contract.classes if card else []
    label = TEXT | {"enum": classes} if classes else TEXT
    contributions = {"type": "object", "additionalProperties": NUMBER}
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
            "model_version": TEXT,
        }
    )


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties}


def _or_null(schema: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [schema, {"type": "null"}]}


def _list(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}
