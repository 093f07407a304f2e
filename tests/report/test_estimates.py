"""Time, site, the metric and a test file, through the stages."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from support import CLASSES, made_table

from evenfold.errors import DataError
from evenfold.files import read_json
from evenfold.splitting.folds import FINAL, TEST, UNUSED
from evenfold.stages.outputs import Split

ROLES = {"time": "seen", "site": "hospital"}


def drifting():
    """The pulse reads ever higher as time passes, and one hospital's reads lower."""
    table = made_table(patients=240)
    patient = np.arange(len(table)) // 5
    hospital = np.array(["North", "South", "West"])[patient % 3]
    pulse = table["pulse"] + 30 * (patient >= 200) - 10 * (hospital == "West")
    seen = pd.Timestamp("2020-01-01") + pd.to_timedelta(3 * patient, "D")
    return table.assign(pulse=pulse, seen=seen, hospital=hospital, nurse=table["state"].shift(3))


def results_of(project):
    return read_json(project.report("metrics.json")), project.report("report.html").read_text(encoding="utf-8")


def test_a_default_run_also_estimates_forward_and_by_site(evaluated):
    rules = [{"when": "lactate > 8", "at_least": "unwell", "reason": "Lactate is high"}]
    metrics, page = results_of(evaluated(drifting(), ROLES | {"rules": rules}, evaluate={"compare": ["nurse"]}))
    for block in (metrics["forward"], metrics["by_site"]):
        assert block["balanced_accuracy_low"] < block["balanced_accuracy"] < block["balanced_accuracy_high"]
        assert np.mean([block["recall"][name] for name in CLASSES]) == pytest.approx(block["balanced_accuracy"])
    assert set(metrics["by_site"]["parts"]) == {"North", "South", "West"}
    *earlier, last = metrics["forward"]["parts"].values()
    assert len(earlier) == 3 and last < min(earlier) - 0.1
    assert all(f"{metrics[name]['score']:.1%}" in page.partition("<nav")[0] for name in ("forward", "by_site"))
    assert "Lactate is high" in page and "Observed over expected" in page and "<th>nurse</th>" in page


@pytest.mark.parametrize(
    ("scheme", "metric"), [("forward", "roc_auc"), ("by_site", "log_loss"), ("stratified", "average_precision")]
)
def test_the_scheme_and_the_metric_decide_the_main_score(evaluated, scheme, metric):
    project = evaluated(drifting(), ROLES, split={"scheme": scheme, "shift_estimates": False}, tune={"metric": metric})
    (metrics, page), rows = results_of(project), pd.read_csv(project.report("predictions.csv"))
    assert f"<strong>{metrics['score']:.3f}</strong>" in page
    assert metrics["leaderboard"]["logistic_regression"] == pytest.approx(metrics["score"], abs=0.01)
    [trial] = read_json(project.work("tune/search.json"))["sets"][FINAL]["trials"]
    assert trial["loss"] == pytest.approx(trial[metric] if metric == "log_loss" else 1 - trial[metric])
    if scheme == "forward":
        areas = [roc_auc_score(rows["label"] == name, rows[f"probability_{name}"]) for name in CLASSES]
        assert metrics["score"] == metrics["forward"]["score"] == pytest.approx(np.mean(areas))
        assert rows["row"].min() == 480


def test_a_test_file_is_the_whole_test_and_nothing_else(evaluated, tmp_path):
    def plan_with(test):
        test.to_csv(tmp_path / "test.csv", index=False)
        return Split.load(evaluated(data={"test_source": str(tmp_path / "test.csv")})).plan[FINAL]

    other = made_table(2).sample(frac=1, random_state=0)
    renumbered = plan_with(other.assign(patient=[f"P{row // 5:04}" for row in range(450)]))
    assert (renumbered[:450] >= 0).all() and (renumbered[450:] == TEST).all()
    returning = plan_with(made_table(1, patients=30, first=88))
    assert (returning[440:450] == UNUSED).all() and (returning == TEST).sum() == 150
    with pytest.raises(DataError, match="cannot test for new subjects"):
        plan_with(made_table(1))
