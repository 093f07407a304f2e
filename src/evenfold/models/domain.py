"""The model's applicability domain: which rows are enough like its training rows to be assessed."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .encoding import Encoder
from .summaries import imputations, typical_values

# Training knew a gap, or a rare level, if a column had it in this share of the rows, and in this many.
KNOWN_SHARE, KNOWN_ROWS = 0.01, 5
# A value is far beyond a margin around the training range: a share of its width, or the length of its longer tail.
MARGIN_IN_WIDTHS = 0.3
# In a column that stays clear of zero, so is one this many times too small, as a fraction is for a percentage.
MAGNITUDE = 10
# A row is far at this many times the distance that 99% of the held-out rows of its predicted class stay within.
DISTANCE_ALLOWANCE = 2
MOST_COMPONENTS, RIDGE = 32, 0.05


@dataclass(frozen=True)
class Gaps:
    """Tells the gaps that training knew from those that it did not. An unseen level is a kind of gap."""

    blank_codes: np.ndarray
    """For each column, the code of an empty category; NaN where there is none."""
    rare_codes: np.ndarray
    known: np.ndarray
    """Blank and rare, by column."""
    most_blanks: float
    """More of them in one row than this is new too, even if training knew each on its own."""

    @classmethod
    def fit(cls, inputs: np.ndarray, encoder: Encoder) -> Self:
        codes = [encoder.codes.get(name) for name in encoder.inputs]
        blank = np.array([(of or {}).get(None, np.nan) for of in codes], float)
        rare = np.array([np.nan if of is None else len(of) for of in codes], float)
        masks = np.array([np.isnan(inputs) | (inputs == blank), inputs == rare])
        shares = masks.mean(axis=1)
        # A column that was mostly empty is known to be so, however few the rows.
        known = shares >= min(max(KNOWN_SHARE, KNOWN_ROWS / len(inputs)), 0.5)
        return cls(blank, rare, known, (masks[0] & known[0]).sum(axis=1).max())

    def unknown(self, inputs: np.ndarray) -> np.ndarray:
        blank, rare = np.isnan(inputs) | (inputs == self.blank_codes), inputs == self.rare_codes
        if not blank.any():
            return rare & ~self.known[1]
        usual = (blank & self.known[0]).sum(axis=1, keepdims=True) <= self.most_blanks
        return (blank & ~(self.known[0] & usual)) | (rare & ~self.known[1])


@dataclass(frozen=True)
class Mahalanobis:
    """Of the numeric columns, winsorised: it sees values that do not go together, and leaves extremes to the range."""

    columns: np.ndarray
    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    components: np.ndarray
    """The leading principal axes, each scaled by the share of its variance that is not the ridge's."""

    @classmethod
    def fit(cls, inputs: np.ndarray, numeric: np.ndarray) -> Self:
        from sklearn.utils.extmath import randomized_svd

        low, high = _quantiles(inputs, 0.005, 0.995)
        columns = np.flatnonzero(numeric & (low < high))
        low, high = low[columns], high[columns]
        values = inputs[:, columns].clip(low, high)
        mean, scale = np.nanmean(values, axis=0), np.nanstd(values, axis=0).clip(1e-100)
        if not (count := min(MOST_COMPONENTS, len(columns), len(inputs) // 10)):
            return cls(columns, low, high, mean, scale, np.zeros((len(columns), 0)))
        _, sizes, axes = randomized_svd(np.nan_to_num((values - mean) / scale), count, n_iter=2, random_state=0)
        variances = sizes**2 / len(inputs)
        return cls(columns, low, high, mean, scale, axes.T * np.sqrt(variances / (variances + RIDGE)))

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """The squared distance of each row, times the ridge."""
        z = (np.minimum(np.maximum(inputs[:, self.columns], self.low), self.high) - self.mean) / self.scale
        z[np.isnan(z)] = 0
        along = z @ self.components
        return (z * z).sum(axis=1) - (along * along).sum(axis=1)


@dataclass(frozen=True)
class Domain:
    gaps: Gaps
    typical: np.ndarray
    """Each column's median or commonest level, which stands in for an unknown gap."""
    imputations: np.ndarray
    """Made-up rows from every class. An unknown gap matters if filling it from one of them changes the class."""
    low: np.ndarray
    high: np.ndarray
    """Beyond these, a value is far from the training range."""
    distance: Mahalanobis
    farthest: np.ndarray
    """For each class."""
    excused: np.ndarray | bool = False
    """Columns whose gaps training did not know, but a recalibration did. They are imputed, and withhold no answer."""

    @classmethod
    def fit(cls, inputs: np.ndarray, y: np.ndarray, folds: np.ndarray, encoder: Encoder) -> Self:
        """How far is too far is measured on the inner folds, so that few real rows are turned away."""
        numeric = np.array([name not in encoder.codes for name in encoder.inputs])
        distances, excess = np.zeros(len(y)), np.zeros(len(y))
        for held_out in (folds == fold for fold in np.unique(folds)):
            distances[held_out] = Mahalanobis.fit(inputs[~held_out], numeric)(inputs[held_out])
            low, high, margin = _ranges(inputs[~held_out], numeric)
            beyond = np.maximum(low - inputs[held_out], inputs[held_out] - high) / margin
            excess[held_out] = np.fmax.reduce(beyond, axis=1, initial=0)
        low, high, margin = _ranges(inputs, numeric)
        # Among thousands of columns, many real rows are extreme in one.
        margin *= max(1, np.quantile(excess, 0.99, method="lower"))
        # By class, since a rare class's rows are often outliers, and must not be turned away for that.
        usual = [np.quantile(distances[y == label], 0.99) for label in np.unique(y)]
        return cls(
            Gaps.fit(inputs, encoder),
            typical_values(inputs, numeric),
            imputations(inputs, y, numeric),
            np.where(low > high / MAGNITUDE, np.maximum(low - margin, low / MAGNITUDE), low - margin),
            high + margin,
            Mahalanobis.fit(inputs, numeric),
            DISTANCE_ALLOWANCE * np.maximum(usual, np.quantile(distances, 0.995)),
        )

    def extended(self, given: np.ndarray, imputed: np.ndarray, y: np.ndarray, encoder: Encoder) -> Self:
        """To a new population, whose rows are given before and after their unknown gaps were filled."""
        new = self.fit(imputed, y, np.arange(len(y)) % 3, encoder)
        return replace(
            self,
            low=np.fmin(self.low, new.low),
            high=np.fmax(self.high, new.high),
            distance=new.distance,
            farthest=new.farthest,
            excused=np.logical_or(Gaps.fit(given, encoder).known.any(axis=0), self.excused),
        )

    def far_values(self, inputs: np.ndarray) -> np.ndarray:
        return (inputs < self.low) | (inputs > self.high)

    def far_rows(self, inputs: np.ndarray, decisions: np.ndarray) -> np.ndarray:
        return self.distance(inputs) > self.farthest[decisions]


def _ranges(inputs: np.ndarray, numeric: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's ends, and the margin beyond them; NaN for a category or an empty column."""
    low, lower, upper, high = np.where(numeric, _quantiles(inputs, 0, 0.05, 0.95, 1), np.nan)
    width = np.where(low < high, high - low, np.maximum(np.abs(low), 1))  # a constant has only its size
    return low, high, np.maximum(MARGIN_IN_WIDTHS * width, np.maximum(lower - low, high - upper))


def _quantiles(inputs: np.ndarray, *shares: float) -> np.ndarray:
    """Share by column, without the gaps. `np.nanquantile` loops over the columns."""
    ranks = np.outer(shares, (~np.isnan(inputs)).sum(axis=0) - 1).round().astype(int)
    return np.take_along_axis(np.sort(inputs, axis=0), ranks, axis=0)
