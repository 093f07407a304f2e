"""What in a table could make a score look better, or worse, than the model is."""

import numpy as np
import pandas as pd

from ..data.cells import listed
from ..data.contract import Contract
from ..readers.notes import counted, numbered
from ..readers.table import Table
from .identifiers import is_identifier
from .leaks import find_leaks
from .subjects import named_subjects, subject_by_values
from .time_and_site import dates_in
from .urgency import by_urgency

_HEAD_ROWS, _COPIES_BY_CHANCE = 100_000, 0.01


def audit(table: Table, contract: Contract) -> list[str]:
    """Findings as sentences, each with why it matters and what to do. They go into the report, so quote no cell."""
    return [
        *_urgency(contract),
        *_leaks(table, contract),
        *_subjects(table, contract),
        *_identifiers(table, contract),
        *_copies(table),
    ]


def _urgency(contract: Contract) -> list[str]:
    told = by_urgency(contract.classes, contract.label.column)
    if not (contract.label.ordered and told and told != contract.classes):
        return []
    return [
        f"The contract's order of urgency is {listed(contract.classes)}, but the names suggest {listed(told)}. "
        "The order decides what is shown as safe: list label.classes from the least urgent to the most."
    ]


def _leaks(table: Table, contract: Contract) -> list[str]:
    if table.label is None or table.label.nunique() < 2:
        return []
    known = table.label.notna()
    features = table.features.drop(columns=contract.measures)  # taken from the trace, so never made from the label
    features = features if known.all() else features[known]
    return [
        f"{leak}. A high score may come from there. If it is only known once the label is, move it from `features` "
        "to `never` in the contract."
        for leak in find_leaks(features, table.label[known], None if table.group is None else table.group[known])
    ]


def _subjects(table: Table, contract: Contract) -> list[str]:
    if table.group is not None:
        return []
    placed = {*contract.never, *(role.column for role in (contract.time, contract.site) if role)}
    extras = table.extras.head(_HEAD_ROWS)
    plain = [name for name, kind in extras.dtypes.items() if (kind.kind != "O" or kind == "str") and name not in placed]
    features = table.features.head(_HEAD_ROWS)
    columns = _without_unit(table, contract) | {str(name): extras[name] for name in plain}
    names = named_subjects(columns)
    if not names and table.label is not None:
        undated = pd.DataFrame({name: cells for name, cells in columns.items() if dates_in(name, cells) is None})
        names = list(filter(None, [subject_by_values(undated, features, table.label)]))
    return [
        f"{name} looks like a subject's id: {counted(columns[name].nunique(), 'value')}, some on several rows. A split "
        "that parts a subject's rows inflates the score, so make it the contract's `group`."
        for name in names[:1]
    ]


def _identifiers(table: Table, contract: Contract) -> list[str]:
    groups = None if table.group is None else pd.factorize(table.group.head(_HEAD_ROWS))[0]
    columns = _without_unit(table, contract)
    repeating = [] if groups is None else named_subjects(columns)
    return [
        f"{name} looks like an id or free text. A model stores such values, which is no help on new rows: "
        "move it from `features` to `ids` in the contract."
        for name, cells in columns.items()
        if name in repeating or is_identifier(name, cells, groups)
    ]


def _without_unit(table: Table, contract: Contract) -> dict[str, pd.Series]:
    """The features that could be something else than measurements."""
    names = [feature.name for feature in contract.features if not (feature.unit or feature.measured)]
    return {name: table.features[name].head(_HEAD_ROWS) for name in names}


def _copies(table: Table) -> list[str]:
    hashes = pd.util.hash_pandas_object(table.features, index=False)
    copies = hashes.duplicated().to_numpy()
    if not copies.any():
        return []
    effect = "Copies stay on one side of every split, so they cannot inflate the score, but each counts in training"
    if table.group is not None and (table.group != table.group.groupby(hashes).transform("first")).any():
        if copies.mean() < _COPIES_BY_CHANCE:
            return []
        effect = (
            "Some lie in different groups. Those groups stay together, unless two subjects could be so alike by chance"
        )
    findings = [
        f"{copies.sum():,} of {counted(len(copies), 'row')} repeat the features of an earlier row "
        f"({numbered(table.rows[copies], 5)}). {effect}. "
        "If they come from oversampling, give the table as it was before."
    ]
    if table.label is not None:
        known = table.label.notna().to_numpy()
        classes = table.label.cat.codes[known].groupby(hashes[known])
        conflicts = np.flatnonzero(known)[(classes.transform("min") != classes.transform("max")).to_numpy()]
        if len(conflicts):
            findings.append(
                f"{counted(len(conflicts), 'row')} have the same features as another row but a conflicting label "
                f"({numbered(table.rows[conflicts], 5)}). No model can get them all right: check their labels, or "
                "add a feature that tells them apart."
            )
    return findings
