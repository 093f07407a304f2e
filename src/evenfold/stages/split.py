"""split: write the nested fold plan."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import DataError
from ..project import Project
from ..splitting.folds import FINAL, TEST, Units, nested_plan, scheme_of
from ..splitting.grouping import Grouping, group_rows, row_keys, with_their_copies
from ..splitting.namesakes import same_subjects
from .outputs import Ingested, Split

SHIFTS = {"forward": "forward in time", "by_site": "by site"}
MOST_SITES_COMPARED = 3


def run(project: Project) -> None:
    settings, table = project.settings, Ingested.load(project)
    tested = table.rows["held_out"].to_numpy()
    grouping = group_rows(
        table.features,
        table.labels,
        table.rows.get("group"),
        independent=settings.split.independent_rows,
        expected=bool(table.contract.group),
    )
    by_site = within_sites(table, grouping)
    groups, left_out, notes = _apart_from_test_file(table, by_site or grouping, tested)
    if by_site:
        notes.insert(0, "The sites use the same ids, but their rows are not alike, so they are other subjects.")
    if grouping.kind == "named":
        groups = with_their_copies(table.features, groups)
    units = Units(table.labels, groups, table.contract.classes, _time(table), _sites(table))
    plan = nested_plan(units, settings.split, settings.seed, tested, left_out)

    schemes = [scheme_of(str(name)) for name in plan]
    for scheme in units.shifts if settings.split.shift_estimates else ():
        if scheme not in (*schemes, settings.split.scheme):
            notes.append(f"There is no estimate {SHIFTS[scheme]}: no such split leaves every class to train on.")
    method, count = " ".join([grouping.describe(), *notes]), len(np.unique(groups))
    summary = {"grouping": grouping.kind, "method": method, "groups": count, "scheme": settings.split.scheme}
    Split(plan, groups, summary).save(project)
    parts = [f"{schemes.count(None) - 1} outer training sets"]
    parts += [f"{schemes.count(scheme)} more {words}" for scheme, words in SHIFTS.items() if scheme in schemes]
    parts += [f"and a holdout of {rows:,} rows"] if (rows := np.sum(plan[FINAL] == TEST)) else []
    print(f"{method}\n{len(plan):,} rows in {count:,} groups: {', '.join(parts)}.")


def within_sites(table: Ingested, grouping: Grouping) -> Grouping | None:
    """Where each site numbers its own subjects, a subject is an id at a site."""
    sites = _sites(table)
    if grouping.kind != "named" or sites is None or sites.min() < 0 or not sites.any():
        return None
    largest = np.argsort(-np.bincount(sites), kind="stable")[:MOST_SITES_COMPARED]
    if any(same_subjects(_values(table), grouping.codes, sites == site) for site in largest):
        return None
    return replace(grouping, codes=pd.factorize(grouping.codes * (sites.max() + 1) + sites)[0])


def _values(table: Ingested) -> pd.DataFrame:
    return table.features.assign(**{"": table.labels})


def _apart_from_test_file(
    table: Ingested, grouping: Grouping, tested: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The groups, the training rows that must be left out, and what to say. The test stays as the user gave it."""
    groups, notes = grouping.codes, list[str]()
    if not tested.any():
        return groups, tested, notes
    if grouping.kind == "named" and not same_subjects(_values(table), groups, tested):
        groups = pd.factorize(2 * groups + tested)[0]
        notes.append(
            "The test file uses some of the same ids, but their rows are not alike, so they are other subjects."
        )
    if guessed := grouping.kind not in ("named", "independent", "copies"):
        notes.append(
            "The test file may hold the same subjects as the training rows, so trust the outer folds before it."
        )
    # Guessed groups would nearly all have a row in the test file, so there only its copies count.
    together = row_keys(table.features) if guessed else groups
    left_out = np.isin(together, together[tested]) & ~tested
    if left_out.sum() > np.sum(~tested) / 2:
        raise DataError(
            f"{left_out.sum():,} of the {np.sum(~tested):,} training rows share a subject with data.test_source, so it "
            "cannot test for new subjects. Put both files' rows in data.source, and set split.holdout instead. "
            "If they are other subjects with the same ids, give one file's ids a prefix."
        )
    if left_out.any():
        notes.append(f"{left_out.sum():,} training rows share a group with the test file, and are left out.")
    return groups, left_out, notes


def _time(table: Ingested) -> np.ndarray | None:
    return table.rows["time"].rank(method="dense").to_numpy(float) if "time" in table.rows else None


def _sites(table: Ingested) -> np.ndarray | None:
    return pd.factorize(table.rows["site"], sort=True)[0] if "site" in table.rows else None
