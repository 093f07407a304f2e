import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from imblearn.metrics import geometric_mean_score, specificity_score
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from evenfold.evaluation.curves import THRESHOLDS, Curves
from evenfold.evaluation.metrics import Decisions, Performance, mean_cost
from evenfold.models.assessment import NOT_ASSESSED


@pytest.mark.parametrize("groups", [(60, 10), (60, 25, 12), (8,) * 12])
def test_the_figures_equal_those_of_the_libraries(make_scored, groups):
    scored = make_scored(groups=groups)
    y, said, risks = scored.labels, scored.predictions, scored.risks
    expected = {
        "balanced_accuracy": sk.balanced_accuracy_score(y, said),
        "balanced_error": 1 - sk.balanced_accuracy_score(y, said),
        "accuracy": sk.accuracy_score(y, said),
        "g_mean": geometric_mean_score(y, said),
        "kappa": sk.cohen_kappa_score(y, said),
        "mcc": sk.matthews_corrcoef(y, said),
        "log_loss": sk.log_loss(y, risks),
        "brier": sk.brier_score_loss(y, risks),
    }
    for mean in ("macro", "micro", "weighted", None):
        scores = sk.precision_recall_fscore_support(y, said, average=mean)[:3]
        names = [f"{name}_{mean}" if mean else name for name in ("precision", "recall", "f1")]
        expected |= dict(zip(names, scores, strict=True))
    truth = np.eye(len(groups))[y]
    expected |= {
        "specificity": specificity_score(y, said, average=None),
        "roc_auc": sk.roc_auc_score(truth, risks, average=None),
        "average_precision": sk.average_precision_score(truth, risks, average=None),
        "coverage": [np.mean(risks[y == label, label] > 0.1) for label in range(len(groups))],
        "set_size": np.mean((risks > 0.1).sum(axis=1)),
    }
    performance = Performance.measure(scored)
    for name, value in expected.items():
        found = performance.numbers()[name]
        assert (list(found.values()) if isinstance(found, dict) else found) == pytest.approx(value), name
    assert (performance.confusion == sk.confusion_matrix(y, said)).all()


def test_a_row_that_is_not_assessed_is_a_miss_but_no_false_alarm(make_scored):
    scored = make_scored()
    said = np.where(scored.rows % 4, scored.predictions, NOT_ASSESSED)
    found = Decisions.of(scored, said).numbers()
    expected = sk.precision_recall_fscore_support(scored.labels, said, labels=range(3), average="micro")[:3]
    assert [found[f"{name}_micro"] for name in ("precision", "recall", "f1")] == pytest.approx(expected)
    assert found["mcc"] == pytest.approx(sk.matthews_corrcoef(scored.labels, said))
    assert found["kappa"] == pytest.approx(sk.cohen_kappa_score(scored.labels, said))


def test_the_other_intervals_cover_the_truth_too(make_scored):
    def estimates(scored):
        performance = Performance.measure(scored)
        overall = {name: performance.overall[name] for name in ("accuracy", "mcc", "f1_macro", "log_loss", "brier")}
        return overall | {name: of_class["class 1"] for name, of_class in performance.by_class.items()}

    truth = estimates(make_scored(groups=(24_000, 4_000)))
    studies = [estimates(make_scored(seed, (60, 10))) for seed in range(1, 151)]
    covered = {name: np.mean([s[name].low <= truth[name].value <= s[name].high for s in studies]) for name in truth}
    assert min(covered.values()) >= 0.9, covered
    assert np.mean(list(covered.values())) < 0.99, covered


def test_the_curves_follow_their_definitions_where_risks_tie(make_scored):
    scored = make_scored(decimals=1)
    truth, risks, curves = scored.labels == 2, scored.risks[:, 2], Curves.of(scored, 2)
    assert curves.roc_auc.value == pytest.approx(sk.roc_auc_score(truth, risks))
    assert curves.average_precision.value == pytest.approx(sk.average_precision_score(truth, risks))
    precision, recall, _ = sk.precision_recall_curve(truth, risks)
    assert set(zip(*curves.precision_recall, strict=True)) <= set(zip(recall, precision, strict=True))
    assert sk.auc(*curves.roc) == pytest.approx(curves.roc_auc.value, abs=0.005)
    benefit = [np.sum(truth[risks >= t]) - np.sum(~truth[risks >= t]) * t / (1 - t) for t in THRESHOLDS]
    assert curves.net_benefit == pytest.approx(np.array(benefit) / truth.sum())


def test_calibration_equals_that_of_scikit_learn_where_each_tenth_has_rows(make_scored):
    scored = make_scored(groups=(1500, 700))
    observed, stated = calibration_curve(scored.labels == 1, scored.risks[:, 1], n_bins=10)
    assert np.array(Curves.of(scored, 1).calibration)[:, ::-1] == pytest.approx(np.array([stated, observed]))


def test_binning_does_not_shift_the_interval_of_an_area(make_scored):
    curves = Curves.of(make_scored(groups=(24_000, 4_000)), 0)
    for value, low, high in (curves.roc_auc, curves.average_precision):
        assert 0.3 < (value - low) / (high - low) < 0.7


def test_a_holdout_of_one_class_gives_plain_numbers(make_scored):
    scored = make_scored()
    numbers = Performance.measure(replace(scored, frame=scored.frame[scored.labels == 1])).numbers()
    assert list(numbers["recall"]) == ["class 1"]
    assert numbers["roc_auc"] == {}
    assert json.loads(json.dumps(numbers, allow_nan=False)) == numbers


def test_a_mistake_that_the_costs_do_not_name_costs_one(make_scored):
    scored = make_scored()
    counts = pd.crosstab(scored.labels, scored.predictions).to_numpy()
    cost = mean_cost(scored, scored.predictions, {"class 1": {"class 0": 10}})
    assert counts[1, 0]
    assert cost.value == pytest.approx((counts.sum() - counts.trace() + 9 * counts[1, 0]) / counts.sum())
