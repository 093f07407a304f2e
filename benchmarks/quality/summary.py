"""Print the benchmark's tables and draw quality against time, from whatever fits have finished."""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import log_loss
from tables import CTG, DEVELOPMENT, FURTHER, SUITE, UNSEEN

DRAWS = 500
MEANS = {"suite mean": SUITE, "unseen mean": list(UNSEEN), "further mean": list(FURTHER)}
BASELINES = ["lightgbm", "svm"]


def finished(folder):
    """For each table, set-up and repeat: the pooled answers, and each fit's cost."""
    found = {}
    for path in folder.glob("*.json"):
        (table, _, repeat), fits = path.stem.split("."), json.loads(path.read_text())
        for name in fits[0]["answers"]:
            found[table, name, int(repeat)] = [(*fit["answers"][name], fit["cost"]) for fit in fits]
    for (table, name, repeat), fits in sorted(found.items()):
        rows = pd.read_parquet(folder / f"{table}.parquet", columns=["@label", "@group", f"@fold{repeat}"])
        y, groups, folds = rows.to_numpy().T
        probabilities, predictions = np.zeros((len(y), y.max() + 1)), np.zeros(len(y), int)
        for fold, (risks, predicted, _) in enumerate(fits):
            probabilities[folds == fold], predictions[folds == fold] = risks, predicted
        costs = pd.DataFrame([cost for *_, cost in fits])
        yield {
            "table": table,
            "system": name,
            "repeat": repeat,
            "balanced accuracy": 100 * np.mean(np.bincount(y, predictions == y) / np.bincount(y)),
            "not assessed": 100 * np.mean(predictions < 0),
            "log loss": log_loss(y, probabilities / probabilities.sum(axis=1, keepdims=True)),
            "CPU s": costs["cpu"].mean(),
            "wall s": costs["wall"].mean(),
            "peak MB": costs["peak_mb"].max(),
            "draws": resampled(y, predictions, groups),
        }


def resampled(y, predictions, groups):
    """Balanced accuracy under random weights for the groups. They are the same for all systems, so differences pair."""
    groups, random = pd.factorize(groups)[0], np.random.default_rng(0)
    weights = (random.exponential(size=groups.max() + 1)[groups] for _ in range(DRAWS))
    return np.array([100 * np.mean(np.bincount(y, w * (predictions == y)) / np.bincount(y, w)) for w in weights])


def against_best(results, rivals):
    for table, rows in results.groupby("table"):
        ours, peers = rows[rows["system"] == "evenfold"], rows[rows["system"].isin(rivals)]
        if len(ours) and len(peers):
            best = peers.groupby("system")["balanced accuracy"].mean().idxmax()
            pairs = ours.merge(peers[peers["system"] == best], on="repeat")
            low, high = np.percentile(np.mean(list(pairs["draws_x"] - pairs["draws_y"]), axis=0), [2.5, 97.5])
            lead = (pairs["balanced accuracy_x"] - pairs["balanced accuracy_y"]).mean()
            ratio = pairs["CPU s_x"].mean() / pairs["CPU s_y"].mean()
            print(f"{table}: {lead:+.1f} ({low:+.1f} to {high:+.1f}) against {best}, in {ratio:.2f} of its time")


def plot(means, path):
    figure = Figure(figsize=(13, 4.4), layout="constrained")
    panels = {"ctg": "CTG, by patient", "suite mean": "Mean of the suite", "unseen mean": "Mean of the unseen tables"}
    for axes, (table, title) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        for _, row in means[
            (means["table"] == table) & ~means["system"].str.endswith(("-quick", "-strict"))
        ].iterrows():
            point, ours = (row["CPU s"], row["balanced accuracy"]), row["system"].startswith("evenfold")
            axes.scatter(*point, color="#1f5f8b" if ours else "grey", marker="D" if ours else "o")
            axes.annotate(row["system"], point, xytext=(5, -3), textcoords="offset points", fontsize=8)
        axes.set(title=title, xscale="log", xlabel="CPU seconds for one training set", ylabel="Balanced accuracy, %")
        axes.set_xticks([0.1, 1, 10, 100], [0.1, 1, 10, 100])
        axes.minorticks_off()
        axes.margins(x=0.25, y=0.12)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=Path("work/bench"))
    folder = parser.parse_args().results
    results = pd.DataFrame(finished(folder))
    means = results.drop(columns=["draws", "repeat"]).groupby(["table", "system"]).mean().reset_index()
    for name, tables in MEANS.items():
        by_system = means[means["table"].isin(tables)].groupby("system")
        whole = by_system.mean(numeric_only=True)[by_system.size() == len(tables)]
        means = pd.concat([means, whole.reset_index().assign(table=name)])
    cells = means.assign(cell=[f"{row['balanced accuracy']:.1f} ({row['CPU s']:.1f} s)" for _, row in means.iterrows()])
    wide = cells.pivot(index="table", columns="system", values="cell").reindex(
        [*CTG, *SUITE, *UNSEEN, *FURTHER, *DEVELOPMENT, *MEANS]
    )
    print(wide.dropna(how="all").fillna("").to_markdown(), end="\n\n")
    print(means[means["table"].isin(["ctg", *MEANS])].round(3).to_markdown(index=False), end="\n\n")
    peers = {name for name in results["system"] if not name.startswith("evenfold")}
    for rivals in (BASELINES, peers - set(BASELINES)):
        against_best(results, rivals)
    means.to_csv(folder / "summary.csv", index=False)
    plot(means, folder / "quality.png")
    print(f"\nEvery figure is in {folder / 'summary.csv'}, and the plot is {folder / 'quality.png'}.")


if __name__ == "__main__":
    main()
