"""How often the gate promotes a model of a sound table, and how often one of a broken table.

    python benchmarks/gate.py [DRAWS]

The gate is the real one. The tables are made, and a small LightGBM stands in for the search.
"""

import sys
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier

from evenfold.data.contract import Contract
from evenfold.evaluation import gate
from evenfold.evaluation.evidence import Evidence, Predictions, group_keys, keys_under, likely_roundings
from evenfold.evaluation.intervals import balanced_accuracy_interval
from evenfold.profiling.leaks import find_leaks

CLASSES, NAMES, PATIENTS, VISITS, FOLDS = ["well", "ill"], ["crp", "pulse", "pressure", "weight"], 300, 5, 3
CONTRACT = Contract.model_validate(
    {"label": {"column": "ill", "classes": dict.fromkeys(CLASSES, ())}, "features": [{"name": name} for name in NAMES]}
)


def patients(random, count, first=0, drift=0.0):
    """A quarter are ill. A model reaches a balanced accuracy of about 0.86."""
    ill = np.repeat(random.random(count) < 0.25, VISITS)
    noise = np.repeat(random.normal(0, 0.6, (count, 4)), VISITS, axis=0) + random.normal(0, 0.8, (len(ill), 4))
    values = [50, 80, 130, 70] + 10 * (noise + np.outer(ill, [2, 1, -0.5, 0]) + [drift, 0, 0, 0])
    names = [f"P{number}" for number in np.repeat(np.arange(first, first + count), VISITS)]
    return pd.DataFrame(values.round(2), columns=NAMES).assign(patient=names, ill=ill.astype(int))


def tables(random, old):
    """By name, the next table; and whether it is sound."""

    def grown(*more):
        return pd.concat([old, *more], ignore_index=True)

    new = patients(random, PATIENTS, PATIENTS)
    gaps, unit = new.assign(weight=new["weight"].mask(new["ill"] == 1)), new.assign(crp=new["crp"] / 10)
    sound = {
        "a tenth more patients": grown(new[:150]),
        "twice the patients": grown(new),
        "five times the patients": grown(patients(random, 4 * PATIENTS, PATIENTS)),
        "twice, and the new drift by half an SD": grown(patients(random, PATIENTS, PATIENTS, drift=0.5)),
        "twice, with new pseudonyms and one decimal": grown(new).round(1).assign(patient=lambda t: "X" + t["patient"]),
        "as many, all new": new,
        "the same, another seed": old,
    }
    broken = {
        "labels swapped": old.assign(ill=1 - old["ill"]),
        "new patients, a column empty if ill": gaps,
        "those added to the old": grown(gaps),
        "new patients, a column in another unit": unit,
        "a fifth more in that unit": grown(unit[:300]),
        "60 of the 1,500 rows": old.groupby("ill").head(30).reset_index(drop=True),
    }
    return [(name, table, name in sound) for name, table in (sound | broken).items()]


class Trained(NamedTuple):
    entrant: gate.Entrant
    model: LGBMClassifier

    def ask(self, cells):
        risks = self.model.predict_proba(pd.DataFrame(cells)[NAMES])
        answer = {f"probability_{name}": of for name, of in zip(CLASSES, risks.T, strict=True)}
        return answer | {"prediction": np.array(CLASSES)[risks.argmax(axis=1)]}


def train(random, table):
    X, y, groups = table[NAMES], table["ill"].to_numpy(), group_keys(table["patient"])
    settings = {"n_estimators": 20, "learning_rate": 0.2, "num_leaves": 8, "min_child_samples": 5, "n_jobs": 1}

    def fit(rows):
        return LGBMClassifier(class_weight="balanced", verbose=-1, **settings).fit(X[rows], y[rows])

    codes, names = pd.factorize(groups)
    order = np.lexsort((random.random(len(names)), np.bincount(codes, y) > 0))
    folds, risks = (np.argsort(order) % FOLDS)[codes], np.zeros((len(y), 2))
    for fold in range(FOLDS):
        risks[folds == fold] = fit(folds != fold).predict_proba(X[folds == fold])
    said = risks.argmax(axis=1)
    evidence = Evidence(
        keys_under(CONTRACT, X)[0],
        groups,
        "named",
        Predictions.averaged(np.arange(len(y)), said, risks, len(y)),
        leaks=[name for leak in find_leaks(X, table["ill"], groups) for name in leak.columns],
        rounded=likely_roundings(X),
    )
    stated = balanced_accuracy_interval(y, said, groups, 2, draws=200).named("balanced_accuracy")
    recall = {name: np.mean(said[y == label] == label) for label, name in enumerate(CLASSES)}
    return Trained(gate.Entrant(CONTRACT, evidence, stated | {"recall": recall}), fit(folds >= 0))


def outcome(verdict):
    if verdict.promote:
        return "promoted"
    causes = {"may be broken": "held: broken", "within noise": "held: urgent class", "not above": "not better"}
    return next((name for words, name in causes.items() if words in verdict.reason), "held: other")


def main(draws):
    counts = {}
    for draw in range(draws):
        random = np.random.default_rng(draw)
        champion = train(random, old := patients(random, PATIENTS))
        for name, table, sound in tables(random, old):
            challenger, rows = train(random, table).entrant, gate.Rows(table[NAMES], table["ill"].to_numpy())
            verdict = gate.contest(challenger, champion.entrant, rows, champion.ask, {})
            counts.setdefault(("sound" if sound else "broken", name), Counter())[outcome(verdict)] += 1
    shares = pd.DataFrame(counts.values(), pd.MultiIndex.from_tuples(counts)).fillna(0) / draws
    print(f"Of {draws} draws\n{shares.sort_index(axis=1, ascending=False).map('{:.0%}'.format).to_string()}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 40)
