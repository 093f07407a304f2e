import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from evenfold.report.charts import Axis, history_panels
from evenfold.report.columns import correlations, spreads
from evenfold.report.render import percent
from evenfold.report.verdict import NOT_COMPARED, with_verdict
from evenfold.splitting.folds import Units


def test_a_verdict_replaces_the_last_one_and_shows_the_change():
    comparison = {
        "rows": 2000,
        "champion_version": "3",
        "challenger": {"balanced_accuracy": 0.9, "recall": {"ill": 0.8}},
        "champion": {"balanced_accuracy": 0.875, "recall": {"ill": 0.85}},
    }
    first = with_verdict(f"a{NOT_COMPARED}z", headline="<!--/verdict-->First", reason=r"\1", comparison=None)
    second = with_verdict(first, headline="Second", reason="Better.", comparison=comparison)
    assert r"\1" in first and "not compared yet" not in first
    assert second[0] + second[-1] == "az" and "First" not in second
    assert "<td>87.5%</td><td>90.0%</td><td>+2.5</td>" in second and "<td>-5.0</td>" in second


def test_the_verdict_needs_no_heavy_library():
    code = "import sys, evenfold.report.verdict; sys.exit(bool({'numpy', 'jinja2', 'matplotlib'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@given(st.floats(-1e30, 1e30), st.floats(0, 1e30))
@example(1.5, 2.2e-16)
@example(5e-324, 5e-324)
def test_an_axis_has_a_few_ticks_that_span_the_values(low, length):
    axis = Axis.around("", low, low + length)
    assert 2 <= len(axis.ticks) <= 7
    assert len({text for _, text in axis.marks}) == len(axis.ticks)
    assert axis.place([low])[0] > -1e-3 and axis.place([low + length])[0] < 1 + 1e-3


def test_a_share_is_never_rounded_to_perfection():
    assert [percent(0.9999), percent(1), percent(0.996, 0), percent(0.0001)] == ["99.9%", "100.0%", "99%", "0.1%"]


def test_a_network_gets_its_training_curves():
    epochs = {"net": {"training_loss": [0.9, 0.5], "validation_loss": [1.0, 0.7], "training_accuracy": [0.5, 0.8]}}
    trials, training = history_panels({"net": pd.Series([0.5, 0.6, 0.4], [1, 2, 4])}, epochs)
    assert trials.charts[0].lines[0].points[1].tolist() == [0.5, 0.5, 0.5, 0.5, 0.4]
    assert training.legend == ["training_loss", "validation_loss"]


def test_families_with_equal_losses_do_not_hide_one_another():
    [panel] = history_panels(dict.fromkeys("ab", pd.Series([0.5, 0.4], [1, 2])), {})
    marks = [set(panel.charts[0].pixels(line)) for line in panel.charts[0].lines if line.style == "scatter"]
    assert len(marks) == 2 and not marks[0] & marks[1]


def test_spreads_leave_out_small_classes_rare_levels_and_useless_columns():
    labels, values = np.repeat([0, 1, 2], [200, 100, 5]), np.random.default_rng(0).normal(size=305)
    town = pd.Categorical(["Smallville"] * 8 + ["City"] * 297)
    features = pd.DataFrame({"x": values + 9 * labels, "town": town, "empty": np.nan, "same": 1.0})
    number, category = spreads(features, Units(labels, np.arange(305), ["a", "b", "c"]), list(features))
    assert list(number.shares) == list(category.shares) == ["a", "b"]
    assert np.argmax(number.shares["a"]) < np.argmax(number.shares["b"])
    assert (category.levels, category.shares["a"]) == (["City"], [0.96])


def test_correlations_are_spearmans():
    features = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 3)).cumsum(axis=1) ** 3, columns=list("abc"))
    found = correlations(features.assign(same=1.0), ["same", "c", "b", "a"])
    assert found.to_numpy() == pytest.approx(features.corr("spearman").to_numpy())
