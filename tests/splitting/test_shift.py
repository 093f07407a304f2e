import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenfold.config import SplitSettings
from evenfold.errors import DataError
from evenfold.search.study import Sample
from evenfold.splitting.folds import FINAL, TEST, Units, nested_plan, scheme_of
from evenfold.splitting.grouping import Grouping
from evenfold.splitting.namesakes import same_subjects
from evenfold.splitting.shift import periods_of
from evenfold.stages.outputs import Ingested
from evenfold.stages.split import within_sites

GROUPS = np.repeat(np.arange(400), 3)


def made_units(seed, moments=50, sites=4, wandering=0.0):
    """A share `wandering` of the rows lie at another time and site than the rest of their group."""
    random = np.random.default_rng(seed)
    away = random.random(len(GROUPS)) < wandering
    time, site = (
        np.where(away, random.integers(n, size=len(GROUPS)), random.permutation(400)[GROUPS] % n)
        for n in (moments, sites)
    )
    return Units(np.resize([0, 0, 0, 1], 400)[GROUPS], GROUPS, ["a", "b"], time.astype(float), site)


def plan_of(units, seed=0, **settings):
    return nested_plan(units, SplitSettings(**settings), seed, np.zeros(len(GROUPS), bool))


@given(st.integers(0, 1000), st.integers(2, 60), st.integers(2, 12), st.sampled_from([0, 0.2, 1]))
def test_nothing_of_a_tested_period_site_or_group_is_trained_on(seed, moments, sites, wandering):
    units = made_units(seed, moments, sites, wandering)
    plan = plan_of(units, seed)
    assert {scheme_of(name) for name in plan} == {None, "forward", "by_site"}
    for name, column in plan.items():
        train, test = (column >= 0).to_numpy(), (column == TEST).to_numpy()
        assert not set(GROUPS[train]) & set(GROUPS[test])
        if scheme_of(name) == "forward":
            assert units.time[train].max() < units.time[test].min()
        if scheme_of(name) == "by_site":
            assert not set(units.sites[train]) & set(units.sites[test])


def test_the_usual_folds_are_the_same_with_and_without_the_estimates():
    plain = plan_of(made_units(0), shift_estimates=False)
    assert plain.shape[1] == 6 and plain.equals(plan_of(made_units(0))[plain.columns])


def test_as_the_scheme_time_and_site_shape_the_inner_folds_too():
    units = made_units(0)
    by_site, forward = (plan_of(units, scheme=scheme)[FINAL] for scheme in ("by_site", "forward"))
    assert by_site.nunique() == 3 and (by_site.groupby(units.sites).nunique() == 1).all()
    splits = list(Sample(GROUPS, units.labels, forward.to_numpy(), np.zeros(1), forward=True).splits())
    assert len(splits) == 3 and all(units.time[train].max() < units.time[test].min() for train, test in splits)


@pytest.mark.parametrize(("time", "cause"), [(None, "names as its `time`"), (np.ones(len(GROUPS)), "no split by time")])
def test_a_scheme_without_its_column_is_refused(time, cause):
    with pytest.raises(DataError, match=cause):
        plan_of(Units(made_units(0).labels, GROUPS, ["a", "b"], time), scheme="forward")


@given(st.lists(st.sampled_from([1.0, 2.0, 3.0, np.nan]), min_size=1))
def test_periods_follow_the_time_and_two_moments_are_enough(moments):
    time = np.array(moments)
    periods, dated = periods_of(time, np.array([0.4, 0.7])), ~np.isnan(time)
    assert (periods[~dated] == -1).all() and (np.diff(periods[dated][np.argsort(time[dated])]) >= 0).all()
    assert (periods.max() > 0) == (len(set(time[dated])) > 1)


@pytest.mark.parametrize(("same", "shared", "expected"), [(True, 100, True), (False, 100, False), (False, 45, True)])
def test_two_numberings_are_told_from_returning_subjects(same, shared, expected):
    random, tested = np.random.default_rng(0), np.arange(600) >= 300
    groups = np.repeat(np.r_[np.arange(100), np.arange(100) + 100 - shared], 3)
    traits = random.normal(size=(400, 4))[groups if same else groups + 200 * tested]
    values = pd.DataFrame(traits + random.normal(size=(600, 4))).assign(constant=1.0, ward=pd.Categorical(["a"] * 600))
    assert same_subjects(values, groups, tested) == expected


@pytest.mark.parametrize(("travelling", "subjects"), [(False, 180), (True, 60)])
def test_an_id_at_two_sites_is_one_subject_only_if_its_rows_are_alike(travelling, subjects):
    site, number = np.divmod(np.arange(360) // 2, 60)
    values = np.random.default_rng(0).normal(size=(180, 3))[number + 60 * site * (not travelling)]
    rows = pd.DataFrame({"label": np.arange(360) % 2, "site": site})
    grouping = Grouping(number, "named")
    found = within_sites(Ingested(None, pd.DataFrame(values), rows), grouping) or grouping
    assert len(set(found.codes)) == subjects
