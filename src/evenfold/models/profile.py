"""A summary of the training rows: enough to warn, to fill a form and to explain, without keeping any row."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from .encoding import Columns, Encoder, columns_of

REFERENCE_ROWS = 10
FEWEST_ROWS_IN_A_SUMMARY = 5
SAMPLE = 2000


@dataclass(frozen=True)
class Profile:
    quantiles: dict[str, np.ndarray]
    """The 0th to 100th percentile of each numeric column; NaN where it was always empty."""
    seen: dict[str, frozenset[int]]
    """Checksums of each category's levels, since a rare level may be a name."""
    examples: dict[str, dict[str, Any]]
    """A made-up row for each class: its medians and commonest levels."""
    reference: np.ndarray
    """Encoded centres of clusters of rows, against which a prediction is explained."""
    reference_weights: np.ndarray

    @classmethod
    def fit(cls, features: pd.DataFrame, y: np.ndarray, classes: list[str], encoder: Encoder) -> Self:
        numbers = features.drop(columns=list(encoder.codes))
        percentiles = numbers.quantile(np.linspace(0, 1, 101), interpolation="nearest")
        seen = {name: frozenset(map(_checksum, features[name].dropna().unique())) for name in encoder.codes}
        examples = {name: _typical(features[y == label], encoder) for label, name in enumerate(classes)}
        sample = features.sample(min(SAMPLE, len(features)), random_state=0)
        reference, weights = _cluster_centres(encoder.encode(columns_of(sample)), encoder.levels)
        return cls({name: percentiles[name].to_numpy() for name in numbers}, seen, examples, reference, weights)

    @cached_property
    def _ranges(self) -> np.ndarray:
        """As two rows of a matrix, so that all ranges are checked at once."""
        return np.array([q[[0, -1]] for q in self.quantiles.values()]).reshape(-1, 2).T

    def warnings(self, columns: Columns) -> dict[int, list[str]]:
        """For the rows that have any: missing values, values outside the training range, unseen categories."""
        found: dict[int, list[str]] = {}
        names, (low, high) = list(self.quantiles), self._ranges
        values = np.array([columns[name] for name in names]).T
        # A column that was always empty has NaN for bounds and tells the model nothing, so it never warns.
        odd = (values < low) | (values > high) | (np.isnan(values) & ~np.isnan(low))
        for row, at in zip(*np.nonzero(odd), strict=True) if odd.any() else ():
            outside = f"{values[row, at]:g} is outside the training range {low[at]:g} to {high[at]:g}"
            found.setdefault(row, []).append(f"{names[at]}: {'missing' if np.isnan(values[row, at]) else outside}")
        for name, levels in self.seen.items():
            unknown = {level for level in set(columns[name]) if level is None or _checksum(level) not in levels}
            for row, level in enumerate(columns[name]) if unknown else ():
                if level in unknown:
                    unseen = f"'{level}' was not seen in training"
                    found.setdefault(row, []).append(f"{name}: {'missing' if level is None else unseen}")
        return found


def _checksum(level: str) -> int:
    return zlib.crc32(level.casefold().encode(errors="replace"))


def _typical(rows: pd.DataFrame, encoder: Encoder) -> dict[str, Any]:
    typical: dict[str, Any] = {}
    for name, column in rows.items():
        # A rare level may be somebody's name.
        present = (column[column.isin(encoder.codes[name])] if name in encoder.codes else column).dropna()
        if present.empty:
            typical[str(name)] = None
        elif pd.api.types.is_numeric_dtype(present):
            typical[str(name)] = float(present.quantile(0.5, interpolation="lower"))
        else:
            typical[str(name)] = str(present.mode().iloc[0])
    return typical


def _cluster_centres(X: np.ndarray, cardinalities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.cluster import KMeans

    sample = pd.DataFrame(X)
    ranks = sample.rank(pct=True).fillna(0.5)
    count = int(np.clip(len(ranks.drop_duplicates()) // (4 * FEWEST_ROWS_IN_A_SUMMARY), 1, REFERENCE_ROWS))
    clusters = KMeans(count, n_init=1, random_state=0).fit_predict(ranks.to_numpy())
    centres, sizes = sample.groupby(clusters).median().to_numpy(copy=True), np.bincount(clusters)
    for column in np.flatnonzero(cardinalities):
        codes = sample[column].to_numpy(int)
        centres[:, column] = [np.bincount(codes[clusters == cluster]).argmax() for cluster in range(count)]
    # The centre of a very small cluster would be somebody's row.
    large = sizes >= min(FEWEST_ROWS_IN_A_SUMMARY, sizes.max())
    return centres[large], sizes[large] / sizes[large].sum()
