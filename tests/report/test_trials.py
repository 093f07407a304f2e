import numpy as np
import pytest

from evenfold.report.trials import Search


def record(seed, trials):
    """Only `rate` matters. Each training set has its own level of loss, and SMOTE is always pruned."""
    random, found = np.random.default_rng(seed), []
    for number in range(trials):
        params = {"rate": random.random(), "depth": int(random.integers(9)), "imbalance": ["none", "smote"][number % 2]}
        loss = None if number % 2 else seed + params["rate"]
        scores = {"loss": loss, "balanced_accuracy": loss and 1 - params["rate"]}
        state = "pruned" if number % 2 else "complete"
        found.append({"family": "boost", "number": number, "state": state, "params": params, **scores})
    members = [{"family": "boost", "number": 0, "weight": 1.0}]
    return {"winner": "boost", "trials": found, "candidates": {"boost": {"members": members}}}


def test_the_setting_that_matters_gets_the_credit():
    sets = {"repeat 0 fold 0": record(0, 60), "final": record(1, 60)}
    search = Search.of(sets)
    assert search.importances["boost"]["rate"] > 0.7
    assert search.importances["boost"]["depth"] < 0.15
    assert search.importances["boost"].sum() == pytest.approx(1)
    assert search.states == {"complete": 60, "pruned": 60}
    assert search.wins == {"boost": 1}
    kept, pruned = search.imbalance
    bests = [max(trial["balanced_accuracy"] or 0 for trial in each["trials"]) for each in sets.values()]
    assert kept["scores"] == {"boost": pytest.approx(np.mean(bests))}
    assert (kept["in_winners"], pruned["trials"], pruned["complete"], pruned["scores"]) == (2, 60, 0, {})


def test_a_few_trials_credit_no_setting():
    assert Search.of({"repeat 0 fold 0": record(0, 4), "final": record(1, 4)}).importances == {}
