"""The model that this run produced, as the register stage needs it. The table is read only if it is asked for."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import joblib
import numpy as np
import pandas as pd

from ..evaluation.evidence import Evidence, Predictions, group_keys, keys_under, likely_roundings
from ..evaluation.gate import Entrant, Rows, safeguards
from ..evaluation.intervals import balanced_accuracy_interval
from ..files import read_json
from ..monitoring.baseline import baseline_of
from ..profiling.leaks import find_leaks
from ..project import Project
from ..search.scorers import balanced_accuracy
from ..splitting.folds import FINAL
from .outputs import Ingested, Split, Tuned

HELD_OUT_BY = {"forward": "time", "by_site": "site"}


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
    def account(self) -> dict[str, Any]:
        return read_json(self.project.work("account/account.json"))

    @property
    def ids(self) -> dict[str, str]:
        return {key: self.tuned.search[key] for key in ("model_id", "data_id")}

    @cached_property
    def entrant(self) -> Entrant:
        table, tested, classes = self.table, self.tuned.predictions, self.table.contract.classes
        risks = tested[[f"risk_{label}" for label in range(len(classes))]].to_numpy(float)
        lines = tested["position"].to_numpy(), tested["prediction"].to_numpy(), risks
        groups = group_keys(table.rows["group"]) if "group" in table.rows else self.split.groups
        # What is measured from a trace cannot have been made from the label.
        leaks = find_leaks(table.features.drop(columns=table.contract.measures), pd.Series(table.labels), groups)
        evidence = Evidence(
            keys_under(table.contract, table.features)[0],
            groups,
            self.split.summary["grouping"],
            Predictions.averaged(*lines, rows=len(table.rows)),
            scheme if (scheme := self.split.summary["scheme"]) in HELD_OUT_BY else "random",
            [name for leak in leaks for name in leak.columns],
            likely_roundings(table.features),
        )
        return Entrant(table.contract, evidence, self.metrics)

    def rows(self) -> Rows:
        table, column = self.table, HELD_OUT_BY.get(self.entrant.evidence.scheme)
        return Rows(table.features, table.labels, table.rows.get(column), table.rows.get("logged"))

    @property
    def trained(self) -> np.ndarray:
        return self.split.plan[FINAL].to_numpy() >= 0

    def contestant(self) -> Entrant:
        """Without its holdout, which must choose nothing."""
        evidence = self.entrant.evidence
        return replace(self.entrant, evidence=replace(evidence, predictions=evidence.predictions.only(self.trained)))

    def on_tested_rows(self) -> dict[str, Any]:
        """Its metrics, for the test against chance.

        Under a shift the stated interval is for the next site or period. From a few of those, none excludes chance.
        """
        if self.split.summary["scheme"] not in HELD_OUT_BY:
            return self.metrics
        tested = self.tuned.predictions[self.tuned.predictions["set"] != FINAL]
        rows, classes = tested["position"].to_numpy(), len(self.table.contract.classes)
        found = balanced_accuracy_interval(
            self.table.labels[rows], tested["prediction"], self.split.groups[rows], classes
        )
        return self.metrics | found.named("balanced_accuracy")

    def answers_id(self) -> str:
        """Equal for models with the same safeguards that answered alike on the same rows, whatever else differs."""
        evidence = self.entrant.evidence
        return joblib.hash((evidence.keys, evidence.predictions.votes, safeguards(self.entrant)))[:12]

    def scores_by_set(self) -> dict[str, dict[str, float]]:
        scores = {}
        for name, tested in self.tuned.predictions.groupby("set"):
            labels = self.table.labels[tested["position"]]
            hits = tested["prediction"].to_numpy() == labels
            scores[str(name)] = {"balanced_accuracy": balanced_accuracy(labels, hits)}
        return scores

    def facts(self) -> dict[str, Any]:
        """The fields of the model's card that come from the run."""
        trained, tested = self.trained, self.tuned.predictions
        tested = tested[tested["set"] != FINAL].drop_duplicates("position")
        groups, positions = pd.factorize(self.split.groups[trained])[0], np.cumsum(trained)[tested["position"]] - 1
        # The code -1, for not assessed, picks the None.
        predictions = pd.Series(np.array([*self.table.contract.classes, None])[tested["prediction"]], positions)
        labels = pd.Categorical.from_codes(self.table.labels[trained], self.table.contract.classes)
        return {
            "demo": bool(self.account["demo"]),
            "metrics": self.metrics,
            "rows": len(groups),
            "groups": int(groups.max()) + 1,
            "baseline": baseline_of(self.table.features[trained], predictions, groups, labels),
        }
