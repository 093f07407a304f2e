"""Splits that test on later rows or on other sites. Each yields a training mask and a test mask."""

from collections.abc import Iterator

import numpy as np

# The first model is trained on this share of the rows. The rest is tested in this many periods of equal size.
FIRST_SHARE, PERIODS = 0.4, 4

Masks = tuple[np.ndarray, np.ndarray]


def periods_of(time: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Each row's period, where periods end at these quantiles. One moment is never cut; undated rows get -1."""
    dated = ~np.isnan(time)
    if len(moments := np.unique(time[dated])) < 2:
        return np.where(dated, 0, -1)
    ends = np.unique(np.quantile(time[dated], shares, method="lower").clip(max=moments[-2]))
    return np.where(dated, ends.searchsorted(time), -1)


def forward_masks(time: np.ndarray, groups: np.ndarray, random: np.random.Generator) -> Iterator[Masks]:
    periods = periods_of(time, np.linspace(FIRST_SHARE, 1, PERIODS, endpoint=False))
    for period in range(1, periods.max() + 1):
        yield _apart((periods >= 0) & (periods < period), periods == period, groups, random)


def site_masks(sites: np.ndarray, groups: np.ndarray, most: int, random: np.random.Generator) -> Iterator[Masks]:
    """One site at a time, or several where there are more than `most`. A row without a site, -1, is not used."""
    found, sizes = np.unique(sites[sites >= 0], return_counts=True)
    largest_first = found[np.argsort(-sizes, kind="stable")]
    for fold in range(min(most, len(found)) if len(found) > 1 else 0):
        test = np.isin(sites, largest_first[fold::most])
        yield _apart((sites >= 0) & ~test, test, groups, random)


def _apart(train: np.ndarray, test: np.ndarray, groups: np.ndarray, random: np.random.Generator) -> Masks:
    """A group with rows on both sides keeps those of one, by lot. Always the same side would empty it in a cohort."""
    both = random.permutation(np.intersect1d(groups[train], groups[test]))
    return train & ~np.isin(groups, both[::2]), test & ~np.isin(groups, both[1::2])
