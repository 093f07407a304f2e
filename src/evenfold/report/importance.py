"""Which columns the models lean on. Each outer model is asked about rows that it never saw."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ..evaluation.scored import Scored
from ..models.encoding import columns_of
from ..models.explain import shapley_values
from ..models.member import Member
from ..models.predictor import Predictor
from ..models.preparation import Cleaning, Expansion, Screening, relevance_of
from ..models.resampling import balancing_weights, thin_large_classes

# The permutations' cost goes with rows times columns times classes. Each class gets an equal share of the rows.
PERMUTATION_WORK, FEWEST_PERMUTED, EXPLAINED_ROWS = 54_000, 200, 60
MOST_PERMUTED_COLUMNS, MOST_EXPLAINED_COLUMNS = 100, 24
CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Importance:
    """Each series is indexed by column, largest first."""

    permutation: pd.Series
    """The rise in class-balanced log loss when the column takes another row's value.

    In a wide table, only the columns that lead by the trees' gain or by their own relevance are permuted. The rest
    come last, as NaN.
    """
    shap: pd.Series
    """The mean size of the column's contribution to the true class's probability."""
    trees: pd.Series
    """The share of the trees' gain, derived features included. Empty if no member has trees."""
    models: int
    permuted_rows: int
    explained_rows: int

    @classmethod
    def measure(cls, scored: Scored, features: pd.DataFrame, models: Mapping[str, Predictor]) -> Self:
        sets = {name: lines for name, lines in scored.sets.items() if name in models}
        names, random = models[next(iter(sets))].encoder.inputs, np.random.default_rng(scored.seed)

        def sample(size: int) -> list[tuple[Predictor, np.ndarray]]:
            lines = np.concatenate(list(sets.values()))
            lines = lines[thin_large_classes(scored.labels[lines], max(size, len(scored.classes)), scored.seed)]
            parts = [(models[name], scored.rows[lines[np.isin(lines, own)]]) for name, own in sets.items()]
            return [(model, rows) for model, rows in parts if len(rows)]

        def inputs(model: Predictor, rows: np.ndarray) -> np.ndarray:
            return model.encoder.encode(columns_of(features.iloc[rows]))

        labels, rises = scored.table_labels, []
        permuted = sample(max(PERMUTATION_WORK // (len(names) * len(scored.classes)), FEWEST_PERMUTED))
        gains = pd.concat([tree_gains(models[name]) for name in sets], axis=1).sum(axis=1)
        used, first = gains[names].where(gains > 0).to_numpy(), permuted[0][0]
        sampled = np.concatenate([rows for _, rows in permuted])
        relevance = relevance_of(inputs(first, sampled), labels[sampled], first.encoder.cardinalities[: len(names)])
        tried, permutation = _leading(relevance, used, MOST_PERMUTED_COLUMNS), np.full(len(names), np.nan)
        for model, rows in permuted:
            # The donors come from the whole table: a test fold of one group would have little to swap.
            donors = random.integers(len(features), size=len(rows))
            rises.append(loss_rises(model, inputs(model, rows), labels[rows], inputs(model, donors), tried))
        permutation[tried] = _class_mean(rises, [labels[rows] for _, rows in permuted])

        leading, explained = _leading(permutation, used, MOST_EXPLAINED_COLUMNS), sample(EXPLAINED_ROWS)
        sizes = [np.abs(contributions(model, inputs(model, rows), labels[rows], leading)) for model, rows in explained]
        shap = _class_mean(sizes, [labels[rows] for _, rows in explained])

        found = pd.Series(permutation, names), pd.Series(shap, pd.Index(names)[leading]), gains[gains > 0] / gains.sum()
        by_permutation, by_shap, by_trees = (series.sort_values(ascending=False, kind="stable") for series in found)
        return cls(by_permutation, by_shap, by_trees, len(sets), sum(map(len, rises)), sum(map(len, sizes)))


def _leading(one: np.ndarray, other: np.ndarray, count: int) -> np.ndarray:
    """The columns that rank highest by either measure."""
    return np.argsort(pd.DataFrame({0: one, 1: other}).rank(ascending=False).min(axis=1).to_numpy())[:count]


def loss_rises(
    model: Predictor, X: np.ndarray, y: np.ndarray, donors: np.ndarray, columns: np.ndarray | None = None
) -> np.ndarray:
    """Row by column (all, by default): how much the log loss under equal priors rises when that cell is the donor's."""

    def losses(stack: np.ndarray) -> np.ndarray:
        odds = model.risks(stack.reshape(-1, X.shape[1])).reshape(len(stack), len(X), -1) / model.ensemble.prior
        return -np.log((odds[:, np.arange(len(X)), y] / odds.sum(axis=2)).clip(1e-12))

    columns = np.arange(X.shape[1]) if columns is None else columns
    batches = np.array_split(columns, min(len(columns), 1 + X.size * len(columns) // CELLS_AT_ONCE))
    swapped = [losses(np.where((batch[:, None] == np.arange(X.shape[1]))[:, None], donors, X)) for batch in batches]
    return (np.concatenate(swapped) - losses(X[None])).T


def contributions(model: Predictor, X: np.ndarray, y: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """SHAP values of `columns` for each row's own class. The other columns act as one, which caps the cost."""
    reference, width = model.profile.reference, X.shape[1]
    player = np.full(width, len(columns))
    player[columns] = np.arange(len(columns))
    # The estimator walks over row numbers instead of values: each player names the row to take its cells from.
    starts = np.tile(np.arange(len(reference))[:, None], player.max() + 1)
    end = np.full(player.max() + 1, len(reference))

    def explain(row: np.ndarray) -> np.ndarray:
        cells = np.vstack([reference, row])

        def risks(sources: np.ndarray) -> np.ndarray:
            return model.risks(cells[sources[:, player], np.arange(width)])

        return shapley_values(risks, end, starts, model.profile.reference_weights, evaluations=0)[1]

    return np.array([explain(row)[: len(columns), label] for row, label in zip(X, y, strict=True)])


def tree_gains(model: Predictor) -> pd.Series:
    """Each member that has trees hands out its weight in the ensemble."""
    members, names = model.ensemble.members, model.encoder.names
    weights, total = getattr(model.ensemble.combiner, "weights", np.ones(len(members))), np.zeros(len(names))
    for (member, _), weight in zip(members, weights, strict=True):
        estimator = member.estimator
        own = estimator.importances() if hasattr(estimator, "importances") else None
        gains = np.asarray(getattr(estimator, "feature_importances_", []) if own is None else own, float)
        if gains.sum() > 0:
            total += weight * before_preparation(member, gains / gains.sum(), len(names))
    return pd.Series(total, names)


def before_preparation(member: Member, shares: np.ndarray, width: int) -> np.ndarray:
    """Hand each prepared column's share back to the column it came from, or half to each of a product's two."""
    owners = np.tile(np.arange(width), (2, 1))
    for step in member.steps:
        if isinstance(step, Screening):
            owners = owners[:, step.kept]
        elif isinstance(step, Cleaning):
            owners = np.hstack([owners, owners[:, step.gappy]])
        elif isinstance(step, Expansion):
            products = [owners[0][np.array(step.pairs)]] if step.pairs else []
            owners = np.hstack([owners[:, step.numbers], owners[:, step.hot_columns], *products])
            owners = owners if step.kept is None else owners[:, step.kept]
    return np.bincount(owners.ravel(), np.tile(shares / 2, 2), width)


def _class_mean(values: list[np.ndarray], labels: list[np.ndarray]) -> np.ndarray:
    return np.average(np.concatenate(values), axis=0, weights=balancing_weights(np.concatenate(labels)))
