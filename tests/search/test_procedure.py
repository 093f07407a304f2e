import signal
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import CLASSES, made_table

from evenfold.config import SplitSettings, TuneSettings
from evenfold.errors import SearchError, SettingsError
from evenfold.profiling.draft import contract_of_frame
from evenfold.search import study
from evenfold.search.nested import run_nested
from evenfold.search.scorers import balanced_accuracy
from evenfold.search.workers import Job, Workers
from evenfold.splitting.folds import FINAL, TEST, Units, nested_plan

SMALL = {"families": ["lightgbm", "logistic_regression"], "trials": 2}


def visits():
    table = made_table(patients=60).astype({"ward": "category", "age": float})
    labels, groups = pd.Index(CLASSES).get_indexer(table.pop("state")), pd.factorize(table.pop("patient"))[0]
    return table, labels, groups


def nested(features, y, groups, workers=None, plan=None, seed=0, **tune):
    classes = CLASSES[: y.max() + 1]
    if plan is None:
        plan = nested_plan(Units(y, groups, classes), SplitSettings(outer_folds=2), 0, np.zeros(len(y), bool))
    contract, settings = contract_of_frame(features, classes), TuneSettings(**SMALL | tune)
    found = run_nested(contract, features, y, plan, settings, seed, workers or Workers(1))
    labels = y[found.predictions["position"]]
    return found, balanced_accuracy(labels, found.predictions["prediction"] == labels), plan


def test_features_that_only_identify_the_group_score_at_chance_but_high_by_row():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(150), 10)
    features = pd.DataFrame(random.normal(size=(150, 6))[groups] + random.normal(0, 0.01, (1500, 6))).rename(
        columns=str
    )
    y = (random.random(150) < 0.3).astype(int)[groups]
    assert nested(features, y, groups, families=["lightgbm", "extra_trees"])[1] == pytest.approx(0.5, abs=0.09)
    assert nested(features, y, np.arange(1500), families=["lightgbm", "extra_trees"])[1] > 0.95


def test_nothing_about_a_test_row_reaches_the_model_that_scores_it():
    features, y, groups = visits()
    first, _, plan = nested(features, y, groups)
    name = plan.columns[0]
    tested = (plan[name] == TEST).to_numpy()
    changed = features.assign(pulse=features["pulse"].where(~tested, 1e6))
    second, _, _ = nested(changed, np.where(tested, (y + 1) % 3, y), groups, plan=plan)
    rows = dict(features.items())
    assert first.outcomes[name].predictor.answer(rows) == second.outcomes[name].predictor.answer(rows)


def test_one_worker_and_two_give_the_same_predictions():
    everything = {"families": TuneSettings().families}
    alone, together = (nested(*visits(), Workers(count), **everything)[0] for count in (1, 2))
    pd.testing.assert_frame_equal(alone.predictions, together.predictions, check_exact=True)


def test_finished_work_is_reused_only_while_it_is_still_right(tmp_path):
    def reused(table=None, code="", **changes):
        workers = Workers(1, store=tmp_path, code=code)
        return nested(*(table or visits()), workers, **changes)[0].predictions, workers.reused

    first, none = reused()
    again, every_job = reused()
    assert (none, every_job) == (0, 9) and again.equals(first)
    assert reused(families=["naive_bayes", *SMALL["families"]])[1] == 6
    assert reused(coverage=0.8)[1] == 6
    assert reused(trials=1)[1] == reused(seed=1)[1] == reused(code="other")[1] == 0
    features, y, groups = visits()
    assert reused((features.assign(age=features["age"] + 1), y, groups))[1] == 0
    next(tmp_path.glob("*.pkl")).write_bytes(b"")
    assert reused()[0].equals(first)


def test_a_large_table_is_searched_on_a_sample_and_refitted_on_more():
    random = np.random.default_rng(0)
    y = random.choice(3, 9000, p=[0.7, 0.29, 0.01])
    features = pd.DataFrame({"x": random.normal(3 * y), "noise": random.normal(size=9000)})
    found, score, _ = nested(features, y, np.arange(9000), preset="quick")
    final = found.outcomes[FINAL]
    assert final.record["search_rows"] <= 2500 and score > 0.85
    risks = final.predictor.risks(features.to_numpy())
    np.testing.assert_allclose(risks.mean(axis=0), np.bincount(y) / 9000, atol=0.02)


def test_a_failed_trial_is_recorded_and_the_search_goes_on():
    space = {"logistic_regression": {"C": [-1.0, 1.0]}}
    found, score, _ = nested(
        *visits(), families=["logistic_regression"], space=space, sampler="grid", imbalance=["none"]
    )
    trials = {trial["state"]: trial for trial in found.outcomes[FINAL].record["trials"]}
    assert "'C' parameter" in trials["failed"]["error"] and trials["complete"]["params"]["C"] == 1 and score > 0.7


def test_the_sampler_turns_away_from_a_setting_that_fails():
    space = {"logistic_regression": {"C": [0.01, 0.1, 1.0, 10.0, -1.0]}}
    found, _, _ = nested(*visits(), families=["logistic_regression"], space=space, trials=30, imbalance=["none"])
    assert sum(trial["state"] == "failed" for trial in found.outcomes[FINAL].record["trials"]) <= 6


def test_a_full_disk_is_not_stored_as_a_failed_study(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(study, "fit_member", lambda *_: Path("/dev/full").write_text("x"))
        nested(*visits(), Workers(1, store=tmp_path))
    assert nested(*visits(), Workers(1, store=tmp_path))[1] > 0.7


def test_a_family_whose_library_is_missing_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(SettingsError, match="lightgbm cannot run"):
        nested(*visits())


def test_a_killed_worker_gives_advice():
    with pytest.raises(SearchError, match="Lower tune"):
        Workers(2).run([Job(signal.raise_signal, (signal.SIGKILL,), None)])


def test_a_search_in_which_every_trial_fails_says_why():
    with pytest.raises(SearchError, match="'C' parameter"):
        nested(*visits(), families=["svm"], space={"svm": {"C": [-1.0]}})


@pytest.mark.parametrize("ensemble", ["blend", "greedy", "soft", "hard", "weighted", "stacking"])
def test_each_ensemble_can_be_shipped(ensemble):
    families = ["naive_bayes", "logistic_regression", "decision_tree"]
    found, score, _ = nested(*visits(), families=families, trials=1, ensemble=ensemble, winner="ensemble")
    assert found.outcomes[FINAL].record["winner"] == "ensemble" and score > 0.7


@pytest.mark.parametrize("sampler", ["tpe", "random", "grid"])
def test_each_sampler_tries_settings_of_its_own(sampler):
    found, _, _ = nested(*visits(), families=["naive_bayes"], sampler=sampler, trials=6)
    assert len({str(trial["params"]) for trial in found.outcomes[FINAL].record["trials"]}) == 6


def test_a_time_limit_cuts_the_studies_short_but_still_gives_a_model():
    found, score, _ = nested(*visits(), trials=1000, time_limit=1e-6)
    assert len(found.outcomes[FINAL].record["trials"]) == 2 and score > 0.7
