import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from support import Folder

from evenfold.project import Project
from evenfold.splitting.grouping import with_their_copies
from evenfold.splitting.synthetic import interpolated
from evenfold.stages.outputs import Ingested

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
    rare = np.flatnonzero(labels)
    features = pd.concat([ends, ends.iloc[rare] + 0.1001, ends.iloc[rare] + 0.3003], ignore_index=True)
    subjects = np.r_[:ROWS, rare, rare]
    assert not interpolated(features, labels[subjects], subjects).any()
    assert interpolated(features, labels[subjects], np.arange(len(subjects))).any()


@pytest.mark.parametrize(("columns", "decimals", "expected"), [(8, 2, 100), (2, 0, 0)])
def test_copies_under_new_ids_join_their_sources_unless_chance_would_make_them(columns, decimals, expected):
    features = table(columns, decimals)[0].iloc[np.r_[:ROWS, :100]]
    groups = with_their_copies(features, np.arange(len(features)))
    assert (len(set(groups[:ROWS])), np.sum(groups[ROWS:] == groups[:100])) == (ROWS, expected)


def test_rows_that_share_only_their_gaps_are_no_copies():
    features = table(20, 2)[0].reindex(range(ROWS + 3))
    assert len(set(with_their_copies(features, np.arange(len(features))))) == len(features)


def test_gaps_in_a_few_rows_do_not_hide_the_made_ones():
    features, labels = SMOTE(random_state=0).fit_resample(*table(6, 2))
    features.iloc[0, :4] = np.nan
    made = interpolated(features, labels, np.arange(len(labels)))
    assert made[ROWS:].mean() > 0.97 and not made[:ROWS].any()


def test_real_rows_with_an_imputed_cell_stay_in_an_oversampled_table():
    real, labels = table(6, 2)
    real.loc[(labels == 1) & (real.index % 2 == 0), 2] = 0.0123456789
    features, labels = SMOTE(random_state=0).fit_resample(real, labels)
    made = interpolated(features, labels, np.arange(len(labels)))
    assert made[ROWS:].mean() > 0.9 and not made[:ROWS].any()


@pytest.mark.parametrize("lined_up", ["all classes", "the rare class", "the common class"])
def test_real_rows_that_line_up_stay(lined_up):
    """Doses that follow the weight at one of a few rates."""
    random, (features, labels) = np.random.default_rng(1), table(4, 9)
    doses = random.normal(size=(ROWS, 1)) * random.normal(size=(4, 4))[random.integers(4, size=ROWS)]
    rows = {"all classes": labels >= 0, "the rare class": labels == 1, "the common class": labels == 0}[lined_up]
    features[rows] = doses[rows]
    assert not interpolated(features, labels, np.arange(ROWS)).any()


@pytest.mark.parametrize("independent", [False, True])
def test_ingest_leaves_made_rows_out_unless_told_that_rows_are_independent(tmp_path, independent):
    features, labels = SMOTE(random_state=0).fit_resample(*table(6, 2))
    features.add_prefix("x").assign(y=labels).to_csv(tmp_path / "made.csv", index=False)
    Folder(tmp_path).evenfold("init", "made", "--data", "made.csv", "--target", "y")
    project = Folder(tmp_path / "made").set({"split.independent_rows": independent, "evaluate.subgroups": ["x0"]})
    assert ("as oversampling makes them" in project.stage("ingest")) != independent
    assert ("as oversampling makes them" in project.stage("ingest")) != independent  # now from its memo
    kept = Ingested.load(Project(project.path, project.path))
    assert len(kept.labels) == (len(labels) if independent else ROWS)
    assert pd.read_parquet(project.path / "work/account/subgroups.parquet")["x0"].equals(kept.features["x0"])
