"""Columns that never change within a subject, such as age, sex and height, and together tell the subjects apart."""

import numpy as np
import pandas as pd

from .clusters import FEWEST_GROUPS, MOST_JOINED_ROWS

MOST_COLUMNS, MOST_PAIRS = 40, 2000
FEWEST_VALUES, FEWEST_PAIRS = 20, 60
# The agreement, beyond chance, that takes a column into a fingerprint (Cohen's kappa).
LEAST_AGREEMENT = 0.15


def by_fingerprint(features: pd.DataFrame, labels: np.ndarray) -> np.ndarray | None:
    """A group for each fingerprint, if one tells the label and its next neighbour does not, as no measurement would."""
    best, groups = FEWEST_PAIRS, None
    if len(labels) > MOST_JOINED_ROWS:
        return None
    coded = {name: pd.factorize(cells, sort=True, use_na_sentinel=False)[0] for name, cells in features.items()}
    repeating = [name for name, codes in coded.items() if 0 < codes.max() < 0.8 * len(codes)][:MOST_COLUMNS]
    # A category's levels have no neighbours, so a diagnosis that tells the label would pass for a subject.
    numeric = np.isin(repeating, features.select_dtypes("number").columns)
    shuffled = np.random.default_rng(0).permutation(len(labels))
    table = np.array([coded[name] for name in repeating], int).reshape(-1, len(labels))[:, shuffled]
    chance, strangers = np.array(list(map(_chance_of_agreeing, table))), 1 - _chance_of_agreeing(labels)
    for first in np.flatnonzero(numeric & (chance < 1 / FEWEST_VALUES)).tolist():
        if len(columns := table[_agreeing(table, chance, first)]) < 2:
            continue
        order = np.lexsort(columns)  # so the next fingerprint differs a little, in the first column
        same, rows = np.count_nonzero(np.diff(columns[:, order]), axis=0) == 0, shuffled[order]
        ends = np.flatnonzero(same[:-1] & ~same[1:])  # where a repeated fingerprint gives way to the next
        if same.sum() > best and len(ends) >= FEWEST_VALUES:
            mixed, found = np.diff(labels[rows]) != 0, np.append(0, np.cumsum(~same))[np.argsort(rows)]
            within, beside = mixed[ends].sum(), mixed[ends + 1].sum()
            telling = beside > max(2 * within, 0.6 * strangers * len(ends), within + 3 * np.sqrt(within + beside))
            if telling and pd.Series(found).groupby(labels).nunique().min() >= FEWEST_GROUPS:
                best, groups = same.sum(), found
    return groups


def _chance_of_agreeing(codes: np.ndarray) -> float:
    return float(((np.bincount(codes) / len(codes)) ** 2).sum())


def _agreeing(table: np.ndarray, chance: np.ndarray, first: int) -> list[int]:
    """`first`, and the columns that rows agree in where they agree in it. Each must agree better than the last."""
    order = np.argsort(table[first], kind="stable")
    pairs = np.flatnonzero(np.diff(table[first, order]) == 0)
    pairs = pairs[:: 1 + len(pairs) // MOST_PAIRS]
    agree, chosen, least = table[:, order[pairs]] == table[:, order[pairs + 1]], [first], LEAST_AGREEMENT
    while agree.shape[1] >= FEWEST_PAIRS:
        kappas = (agree.mean(axis=1) - chance) / (1 - chance)
        kappas[chosen] = -1
        if kappas[column := int(kappas.argmax())] < least:
            break
        chosen, least, agree = [*chosen, column], kappas[column], agree[:, agree[column]]
    return chosen
