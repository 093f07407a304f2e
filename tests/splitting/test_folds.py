from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenfold.config import RandomScheme, SplitSettings
from evenfold.errors import DataError
from evenfold.splitting.folds import FINAL, TEST, Units, nested_plan

CLASSES = ["a", "b", "c"]


def made_units(seed, groups=80):
    random = np.random.default_rng(seed)
    of_row = np.repeat(np.arange(groups), random.integers(1, 15, groups))
    labels = np.where(random.random(len(of_row)) < 0.7, np.resize([0, 0, 0, 1, 0, 2], groups)[of_row], 0)
    return Units(labels, of_row, CLASSES)


def plan_of(units, seed=0, **settings):
    return nested_plan(units, SplitSettings(**settings), seed, np.zeros(len(units.labels), bool))


@given(st.integers(0, 1000), st.sampled_from(get_args(RandomScheme)), st.sampled_from([0, 0.2]))
def test_no_group_is_on_both_sides_and_every_inner_fold_has_every_class(seed, scheme, holdout):
    units = made_units(seed)
    plan = plan_of(units, seed, scheme=scheme, holdout=holdout, sampled_splits=80 if "one" in scheme else 6)
    assert (plan.groupby(units.groups).nunique() == 1).all(axis=None)
    for _, column in plan.items():
        assert all(set(units.labels[column == fold]) == {0, 1, 2} for fold in range(column.max() + 1))
    held_out = plan[FINAL] == TEST
    assert held_out.any() == bool(holdout)
    assert (plan.drop(columns=FINAL)[held_out] < TEST).all(axis=None)


@given(st.integers(0, 1000))
def test_stratified_folds_test_each_row_once_and_share_out_each_class(seed):
    units = made_units(seed, 200)
    tested = plan_of(units, seed).drop(columns=FINAL) == TEST
    assert (tested.sum(axis=1) == 1).all()
    assert tested.groupby(units.labels).mean().stack().between(0.14, 0.26).all()


def test_the_seed_decides_the_plan():
    units = made_units(0)
    assert plan_of(units, 1).equals(plan_of(units, 1))
    assert not plan_of(units, 1).equals(plan_of(units, 2))


def test_a_class_of_five_rows_is_enough_and_four_are_refused():
    labels = np.repeat([0, 1, 2], [60, 30, 5])
    assert plan_of(Units(labels, np.arange(95), CLASSES)).shape[1] == 6
    with pytest.raises(DataError, match=r"'c' has 4 row.*split.outer_folds"):
        plan_of(Units(labels[:-1], np.arange(94), CLASSES))


@pytest.mark.parametrize(("rows", "outer_sets"), [(3000, 5), (9000, 3), (150_000, 1)])
def test_large_tables_get_fewer_outer_folds(rows, outer_sets):
    assert plan_of(Units(np.arange(rows) % 3, np.arange(rows), CLASSES)).shape[1] == outer_sets + 1
