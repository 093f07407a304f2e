"""What in a table could make a score look better, or worse, than the model is."""

import numpy as np
import pandas as pd

from ..data.contract import Contract
from ..readers.raw_table import counted, numbered
from ..readers.table import Table
from .column_roles import comes_in_blocks, is_likely_group, is_likely_id, is_personal
from .leaks import find_leaks

_HEAD_ROWS = 100_000


def audit(table: Table, contract: Contract) -> list[str]:
    """Findings as sentences, each with why it matters and what to do."""
    return [*_leaks(table), *_ids_and_groups(table, contract), *_copies(table)]


def _leaks(table: Table) -> list[str]:
    if table.label is None or table.label.nunique() < 2:
        return []
    known = table.label.notna()
    features = table.features if known.all() else table.features[known]
    return [
        f"{leak}. A high score may come from there. If it is only known once the label is, move it from `features` "
        "to `never` in the contract."
        for leak in find_leaks(features, table.label[known], None if table.group is None else table.group[known])
    ]


def _ids_and_groups(table: Table, contract: Contract) -> list[str]:
    findings, groups = [], None if table.group is None else table.group.iloc[:_HEAD_ROWS]
    extras = table.extras.loc[:, [kind.kind != "O" or kind == "str" for kind in table.extras.dtypes]]
    for frame in (table.features, extras) if table.group is None else (table.features,):
        for column, cells in frame.items():
            name, head = str(column), cells.iloc[:_HEAD_ROWS]
            is_feature = frame is table.features
            if name in contract.never:
                continue
            if is_likely_group(name, head) or (table.group is None and comes_in_blocks(head)):
                if table.group is None:
                    findings.append(
                        f"{name} looks like a group: {counted(cells.nunique(), 'value')}, some on several rows. If "
                        "such rows share a subject, a split that parts them flatters the score: make it the "
                        "contract's `group`."
                    )
                elif is_feature:
                    findings.append(_id_finding(name))
            elif is_feature and (is_likely_id(name, head) or is_personal(name, head, groups)):
                findings.append(_id_finding(name))
    return findings


def _id_finding(name: str) -> str:
    return (
        f"{name} looks like an id or free text. A model stores such values, which is no help on new rows: "
        "move it from `features` to `ids` in the contract."
    )


def _copies(table: Table) -> list[str]:
    hashes = pd.util.hash_pandas_object(table.features, index=False)
    copies = hashes.duplicated().to_numpy()
    if not copies.any():
        return []
    effect = "Copies stay on one side of every split, so they cannot inflate the score, but each counts in training"
    if table.group is not None and (table.group != table.group.groupby(hashes).transform("first")).any():
        effect = "Some lie in different groups, and so count as different subjects who happen to be alike"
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
