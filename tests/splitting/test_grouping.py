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
