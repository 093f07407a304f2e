"""The model that this run produced, as the register stage needs it. The table is read only if it is asked for."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import joblib
import numpy as np
import pandas as pd

from ..evaluation.gate import Entrant, Evidence, keys_under, votes_of
from ..files import read_json
from ..monitoring.drift import baseline_of
from ..project import Project
from ..splitting.folds import FINAL
from .outputs import Ingested, Split, Tuned


@dataclass(frozen=True)
class Challenger:
    project: Project

    @cached_property
    def table(self) -> Ingested:
        return Ingested.load(self.project)

    @cached_property
    def split(self) -> Split:
        return Split.load(self.project)

    @cached_property
    def tuned(self) -> Tuned:
        return Tuned.load(self.project)

    @cached_property
    def metrics(self) -> dict[str, Any]:
        return read_json(self.project.report("metrics.json"))

    @cached_property
    def report(self) -> str:
        return self.project.work("evaluate/report.html").read_text(encoding="utf-8")

    @cached_property
    def demo(self) -> str | None:
        return read_json(self.project.work("account/account.json"))["demo"]

    @property
    def ids(self) -> dict[str, str]:
        return {key: self.tuned.search[key] for key in ("model_id", "data_id")}

    @cached_property
    def entrant(self) -> Entrant:
        table, tested = self.table, self.tuned.predictions
        shape = (len(table.rows), len(table.contract.classes))
        votes = votes_of(tested["position"].to_numpy(), tested["prediction"].to_numpy(), shape)
        named = table.rows.get("group")
        groups = self.split.groups if named is None else pd.util.hash_array(named.to_numpy(object))
        keys, _ = keys_under(table.contract, table.features)
        return Entrant(table.contract, Evidence(keys, groups, self.split.summary["grouping"], votes))

    @property
    def trained(self) -> np.ndarray:
        return self.split.plan[FINAL].to_numpy() >= 0

    def contestant(self) -> Entrant:
        """Without its holdout, which must choose nothing."""
        evidence = self.entrant.evidence
        return replace(self.entrant, evidence=replace(evidence, votes=evidence.votes * self.trained[:, None]))

    def answers_id(self) -> str:
        """Equal for models that answered alike on the same rows, whatever else differs."""
        return joblib.hash((self.entrant.evidence.keys, self.entrant.evidence.votes))[:12]

    def scores_by_set(self) -> dict[str, dict[str, float]]:
        tested = self.tuned.predictions
        labels = self.table.labels[tested["position"]]
        recalls = (tested["prediction"] == labels).groupby([tested["set"], labels]).mean()
        return {str(name): {"balanced_accuracy": score} for name, score in recalls.groupby(level=0).mean().items()}

    def facts(self) -> dict[str, Any]:
        """The fields of the model's card that come from the run."""
        trained, tested = self.trained, self.tuned.predictions
        tested = tested[tested["set"] != FINAL].drop_duplicates("position")
        groups, positions = pd.factorize(self.split.groups[trained])[0], np.cumsum(trained)[tested["position"]] - 1
        predictions = pd.Series(np.array(self.table.contract.classes)[tested["prediction"]], positions)
        return {
            "demo": bool(self.demo),
            "metrics": self.metrics,
            "rows": len(groups),
            "groups": int(groups.max()) + 1,
            "baseline": baseline_of(self.table.features[trained], predictions, groups),
        }
