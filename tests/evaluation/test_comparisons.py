from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar as statsmodels_mcnemar

from evenfold.evaluation.comparisons import difference, leaderboard, mcnemar, paired_t


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=200))
def test_mcnemar_equals_that_of_statsmodels(pairs):
    a, b = np.array(pairs).T
    table = np.bincount(2 * a + b, minlength=4).reshape(2, 2)
    assert mcnemar(a, b) == pytest.approx(statsmodels_mcnemar(table, exact=True).pvalue)


def test_the_t_test_is_that_of_scipy_with_a_wider_variance():
    a, b = np.random.default_rng(0).normal([[0.9], [0.88]], 0.02, (2, 10))
    plain = stats.ttest_rel(a, b)
    assert paired_t(a, b, 0) == pytest.approx(plain.pvalue)
    assert paired_t(a, b, 0.2) == pytest.approx(2 * stats.t.sf(abs(plain.statistic) / np.sqrt(1 + 10 / 4), 9))


def test_equal_scores_or_a_single_split_show_no_difference():
    assert paired_t([0.8, 0.9], [0.8, 0.9], 0.5) == paired_t([0.9], [0.5], 0.2) == 1


def test_equally_good_models_are_seldom_told_apart(make_scored):
    studies = [make_scored(seed) for seed in range(200)]
    gaps = [difference(study.bootstrap, study.predictions, study.rivals["twin"]) for study in studies]
    assert 0 < np.mean([not gap.low <= 0 <= gap.high for gap in gaps]) <= 0.07


def test_the_leaderboard_tells_a_poor_model_from_noise(make_scored):
    placings = leaderboard(make_scored(groups=(200, 100, 50)), 0.2)
    by_name, poor = {placing.name: placing for placing in placings}, placings[-1]
    assert by_name["winner"].identical and by_name["twin"].noise and not by_name["twin"].identical
    assert poor.name == "poor" and not poor.noise and max(poor.paired_t, poor.mcnemar) < 0.01


def test_a_candidate_that_some_training_set_lacks_is_left_out(make_scored):
    scored = make_scored()
    frame = scored.frame.assign(rival_poor=scored.frame["rival_poor"].where(scored.groups % 5 > 0))
    assert {placing.name for placing in leaderboard(replace(scored, frame=frame), 0.2)} == {"winner", "twin"}
