"""Reading one file under a contract."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ..errors import DataError
from .contract import Contract
from .formulas import evaluate, names_in
from .values import Problems, check_columns, level_of


@dataclass(frozen=True)
class Table:
    features: pd.DataFrame
    label: pd.Series | None
    group: pd.Series | None
    extras: pd.DataFrame
    ids: list[str]
    rows: np.ndarray
    problems: Problems
    account: list[str]


def read_frame(path: Path, sheet: str | None) -> pd.DataFrame:
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        return pd.read_parquet(path)
    if magic == b"\xd0\xcf\x11\xe0":
        return pd.read_excel(path, sheet_name=sheet or "Raw Data", engine="calamine")
    return pd.read_csv(path, keep_default_na=False, na_values=["", "?"], low_memory=False)


def read_table(
    path: Path,
    contract: Contract,
    *,
    purpose: Literal["train", "predict"] = "train",
    sheet: str | None = None,
) -> Table:
    names = {a: f.name for f in contract.features for a in f.aliases}
    names |= dict.fromkeys(contract.label.aliases, contract.label.column)
    frame = read_frame(path, sheet).rename(columns=names)
    target = contract.label.column
    if purpose == "train":
        if target not in frame:
            raise DataError(f"The label column {target} is missing.")
        frame = frame[frame[target].notna()]
    rows = frame.index.to_numpy() + 2
    frame = frame.reset_index(drop=True)
    for f in contract.features:
        if f.count_over and {f.name, *names_in(f.count_over)} <= set(frame) and frame[f.name].max() >= 1:
            frame[f.name] /= evaluate(f.count_over, frame)
    checked = check_columns(contract, frame)
    if purpose == "train" and checked.problems:
        raise DataError(str(next(iter(checked.problems.values()))))
    features = pd.DataFrame(
        {n: pd.Categorical(v) if v.dtype == object else v for n, v in checked.columns.items()}
    )
    classes = {s: name for name, others in contract.label.classes.items() for s in (name, *others)}
    label = group = None
    if target in frame:
        label = frame[target].map(level_of).map(classes).astype(pd.CategoricalDtype(contract.classes))
    ids = [name for name in contract.ids if name in frame]
    if contract.group and contract.group.column in frame:
        patterns = contract.group.patterns
        ids.append(contract.group.column)
        group = (
            frame[contract.group.column]
            .map(level_of)
            .map(lambda v: next((m[1].lower() for p in patterns if (m := re.search(p, v))), v))
        )
    extras = frame.drop(columns=[*contract.feature_names, target], errors="ignore")
    return Table(features, label, group, extras, ids, rows, checked.problems, [f"Read {len(rows):,} rows."])
