"""The OpenAPI description of /invocations, which follows the contract of the model being served."""

from typing import Any

from ..data.contract import Feature
from ..models.explain import METHODS, MOST_ROWS
from ..tracking.card import Card
from .protocol import CSV, FORMS, JSON

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
REFUSALS = {
    "400": "The input is malformed or impossible. The message names the cause.",
    "401": "The server has a token, and it is missing or wrong.",
    "413": "The request is past a limit.",
    "415": "The Content-Type is neither JSON nor CSV.",
    "429": "Too many large requests are waiting.",
    "503": "There is no champion yet.",
}


def with_invocations(document: dict[str, Any], card: Card | None) -> dict[str, Any]:
    refusal = {JSON: {"schema": _object({"error_code": TEXT, "message": TEXT})}}
    answer = _object({"predictions": _list(_answer_schema(card))})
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
    records = _list(_object(cells) | {"required": list(cells)})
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


def _answer_schema(card: Card | None) -> dict[str, Any]:
    classes = card.contract.classes if card else []
    label = TEXT | {"enum": classes} if classes else TEXT
    contributions = {"type": "object", "additionalProperties": NUMBER}
    return _object(
        {
            "prediction": label,
            **{f"probability_{name}": NUMBER for name in classes},
            "plausible": _list(label) | {"description": "The classes that cannot be ruled out."},
            "warnings": _list(TEXT),
            "explanation": _object({"method": TEXT, "class": label, "base": NUMBER, "contributions": contributions}),
            "model_version": TEXT,
        }
    )


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties}


def _list(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}
