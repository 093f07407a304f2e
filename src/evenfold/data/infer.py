"""Drafting a contract from a table, with safe choices that are all said aloud."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import DataError
from .body import Body, counted
from .clues import giveaways, is_code_name, is_likely_group, is_likely_id, is_personal, is_subject_name
from .contract import Contract, Feature, Group, Label
from .features import levels_of, only_column
from .labels import class_key, too_few_classes
from .layout import read_body
from .limits import check_classes
from .names import Finder, key
from .numerals import decimal_mark, looks_numeric, read_numbers
from .values import listed, shown

_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|\d\d?[- ][^\W\d]{3,9}\.?[- ](\d\d){1,2}"
    r"|[^\W\d]{3,9}\.? \d\d?, \d{4})([T ,].*)?"
)
_AFFIX = re.compile(r"([$€£¥])\s?-?[\d.,]+|-?[\d.,]+\s?([%$€£¥])")
_MOST_STRAY_WORDS = 5
_MOST_CODES = 30
_LIMIT = re.compile(r"[<>\u2264\u2265]=?\s*(-?\d+(?:[.,]\d+)?)")
_SENTINELS = (-9999, -999, -99)


def infer_contract(
    path: Path, target: str, group: str | None = None, sheet: str | None = None
) -> tuple[Contract, list[str]]:
    """A contract under which the file can be read, and the findings behind it."""
    sought = {key(name): name for name in (target, group) if name}
    return _draft(read_body(Path(path), sought, sheet, whole=True), target, group)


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


def _draft(body: Body, target: str, group: str | None) -> tuple[Contract, list[str]]:
    target_at = _position(body, target, "label")
    group_at = _position(body, group, "group") if group else None
    if group_at == target_at:
        raise DataError(f"{target} cannot be both the label and the group.")
    body.drop(np.flatnonzero(levels_of(body.columns[target_at])[0].isna()), "no label")
    label, classes = _label(body, target_at)
    findings = [
        f"The classes, from commonest to rarest, are {listed(label.classes, 20)}. The last counts as the most "
        "urgent; reorder label.classes if it is not."
    ]
    mark = decimal_mark(body.columns)
    features, ids, groups, idle, coded = [], [], [], [], {}
    guessed = False
    for j, name in enumerate(body.names):
        if j in (target_at, group_at):
            continue
        feature, cells, doubtful = _feature(body, j, mark)
        if cells.nunique(dropna=False) < 2:
            idle.append(name)
        elif is_likely_group(name, cells):
            groups.append((not is_subject_name(name), cells.nunique(), name))
        elif _is_dates(cells):
            ids.append(name)
            findings.append(f"{name} holds dates, which do not recur in new rows, so it is not a feature.")
        elif is_likely_id(name if body.headers[j] else "", cells):
            ids.append(name)
            findings.append(_id_finding(name))
        else:
            features.append(feature)
            if _is_coded(cells, len(label.classes)):
                coded[name] = cells.astype("category")
            if feature.missing:
                words = listed(map(shown, feature.missing))
                findings.append(f"{name} holds numbers but for {words}, listed as `missing`. Check those cells.")
            if feature.reads:
                words = listed(map(shown, feature.reads))
                findings.append(f"{name} holds limits, {words}. Each counts as its own number, as `reads` says.")
            if doubtful:
                guessed = True
                findings.append(
                    f"{name} has {doubtful!r}, where the mark could part decimals or thousands. The contract "
                    'says decimal_mark: "."; change that if the file has decimal commas.'
                )
    group_name = None if group_at is None else body.names[group_at]
    for _, count, name in sorted(groups):
        if group_name is None:
            group_name = name
            findings.append(
                f"{name} looks like a subject's id ({counted(count, 'value')}, some on several rows), so it is the "
                "group: no split parts its rows. Take `group` out of the contract if they are independent."
            )
        else:
            ids.append(name)
            findings.append(f"{name} looks like an id that repeats, so it is listed under `ids`, not `features`.")
    subjects = pd.Series(levels_of(body.columns[body.names.index(group_name)])[0]) if group_name else None
    for feature in [one for one in features if one.kind == "category" and is_personal(coded[one.name], subjects)]:
        features.remove(feature)
        del coded[feature.name]
        ids.append(feature.name)
        findings.append(_id_finding(feature.name))
    never = _set_aside_giveaways(pd.DataFrame(coded), classes, len(features), findings)
    if idle:
        findings.append(f"Not features, for being empty or the same in every row: {listed(idle, 30)}.")
    if not features:
        raise DataError(f"No column is left to learn from. {' '.join(findings[1:])}".strip())
    contract = Contract(
        label=label,
        group=Group(column=group_name, noun=_noun(group_name)) if group_name else None,
        features=tuple(feature for feature in features if feature.name not in never),
        ids=tuple(ids),
        never=tuple(never),
        decimal_mark="." if guessed else None,
    )
    return contract, findings


def _id_finding(name: str) -> str:
    return f"{name} looks like an id or free text, so it is listed under `ids`, not `features`."


def _is_coded(cells: pd.Series, classes: int) -> bool:
    if cells.dtype == "category":
        return True
    values = cells.dropna().unique()
    return len(values) <= classes or (len(values) <= _MOST_CODES and bool((values % 1 == 0).all()))


def _set_aside_giveaways(coded: pd.DataFrame, label: pd.Series, features: int, findings: list[str]) -> list[str]:
    """A code that tells the label is nearly always made from it. A measurement that does may just be a good one."""
    found = list(giveaways(coded, label))
    never = [name for names, _ in found for name in names]
    if len(never) == features:
        return []
    findings += [
        f"The label can be read from {listed(names, 20)} (balanced accuracy {score:.1%}), now listed under `never`. "
        "Move to `features` only what is known before the label is."
        for names, score in found
    ]
    return never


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


def _feature(body: Body, j: int, mark: str | None) -> tuple[Feature, pd.Series, str | None]:
    """A column as a feature, its values, and any number of it whose decimal mark had to be guessed."""
    name, column = body.names[j], body.columns[j]
    if pa.types.is_nested(column.type):
        return Feature(name=name), pd.Series(np.full(len(column), np.nan)), None
    head = [str(cell).strip() for cell in column.drop_null()[:500].to_pylist()]
    affixes = [match[1] or match[2] for cell in head if (match := _AFFIX.fullmatch(cell))]
    unit = affixes[0] if len(set(affixes)) == 1 else None
    numbers = read_numbers(column, body.separator, mark, unit=unit, guess=True)
    values = pd.Series(numbers.values)
    limits = {word: found[1] for word in sorted(set(numbers.unreadable)) if (found := _LIMIT.fullmatch(word))}
    strays = sorted(set(numbers.unreadable) - limits.keys())
    # A few words among many numbers are slips; more of them are codes, such as the diagnoses 250 and V57.
    slips = len(strays) <= _MOST_STRAY_WORDS and values.nunique() > 10
    padded = any(re.fullmatch(r"0\d+", cell) for cell in head)
    coded = padded or (is_code_name(name) and (values.dropna() % 1 == 0).all())
    if values.count() and not coded and (not numbers.faults or slips):
        strays += [str(value) for value in values[np.isinf(values)].unique()]
        if values.min() in _SENTINELS and not values.between(values.min(), 0, "neither").any():
            strays.append(f"{values.min():g}")
        reads = {word: float(limit.replace(",", ".")) for word, limit in limits.items()}
        return Feature(name=name, unit=unit, missing=tuple(strays), reads=reads), values, numbers.doubtful
    return Feature(name=name, kind="category"), pd.Series(levels_of(column)[0]), None


def _is_dates(cells: pd.Series) -> bool:
    if cells.dtype != "category":
        return False
    levels = cells.cat.categories[:200]
    return sum(_DATE.fullmatch(level) is not None for level in levels) > 0.8 * len(levels)
