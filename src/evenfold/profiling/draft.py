"""Drafting a contract from a table, with safe choices that are all said aloud."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from ..data.cells import listed, shown
from ..data.contract import Contract, Feature, Group, Label
from ..errors import DataError
from ..readers.column_names import Finder, key
from ..readers.features import levels_of, only_column
from ..readers.header import read_body
from ..readers.labels import class_key, too_few_classes
from ..readers.limits import check_classes
from ..readers.name_patterns import is_subject_name
from ..readers.numerals import decimal_mark, looks_numeric
from ..readers.raw_table import Body, counted
from .column_roles import is_likely_group, is_likely_id, is_personal
from .column_types import feature_of, is_coded, is_dates
from .leaks import value_leaks

_FEWEST_VALUES = 10


def infer_contract(
    path: Path, target: str, group: str | None = None, sheet: str | None = None
) -> tuple[Contract, list[str]]:
    """A contract under which the file can be read, and the findings behind it."""
    sought = {key(name): name for name in (target, group) if name}
    draft = _Draft(read_body(Path(path), sought, sheet, whole=True), target, group)
    return draft.contract(), draft.findings


def contract_of_frame(X: pd.DataFrame, classes: list[str]) -> Contract:
    """A contract in which every column is a feature, of the kind that its dtype suggests."""
    names = [str(name) for name in X.columns]
    label = "label"
    while label in names:
        label += "_"
    kinds = ["number" if dtype.kind in "fiu" else "category" for dtype in X.dtypes]
    features = [{"name": name, "kind": kind} for name, kind in zip(names, kinds, strict=True)]
    content = {"label": {"column": label, "classes": dict.fromkeys(classes, ())}, "features": features}
    return Contract.parse(content, "X and y")


class _Draft:
    """Gives each column its place in the contract, and notes why."""

    def __init__(self, body: Body, target: str, group: str | None) -> None:
        target_at = _position(body, target, "label")
        group_at = _position(body, group, "group") if group else None
        if group_at == target_at:
            raise DataError(f"{target} cannot be both the label and the group.")
        body.drop(np.flatnonzero(levels_of(body.columns[target_at])[0].isna()), "no label")
        self.label, classes = _label(body, target_at)
        self.findings = [
            f"The classes, from commonest to rarest, are {listed(self.label.classes, 20)}. The last counts as the "
            "most urgent; reorder label.classes if it is not."
        ]
        self.group = None if group_at is None else body.names[group_at]
        self.features: dict[str, Feature] = {}
        self.ids: list[str] = []
        self.never: list[str] = []
        self.guessed_mark = False
        cells = self._sort_columns(body, [j for j in range(len(body.names)) if j not in (target_at, group_at)])
        subjects = pd.Series(levels_of(body.columns[body.names.index(self.group)])[0]) if self.group else None
        for name in [name for name in self.features if is_personal(name, cells[name], subjects)]:
            del self.features[name]
            self._add_id(name)
        coded = {name: cells[name] for name in self.features if is_coded(cells[name], len(self.label.classes))}
        self._set_aside_giveaways(pd.DataFrame(coded).astype("category"), classes)

    def contract(self) -> Contract:
        if not self.features:
            raise DataError(f"No column is left to learn from. {' '.join(self.findings[1:])}".strip())
        return Contract(
            label=self.label,
            group=Group(column=self.group, noun=_noun(self.group)) if self.group else None,
            features=tuple(self.features.values()),
            ids=tuple(self.ids),
            never=tuple(self.never),
            decimal_mark="." if self.guessed_mark else None,
        )

    def _sort_columns(self, body: Body, columns: list[int]) -> dict[str, pd.Series]:
        """By what each shows on its own. Returns the cells of those that may be features."""
        mark, kept, groups, idle = decimal_mark(body.columns), {}, [], []
        for j in columns:
            feature, cells, doubtful = feature_of(body, j, mark)
            name = feature.name
            if cells.nunique(dropna=False) < 2 or cells.count() < min(_FEWEST_VALUES, len(cells) / 10):
                idle.append(name)
            elif is_likely_group(name, cells):
                groups.append((not is_subject_name(name), cells.nunique(), name))
            elif is_dates(cells):
                self._add_id(name, "holds dates, which do not recur in new rows")
            elif is_likely_id(name if body.headers[j] else "", cells):
                self._add_id(name)
            else:
                self._add_feature(feature, doubtful)
                kept[name] = cells
        for _, count, name in sorted(groups):
            self._add_group(name, count)
        if idle:
            self.findings.append(
                f"Not features, for being all but empty, or the same in every row: {listed(idle, 30)}."
            )
        return kept

    def _add_id(self, name: str, why: str = "looks like an id or free text") -> None:
        self.ids.append(name)
        self.findings.append(f"{name} {why}, so it is listed under `ids`, not `features`.")

    def _add_group(self, name: str, count: int) -> None:
        if self.group:
            self._add_id(name, "looks like an id that repeats")
            return
        self.group = name
        self.findings.append(
            f"{name} looks like a subject's id ({counted(count, 'value')}, some on several rows), so it is the "
            "group: no split parts its rows. Take `group` out of the contract if they are independent."
        )

    def _add_feature(self, feature: Feature, doubtful: str | None) -> None:
        name, note = feature.name, self.findings.append
        self.features[name] = feature
        if words := listed(map(shown, feature.missing)):
            note(f"{name} holds numbers but for {words}, listed as `missing`. Check those cells.")
        if feature.limits:
            note(f"{name} holds limits, with < or >. Each counts as its own number.")
        if doubtful:
            self.guessed_mark = True
            note(
                f"{name} has {doubtful!r}, where the mark could part decimals or thousands. The contract "
                'says decimal_mark: "."; change that if the file has decimal commas.'
            )

    def _set_aside_giveaways(self, coded: pd.DataFrame, label: pd.Series) -> None:
        """A code that tells the label is nearly always made from it. A measurement that does may be just good."""
        found = list(value_leaks(coded, label))
        never = [name for leak in found for name in leak.columns]
        if len(never) == len(self.features):
            return
        self.never = never
        self.features = {name: feature for name, feature in self.features.items() if name not in never}
        self.findings += [
            f"{leak}, so it is under `never`. Move to `features` only what is known before the label is."
            for leak in found
        ]


def _position(body: Body, name: str, role: str) -> int:
    finder = Finder(body)
    if not (columns := finder.find(name)):
        raise DataError(f"The file has no column {name!r} for the {role}. {finder.hint(name)}")
    return only_column(body, columns, f"the {role}")


def _noun(name: str) -> str:
    return next((noun for noun in ("patient", "subject", "participant") if noun in name.lower()), "group")


def _label(body: Body, j: int) -> tuple[Label, pd.Series]:
    name, levels = body.names[j], pd.Series(levels_of(body.columns[j])[0])
    sizes = levels.value_counts()
    commonest_spelling: dict[str, str] = {}
    merged = {level: commonest_spelling.setdefault(class_key(level), level) for level in sizes.index}
    sizes = sizes.groupby(merged).sum().sort_values(ascending=False, kind="stable")
    if len(sizes) < 2:
        raise too_few_classes(name, list(sizes.index))
    if all(map(looks_numeric, sizes.index)):
        fractions = any(re.search(r"[.,]", level) for level in sizes.index)
        if len(sizes) > 10 and (sizes.median() < 5 or len(sizes) > (20 if fractions else 50)):
            raise DataError(
                f"{name} looks continuous: {len(sizes):,} different numbers in {counted(len(levels), 'row')}. "
                "Evenfold predicts classes, so cut it into a few bands or choose another column."
            )
    check_classes(len(sizes))
    return Label(column=name, classes=dict.fromkeys(sizes.index, ())), levels.map(merged)
