"""What the stages hand to one another under `work/`. `dvc.yaml` declares the same files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data.contract import Contract
from ..files import read_json, replacing, write_json
from ..project import Project


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    with replacing(path) as scratch:
        frame.to_parquet(scratch, index=False)


@dataclass(frozen=True)
class Ingested:
    contract: Contract
    features: pd.DataFrame
    rows: pd.DataFrame
    """label (a code), file_row, held_out (from the test file) and perhaps group, time, site, file and logged."""

    @property
    def labels(self) -> np.ndarray:
        return self.rows["label"].to_numpy(int)

    def save(self, project: Project) -> None:
        write_json(project.work("table/contract.json"), self.contract.model_dump(mode="json"))
        write_frame(project.work("table/features.parquet"), self.features)
        write_frame(project.work("table/rows.parquet"), self.rows)

    @classmethod
    def load(cls, project: Project) -> Self:
        contract = Contract.model_validate(read_json(project.work("table/contract.json")))
        # Parquet forgets that a wholly empty column was a category.
        categories = {feature.name: "category" for feature in contract.features if feature.kind == "category"}
        features = pd.read_parquet(project.work("table/features.parquet")).astype(categories)
        return cls(contract, features, pd.read_parquet(project.work("table/rows.parquet")))


@dataclass(frozen=True)
class Split:
    plan: pd.DataFrame
    """See `splitting.folds`."""
    groups: np.ndarray
    summary: dict[str, Any]
    """grouping (its kind), method (a sentence), groups and scheme."""

    def save(self, project: Project) -> None:
        write_frame(project.work("split/plan.parquet"), self.plan.assign(group=self.groups))
        write_json(project.work("split/summary.json"), self.summary)

    @classmethod
    def load(cls, project: Project) -> Self:
        plan = pd.read_parquet(project.work("split/plan.parquet"))
        groups = plan.pop("group").to_numpy()
        return cls(plan, groups, read_json(project.work("split/summary.json")))


@dataclass(frozen=True)
class Tuned:
    """Beside these lie `model.pkl`, the model to ship, and `fold_models.pkl`, those of the first outer folds."""

    search: dict[str, Any]
    """model_id, data_id, and under sets each training set's record (see `search.procedure`)."""
    predictions: pd.DataFrame
    """See `search.nested`. Those of the set `final` are of the holdout."""

    def save(self, project: Project) -> None:
        write_frame(project.work("tune/predictions.parquet"), self.predictions)
        write_json(project.work("tune/search.json"), self.search)

    @classmethod
    def load(cls, project: Project) -> Self:
        search = read_json(project.work("tune/search.json"))
        return cls(search, pd.read_parquet(project.work("tune/predictions.parquet")))
