"""What a study's reviewers ask for, against statsmodels and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import logit
from sklearn import metrics

from evenfold.data.contract import Label
from evenfold.errors import SettingsError
from evenfold.evaluation.calibration_line import CalibrationLine
from evenfold.evaluation.existing import beside_existing
from evenfold.evaluation.score import score_of
from evenfold.evaluation.subgroups import break_down
from evenfold.search.scorers import SCORERS

LABEL = Label(column="y", classes={f"class {at}": [str(at + 1)] for at in range(3)})


@pytest.fixture(scope="module")
def scored(make_scored):
    return make_scored(groups=(200, 100, 80))


def test_calibration_agrees_with_a_glm_with_cluster_robust_errors(scored):
    truth, risks = scored.labels == 2, scored.risks[:, 2]
    line = CalibrationLine.of(scored.bootstrap, truth, risks)
    options = {"cov_type": "cluster", "cov_kwds": {"groups": scored.groups}}
    slope = sm.GLM(truth, sm.add_constant(logit(risks)), sm.families.Binomial()).fit(**options)
    intercept = sm.GLM(truth, np.ones(len(truth)), sm.families.Binomial(), offset=logit(risks)).fit(**options)
    for ours, theirs in ((line.slope, slope), (line.intercept, intercept)):
        assert ours.value == pytest.approx(theirs.params[-1], abs=1e-3)
        assert ours.high - ours.low == pytest.approx(2 * 1.96 * theirs.bse[-1], rel=0.2)
    assert line.observed_over_expected.value == pytest.approx(truth.sum() / risks.sum())


def test_each_metric_is_scikit_learns(scored):
    y, risks = scored.labels, scored.risks
    expected = {
        "balanced_accuracy": metrics.balanced_accuracy_score(y, scored.predictions),
        "roc_auc": metrics.roc_auc_score(y, risks, multi_class="ovr"),
        "average_precision": metrics.average_precision_score(y, risks),
        "log_loss": metrics.log_loss(y, risks),
    }
    for name, scorer in SCORERS.items():
        value, low, high = score_of(scorer, scored.bootstrap, scored.predictions, risks)
        assert low < value == pytest.approx(expected[name]) and value < high
        assert scorer(y, scored.predictions == y, risks) == pytest.approx(value)


def test_a_subgroup_has_its_own_area_and_calibration(scored):
    sex = pd.Series(np.where(scored.groups % 2, "f", "m"))
    for level in break_down(scored, sex):
        truth, risks = scored.labels[sex == level.name] == 2, scored.risks[sex == level.name, 2]
        assert level.roc_auc.value == pytest.approx(metrics.roc_auc_score(truth, risks))
        slope = sm.Logit(truth, sm.add_constant(logit(risks))).fit(disp=False).params[1]
        assert level.calibration.slope.value == pytest.approx(slope, abs=1e-3)
        assert (level.prevalence.value, level.mean_risk) == pytest.approx((truth.mean(), risks.mean()))


def test_an_existing_reading_is_compared_on_the_rows_that_have_one(scored):
    from statsmodels.stats.contingency_tables import mcnemar

    has, poor = scored.groups % 5 > 0, scored.rivals["poor"]
    found = beside_existing(scored, pd.Series(poor + 1.0, name="doctor").where(has), LABEL)
    scores = [metrics.balanced_accuracy_score(scored.labels[has], each[has]) for each in (scored.predictions, poor)]
    assert (found.rows, found.model.value, found.own.value) == pytest.approx((has.sum(), *scores))
    assert 0 < found.gap.low < found.gap.value == pytest.approx(scores[0] - scores[1])
    table = pd.crosstab(*((each == scored.labels)[has] for each in (scored.predictions, poor)))
    assert found.mcnemar == pytest.approx(mcnemar(table.to_numpy()).pvalue)


@pytest.mark.parametrize("sign", [1, -1])
def test_an_existing_score_is_compared_by_its_area_whichever_way_it_runs(scored, sign):
    score = np.random.default_rng(0).normal(scored.labels)
    found = beside_existing(scored, pd.Series(sign * score, name="news"), LABEL)
    assert found.own.value == pytest.approx(metrics.roc_auc_score(scored.labels == 2, score))
    assert found.gap.low > 0 and found.reversed == (sign < 0)
    with pytest.raises(SettingsError, match="either numbers or"):
        beside_existing(scored, pd.Series("high", range(len(score)), name="news"), LABEL)
