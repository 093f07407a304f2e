"""Signs that a column is an id, a group or personal data. `init` acts on them; the audit reports."""

import numpy as np
import pandas as pd

from ..readers.labels import MOST_BLANK
from ..readers.name_patterns import is_code_name, is_contact_name, is_id_name, is_index_name, is_subject_name


def _could_name_things(cells: pd.Series) -> bool:
    return cells.dtype.kind != "f" or bool((cells.dropna() % 1 == 0).all())


def is_likely_id(name: str, cells: pd.Series) -> bool:
    """A value of its own for nearly every row, and a name, spelling or sequence that no measurement has."""
    present = cells.dropna()
    count = present.nunique()
    if count < max(2, 0.9 * len(present)) or not _could_name_things(cells):
        return False
    if is_code_name(name) or is_index_name(name):
        return True
    if count < 20:
        return False
    return cells.dtype.kind != "f" or (count == len(cells) and present.max() - present.min() == count - 1)


def is_likely_group(name: str, cells: pd.Series) -> bool:
    """Named like a subject, or like an id that has too many values to be a kind of thing, and repeating."""
    count, rows = cells.nunique(), cells.count()
    # A subject's id that is often blank was written on each subject's first row only.
    if is_subject_name(name) and count >= 5 and cells.isna().mean() > MOST_BLANK:
        return True
    if count == rows or not _could_name_things(cells):
        return False
    if is_subject_name(name):
        return count >= 5
    return is_id_name(name) and count >= max(20, 0.05 * rows)


def is_personal(name: str, cells: pd.Series, groups: pd.Series | None) -> bool:
    """Names, addresses and notes: many values, each of one or two subjects. A model would store them, to no gain."""
    named = is_contact_name(name)
    if cells.dtype.kind == "f" and not (named and cells.min() > 1e5):
        return False
    codes, values = pd.factorize(cells)
    if len(values) < 20:
        return False
    owners = np.arange(len(cells)) if groups is None or groups.nunique() < 20 else pd.factorize(groups)[0]
    subjects = pd.Series(owners[codes >= 0]).groupby(codes[codes >= 0]).transform("nunique")
    return named or bool((subjects < 3).mean() > 0.5)


def comes_in_blocks(cells: pd.Series) -> bool:
    """Many values, each on a block of neighbouring rows, as a subject's id is in a table sorted by it."""
    codes, values = pd.factorize(cells)
    blocks = 1 + int(np.count_nonzero(np.diff(codes)))
    return 20 <= len(values) <= len(cells) / 3 and blocks <= 1.2 * len(values) and _could_name_things(cells)
