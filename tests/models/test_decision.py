"""Calibration, the decision rule and the plausible set, on simulations whose truth is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenfold.models.calibration import Calibration, softmax
from evenfold.models.decision import NEVER_RULED_OUT, DecisionRule, conformal_thresholds
from evenfold.models.predictor import at_prevalence

PRIOR, CLASSES = np.array([0.8, 0.15, 0.05]), ["a", "b", "c"]


def simulated(seed, rows=20_000):
    """Labels, their true log-likelihoods, and the true risks."""
    random = np.random.default_rng(seed)
    y = random.choice(3, rows, p=PRIOR)
    log_odds = -((random.normal(1.5 * y)[:, None] - 1.5 * np.arange(3)) ** 2) / 2
    return y, log_odds, at_prevalence(softmax(log_odds), PRIOR)


def test_calibration_recovers_the_true_risks_from_distorted_log_odds():
    y, log_odds, risks = simulated(0)
    distorted = 2.5 * log_odds + [1, -2, 0.5]
    assert np.abs(at_prevalence(Calibration.fit(distorted, y)(distorted), PRIOR) - risks).max() < 0.03


def test_the_default_rule_takes_the_highest_risk_over_prior():
    y, _, risks = simulated(0)
    assert (DecisionRule.fit(risks, y, PRIOR, CLASSES, {}, {})(risks) == (risks / PRIOR).argmax(axis=1)).all()


def test_costs_move_the_decision_at_the_break_even_risk():
    y, _, risks = simulated(0)
    rule = DecisionRule.fit(risks, y, PRIOR, CLASSES, {"c": {"a": 9, "b": 9}}, {})
    assert list(rule(np.array([[0.89, 0, 0.11], [0.91, 0, 0.09]]))) == [2, 0]


@given(st.floats(0.8, 0.99), st.sampled_from([1, 2]), st.sampled_from([{}, {"c": {"a": 0.5}}, {"b": {"a": 3}}]))
def test_a_recall_floor_holds_on_new_rows(floor, label, costs):
    (y, _, risks), (new_y, _, new_risks) = simulated(0), simulated(1)
    rule = DecisionRule.fit(risks, y, PRIOR, CLASSES, costs, {CLASSES[label]: floor})
    assert np.mean(rule(risks)[y == label] == label) >= floor
    assert np.mean(rule(new_risks)[new_y == label] == label) == pytest.approx(floor, abs=0.05)


@given(st.floats(0.5, 0.99))
def test_each_class_is_covered_at_the_level(level):
    (y, _, risks), (new_y, _, new_risks) = simulated(0), simulated(1)
    plausible = new_risks >= conformal_thresholds(risks, y, level)
    expected = [max(level, np.mean(new_risks[new_y == label, label] >= NEVER_RULED_OUT)) for label in range(3)]
    assert [plausible[new_y == label, label].mean() for label in range(3)] == pytest.approx(expected, abs=0.05)


def test_a_class_with_too_few_rows_is_never_ruled_out():
    y = np.repeat([0, 1], [50, 5])
    assert list(conformal_thresholds(np.full((55, 2), 0.05), y, 0.9)) == [0.05, 0]
