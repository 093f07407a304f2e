"""How much `evenfold recalibrate` recovers under a real shift, by the number of labelled rows that it gets.

    EVENFOLD_DATA=... python benchmarks/recalibration.py [DRAWS]

Each draw recalibrates on a random sample of the new population, and is scored on the rest of it.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from evenfold import EvenfoldClassifier
from evenfold.config import Settings
from evenfold.data.cells import check_columns
from evenfold.evaluation import gate
from evenfold.evaluation.recalibration import Recalibration
from evenfold.search.scorers import SCORERS

SIZES = (100, 300, 1000)
FEWEST_TO_SCORE = 200


def shifts(folder):
    """Name, features, labels, and which rows are the old population."""
    bank = pd.read_csv(folder / "bank_calls.csv.gz")
    early = pd.to_datetime(bank.pop("contact_date")) < "2009-06-01"
    yield "bank: calls from June 2009", bank, bank.pop("subscribed"), early
    heart = pd.read_csv(folder / "heart_four_hospitals.csv")
    hospital, disease = heart.pop("hospital"), heart.pop("disease")
    yield "heart: three more hospitals", heart, disease, hospital.str.contains("cleveland", case=False)


def scores(predictor, features, labels):
    found = predictor.assess(check_columns(predictor.contract, dict(features.items())).or_refuse())
    return {
        "balanced accuracy": SCORERS["balanced_accuracy"](labels, found.predictions == labels, found.risks),
        "not assessed": np.mean(found.predictions < 0),
        "if none were withheld": SCORERS["balanced_accuracy"](labels, found.guesses == labels, found.risks),
        "log loss": SCORERS["log_loss"](labels, found.predictions == labels, found.risks),
    }


def main(draws):
    lines = []
    for name, features, label, old in shifts(Path(os.environ["EVENFOLD_DATA"], "shift")):
        model = EvenfoldClassifier(tune={"preset": "quick"}).fit(features[old], label[old]).predictor_
        new, labels = features[~old], pd.Index(model.contract.classes).get_indexer(label[~old].astype(str))
        lines.append({"shift": name, "rows": 0, **scores(model, new, labels)})
        for size in (size for size in SIZES if size + FEWEST_TO_SCORE <= len(new)):
            for draw in range(draws):
                given, rest = np.split(np.random.default_rng(draw).permutation(len(new)), [size])
                adapted = Recalibration.of(model, new.iloc[given], labels[given], np.arange(size), Settings(seed=draw))
                scorer = SCORERS["balanced_accuracy"]
                metrics = adapted.metrics(scorer)
                won = gate.contest_of_calibration(adapted.paired(), model.contract, scorer).promote
                verdict = {"stated": metrics["score"], "promoted": won and gate.fit_to_serve(metrics, {}).promote}
                measured = scores(adapted.predictor, new.iloc[rest], labels[rest])
                lines.append({"shift": name, "rows": size, **measured, **verdict})
    means = pd.DataFrame(lines).astype({"promoted": float}).groupby(["shift", "rows"]).mean()
    print(f"Means of {draws} draws. 0 rows is the model as it was.\n{means.round(3).to_string()}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
