import numpy as np
import pandas as pd

from evenfold.data.contract import Contract
from evenfold.report.row_split import split_both_ways, whole_groups
from evenfold.splitting.folds import Units

CONTRACT = Contract.model_validate(
    {"label": {"column": "y", "classes": {"a": [], "b": []}}, "features": [{"name": "x"}, {"name": "z"}]}
)


def both_ways(groups):
    """The columns only identify the group, and the label depends on the group alone."""
    values = np.random.default_rng(0).normal(size=(groups.max() + 1, 2))
    features, units = pd.DataFrame(values[groups], columns=["x", "z"]), Units(groups % 2, groups, ["a", "b"])
    return split_both_ways(CONTRACT, features, units, np.arange(len(groups)), seed=0)


def test_a_split_by_row_claims_skill_where_there_is_none():
    found = both_ways(np.arange(1600) // 40)
    assert found.by_row.value > 0.95
    assert found.by_group.low < 0.5 < found.by_group.high
    assert found.gap.low > 0


def test_groups_of_one_row_leave_nothing_to_compare():
    assert both_ways(np.arange(100)) is None


def test_the_sample_keeps_groups_whole_and_rare_classes_in():
    groups = np.random.default_rng(0).permutation(50_000) // 10
    labels = (groups < 7).astype(int)
    rows = whole_groups(Units(labels, groups, ["a", "b"]), 2000, seed=0)
    assert 500 < len(rows) <= 2000
    assert set(np.unique(groups[rows], return_counts=True)[1]) == {10}
    assert labels[rows].sum() == 70
