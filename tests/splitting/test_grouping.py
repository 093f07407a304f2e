import numpy as np
import pandas as pd
import pytest

from evenfold.readers.contracts import load_contract
from evenfold.readers.table import read_table
from evenfold.splitting.grouping import group_rows


def subjects(count=150, rows=10):
    random = np.random.default_rng(0)
    subject = np.repeat(np.arange(count), rows)
    features = pd.DataFrame(random.normal(size=(count, 8))[subject] + random.normal(0, 0.3, (len(subject), 8)))
    return features, subject % 2, subject


@pytest.mark.parametrize(("count", "rows"), [(150, 10), (20, 50), (40, 3), (12, 200)])
def test_blocks_keep_subjects_whole(count, rows):
    features, labels, subject = subjects(count, rows)
    grouping = group_rows(features, labels)
    assert grouping.kind == "runs"
    assert (pd.Series(grouping.codes).groupby(subject).nunique() == 1).mean() > 0.9


@pytest.mark.parametrize("sort", [False, True])
def test_independent_rows_stay_apart_even_when_sorted_by_class(sort):
    random = np.random.default_rng(0)
    labels = np.sort(random.integers(3, size=900)) if sort else random.integers(3, size=900)
    features = pd.DataFrame(random.normal(size=(900, 6)) + 3 * labels[:, None])
    assert len(set(group_rows(features, labels).codes)) == 900


def test_sorting_by_a_column_is_no_sign_of_subjects():
    random = np.random.default_rng(0)
    features = pd.DataFrame(random.normal(size=(900, 2))).sort_values(0)
    assert group_rows(features, random.integers(2, size=900)).kind == "copies"


def test_copies_join_their_original_without_chaining_the_blocks():
    features, labels, _ = subjects()
    rows = np.append(np.arange(len(labels)), np.random.default_rng(0).integers(len(labels), size=2000))
    codes = group_rows(features.iloc[rows], labels[rows]).codes
    assert (codes == group_rows(features, labels).codes[rows]).all()


def test_shuffled_rows_that_are_known_to_have_subjects_stay_with_their_like():
    features, labels, subject = subjects()
    order = np.random.default_rng(0).permutation(len(labels))
    features = (
        features.rename(columns=str).assign(ward=pd.Categorical(np.array(["a", "b", None])[subject % 3])).iloc[order]
    )
    grouping = group_rows(features, labels[order], expected=True)
    assert grouping.kind == "alike"
    assert (pd.Series(grouping.codes).groupby(subject[order]).nunique() == 1).mean() > 0.8


def test_a_small_class_is_not_joined_into_too_few_groups():
    random, labels = np.random.default_rng(0), np.random.default_rng(0).permutation(400) < 20
    features = pd.DataFrame(random.normal(size=(400, 4)) + 5 * labels[:, None])
    assert len(set(group_rows(features, labels.astype(int), expected=True).codes[labels])) >= 15


def test_the_user_can_state_that_rows_are_independent_but_named_groups_still_count():
    features, labels, subject = subjects()
    assert len(set(group_rows(features, labels, independent=True).codes)) == len(labels)
    assert (group_rows(features, labels, subject, independent=True).codes == subject).all()


def test_the_real_table_without_file_names_gets_blocks(shared):
    table = read_table(shared / "ctg/forms/kaggle_fetal_health.csv", load_contract("ctg"))
    assert 20 <= group_rows(table.features, table.label.cat.codes.to_numpy()).block_length <= 80


def test_a_table_sorted_by_class_leaves_each_class_enough_blocks():
    grid = pd.DataFrame(np.indices((6,) * 5).reshape(5, -1).T, dtype=float)
    labels = np.minimum(grid.sum(axis=1).to_numpy(int) - 3, 17).clip(0)
    order = np.argsort(labels, kind="stable")
    grouping = group_rows(grid.iloc[order], labels[order])
    assert grouping.block_length > np.bincount(labels).min() / 2
    assert pd.Series(grouping.codes).groupby(labels[order]).nunique().min() >= 5


def test_subjects_stay_whole_in_a_table_sorted_by_class():
    features, _, subject = subjects()
    labels = (subject >= 144).astype(int)
    codes = pd.Series(group_rows(features, labels).codes)
    assert codes[labels == 1].nunique() == 5 and (codes.groupby(subject).nunique() == 1).all()


def kept_whole(features, labels, subject):
    order = np.random.default_rng(1).permutation(len(labels))
    codes = group_rows(features.iloc[order], labels[order]).codes
    return (pd.Series(codes).groupby(subject[order]).nunique() == 1).mean()


@pytest.mark.parametrize(("count", "rows"), [(150, 10), (20, 50), (300, 2)])
def test_shuffled_subjects_are_found_unasked(count, rows):
    assert kept_whole(*subjects(count, rows)) > 0.8


def test_visits_that_share_only_an_age_a_height_and_a_sex_stay_together():
    random, subject = np.random.default_rng(0), np.repeat(np.arange(120), 5)
    fixed = random.integers([20, 150, 0], [90, 195, 2], (120, 3))[subject]
    features = pd.DataFrame(np.hstack([fixed, random.normal(size=(600, 4))]))
    assert kept_whole(features, random.integers(2, size=120)[subject], subject) == 1


def test_noisy_copies_at_the_end_of_an_ordered_table_join_their_sources():
    features, labels, _ = subjects()
    rows = np.append(np.arange(1500), np.flatnonzero(labels))
    noise = np.random.default_rng(0).normal(0, 0.02, (len(rows), 8))
    codes = group_rows(features.iloc[rows] + noise, labels[rows]).codes
    assert (codes == codes[rows])[1500:].mean() > 0.95


def test_a_label_that_follows_a_coarse_measurement_is_no_sign_of_subjects():
    features = pd.DataFrame(np.random.default_rng(0).lognormal(size=(3000, 4)).round(1))
    assert group_rows(features, (features[0] > 3).to_numpy(int)).kind == "copies"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("written", ["as text", "as text, with its chapter", "as a number"])
def test_a_diagnosis_that_tells_the_label_is_no_subject(seed, written):
    random = np.random.default_rng(seed)
    codes = random.integers(100, size=3000)
    labels = (random.random(3000) < np.where(random.random(100) < 0.2, 0.9, 0.02)[codes]).astype(int)
    features = pd.DataFrame(random.normal(size=(3000, 4))).add_prefix("x")
    features["diagnosis"] = codes * 1.0 if written == "as a number" else pd.Categorical(codes.astype(str))
    if "chapter" in written:
        features["chapter"] = pd.Categorical((codes // 10).astype(str))
    assert group_rows(features, labels).kind == "copies"
