"""The label and the group: the two columns that say what a row is, and whose."""

import re
import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa

from ...data.cells import level_of, listed, shown
from ...data.contract import Group, Label
from ...data.letter_case import loosely
from ...errors import DataError
from ..notes import counted, numbered
from ..raw_table import RawTable
from .values import distinct, levels_of

BLANK_GROUP = "(blank)"
MOST_BLANK = 0.2


def class_key(level: str) -> str:
    """A label without what typing adds: letter case, a full stop, a decimal comma."""
    text = unicodedata.normalize("NFKC", level).casefold()
    return level_of(re.sub(r"^(\d+)(,0{1,2}|\.0+)$", r"\1", text.removesuffix("."))) or text


def too_few_classes(column: str, classes: list[str]) -> DataError:
    found = f"only the class {classes[0]}" if classes else "no label on any row with values"
    return DataError(f"{column} holds {found}. Training needs rows of at least two classes.")


def read_labels(raw: RawTable, j: int, label: Label) -> pd.Series:
    """The class of each row, missing where the cell is or the class is left out. Raises DataError on other labels."""
    spelt = [(s, i) for i, (name, others) in enumerate(label.classes.items()) for s in (name, *others)]
    spelt += [(spelling, -1) for spelling in label.leave_out]
    exact = {level_of(spelling): i for spelling, i in spelt} | dict(spelt)
    loose: dict[str, int | None] = {}
    for spelling, i in spelt:
        key = loosely(class_key(spelling))
        loose[key] = i if loose.get(key, i) == i else None

    def class_of(cell: object) -> int | None:
        text = str(cell).strip()
        if cell is not None and text in exact:
            return exact[text]
        level = level_of(cell if not isinstance(cell, list | dict) else text)
        return -1 if level is None else exact.get(level, loose.get(loosely(class_key(level))))

    for column in (raw.labelled(j), raw.coded(j)) if raw.names[j] in raw.value_labels else (raw.columns[j],):
        codes, cells = distinct(column)
        classes = [class_of(cell) for cell in cells]
        if None not in classes:
            break
    if unknown := [code for code, found in enumerate(classes) if found is None]:
        known = "; ".join(f"{name} ({listed(others)})" if others else name for name, others in label.classes.items())
        raise DataError(
            f"{raw.names[j]} holds {listed((shown(cells[code]) for code in unknown), 5)} in "
            f"{numbered(raw.rows[np.isin(codes, unknown)], 5)}, which is not among the contract's labels: {known}. "
            "Correct the cells or, if the file codes its classes otherwise, list each code beside its class "
            "under `label.classes` in the contract."
        )
    names = list(label.classes)
    pairs = zip(cells, classes, strict=True)
    if changed := [
        f"{shown(cell)} as {names[i]}" for cell, i in pairs if i is not None and i >= 0 and str(cell) != names[i]
    ]:
        raw.note("labels", raw.names[j], detail=listed(sorted(changed), 12))
    return pd.Series(pd.Categorical.from_codes(np.array(classes)[codes], names), name=label.column)


def read_groups(raw: RawTable, j: int, group: Group, patterns: tuple[str, ...], strict: bool) -> pd.Series | None:
    """Each row's group. Where in doubt, groups are merged: that can cost accuracy, but cannot leak."""
    name, noun = raw.names[j], group.noun
    levels, _ = levels_of(raw.columns[j])
    blank = levels.isna()
    if blank.mean() > MOST_BLANK:
        if strict and not blank.all():
            raise DataError(
                f"{name} is blank in {numbered(raw.rows[blank], 5)}, so their {noun} is unknown. "
                "Fill it in on every row (merged cells may lose it), or take `group` out of the contract."
            )
        raw.note("groups_ignored", name, detail=noun)
        return None
    expressions = [re.compile(pattern, re.IGNORECASE) for pattern in patterns]
    first_spelling: dict[str, str] = {}

    def group_of(level: str) -> str:
        for expression in expressions:
            if (match := expression.search(level)) and match[1]:
                return match[1].lower()
        return first_spelling.setdefault(loosely(level), level)

    groups = [group_of(level) for level in levels.categories.tolist()]
    raw.note("groups", name, detail=counted(len(set(groups)), noun))
    if blank.any():
        raw.note("blank_group", name, rows=raw.rows[blank], detail=noun)
    cells = pa.array([*groups, BLANK_GROUP]).take(np.where(blank, len(groups), levels.codes))
    return pd.Series(cells, dtype="str", name=group.column)
