"""Drafting a contract from a table."""

from pathlib import Path

import pandas as pd

from .contract import Contract, Feature, Group, Label
from .table import read_frame
from .values import level_of


def infer_contract(
    path: Path, target: str, group: str | None = None, sheet: str | None = None
) -> tuple[Contract, list[str]]:
    frame = read_frame(path, sheet)
    classes = frame[target].map(level_of).value_counts().index
    features = contract_of_frame(
        frame.drop(columns=[target, *([group] if group else [])]), list(classes)
    ).features
    label = Label(column=target, classes=dict.fromkeys(classes, ()))
    return Contract(label=label, group=Group(column=group) if group else None, features=features), []


def contract_of_frame(X: pd.DataFrame, classes: list[str]) -> Contract:
    """A contract in which every column is a feature, of the kind that its dtype suggests."""
    features = tuple(
        Feature(name=str(name), kind="number" if dtype.kind in "fiu" else "category")
        for name, dtype in X.dtypes.items()
    )
    label = "label"
    while label in map(str, X.columns):
        label += "_"
    return Contract(label=Label(column=label, classes=dict.fromkeys(classes, ())), features=features)
