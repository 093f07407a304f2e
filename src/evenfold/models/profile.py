"""A summary of the training rows: enough to warn, to fill a form and to explain, without keeping any row."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from .encoding import Columns, Encoder, columns_of
from .summaries import cluster_centres

REFERENCE_ROWS, ROWS_IN_A_CLUSTER = 10, 20
SAMPLE = 2000


@dataclass(frozen=True)
class Profile:
    quantiles: dict[str, np.ndarray]
    """The 0th to 100th percentile of each numeric column; NaN where it was always empty."""
    seen: dict[str, frozenset[int]]
    """Checksums of each category's levels, since a rare level may be a name."""
    examples: dict[str, dict[str, Any]]
    """A made-up row for each class: its central values and commonest levels."""
    reference: np.ndarray
    """Encoded centres of clusters of rows, against which a prediction is explained."""
    reference_weights: np.ndarray

    @classmethod
    def fit(cls, features: pd.DataFrame, y: np.ndarray, classes: list[str], encoder: Encoder) -> Self:
        numbers = features.drop(columns=list(encoder.codes))
        percentiles = numbers.quantile(np.linspace(0, 1, 101), interpolation="nearest")
        seen = {name: frozenset(map(_checksum, features[name].dropna().unique())) for name in encoder.codes}
        examples = {
            name: _example(features[y == label][:SAMPLE], features, encoder) for label, name in enumerate(classes)
        }
        sample = features.sample(min(SAMPLE, len(features)), random_state=0)
        numeric = np.array([name not in encoder.codes for name in encoder.inputs])
        reference, weights = cluster_centres(
            encoder.encode(columns_of(sample)), numeric, REFERENCE_ROWS, ROWS_IN_A_CLUSTER
        )
        return cls({name: percentiles[name].to_numpy() for name in numbers}, seen, examples, reference, weights)

    @cached_property
    def _ranges(self) -> np.ndarray:
        """As two rows of a matrix, so that all ranges are checked at once."""
        return np.array([q[[0, -1]] for q in self.quantiles.values()]).reshape(-1, 2).T

    def has_seen(self, name: str, level: str | None) -> bool:
        return level is not None and _checksum(level) in self.seen[name]

    def oddities(self, columns: Columns) -> dict[int, dict[str, str]]:
        """By row and column: missing values, values outside the training range, unseen categories."""
        found: dict[int, dict[str, str]] = {}
        names, (low, high) = list(self.quantiles), self._ranges
        values = np.array([columns[name] for name in names]).T
        # A column that was always empty has NaN for bounds and tells the model nothing, so it never warns.
        odd = (values < low) | (values > high) | (np.isnan(values) & ~np.isnan(low))
        for row, at in zip(*np.nonzero(odd), strict=True) if odd.any() else ():
            outside = f"{values[row, at]:g} is outside the training range {low[at]:g} to {high[at]:g}"
            found.setdefault(row, {})[names[at]] = "missing" if np.isnan(values[row, at]) else outside
        for name in self.seen:
            unknown = {level for level in set(columns[name]) if not self.has_seen(name, level)}
            for row, level in enumerate(columns[name]) if unknown else ():
                if level in unknown:
                    unseen = f"'{level}' was not seen in training"
                    found.setdefault(row, {})[name] = "missing" if level is None else unseen
        return found


def _checksum(level: str) -> int:
    return zlib.crc32(level.casefold().encode(errors="replace"))


def _example(rows: pd.DataFrame, everyone: pd.DataFrame, encoder: Encoder) -> dict[str, Any]:
    """Means of the class's central half. Unlike medians, they keep a relation such as `Width = Max - Min`."""
    ranks = rows.drop(columns=list(encoder.codes)).rank(pct=True)
    spread = (ranks - 0.5).abs().sum(axis=1)
    central, example = rows[spread <= spread.median()], dict[str, Any]()
    for name, column in central.items():
        if name in encoder.codes:
            common = column[column.isin(encoder.codes[name])].dropna()  # a rare level may be somebody's name
            example[str(name)] = None if common.empty else str(common.mode().iloc[0])
        elif np.isnan(mean := column.mean()):
            example[str(name)] = None
        else:  # a value that occurs, and so has the column's own precision
            values = everyone[name].to_numpy(float)
            example[str(name)] = float(values[np.nanargmin(np.abs(values - mean))])
    return example
