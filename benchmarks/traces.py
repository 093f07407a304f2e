"""The figures of docs/traces.md. EVENFOLD_DATA must name the folder that holds traces/.

python benchmarks/traces.py speed      # under a minute
python benchmarks/traces.py readings   # five searches
python benchmarks/traces.py acidosis   # fifteen searches
"""

import argparse
import os
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import wfdb
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score, recall_score, roc_auc_score, roc_curve
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evenfold import EvenfoldClassifier
from evenfold.profiling.traces import example_contract, trace_families
from evenfold.readers.examples.traces import FEWEST_READERS, OUTCOMES, READINGS, first_readings, outcomes
from evenfold.readers.traces.files import read_trace
from evenfold.search.classifier import NotAssessedWarning
from evenfold.traces.measures import measure, moments
from evenfold.traces.trace import Trace

DATA = Path(os.environ["EVENFOLD_DATA"], "traces")
HEADERS = {int(path.stem): path for path in sorted((DATA / "ctu-uhb").glob("*.hea"))}
DEEP_CTG = ["baseline_lowest", "baseline_highest", "acceleration_area", "deceleration_area"]
FALSE_ALARMS = (0.05, 0.1, 0.15, 0.2)


def read_all():
    return {record: read_trace(header).trace for record, header in HEADERS.items()}


def measures_of(windows, traces):
    return pd.DataFrame([measure(traces[record], start, end) for record, start, end in windows])


def example_model(name, jobs, **tune):
    contract = example_contract(name)
    return EvenfoldClassifier(contract, n_jobs=jobs, tune={"families": trace_families(contract), **tune})


def readings(jobs, seed):
    """Each obstetrician, and the model, against the median of the other eight, on the windows that this one read."""
    windows = pd.read_csv(DATA / "windows.csv")
    X, y = measures_of(windows[["record", "start", "end"]].to_numpy(), read_all()), windows["reading"]
    votes = first_readings(DATA / "readings.csv")
    votes = votes[votes.count(axis=1) >= FEWEST_READERS]
    votes = votes.droplevel("step").set_index(votes.groupby("record").cumcount().to_numpy(), append=True)
    votes = votes.loc[list(zip(windows["record"], windows.groupby("record").cumcount(), strict=True))]
    assert [READINGS[int(code)] for code in np.ceil(votes.median(axis=1))] == list(y)

    answers, unguarded = [], np.empty(len(y), int)
    for train, test in StratifiedGroupKFold(5, shuffle=True, random_state=seed).split(X, y, windows["record"]):
        model = example_model("readings", jobs)
        model.fit(X.iloc[train], y.iloc[train], groups=windows["record"].iloc[train])
        answers.append(model.answer(X.iloc[test]))
        inputs = model.predictor_.encoder.encode({name: cells.to_numpy() for name, cells in X.iloc[test].items()})
        unguarded[test] = model.predictor_.rule(model.predictor_.risks(inputs))
    answers = pd.concat(answers).sort_index()
    served = answers["prediction"].map(READINGS.index, na_action="ignore").fillna(-1).to_numpy(int)

    def table(rows):
        scores = {}
        for expert in votes:
            own = votes[expert].to_numpy()[rows]
            read = ~np.isnan(own)
            others = np.ceil(votes.drop(columns=expert).median(axis=1)).to_numpy(int)[rows][read]
            readers = {"obstetrician": own, "Evenfold": served[rows], "without safeguards": unguarded[rows]}
            scores[expert] = {
                (reader, name): score
                for reader, said in readers.items()
                for name, score in agreement(others, said[read].astype(int)).items()
            }
        return pd.DataFrame(scores).T

    scores = table(np.arange(len(y)))
    print(pd.concat([scores, scores.agg(["mean", "max"])]).round(3).to_string())
    print(answers["status"].value_counts().to_string())
    print(pd.crosstab(y, answers["prediction"].fillna("not assessed")).to_string())
    rng, records = np.random.default_rng(0), list(windows.groupby("record").indices.values())
    draws = (
        table(np.concatenate([records[i] for i in rng.integers(len(records), size=len(records))])) for _ in range(200)
    )
    leads = pd.DataFrame([drawn["Evenfold"].mean() - drawn["obstetrician"].max() for drawn in draws])
    print("Evenfold's mean less the best obstetrician's, 95% interval over records:")
    print(leads.quantile([0.025, 0.975]).round(3).to_string())


def agreement(truth, said):
    """A window that is not assessed is a miss, and for kappa the worst miss there could be."""
    said = np.where(said < 0, np.where(truth == 2, 0, 2), said)
    kappa = cohen_kappa_score(truth, said, weights="quadratic")
    return {"balanced accuracy": recall_score(truth, said, average="macro"), "kappa": kappa}


def acidosis(jobs):
    """Models are trained on the end of each trace, as the example's is, and asked there and at two earlier moments."""
    warnings.simplefilter("ignore", NotAssessedWarning)  # every birth is ranked, with ground or without
    births, traces = outcomes(DATA / "ctu-uhb").astype({"record": int}), read_all()
    folds = pd.read_csv(DATA / "folds.csv", index_col="record").loc[births["record"]]
    y, sick = births["outcome"], (births["outcome"] == OUTCOMES[1]).to_numpy()
    birth = np.array([traces[record].seconds for record in births["record"]])
    ends = {"end of trace": births["end"], "15 min before birth": birth - 900, "30 min before birth": birth - 1800}
    asked = {
        moment: measures_of(zip(births["record"], [None] * len(y), end, strict=True), traces)
        for moment, end in ends.items()
    }
    X = asked["end of trace"]

    risks = {(name, moment): np.empty(folds.T.shape) for name in ("Evenfold", "DeepCTG's four") for moment in asked}
    for repeat, fold_of in enumerate(folds.T.to_numpy()):
        for test in (fold_of == fold for fold in np.unique(fold_of)):
            model = example_model("acidosis", jobs, metric="roc_auc")
            model.fit(X[~test], y[~test], groups=births["record"][~test])
            typical = X[~test][DEEP_CTG].median()
            four = make_pipeline(StandardScaler(), LogisticRegression())
            four.fit(X[~test][DEEP_CTG].fillna(typical), sick[~test])
            for moment, rows in asked.items():
                column = list(model.classes_).index(OUTCOMES[1])
                risks["Evenfold", moment][repeat, test] = model.predict_proba(rows[test])[:, column]
                risks["DeepCTG's four", moment][repeat, test] = four.predict_proba(
                    rows[test][DEEP_CTG].fillna(typical)
                )[:, 1]
    print(pd.DataFrame({key: discrimination(sick, repeats) for key, repeats in risks.items()}).T.round(3).to_string())


def discrimination(sick, repeats):
    """Means over the repeats, each of which pools its folds. The interval resamples births."""

    def area(rows):
        return np.mean([roc_auc_score(sick[rows], risks[rows]) for risks in repeats])

    draws = np.random.default_rng(0).integers(len(sick), size=(300, len(sick)))
    low, high = np.quantile([area(rows) for rows in draws], [0.025, 0.975])
    curves = [roc_curve(sick, risks, drop_intermediate=False) for risks in repeats]
    caught = {f"at {most:.0%}": np.mean([tpr[fpr <= most].max() for fpr, tpr, _ in curves]) for most in FALSE_ALARMS}
    return {"ROC area": area(slice(None)), "low": low, "high": high, **caught}


def speed(_):
    """In CPU time, so on one core."""
    traces = read_all()
    reading = cpu(lambda: [wfdb.read_record(header, layout="uniform") for header in HEADERS.values()])
    measuring = cpu(lambda: [measure(trace, 0) for trace in traces.values()])
    print(f"Measuring all {len(traces)} records takes {measuring / reading:.1f} times as long as wfdb's reading.")

    fhr, uc = (np.concatenate([getattr(trace, name) for trace in traces.values()]) for name in ("fhr", "uc"))
    short, long = (Trace(fhr[: hours * 14_400], uc[: hours * 14_400], 4) for hours in (3, 24))
    whole = cpu(lambda: measure(long, 0)) / cpu(lambda: measure(short, 0))
    each = [cpu(lambda t=t: [measure(t, end=end) for end in moments(t.seconds)], 1) for t in (long, short)]
    print(
        f"24 hours over 3 hours, where 8 is linear: {whole:.1f} as a whole, {each[0] / each[1]:.1f} minute by minute."
    )

    windows = pd.read_csv(DATA / "windows.csv")
    model = example_model("readings", 1, trials=1)
    X = measures_of(windows[["record", "start", "end"]].to_numpy(), traces)
    model.fit(X, windows["reading"], groups=windows["record"])
    beds = list(traces.values())[:200]
    records = {"fhr": [bed.fhr[:14_400] for bed in beds], "uc": [bed.uc[:14_400] for bed in beds], "rate": [4] * 200}
    print(f"Assessing 200 beds takes {cpu(lambda: model.predictor_.answer(records)) / 10:.0%} of ten seconds.")


def cpu(work, tries=3):
    def once():
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(tries))


if __name__ == "__main__":
    figures = {each.__name__: each for each in (speed, readings, acidosis)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("figure", choices=figures)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--seed", type=int, default=0, help="of the readings' folds")
    asked = parser.parse_args()
    figures[asked.figure](asked.jobs, *[asked.seed] * (asked.figure == "readings"))
