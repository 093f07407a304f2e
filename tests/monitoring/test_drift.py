from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import CLASSES, made_table

from evenfold.evaluation.intervals import Counts, balanced_accuracy_interval
from evenfold.monitoring.baseline import baseline_of
from evenfold.monitoring.comparison import Comparison
from evenfold.monitoring.periods import by_period, latest
from evenfold.monitoring.rows import Reference, Rows
from evenfold.monitoring.shares import Share

PRIOR = np.array([0.7, 0.2, 0.1])
WELL, UNWELL, CRITICAL = range(3)


def answered(seed, patients, reference=None):
    """Made rows with a rare sign, and the true probabilities given the pulse."""
    table, random = made_table(seed, patients), np.random.default_rng(seed)
    labels = pd.Index(CLASSES).get_indexer(table["state"])
    features = table.drop(columns=["patient", "state"]).assign(sign=(labels > 0) * (random.random(len(table)) < 0.25))
    joint = PRIOR * stats.norm.pdf(table[["pulse"]], 70 + 16 * np.arange(3), 8 * 1.25**0.5)
    risks = joint / joint.sum(axis=1, keepdims=True)
    groups, predictions = pd.factorize(table["patient"])[0], (risks / PRIOR).argmax(axis=1)
    features = features.astype({"sign": float})
    return Rows(reference, features, groups, labels, predictions, risks, risks > 0.05, np.zeros(len(table), bool))


@pytest.fixture(scope="module", params=["present", "0.2.0"])
def reference(request):
    rows = answered(0, 200)
    labels = pd.Categorical.from_codes(rows.labels, CLASSES) if request.param == "present" else None
    baseline = baseline_of(rows.features, pd.Series(np.array(CLASSES)[rows.predictions]), rows.groups, labels)
    score = balanced_accuracy_interval(rows.labels, rows.predictions, rows.groups, 3)
    metrics = dict(zip(("balanced_accuracy", "balanced_accuracy_low", "balanced_accuracy_high"), score, strict=True))
    metrics["recall"] = dict(zip(CLASSES, Counts.of(rows.labels, rows.predictions, 3).recall, strict=True))
    return Reference(CLASSES, baseline, metrics, dict(zip(CLASSES, PRIOR, strict=True)))


def found(rows):
    return set(Comparison.of(rows).subjects)


def unlabelled(rows, **changes):
    return replace(rows, labels=np.full(len(rows), -1), **changes)


@pytest.mark.parametrize("named", [True, False])
def test_new_patients_from_the_same_source_are_quiet(reference, named):
    everyone, alarms = answered(1, 2000, reference), 0
    for seed, patients in enumerate([1, 5, 40] * 20):
        rows = everyone.where(np.isin(everyone.groups, np.random.default_rng(seed).choice(2000, patients)))
        alarms += bool(found(rows if named else replace(rows, groups=None)))
    assert alarms <= 2


@pytest.mark.parametrize(
    ("column", "change"),
    [
        ("pulse", lambda pulse: pulse + 20),
        ("pressure", lambda pressure: pressure * 0.1333),
        ("lactate", lambda lactate: lactate * np.nan),
        ("ward", lambda ward: ward + " wing"),
        ("sign", lambda sign: sign * 0),
    ],
)
def test_a_changed_column_is_named(reference, column, change):
    rows = answered(1, 80, reference)
    assert found(replace(rows, features=rows.features.assign(**{column: change(rows.features[column])}))) == {column}


def test_a_level_in_another_letter_case_is_the_same_level(reference):
    rows = answered(1, 80, reference)
    assert not found(replace(rows, features=rows.features.assign(ward=rows.features["ward"].str.upper())))


def test_rare_alerts_that_stop_are_found_without_labels(reference):
    rows = answered(1, 60, reference)
    [finding] = Comparison.of(unlabelled(rows, predictions=rows.predictions.clip(max=UNWELL))).findings[:1]
    assert "is 'critical' in 0% of the rows" in finding.text


def test_swapped_labels_are_found_though_a_class_is_absent(reference):
    rows = answered(1, 30, reference)
    rows = rows.where(rows.labels != UNWELL)
    assert {"recall of well", "recall of critical"} <= found(replace(rows, labels=CRITICAL - rows.labels))


@pytest.mark.parametrize("factor", [1 / 3, 3])
def test_risks_that_are_too_high_or_too_low_are_found(reference, factor):
    rows = answered(1, 400, reference)
    risks = rows.risks * [1, 1, factor**2]
    assert "calibration of critical" in found(replace(rows, risks=risks / risks.sum(axis=1, keepdims=True)))


def test_rows_that_are_not_assessed_are_misses_and_a_finding_of_their_own(reference):
    rows = answered(1, 80, reference)
    withheld = rows.groups % 3 == 0
    risks = np.where(withheld[:, None], np.nan, rows.risks)
    rows = replace(rows, predictions=np.where(withheld, -1, rows.labels), risks=risks)
    comparison = Comparison.of(rows)
    assert comparison.outcomes.recall["well"].now.value == pytest.approx(1 - withheld[rows.labels == WELL].mean())
    assert comparison.unanswered == withheld.mean() and "not assessed" in comparison.subjects


def test_the_baseline_keeps_no_level_that_one_subject_repeats():
    groups = np.repeat(np.arange(20), 10)
    notes = pd.DataFrame({"note": np.where(groups == 0, "Ada Marked", "routine")})
    baseline = baseline_of(notes, pd.Series(["well"] * 200), groups)
    assert baseline["features"]["note"]["levels"] == ["routine"]


@given(st.integers(1, 99), st.integers(0, 60))
def test_for_independent_rows_the_test_of_shares_is_the_g_test(before, now):
    expected = stats.chi2_contingency([[before, 100 - before], [now, 60 - now]], False, "log-likelihood").pvalue
    assert 2 * Share(before / 100, 0, 100).p_of_difference(now / 60, 60, 1) == pytest.approx(expected, abs=1e-6)


def test_the_chance_of_vanishing_is_that_of_the_beta_binomial():
    groups = np.repeat(np.arange(12), 8)
    spared = stats.betabinom.pmf(0, 8, 0.1 * 3, 0.9 * 3)  # a correlation of 1 / (1 + 3)
    chance = Share(0.1, 0.25, 1e9).p_of_vanishing(np.arange(96) < 2, groups)
    assert chance == pytest.approx(stats.binom.cdf(1, 12, 1 - spared), rel=1e-3)


def test_periods_follow_the_calendar_and_the_latest_cases_do_not(reference):
    rows = answered(1, 9, reference)
    dates = pd.Series(pd.date_range("2020-12-20", periods=45))
    months = by_period(rows, dates, "month", "1")
    assert [(each.name, each.rows) for each in months] == [("2020-12", 12), ("2021-01", 31), ("2021-02", 2)]
    assert months[-1].comparison is None
    assert [each.name for each in by_period(rows, dates, "week", "1")][1:4] == ["2020-W52", "2020-W53", "2021-W01"]
    assert (latest(dates, "month").sum(), latest(dates, "week").sum()) == (31, 7)
    assert latest(dates, "week", at_least=30).sum() == 30


def test_a_stated_score_below_chance_does_not_excuse_every_result(reference):
    def stating(score):
        ends = {"balanced_accuracy_low": score - 0.1, "balanced_accuracy_high": score + 0.1}
        forward = {"balanced_accuracy": score, "recall": dict.fromkeys(CLASSES, score), **ends}
        rows = answered(1, 80, replace(reference, metrics=reference.metrics | {"forward": forward}))
        return found(replace(rows, predictions=np.where(rows.groups % 3, rows.predictions, (rows.labels + 1) % 3)))

    assert "balanced accuracy" not in stating(0.55) and "balanced accuracy" in stating(0.2)
