"""What a stored model tells MLflow about its inputs and its answers."""

import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema
from mlflow.types.schema import Array, DataType

from ..data.contract import Contract, Feature
from .card import Card

SAMPLES = [ColSpec(Array(DataType.double), "fhr"), ColSpec(Array(DataType.double), "uc", required=False)]
FLAT_TRACE = {"fhr": [140.0] * 8, "uc": [10.0] * 8, "rate": 4.0}


def column_of(feature: Feature) -> ColSpec:
    return ColSpec("double" if feature.kind == "number" else "string", feature.name)


def signature_of(contract: Contract) -> ModelSignature:
    """A model of traces takes raw samples in place of the features that it measures."""
    trace = [*SAMPLES, ColSpec("double", "rate")] if contract.measures else []
    inputs = [*trace, *map(column_of, _given(contract))]
    outputs = [
        # Null in a row that is not assessed.
        ColSpec("string", "prediction", required=False),
        *(ColSpec("double", f"probability_{name}", required=False) for name in contract.classes),
        ColSpec("string", "status"),
        ColSpec(Array(DataType.string), "plausible"),
        ColSpec(Array(DataType.string), "warnings"),
        ColSpec("string", "model_version"),
    ]
    return ModelSignature(Schema([*inputs]), Schema([*outputs]), ParamSchema([ParamSpec("explain", "string", "")]))


def input_example(card: Card) -> pd.DataFrame:
    dtypes = {feature.name: float if feature.kind == "number" else object for feature in _given(card.contract)}
    rows = pd.DataFrame(list(card.examples.values()))[list(dtypes)].astype(dtypes)
    return pd.DataFrame([FLAT_TRACE]).join(rows) if card.contract.measures else rows


def _given(contract: Contract) -> list[Feature]:
    return [feature for feature in contract.features if feature.name not in contract.measures]
