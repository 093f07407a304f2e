import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE

from evenfold.readers.contracts import load_contract
from evenfold.splitting.grouping import group_rows, with_their_copies
from evenfold.splitting.synthetic import interpolated
from evenfold.stages.outputs import Ingested
from evenfold.stages.split import real_groups

ROWS = 500


def table(columns, decimals):
    random = np.random.default_rng(0)
    return pd.DataFrame(random.normal(size=(ROWS, columns)).round(decimals)), (random.random(ROWS) < 0.15).astype(int)


@pytest.mark.parametrize(("columns", "decimals"), [(4, 1), (4, 9), (20, 2)])
def test_rows_that_smote_made_are_found_and_no_real_ones(columns, decimals):
    features, labels = SMOTE(random_state=0).fit_resample(*table(columns, decimals))
    made = interpolated(features, labels, np.arange(len(labels)))
    assert made[ROWS:].mean() > 0.97 and not made[:ROWS].any()


@pytest.mark.parametrize("decimals", [1, 9])
def test_grids_derived_and_skewed_columns_are_not_taken_for_oversampling(decimals):
    features, labels = table(3, decimals)
    for real in (features, features[[0, 1]].assign(total=features[0] + features[1]), np.exp(12 * features)):
        assert not interpolated(real, labels, np.arange(ROWS)).any()


def test_a_subjects_own_interpolated_rows_stay():
    ends, labels = table(5, 2)
    features = pd.concat([ends, ends + 0.01, ends + 0.03], ignore_index=True)
    assert not interpolated(features, np.tile(labels, 3), np.tile(np.arange(ROWS), 3)).any()
    assert interpolated(features, np.tile(labels, 3), np.arange(3 * ROWS)).any()


@pytest.mark.parametrize(("columns", "decimals", "expected"), [(8, 2, 100), (2, 0, 0)])
def test_copies_under_new_ids_join_their_sources_unless_chance_would_make_them(columns, decimals, expected):
    features = table(columns, decimals)[0].iloc[np.r_[:ROWS, :100]]
    groups = with_their_copies(features, np.arange(len(features)))
    assert (len(set(groups[:ROWS])), np.sum(groups[ROWS:] == groups[:100])) == (ROWS, expected)


def test_rows_that_share_only_their_gaps_are_no_copies():
    features = table(20, 2)[0].reindex(range(ROWS + 3))
    assert len(set(with_their_copies(features, np.arange(len(features))))) == len(features)


def test_the_groups_of_real_rows_are_as_they_were_before_oversampling():
    real, labels = table(8, 2)
    real = real.cumsum().round(2)  # so that neighbours are alike
    features, more = SMOTE(random_state=0).fit_resample(real, labels)
    grouping, made = real_groups(Ingested(load_contract("ctg"), features, pd.DataFrame({"label": more})), False)
    assert grouping.kind == "runs" and (grouping.codes[~made] == group_rows(real, labels).codes).all()
