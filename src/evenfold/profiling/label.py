"""Drafting the contract's label: its classes, and their order of urgency."""

import re
from collections.abc import Sequence

import pandas as pd

from ..data.cells import level_of, listed
from ..data.contract import Label
from ..data.numerals import looks_numeric
from ..errors import DataError
from ..readers.columns.labels import class_key, too_few_classes
from ..readers.limits import check_classes
from ..readers.notes import counted
from .urgency import by_urgency


def draft_label(
    name: str, levels: pd.Series, order: Sequence[str], leave_out: Sequence[str]
) -> tuple[Label, pd.Series]:
    """The label, and each row's class: missing where the row has none, or one to leave out."""
    spelling: dict[str, str] = {}
    merged = {level: spelling.setdefault(class_key(level), level) for level in levels.value_counts().index}

    def class_named(given: str) -> str:
        if (found := spelling.get(class_key(level_of(given) or given))) is None:
            raise DataError(f"{name} has no class {given!r}. Its classes are {listed(spelling.values(), 20)}.")
        return found

    left_out = tuple(dict.fromkeys(map(class_named, leave_out)))
    rows = levels.astype("str").map(merged).mask(lambda classes: classes.isin(left_out))
    sizes = rows.value_counts()
    _require_classes(name, sizes)
    # Grades and stages are listed as they count, so that the order is likely right once it is taken as urgency.
    classes = sorted(sizes.index, key=int) if all(map(str.isdecimal, sizes.index)) else list(sizes.index)
    told = by_urgency(classes, name)
    ordered = [one for one in map(class_named, order) if one not in left_out] or told
    if told and ordered == told[::-1]:
        raise DataError(
            f"--order takes the least urgent class first. Going by the names, that is {listed(told, 20)}. "
            "If your order is right, run `init` without --order, and then reverse label.classes in the contract."
        )
    if ordered and sorted(ordered) != sorted(classes):
        raise DataError(f"--order must name each class once, least urgent first: {listed(classes, 20)}.")
    label = Label(column=name, classes=dict.fromkeys(ordered or classes, ()), ordered=bool(ordered), leave_out=left_out)
    return label, rows


def _require_classes(name: str, sizes: pd.Series) -> None:
    if len(sizes) < 2:
        raise too_few_classes(name, list(sizes.index))
    if all(map(looks_numeric, sizes.index)):
        fractions = any(re.search(r"[.,]", level) for level in sizes.index)
        if len(sizes) > 10 and (sizes.median() < 5 or len(sizes) > (20 if fractions else 50)):
            raise DataError(
                f"{name} looks continuous: {len(sizes):,} different numbers in {counted(sizes.sum(), 'row')}. "
                "Evenfold predicts classes, so cut it into a few bands or choose another column."
            )
    check_classes(len(sizes))
