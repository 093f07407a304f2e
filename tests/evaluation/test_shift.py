import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from evenfold.evaluation.headline import stated_scores
from evenfold.evaluation.score import score_across
from evenfold.evaluation.scored import Scored
from evenfold.search.scorers import BALANCED_ACCURACY

STUDIES, ROWS_AT_A_SITE = 200, 200


@pytest.mark.parametrize(("sites", "spread"), [(4, 0), (4, 0.3), (10, 0.3)])
def test_the_interval_covers_the_score_at_sites_like_these(sites, spread):
    random, site = np.random.default_rng(0), np.repeat(np.arange(sites), ROWS_AT_A_SITE)
    truth, covered = ndtr(0.7 / np.hypot(1, spread)), []
    for seed in range(STUDIES):
        labels = (random.random(len(site)) < 0.3).astype(int)
        right = random.normal(random.normal(0.7, spread, sites)[site]) > 0
        columns = {"position": np.arange(len(site)), "prediction": np.where(right, labels, 1 - labels)}
        frame = pd.DataFrame(columns | {"risk_0": 0.5, "risk_1": 0.5})
        scored = Scored(frame, labels, np.arange(len(site)) // 4, ["a", "b"], 200, seed)
        _, low, high = score_across(BALANCED_ACCURACY, scored, site)
        covered.append(low <= truth <= high)
    print(f"{sites} sites that differ by {spread}: {np.mean(covered):.1%} covered")
    assert 0.92 <= np.mean(covered) <= 0.99


@pytest.mark.parametrize(
    ("metric", "forward", "leads"),
    [("roc_auc", 0.69, True), ("roc_auc", 0.71, False), ("log_loss", 0.69, False), ("log_loss", 0.91, True)],
)
def test_an_estimate_leads_when_it_is_worse_than_the_usual_interval(metric, forward, leads):
    usual = {"metric": metric, "score": 0.8, "score_low": 0.7, "score_high": 0.9}
    stated = stated_scores(usual | {"forward": {"score": forward, "score_low": 0, "score_high": 1}})
    assert [one.value for one in stated] == ([forward, 0.8] if leads else [0.8, forward])
