import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.stats import binom

from evenfold.evaluation.intervals import Bootstrap, balanced_accuracy_interval

STUDIES = 400


def grouped_study(random, groups, recalls, likeness, unevenness):
    """Each group has its own chance of being right, whose mean over the class is the known truth."""
    of_group, spread = np.repeat(np.arange(len(groups)), groups), 1 / likeness - 1
    sizes = np.ceil(random.lognormal(1.5 if unevenness else 0, unevenness, len(of_group))).astype(int)
    recall, group = np.array(recalls)[of_group], np.repeat(np.arange(len(of_group)), sizes)
    right = random.random(len(group)) < random.beta(spread * recall, spread * (1 - recall))[group]
    labels = of_group[group]
    return labels, np.where(right, labels, (labels + 1) % len(groups)), group


@pytest.mark.parametrize(
    ("name", "groups", "recalls", "likeness", "unevenness"),
    [
        ("130, 50 and 25 groups", [130, 50, 25], [0.89, 0.89, 0.93], 0.3, 1),
        ("a class of 8 groups", [100, 8], [0.9, 0.8], 0.7, 0.8),
        ("a class of 5 rows", [100, 5], [0.9, 0.7], 0.5, 0),
        ("20 classes of 8 groups", [8] * 20, [0.85] * 20, 0.4, 0.8),
        ("a model that guesses", [60, 10], [0.5, 0.5], 0.8, 0.8),
    ],
)
def test_the_interval_covers_the_truth_about_95_times_in_100(name, groups, recalls, likeness, unevenness):
    random, covered = np.random.default_rng(0), 0
    for seed in range(STUDIES):
        study = grouped_study(random, groups, recalls, likeness, unevenness)
        _, low, high = balanced_accuracy_interval(*study, len(groups), draws=500, seed=seed)
        covered += low <= np.mean(recalls) <= high
    print(f"\n{name}: {covered / STUDIES:.1%}")
    assert 0.92 <= covered / STUDIES <= 0.99


@pytest.mark.parametrize(("right", "rows"), [(5, 5), (3, 5), (0, 5), (27, 30)])
def test_a_share_of_independent_rows_gets_the_mid_p_interval(right, rows):
    labels = np.repeat([0, 1], [200, rows])
    share = Bootstrap(labels, np.arange(len(labels)), 2, 20_000).shares(np.arange(len(labels)) < 200 + right)[1]

    def end(tail):
        return brentq(lambda p: binom.sf(right, rows, p) + binom.pmf(right, rows, p) / 2 - tail, 0, 1)

    assert share.low == pytest.approx(end(0.025) if right else 0, abs=0.015)
    assert share.high == pytest.approx(end(0.975) if right < rows else 1, abs=0.015)


def test_testing_the_same_groups_again_adds_no_certainty():
    study = grouped_study(np.random.default_rng(0), [40, 12], [0.9, 0.8], 0.5, 0.8)
    thrice = [np.tile(column, 3) for column in study]
    assert balanced_accuracy_interval(*thrice, 2) == pytest.approx(balanced_accuracy_interval(*study, 2))


def test_merging_many_groups_keeps_the_width():
    labels, predictions, groups = grouped_study(np.random.default_rng(0), [20_000, 2_000], [0.9, 0.8], 0.5, 0)
    _, low, high = balanced_accuracy_interval(labels, predictions, groups, 2)
    assert high - low == pytest.approx(1.96 * np.sqrt(0.09 / 20_000 + 0.16 / 2_000), rel=0.12)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(0, 6)), min_size=1, max_size=40))
def test_any_rows_get_an_interval_around_the_mean_recall_of_their_classes(rows):
    labels, predictions, groups = np.array(rows).T
    value, low, high = balanced_accuracy_interval(labels, predictions, groups, 4, draws=100)
    assert value == pytest.approx(np.mean([np.mean(predictions[labels == each] == each) for each in set(labels)]))
    assert 0 <= low <= value <= high <= 1
    assert low < high
