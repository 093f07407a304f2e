"""evaluate: turn the outer folds' predictions into metrics and the report. It chooses nothing."""

import numpy as np
import pandas as pd

from ..data.folds import FINAL, repeat_and_fold
from ..data.output import write_csv
from ..evaluation.intervals import Counts, balanced_accuracy_interval
from ..files import replacing, write_json, write_text
from ..project import Project
from ..report.verdict import NOT_COMPARED
from .outputs import Ingested, Split, Tuned


def run(project: Project) -> None:
    table, split, tuned = Ingested.load(project), Split.load(project), Tuned.load(project)
    final = tuned.predictions["set"] == FINAL
    outer, holdout = tuned.predictions[~final], tuned.predictions[final]
    metrics = _metrics(project, table, split, outer)
    if len(holdout):
        metrics["holdout"] = _metrics(project, table, split, holdout)
    labels, classes = table.labels[outer["position"]], table.contract.classes
    metrics["leaderboard"] = {
        name.removeprefix("rival_"): float(
            Counts.of(labels, outer[name].to_numpy(int), len(classes)).balanced_accuracy
        )
        for name in outer.dropna(axis=1).filter(regex="^rival_")
    }
    write_json(project.report("metrics.json"), metrics)
    with replacing(project.report("predictions.csv")) as scratch:
        write_csv(_readable(table, split, outer), scratch)
    html = f"<!doctype html><title>Report</title><p>{metrics['balanced_accuracy']:.1%}</p>{NOT_COMPARED}"
    write_text(project.work("evaluate/report.html"), html)
    write_text(project.report("report.html"), html)


def _metrics(project: Project, table: Ingested, split: Split, scored: pd.DataFrame) -> dict:
    rows, classes = scored["position"].to_numpy(), table.contract.classes
    labels, predictions = table.labels[rows], scored["prediction"].to_numpy()
    settings = project.settings
    value, low, high = balanced_accuracy_interval(
        labels, predictions, split.groups[rows], len(classes), settings.evaluate.bootstrap, settings.seed
    )
    return {
        "balanced_accuracy": value,
        "balanced_accuracy_low": low,
        "balanced_accuracy_high": high,
        "recall": dict(
            zip(classes, Counts.of(labels, predictions, len(classes)).recall.tolist(), strict=True)
        ),
        "accuracy": float(np.mean(labels == predictions)),
    }


def _readable(table: Ingested, split: Split, outer: pd.DataFrame) -> pd.DataFrame:
    rows, classes = outer["position"].to_numpy(), table.contract.classes
    sets, names = pd.factorize(outer["set"])
    repeat, fold = np.array([repeat_and_fold(name) for name in names])[sets].T
    plausible = np.full(len(rows), "", object)
    for label, name in enumerate(classes):
        plausible[outer[f"plausible_{label}"].to_numpy()] += f"|{name}"
    return pd.DataFrame(
        {
            "row": rows,
            "file_row": table.rows["file_row"].to_numpy()[rows],
            "group": table.rows["group"].array[rows] if "group" in table.rows else split.groups[rows],
            "repeat": repeat,
            "fold": fold,
            "label": np.array(classes, object)[table.labels[rows]],
            "prediction": np.array(classes, object)[outer["prediction"]],
            **{f"probability_{name}": outer[f"risk_{at}"].to_numpy() for at, name in enumerate(classes)},
            "plausible": [names[1:] for names in plausible],
        }
    )
