"""What a split by row would have claimed: one cheap fixed model, cross-validated by row and by group."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.contract import Contract
from ..errors import DataError
from ..evaluation.comparisons import difference
from ..evaluation.intervals import Bootstrap, Estimate
from ..models.encoding import Encoder, columns_of
from ..models.member import Recipe, fit_member
from ..models.resampling import thin_large_classes
from ..splitting.folds import Units, stratified_folds

FOLDS = 4
MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 4_000, 600, 200_000
FEWEST_GROUPS_IN_A_CLASS = 3 * FOLDS
# A few huge groups are thinned after all, once they are this many times too large.
MOST_EXCESS = 5
MODEL = {"trees": 30, "learning_rate": 0.2, "num_leaves": 12, "max_bin": 63}
COLUMNS_IN_A_TREE = 15


@dataclass(frozen=True)
class RowSplit:
    by_row: Estimate
    by_group: Estimate
    gap: Estimate
    rows: int
    folds: int


def split_both_ways(
    contract: Contract, features: pd.DataFrame, units: Units, trained: np.ndarray, seed: int
) -> RowSplit | None:
    """Of the `trained` rows. None where no group has two rows, or the groups are too few to deal."""
    budget = int(np.clip(MOST_CELLS // features.shape[1], FEWEST_ROWS, MOST_ROWS))
    rows = trained[whole_groups(units.take(trained), budget, seed)]
    rows = rows[thin_large_classes(units.labels[rows], MOST_EXCESS * budget, seed)]
    grouped, sample = units.take(rows), features.iloc[rows]
    count = min(FOLDS, int(grouped.groups_in_class().min()))
    if count < 2 or grouped.groups.max() + 1 == len(rows):
        return None
    apart, random = Units(grouped.labels, np.arange(len(rows)), units.classes), np.random.default_rng(seed)
    try:
        plans = [stratified_folds(each, count, random, "folds") for each in (apart, grouped)]
    except DataError:
        return None
    # The encoder only numbers the categories, and never sees a label.
    encoder = Encoder.fit(contract, sample)
    X = encoder.extend(encoder.encode(columns_of(sample)))
    by_row, by_group = (_out_of_fold(X, grouped.labels, encoder.cardinalities, folds, seed) for folds in plans)
    bootstrap = Bootstrap(grouped.labels, grouped.groups, len(units.classes), seed=seed)
    scores = bootstrap.balanced_accuracy(by_row), bootstrap.balanced_accuracy(by_group)
    return RowSplit(*scores, difference(bootstrap, by_row, by_group), len(rows), count)


def whole_groups(units: Units, most_rows: int, seed: int) -> np.ndarray:
    """The rows of random groups, about `most_rows` of them, with an equal allowance for each class."""
    if len(units.labels) <= most_rows:
        return np.arange(len(units.labels))
    sizes, width = np.bincount(units.groups), len(units.classes)
    turn, chosen = np.random.default_rng(seed).permutation(len(sizes)), np.zeros(len(sizes), bool)
    for label in range(width):
        own = np.unique(units.groups[units.labels == label])
        own = own[np.argsort(turn[own])]
        chosen[own[: max(np.searchsorted(sizes[own].cumsum(), most_rows / width), FEWEST_GROUPS_IN_A_CLASS)]] = True
    return np.flatnonzero(chosen[units.groups])


def _out_of_fold(X: np.ndarray, y: np.ndarray, cardinalities: np.ndarray, folds: np.ndarray, seed: int) -> np.ndarray:
    recipe = Recipe("lightgbm", MODEL | {"colsample_bytree": min(0.5, COLUMNS_IN_A_TREE / X.shape[1])}, "weights")
    predictions = np.zeros(len(y), int)
    for test in (folds == fold for fold in np.unique(folds)):
        predictions[test] = fit_member(recipe, X[~test], y[~test], cardinalities, seed).log_odds(X[test]).argmax(axis=1)
    return predictions
