"""The nested fold plan, with no group on both sides of any split."""

from collections.abc import Iterator
from typing import NamedTuple, get_args

import numpy as np
import pandas as pd

from ..config import ShiftScheme, SplitSettings
from ..errors import DataError
from .dealing import Units, require_groups, stratified_folds, stratified_share
from .shift import forward_masks, periods_of, site_masks

# A plan has one column for each training set. A row holds its inner fold there, or one of these.
TEST, UNUSED = -1, -2
FINAL = "final"

# With this many groups in the rarest class, fewer outer folds already give a narrow interval.
THREE_FOLDS_FROM, ONE_FOLD_FROM = 2_000, 50_000
# Groups of each class, in a training set under shift.
FEWEST_TO_TRAIN_ON = 3


class Split(NamedTuple):
    """Training and test indices. A row may be in neither."""

    name: str
    train: np.ndarray
    test: np.ndarray


def set_name(repeat: int, fold: int) -> str:
    return f"repeat {repeat} fold {fold}"


def repeat_and_fold(name: str) -> tuple[int, int]:
    _, repeat, _, fold = name.split()
    return int(repeat), int(fold)


def scheme_of(name: str) -> str | None:
    """The shift that a set estimates beside the main scheme; None for that scheme's own sets and the final one."""
    return next((scheme for scheme in get_args(ShiftScheme) if name.startswith(scheme)), None)


def nested_plan(
    units: Units, settings: SplitSettings, seed: int, held_out: np.ndarray, left_out: np.ndarray | bool = False
) -> pd.DataFrame:
    """`held_out` marks rows of a separate test file. They and the holdout share are tested by FINAL alone."""
    random = np.random.default_rng(seed)
    rows = np.flatnonzero(~(held_out | left_out))
    if settings.holdout:
        rows = rows[~stratified_share(units.take(rows), settings.holdout, random, "split.holdout")]
    pool = units.take(rows)
    splits = list(outer_splits(pool, settings, random))
    tested = np.concatenate([split.test for split in splits])
    for missing in set(range(len(units.classes))) - set(pool.labels[tested]):
        advice = "Choose another split.scheme" if settings.scheme in units.shifts else "Raise split.sampled_splits"
        raise DataError(f"No sampled split tests the class '{units.classes[missing]}'. {advice}.")
    for scheme in units.shifts if settings.shift_estimates else ():
        if scheme != settings.scheme:
            found = _shift_splits(pool, scheme, settings, np.random.default_rng(seed))
            splits += [Split(f"{scheme} fold {fold}", *sides) for fold, sides in enumerate(found)]

    plan = {}
    for name, train, test in [*splits, Split(FINAL, np.arange(len(rows)), np.arange(0))]:
        plan[name] = np.full(len(held_out), UNUSED, np.int8)
        plan[name][rows[test]] = TEST
        plan[name][rows[train]] = inner_folds(pool.take(train), settings.inner_folds, seed, settings.scheme)
    plan[FINAL][(plan[FINAL] == UNUSED) & np.logical_not(left_out)] = TEST
    return pd.DataFrame(plan)


def inner_folds(units: Units, count: int, seed: int, scheme: str = "stratified") -> np.ndarray:
    """Of periods or of sites under those schemes, unless a class would then be missing from a fold."""
    random = np.random.default_rng(seed)
    if scheme in units.shifts and (folds := _shifted_inner_folds(units, count, scheme)).any():
        return folds
    count = int(np.clip(units.groups_in_class().min(), 2, count))
    return stratified_folds(units, count, random, "split.inner_folds")


def _shifted_inner_folds(units: Units, count: int, scheme: str) -> np.ndarray:
    """A group goes where it was first seen. A fold that lacks a class is joined to the next."""
    if scheme == "forward":  # one period more, since the first is never tested
        first = pd.Series(units.time).groupby(units.groups).transform("min").to_numpy()
        parts = periods_of(first, np.arange(1, count + 1) / (count + 1)).clip(0)
    else:
        parts = pd.factorize(pd.Series(units.sites).groupby(units.groups).transform("first"))[0] % count
    folds, complete = np.full(len(parts), -1), 0
    for part in np.unique(parts):
        waiting = (folds < 0) & (parts <= part)
        if len(np.unique(units.labels[waiting])) == len(units.classes):
            folds[waiting], complete = complete, complete + 1
    return np.where(folds < 0, max(complete - 1, 0), folds)


def outer_splits(units: Units, settings: SplitSettings, random: np.random.Generator) -> Iterator[Split]:
    if settings.scheme not in get_args(ShiftScheme):
        for repeat, fold, test in _random_tests(units, settings, random):
            yield Split(set_name(repeat, fold), np.flatnonzero(~test), np.flatnonzero(test))
        return
    role = "time" if settings.scheme == "forward" else "site"
    if settings.scheme not in units.shifts:
        raise DataError(f"split.scheme: {settings.scheme} needs a column that the contract names as its `{role}`.")
    if not (found := list(_shift_splits(units, settings.scheme, settings, random))):
        raise DataError(f"split.scheme: no split by {role} leaves every class to train on. Choose another scheme.")
    yield from (Split(set_name(0, fold), *sides) for fold, sides in enumerate(found))


def _shift_splits(
    units: Units, scheme: str, settings: SplitSettings, random: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Those that have something to test, and enough groups of every class to search on."""
    if scheme == "forward":
        masks = forward_masks(np.asarray(units.time), units.groups, random)
    else:
        masks = site_masks(np.asarray(units.sites), units.groups, settings.outer_folds, random)
    for train, test in masks:
        if test.any() and train.any() and units.take(train).groups_in_class().min() >= FEWEST_TO_TRAIN_ON:
            yield np.flatnonzero(train), np.flatnonzero(test)


def _random_tests(
    units: Units, settings: SplitSettings, random: np.random.Generator
) -> Iterator[tuple[int, int, np.ndarray]]:
    """Yield (repeat, fold, test mask). Within one repeat, no row is tested twice."""
    group_count = units.groups.max() + 1
    match settings.scheme:
        case "stratified":
            rarest = units.groups_in_class().min()
            count = min(3, settings.outer_folds) if rarest >= THREE_FOLDS_FROM else settings.outer_folds
            folds = stratified_folds(units, count, random, "split.outer_folds")
            yield from ((0, fold, folds == fold) for fold in range(1 if rarest >= ONE_FOLD_FROM else count))
        case "repeated":
            for repeat in range(settings.repeats):
                folds = stratified_folds(units, settings.outer_folds, random, "split.outer_folds")
                yield from ((repeat, fold, folds == fold) for fold in range(settings.outer_folds))
        case "kfold":
            require_groups(units, settings.outer_folds, "split.outer_folds")
            folds = (random.permutation(group_count) % settings.outer_folds)[units.groups]
            yield from ((0, fold, folds == fold) for fold in range(settings.outer_folds))
        case "holdout" | "monte_carlo":
            for repeat in range(1 if settings.scheme == "holdout" else settings.sampled_splits):
                yield repeat, 0, stratified_share(units, settings.test_share, random, "split.test_share")
        case "leave_one_out":
            for fold, group in enumerate(random.permutation(group_count)[: settings.sampled_splits]):
                yield 0, fold, units.groups == group
        case "leave_p_out":
            if settings.leave_out >= group_count:
                raise DataError(f"split.leave_out must be below the number of groups, {group_count}.")
            for repeat in range(settings.sampled_splits):
                yield repeat, 0, np.isin(units.groups, random.permutation(group_count)[: settings.leave_out])
