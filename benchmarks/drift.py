"""How often `drift` finds a fault, and how often it raises a false alarm on new subjects from the same source.

    python benchmarks/drift.py [--table made|ctg] [--models 10] [--files 4] [--unnamed] [--old-baseline]

Each model is a small LightGBM, cross-validated by subject for its stated figures. Each file holds other subjects.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.model_selection import GroupKFold, cross_val_predict

from evenfold.evaluation.intervals import Counts, balanced_accuracy_interval
from evenfold.monitoring.baseline import baseline_of
from evenfold.monitoring.comparison import Comparison
from evenfold.monitoring.rows import Reference, Rows
from evenfold.readers.contracts import load_contract
from evenfold.readers.table import read_table

CLASSES = ["Normal", "Suspect", "Pathological"]
NORMAL, SUSPECT, ILL = range(3)


def made(random, subjects=1400):
    """Subjects of unequal size whose rows are alike, with two rare classes and two rare signs."""
    groups = np.repeat(np.arange(subjects), random.geometric(1 / 10, subjects))

    def alike(correlation):
        own, noise = random.normal(size=subjects)[groups], random.normal(size=len(groups))
        return correlation**0.5 * own + (1 - correlation) ** 0.5 * noise

    severity = alike(0.7)
    features = {f"x{at}": severity * random.uniform(0, 1.6) + alike(random.uniform(0.1, 0.8)) for at in range(16)}
    features["DP"], features["DS"] = (np.floor(severity / 2 + alike(0.4) - cut).clip(0) for cut in (0.5, 2))
    return pd.DataFrame(features), np.digitize(severity, [0.75, 1.3]), groups


def ctg(_):
    table = read_table(Path(os.environ["EVENFOLD_DATA"], "ctg", "CTG.xls"), load_contract("ctg"))
    return table.features, table.label.cat.codes.to_numpy(int), pd.factorize(table.group)[0]


class Model:
    def __init__(self, features, labels, groups, old_baseline):
        self.trees = LGBMClassifier(n_estimators=40, num_leaves=8, learning_rate=0.15, n_jobs=1, verbose=-1)
        self.prior = np.bincount(labels) / len(labels)
        raw = cross_val_predict(self.trees, features, labels, groups=groups, cv=GroupKFold(5), method="predict_proba")
        self.trees.fit(features, labels)

        def loss(scaling):
            return -log_softmax(scaling[3] * np.log(raw) + scaling[:3], axis=1)[np.arange(len(raw)), labels].mean()

        self.scaling = minimize(loss, [0, 0, 0, 1]).x
        predictions = self.decide(self.calibrated(raw))
        value, low, high = balanced_accuracy_interval(labels, predictions, groups, 3)
        metrics = {"balanced_accuracy": value, "balanced_accuracy_low": low, "balanced_accuracy_high": high}
        metrics["recall"] = dict(zip(CLASSES, Counts.of(labels, predictions, 3).recall, strict=True))
        truth = None if old_baseline else pd.Categorical.from_codes(labels, CLASSES)
        baseline = baseline_of(features, pd.Series(np.array(CLASSES)[predictions]), groups, truth)
        self.reference = Reference(CLASSES, baseline, metrics, dict(zip(CLASSES, self.prior, strict=True)))

    def calibrated(self, raw):
        return softmax(self.scaling[3] * np.log(raw) + self.scaling[:3], axis=1)

    def decide(self, risks):
        return (risks / self.prior).argmax(axis=1)

    def answer(self, features, labels, groups):
        risks = self.calibrated(self.trees.predict_proba(features))
        refused = np.zeros(len(risks), bool)
        return Rows(self.reference, features, groups, labels, self.decide(risks), risks, risks > 0.1, refused)


def unlabelled(rows):
    return replace(rows, labels=np.full(len(rows), -1))


def with_odds(rows, factor):
    """Stated risks of illness that are off by a factor in the mean, with the same decisions."""
    risks, wanted = rows.risks.copy(), rows.risks[:, ILL].mean() * factor
    for _ in range(30):
        risks[:, ILL] *= wanted / risks[:, ILL].mean()
        risks /= risks.sum(axis=1, keepdims=True)
    return replace(rows, risks=risks)


def faults(model, rows, random):
    """Each with the start of the subject that its finding must have. For a false alarm, any finding counts."""
    hit, silent = rows.predictions == ILL, rows.features.assign(DP=0.0, DS=0.0)
    two = rows.where(rows.labels != SUSPECT)
    missed = np.where(hit & (random.random(len(rows)) < 0.7), NORMAL, rows.predictions)
    unanswered = (random.random(rows.groups.max() + 1) < 0.3)[rows.groups]
    return {
        "None (false alarms), with labels": (rows, ""),
        "None (false alarms), without": (unlabelled(rows), ""),
        "Pathological alerts stop": (
            unlabelled(replace(rows, predictions=np.where(hit, SUSPECT, rows.predictions))),
            "predicted class",
        ),
        "DP and DS arrive as zero": (unlabelled(model.answer(silent, rows.labels, rows.groups)), "D"),
        "Labels swapped, no Suspect row": (replace(two, labels=ILL - two.labels), "recall"),
        "70% of alerts are lost": (replace(rows, predictions=missed), ("recall", "balanced")),
        "Risks 2.75 times too high": (with_odds(rows, 11 / 4), "calibration"),
        "Risks 2.5 times too low": (with_odds(rows, 11 / 28), "calibration"),
        "30% of subjects not assessed": (
            unlabelled(replace(rows, predictions=np.where(unanswered, -1, rows.predictions))),
            "not assessed",
        ),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", choices=["made", "ctg"], default="made")
    parser.add_argument("--models", type=int, default=10)
    parser.add_argument("--files", type=int, default=4, help="for each model and size")
    parser.add_argument("--unnamed", action="store_true", help="the new files do not name their subjects")
    parser.add_argument("--old-baseline", action="store_true", help="as release 0.2.0 stored it")
    options, random, results = parser.parse_args(), np.random.default_rng(0), []
    source, training, sizes = (made, 180, (5, 20, 60, 200)) if options.table == "made" else (ctg, 106, (5, 20, 70))
    for _ in range(options.models):
        features, labels, groups = source(random)
        order = random.permutation(groups.max() + 1)
        old = np.isin(groups, order[:training])
        model = Model(features[old], labels[old], groups[old], options.old_baseline)
        others = model.answer(features[~old], labels[~old], groups[~old])
        for size in np.repeat(sizes, options.files):
            rows = others.where(np.isin(others.groups, random.choice(order[training:], size, replace=False)))
            for name, (changed, sought) in faults(model, rows, random).items():
                changed = replace(changed, groups=None) if options.unnamed else changed
                findings = Comparison.of(changed).findings if len(changed) else []
                results.append((name, size, any(finding.subject.startswith(sought) for finding in findings)))
    table = pd.DataFrame(results, columns=["fault", "subjects", "found"])
    print(table.pivot_table("found", "fault", "subjects", sort=False).to_string(float_format="{:.0%}".format))


if __name__ == "__main__":
    main()
