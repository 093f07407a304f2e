"""split: write the nested fold plan."""

import numpy as np

from ..project import Project
from ..splitting.folds import FINAL, TEST, Units, nested_plan
from ..splitting.grouping import group_rows, row_keys
from .outputs import Ingested, Split


def run(project: Project) -> None:
    settings, table = project.settings, Ingested.load(project)
    named, independent = table.rows.get("group"), settings.split.independent_rows
    grouping = group_rows(
        table.features, table.labels, named, independent=independent, expected=bool(table.contract.group)
    )
    units = Units(table.labels, grouping.codes, table.contract.classes)
    # A group with a row in the test file is left out of training altogether.
    from_test_file = table.rows["held_out"].to_numpy()
    # Clusters of like rows would nearly all have one, so there only its copies are.
    together = row_keys(table.features) if grouping.kind == "alike" else grouping.codes
    held_out = np.isin(together, together[from_test_file])
    plan = nested_plan(units, settings.split, settings.seed, held_out)

    method, groups = grouping.describe(), len(np.unique(grouping.codes))
    if moved := int(np.sum(held_out & ~from_test_file)):
        method += f" {moved:,} training rows share a group with the test file, and are tested with it instead."
    if grouping.kind == "alike" and from_test_file.any():
        method += " The test file may hold the same subjects as the training rows, so trust the outer folds before it."
    summary = {"grouping": grouping.kind, "method": method, "groups": groups, "scheme": settings.split.scheme}
    Split(plan, grouping.codes, summary).save(project)
    holdout = f", and a holdout of {tested:,} rows" if (tested := np.sum(plan[FINAL] == TEST)) else ""
    print(f"{method}\n{len(plan):,} rows in {groups:,} groups: {plan.shape[1] - 1} outer training sets{holdout}.")
