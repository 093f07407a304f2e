"""Which column names the subjects: by its name, or because rows that share its value share much else."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..readers.columns.labels import MOST_BLANK
from ..readers.columns.name_patterns import is_id_name, is_measure_name, is_subject_name
from .column_types import is_coded
from .identifiers import consecutive_share, could_name_things, is_flat

# With fewer than many, a column is more often a category, and takes more evidence.
_FEWEST_SUBJECTS, _MANY_SUBJECTS, _MOST_ROWS_OF_A_SMALL_SUBJECT = 6, 20, 20
_FEWEST_SUBJECTS_IN_A_CLASS = 3
_HEAD_ROWS, _MOST_PAIRS, _MOST_WITNESSES = 100_000, 2000, 40
# The mean intraclass correlation that makes a subject of a column that is written like an id, and of any other.
_ALIKE, _VERY_ALIKE = 0.2, 0.5
_STANDARD_ERRORS = 4
STEM = r"^(\D*\d+)"
"""The subject's part of a row's own id, as in P012_3, rec012-v3.wav or 12.3."""


def named_subjects(columns: Mapping[str, pd.Series]) -> list[str]:
    """The columns that are named like a subject or an id, and repeat. The best choice for the group comes first."""
    found = [name for name, cells in columns.items() if _is_named_subject(name, cells)]
    return sorted(found, key=lambda name: (not is_subject_name(name), columns[name].nunique()))


def _is_named_subject(name: str, cells: pd.Series) -> bool:
    if not (is_subject_name(name) or is_id_name(name)):
        return False
    count, rows = cells.nunique(), cells.count()
    # A subject's id that is often blank was written on each subject's first row only.
    if is_subject_name(name) and count >= 5 and cells.isna().mean() > MOST_BLANK:
        return True
    if count == rows or not (is_subject_name(name) or could_name_things(cells)):
        return False
    return count >= (5 if is_subject_name(name) else max(_MANY_SUBJECTS, 0.05 * rows))


def subject_by_values(candidates: pd.DataFrame, features: pd.DataFrame, label: pd.Series) -> str | None:
    """The candidate whose repeats are most alike in the features and the label, if they are alike as a subject's."""
    # Copies of a row are alike under any column.
    rows = np.flatnonzero(~pd.concat([candidates, features], axis=1).head(_HEAD_ROWS).duplicated())
    repeating = {str(name): cells.iloc[rows] for name, cells in candidates.items() if not is_measure_name(str(name))}
    repeating = {name: cells for name, cells in repeating.items() if _could_be_subjects(cells, label.iloc[rows])}
    if not repeating:
        return None
    witnesses = _Witnesses(features.iloc[rows], label.iloc[rows])
    likeness = {name: found for name, cells in repeating.items() if (found := witnesses.likeness(name, cells))}
    if not likeness:
        return None
    # A ward or an arm of a trial may hold many subjects, so few values count only where no column has many.
    likeness = {name: value for name, value in likeness.items() if not _are_few(repeating[name])} or likeness
    best = max(likeness, key=likeness.__getitem__)
    # A session's rows are more alike than a subject's, but it is the subject who must stay whole.
    ids = {name: cells for name, cells in repeating.items() if name in likeness and _is_written_like_an_id(cells)}
    around = [name for name, cells in ids.items() if contains(cells, repeating[best])]
    return min([best, *around], key=lambda name: repeating[name].nunique())


def subject_by_stem(names: list[str], features: pd.DataFrame, label: pd.Series) -> str | None:
    """Among columns that give each row an id of its own, one whose ids begin with a subject's."""
    own = [name for name in names if features[name].dtype.kind != "f" or is_subject_name(name) or is_id_name(name)]
    stems = {name: stems_of(features[name]) for name in own if features[name].nunique() > 0.9 * len(features)}
    stems = {name: cells for name, cells in stems.items() if _MANY_SUBJECTS <= cells.nunique() < 0.9 * cells.count()}
    if not stems:
        return None
    # The name is enough where the rest of the id repeats, as a visit's number does. A UUID's does not.
    rests = {name: features[name].astype("str").str.replace(STEM, "", regex=True) for name in stems}
    named = next((name for name in stems if is_subject_name(name) and rests[name].nunique() < len(label) / 10), None)
    return named or subject_by_values(pd.DataFrame(stems), features.drop(columns=list(stems)), label)


def contains(outer: pd.Series, inner: pd.Series) -> bool:
    """Whether each value of `inner` lies within one of fewer values of `outer`, as a visit does within a patient."""
    within = outer.groupby(inner, observed=True).nunique().max() == 1
    return bool(within and outer.nunique() < inner.nunique() and outer.isna().mean() <= MOST_BLANK)


def stems_of(cells: pd.Series) -> pd.Series:
    return cells.astype("str").str.extract(STEM)[0]


def _are_few(cells: pd.Series) -> bool:
    return cells.nunique() < _MANY_SUBJECTS


def _could_be_subjects(cells: pd.Series, label: pd.Series) -> bool:
    """Values that repeat. A common one, such as a dose of 0, is no one's id."""
    sizes = cells.value_counts().loc[lambda rows: rows > 0]
    repeats = _FEWEST_SUBJECTS <= len(sizes) <= sizes.sum() - _MANY_SUBJECTS and sizes.max() <= 0.2 * len(cells)
    if repeats and _are_few(cells):  # A small study measures everyone about as often, and has several in each class.
        in_classes = cells.groupby(label, observed=True).nunique()
        repeats = sizes.std() < 0.4 * sizes.mean() and in_classes.min() >= _FEWEST_SUBJECTS_IN_A_CLASS
    return repeats and cells.isna().mean() <= MOST_BLANK and could_name_things(cells)


def _is_written_like_an_id(cells: pd.Series) -> bool:
    values = cells.dropna().unique()
    if cells.dtype.kind != "f":
        return pd.Series(values).astype("str").str.contains(r"\d").mean() > 0.9
    counted = consecutive_share(values)
    # Small whole numbers are usually measurements, unless they count up with hardly a gap.
    return values.min() >= 0 and (counted > 0.9 or (values.max() >= 1000 and (counted > 0.5 or is_flat(values))))


class _Witnesses:
    """The label and the features, as the evidence of whether two rows are one subject's."""

    def __init__(self, features: pd.DataFrame, label: pd.Series) -> None:
        # Text with many values may only spell the candidate out, as a code's description does.
        usable = [name for name, cells in features.items() if cells.dtype.kind == "f" or cells.nunique() < 20]
        usable = usable[:: 1 + len(usable) // _MOST_WITNESSES]
        columns = [label.astype("category"), *(features[name] for name in usable)]
        self.names = np.array([None, *usable])
        self.numeric = np.array([cells.dtype.kind == "f" for cells in columns])
        places = [c.rank(pct=True, na_option="bottom") if c.dtype.kind == "f" else pd.factorize(c)[0] for c in columns]
        self.places = np.column_stack(places).astype(np.float32)

    def likeness(self, name: str, cells: pd.Series) -> float:
        """The mean intraclass correlation under a candidate, or 0 where it does not show subjects.

        Rows that share a measurement are alike too, but no more so than rows with the next value. Only what a value
        shares beyond that counts.
        """
        sizes, (same, beside, far) = cells.value_counts().loc[lambda rows: rows > 0], self._distances(cells)
        usual = far.mean(axis=0)
        used = (self.names != name) & (usual > 0)
        gains = (beside - same)[:, used] / usual[used]
        if not used.any():
            return 0
        like_id, mean = _is_written_like_an_id(cells), float(gains.mean())
        constant = same.mean(axis=0) <= 0.1 * usual
        signs = sum((like_id, not _are_few(cells) or constant[0] or is_id_name(name)))
        if signs and _is_sure(gains.mean(axis=1)) and mean >= (_ALIKE if signs > 1 else _VERY_ALIKE):
            return mean
        if _are_few(cells):
            return 0
        # Visits may have little in common but the label, an age, or the sex and a town.
        own = np.zeros_like(used)
        own[used] = constant[used] & (gains.mean(axis=0) > 0.5) & _is_sure(gains)
        small = sizes.mean() <= _MOST_ROWS_OF_A_SMALL_SUBJECT
        # Subjects who were numbered class by class have the next one's label too. Their equal sizes tell them.
        by_design = constant[0] and sizes.var() < 0.2 * (sizes.mean() - 1)
        shared = by_design or (small and (own[0] or own.sum() > 1 or own[self.numeric].any()))
        shared |= own[0] and not is_coded(cells, classes=2)
        return max(mean, 0.01) if like_id and shared else 0

    def _distances(self, cells: pd.Series) -> list[np.ndarray]:
        """From some rows to another with the same value, to one with the next value, and to any."""
        random, codes = np.random.default_rng(0), pd.factorize(cells, sort=True)[0]
        order = random.permutation(np.flatnonzero(codes >= 0))
        order = order[np.argsort(codes[order], kind="stable")]
        ranked, sizes = codes[order], np.bincount(codes[order])
        pairs = random.permutation(np.flatnonzero(ranked[1:] == ranked[:-1]))[:_MOST_PAIRS]
        following = np.where(ranked[pairs] == ranked[-1], ranked[pairs] - 1, ranked[pairs] + 1)
        beside = np.searchsorted(ranked, following) + random.integers(sizes[following])
        others = (pairs + 1, beside, random.integers(len(order), size=len(pairs)))
        gaps = [self.places[order[pairs]] - self.places[order[other]] for other in others]
        return [np.where(self.numeric, gap**2, gap != 0) for gap in gaps]


def _is_sure(gains: np.ndarray) -> np.ndarray:
    return gains.mean(axis=0) > _STANDARD_ERRORS * gains.std(axis=0) / np.sqrt(len(gains))
