"""Drafting a contract from a table, with safe choices for the user to confirm."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ..data.contract import Contract, Feature, Group, Site, Time
from ..data.numerals import decimal_mark
from ..errors import DataError
from ..readers.columns.name_patterns import is_birth_name, is_subject_name
from ..readers.columns.names import ColumnFinder, key
from ..readers.columns.values import levels_of, only_column
from ..readers.frames import holds_numbers
from ..readers.layout.header import read_raw_table
from ..readers.raw_table import RawTable
from .column_types import feature_of, is_coded, questions_about
from .identifiers import is_identifier
from .label import draft_label
from .leaks import gap_leaks, value_leaks
from .subjects import STEM, contains, named_subjects, stems_of, subject_by_stem, subject_by_values
from .time_and_site import dates_in, find_site, find_time
from .urgency import by_urgency

_FEWEST_VALUES = 10


def infer_contract(
    path: Path,
    target: str,
    group: str | None = None,
    sheet: str | None = None,
    *,
    time: str | None = None,
    site: str | None = None,
    order: Sequence[str] = (),
    leave_out: Sequence[str] = (),
    encoding: str | None = None,
    traces: bool = False,
) -> tuple[Contract, list[str]]:
    """A contract under which the file can be read, and the guesses in it that the user must confirm.

    With `traces`, each row points at a trace, whose measures are features too.
    """
    given = {"label": target, "group": group, "time": time, "site": site}
    raw = read_raw_table(
        Path(path), {key(name): name for name in given.values() if name}, sheet, whole=True, encoding=encoding
    )
    roles = {role: _column(raw, name, role) for role, name in given.items() if name}
    for role in [role for role, name in roles.items() if name == roles["label"]][1:]:
        raise DataError(f"{target} cannot be both the label and the {role}.")
    draft = _Draft(raw, roles, order, leave_out)
    if not traces:
        draft.assign_roles()
        return draft.contract(), draft.questions

    from .traces import MEASURED, reserved_columns, with_traces  # slow to import

    draft.take(reserved_columns(raw))
    draft.assign_roles(record=_column(raw, "record", "traces"))
    if not draft.label.ordered:
        draft.questions.append("Until the classes have an order, no FIGO rule applies. `init --order` adds them.")
    return with_traces(draft.contract(MEASURED), raw), draft.questions


def contract_of_frame(X: pd.DataFrame, classes: list[str], target: str = "") -> Contract:
    """A contract in which every column is a feature, of the kind that its cells have.

    The classes keep their order. It counts as one of urgency only where their names, or that of `target`, say so.
    """
    names = [str(name) for name in X.columns]
    column = "label"
    while column in names:
        column += "_"
    kinds = ["number" if holds_numbers(cells) else "category" for _, cells in X.items()]
    features = [{"name": name, "kind": kind} for name, kind in zip(names, kinds, strict=True)]
    label = {"column": column, "classes": dict.fromkeys(classes, ()), "ordered": by_urgency(classes, target) == classes}
    return Contract.parse({"label": label, "features": features}, "X and y")


class _Draft:
    """Each step takes the columns that it has a role for. Those that are left are the features."""

    def __init__(self, raw: RawTable, roles: dict[str, str], order: Sequence[str], leave_out: Sequence[str]) -> None:
        self.raw, self.roles = raw, roles
        self.label, classes = draft_label(roles["label"], self._levels(roles["label"]), order, leave_out)
        raw.drop(np.flatnonzero(classes.isna()), "no label")
        self.classes = classes.dropna().reset_index(drop=True)
        self.questions: list[str] = []
        self.features: dict[str, Feature] = {}
        self.cells: dict[str, pd.Series] = {}
        self.doubtful: dict[str, str | None] = {}
        self.ids: list[str] = []
        self.never: list[str] = []
        self.patterns: tuple[str, ...] = ()
        if self.label.ordered and not order:
            self.questions.append(
                f"{list(self.label.classes)[-1]} is the most urgent class, going by the names. If it is not, "
                "reorder label.classes."
            )
        self._read_columns()

    def assign_roles(self, record: str | None = None) -> None:
        """`record` is a column whose rows stay together unless another names the subjects."""
        dates = self._take_time_and_site()
        self._take_subjects(dates, by_values=not record)
        group = self.roles.get("group", record)
        subjects = (stems_of if self.patterns else pd.Series)(self._levels(group)) if group else None
        groups = None if subjects is None else pd.factorize(subjects, use_na_sentinel=False)[0]
        self._take_leaks(groups, all_may_go=bool(record))
        self._take_identifiers(dates, groups)
        self.questions += questions_about([self.features[name] for name in self.cells], self.doubtful)

    def contract(self, measured: Sequence[Feature] = ()) -> Contract:
        if not (self.cells or measured):
            raise DataError(
                "No column is left to learn from: each is constant, all but empty, or names subjects, times or sites."
            )
        group, time, site = map(self.roles.get, ("group", "time", "site"))
        return Contract(
            label=self.label,
            group=Group(column=group, noun=_noun(group), patterns=self.patterns) if group else None,
            time=Time(column=time) if time else None,
            site=Site(column=site) if site else None,
            features=(*(self.features[name] for name in self.cells), *measured),
            ids=tuple(sorted(self.ids, key=self.raw.names.index)),
            never=tuple(self.never),
            decimal_mark="." if any(map(self.doubtful.get, self.cells)) else None,
        )

    def _levels(self, name: str) -> pd.Series:
        return pd.Series(levels_of(self.raw.columns[self.raw.names.index(name)])[0])

    def take(self, names: Iterable[str]) -> list[str]:
        names = list(names)
        self.cells = {name: cells for name, cells in self.cells.items() if name not in names}
        return names

    def _without_unit(self) -> list[str]:
        return [name for name in self.cells if not self.features[name].unit]

    def _guess(self, role: str, name: str | None, question: str) -> None:
        if name and role not in self.roles:
            [self.roles[role]] = self.take([name])
            self.questions.append(f"{name} {question}")

    def _read_columns(self) -> None:
        """All that have no role yet, but for those that are constant or all but empty."""
        mark = decimal_mark(self.raw.columns)
        for j, name in enumerate(self.raw.names):
            if name not in self.roles.values():
                self.features[name], cells, self.doubtful[name] = feature_of(self.raw, j, mark)
                if cells.nunique(dropna=False) > 1 and cells.count() >= min(_FEWEST_VALUES, len(cells) / 10):
                    self.cells[name] = cells

    def _take_time_and_site(self) -> list[str]:
        """Returns the other columns of dates."""
        dates = {name: found for name, cells in self.cells.items() if (found := dates_in(name, cells)) is not None}
        self._guess(
            "time",
            find_time(dates, self.cells),
            "is when each row was recorded, so the model is also scored on later rows. If it is not, change `time`.",
        )
        self._guess(
            "site",
            find_site(self.cells),
            "is where each row was recorded, so the model is also scored on unseen sites. If it is not, move it from "
            "`site` to `features`.",
        )
        return [name for name in dates if name in self.cells]

    def _take_subjects(self, dates: list[str], by_values: bool) -> None:
        effect = "so no split parts its rows. If they are independent, remove `group`."
        named = named_subjects(self.cells)
        given = self.roles.get("group")
        if given and named and is_subject_name(named[0]) and contains(self.cells[named[0]], self._levels(given)):
            self.ids.append(self.roles.pop("group"))  # a visit's id, which would part its subject's rows
            effect = f"each with whole groups of {given}, so it is the group. If that is wrong, change `group`."
        # A name that only says "id" may be a doctor's or a device's, so the values go before it.
        if by_values and self.cells and "group" not in self.roles and not any(map(is_subject_name, named)):
            columns = pd.DataFrame(self.cells)
            candidates = columns[[n for n in self._without_unit() if n not in dates or is_birth_name(n)]]
            found = subject_by_values(candidates, columns, self.classes)
            if not found and (site := self.roles.get("site")):  # Each site may number its subjects from 1.
                sites = self._levels(site)
                rows = sites == sites.value_counts().idxmax()
                found = subject_by_values(candidates[rows], columns[rows], self.classes[rows])
            if found not in named:
                self._guess("group", found, f"seems to name the subjects: rows that share it are alike, {effect}")
        self._guess("group", next(iter(named), None), f"names the subjects, {effect}")
        self.ids += self.take(name for name in named if name in self.cells)
        if by_values and "group" not in self.roles and self.cells:
            undated = [name for name in self._without_unit() if name not in dates]
            if found := subject_by_stem(undated, pd.DataFrame(self.cells), self.classes):
                self.patterns = (STEM,)
                self._guess("group", found, f"seems to begin with the subject's id, {effect}")

    def _take_leaks(self, groups: np.ndarray | None, all_may_go: bool) -> None:
        """A code or a gap that tells the label is nearly always made from it. A measurement may be just good."""
        # No measurement sits on one value for a whole class, as the days in intensive care sit on 0.
        coded = {
            name: cells if is_coded(cells, len(self.label.classes)) else cells == cells.mode().iloc[0]
            for name, cells in self.cells.items()
            if is_coded(cells, len(self.label.classes)) or cells.nunique() < 0.9 * cells.count()
        }
        by_values = value_leaks(pd.DataFrame(coded).astype("category"), self.classes)
        by_gaps = gap_leaks(pd.DataFrame(self.cells), self.classes, groups)
        leaks = {leak.columns: leak for leak in (*by_values, *by_gaps)}
        names = dict.fromkeys(name for columns in leaks for name in columns)
        if all_may_go or len(names) < len(self.cells):
            self.never = self.take(names)
            self.questions += [
                f"{leak}. If it is known before the label is, move it from `never` to `features`."
                for leak in leaks.values()
            ]

    def _take_identifiers(self, dates: list[str], groups: np.ndarray | None) -> None:
        headers = dict(zip(self.raw.names, self.raw.headers, strict=True))
        self.ids += self.take(
            name
            for name in self._without_unit()
            if name in dates or is_identifier(name if headers[name] else "", self.cells[name], groups)
        )
        if self.ids:
            self.questions.append(
                "The columns under `ids` look like identifiers, dates or free text, so the model never sees them. "
                "Move any that is a measurement to `features`."
            )


def _column(raw: RawTable, name: str, role: str) -> str:
    finder = ColumnFinder(raw)
    if not (columns := finder.find(name)):
        raise DataError(f"The file has no column {name!r} for the {role}. {finder.hint(name)}")
    return raw.names[only_column(raw, columns, f"the {role}")]


def _noun(name: str) -> str:
    return next((noun for noun in ("patient", "subject", "participant") if noun in name.lower()), "group")
