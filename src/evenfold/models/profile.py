"""A summary of the training rows: enough to warn, to fill a form and to explain, without keeping any row."""

import zlib
from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data.letter_case import loosely
from .encoding import Columns, Encoder, columns_of
from .summaries import cluster_centres

REFERENCE_ROWS, ROWS_IN_A_CLUSTER = 10, 20
SAMPLE, EXAMPLE_ROWS = 2000, 200


@dataclass(frozen=True)
class Profile:
    quantiles: dict[str, np.ndarray]
    """The 0th to 100th percentile of each numeric column; NaN where it was always empty."""
    seen: dict[str, frozenset[int]]
    """Checksums of each category's levels, since a rare level may be a name."""
    examples: dict[str, dict[str, Any]]
    """A made-up row for each class: the means and commonest levels of the half of it that the model is surest of."""
    reference: np.ndarray
    """Encoded centres of clusters of rows, against which a prediction is explained."""
    reference_weights: np.ndarray

    @classmethod
    def fit(
        cls,
        features: pd.DataFrame,
        y: np.ndarray,
        classes: list[str],
        encoder: Encoder,
        risks: Callable[[np.ndarray], np.ndarray],
    ) -> Self:
        numbers = features.drop(columns=list(encoder.codes))
        percentiles = numbers.quantile(np.linspace(0, 1, 101), interpolation="nearest")
        seen = {
            name: frozenset(_checksum(loosely(level)) for level in features[name].dropna().unique())
            for name in encoder.codes
        }
        examples, first = {}, columns_of(features[:SAMPLE])
        for label, name in enumerate(classes):
            rows = columns_of(features.iloc[np.flatnonzero(y == label)[:EXAMPLE_ROWS]])
            own = risks(encoder.extend(encoder.encode(rows)))[:, label]
            surest = own >= np.median(own)
            examples[name] = {
                column: _commonest(cells[surest], encoder.codes[column])
                if column in encoder.codes
                else _nearest_to_mean(cells[surest], np.append(cells, first[column]))
                for column, cells in rows.items()
            }
        sample = features.sample(min(SAMPLE, len(features)), random_state=0)
        numeric = np.array([name not in encoder.codes for name in encoder.inputs])
        reference, weights = cluster_centres(
            encoder.encode(columns_of(sample)), numeric, REFERENCE_ROWS, ROWS_IN_A_CLUSTER
        )
        return cls(columns_of(percentiles), seen, examples, reference, weights)

    @cached_property
    def _ranges(self) -> np.ndarray:
        """As two rows of a matrix, so that all ranges are checked at once."""
        return np.array([q[[0, -1]] for q in self.quantiles.values()]).reshape(-1, 2).T

    def has_seen(self, name: str, level: str | None) -> bool:
        # An estimator that 0.2.0 pickled set only letter case aside.
        return level is not None and any(_checksum(form(level)) in self.seen[name] for form in (loosely, str.casefold))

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
    return zlib.crc32(level.encode(errors="replace"))


def _commonest(levels: np.ndarray, common: Container[str | None]) -> str | None:
    """A rare level may be somebody's name."""
    counts = Counter(level for level in levels if level is not None and level in common)
    return max(sorted(counts), key=counts.__getitem__, default=None)


def _nearest_to_mean(values: np.ndarray, occurring: np.ndarray) -> float | None:
    """Means, unlike medians, keep a relation such as `Width = Max - Min`.

    A real value has the right precision. One with many digits is a single subject's, so it loses most of them.
    """
    values, occurring = values[~np.isnan(values)], occurring[~np.isnan(occurring)]
    if not len(values):
        return None
    nearest, width = float(occurring[np.abs(occurring - values.mean()).argmin()]), np.ptp(occurring)
    rounded = round(nearest, max(0, 3 - int(np.ceil(np.log10(width))))) if 0 < width < np.inf else nearest
    return rounded if occurring.min() <= rounded <= occurring.max() else nearest
