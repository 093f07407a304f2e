"""Reading one file under a contract: bytes, sheets, a raw table, the contract's columns, values."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from ..data.cells import NO_VALUES, Problems, listed
from ..data.contract import Contract, Group
from ..data.letter_case import in_one_spelling
from ..data.numerals import read_numbers
from ..errors import DataError
from .columns.features import FeatureReader, locate_features
from .columns.labels import read_groups, read_labels, too_few_classes
from .columns.name_patterns import is_index_name, is_subject_name
from .columns.names import GROUP, LABEL, ColumnFinder, key, spellings
from .columns.time_and_site import read_sites, read_times
from .columns.values import levels_of, only_column
from .layout.header import read_raw_table
from .limits import DEFAULT_LIMITS, Limits
from .notes import Note, counted, numbered, sentences
from .raw_table import RawTable

if TYPE_CHECKING:
    from .traces.windows import TraceFolder


@dataclass(frozen=True)
class Table:
    features: pd.DataFrame
    """Under the contract's names and in its order: float64, or categories of str."""
    label: pd.Series | None
    """The contract's classes, as categories. In a table read to predict, some may be missing."""
    group: pd.Series | None
    extras: pd.DataFrame
    """The file's other columns, untouched: text, unless the file is Parquet."""
    ids: list[str]
    """The extras that identify a row. To predict, that is any which the model has no other use for."""
    rows: np.ndarray
    """Row numbers as a spreadsheet shows them."""
    problems: Problems
    """Row position, column and what is wrong there. Empty in a table read to train."""
    notes: list[Note]
    """How the file was read, and all that was left out or converted."""
    time: pd.Series | None = None
    """datetime64[s], or float64 where the column holds numbers that are not dates. Some may be missing."""
    site: pd.Series | None = None
    """Text. Some may be missing."""
    refused: Problems = field(default_factory=dict)
    """Row position, feature and the text of a cell that `problems` speaks of."""

    @property
    def account(self) -> list[str]:
        """The notes as the terminal shows them. They quote cells."""
        return sentences(self.notes)

    def column(self, name: str) -> pd.Series | None:
        """A feature, the site, or any other column: as numbers if it holds only those, and else as levels."""
        if name in self.features:
            return self.features[name]
        if self.site is not None and name == self.site.name:
            return self.site
        if not (found := [other for other in (name, *self.extras) if other in self.extras and key(other) == key(name)]):
            return None
        cells = pa.table(self.extras[found[:1]]).column(0)
        cells = cells.cast(pa.string()) if cells.type == pa.large_string() else cells
        if not (numbers := read_numbers(cells, ",", guess=True)).faults:
            return pd.Series(numbers.values, name=name)
        return pd.Series(in_one_spelling(levels_of(cells)[0]), dtype="str", name=name)


def read_table(
    source: Path | str | bytes | pa.Table,
    contract: Contract,
    *,
    purpose: Literal["train", "predict"] = "train",
    sheet: str | None = None,
    encoding: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    headerless: bool = False,
    partial: bool = False,
    traces: "TraceFolder | None" = None,
) -> Table:
    """Read a file or its content, or raise DataError. To predict, bad rows stay in place and labels are optional.

    With `headerless`, rows that come without column names are taken to hold the features in their order. A `partial`
    table is one of several, and may hold a single class.
    """
    training = purpose == "train"
    named = spellings(contract)
    sought = {key(spelling): name for name, others in named.items() for spelling in others}
    sought |= {key(name): name for feature in contract.features for name in feature.between or ()}
    names = contract.feature_names if headerless else None
    raw = read_raw_table(source, sought, sheet, encoding=encoding, limits=limits, default_names=names)
    if traces:
        traces.add_measures(raw, contract, training)
    finder = ColumnFinder(raw, [*(s for others in named.values() for s in others), *contract.ids, *contract.never])
    found = locate_features(raw, finder, contract)
    taken = {j for columns in found.values() for j in columns}

    def spare(*names: str) -> list[int]:
        return [j for j in finder.find(*names) if j not in taken]

    label_columns = spare(*named[contract.label.column]) or spare(LABEL)
    label = _label(raw, label_columns, contract, training, finder)
    group, group_columns = None, []
    if stated := contract.group:
        direct = spare(*stated.aliases)
        patterned = [] if direct else spare(stated.column)
        if group_columns := direct or patterned or spare(GROUP):
            j = only_column(raw, group_columns, f"the {stated.noun}")
            group = read_groups(raw, j, stated, stated.patterns if patterned else (), strict=training)
        elif training:
            placed = taken.union(*map(finder.find, (*contract.ids, *contract.never)))
            _refuse_renamed_group(stated, [name for j, name in enumerate(raw.names) if j not in placed])
            raw.note("no_groups", stated.column, detail=stated.noun)

    when, where = (finder.find(role.column, *role.aliases) if role else [] for role in (contract.time, contract.site))
    time = read_times(raw, when[0], contract.time, contract.date_order) if contract.time and when else None
    site = read_sites(raw, where[0], contract.site) if contract.site and where else None
    reader = FeatureReader(raw, finder, contract, found)
    features = reader.read(training)
    problems = _with_misshapen_rows(reader.problems, raw, contract)
    if training and (empty := [row for row, faults in problems.items() if NO_VALUES in faults.values()]):
        problems = {row: faults for row, faults in problems.items() if NO_VALUES not in faults.values()}
        _refuse_if_unfit(problems, raw.rows, training)
        raw.drop(empty, "a label, but no value of any feature")
        features, label, group, time, site = (_without(part, empty) for part in (features, label, group, time, site))
    _refuse_if_unfit(problems, raw.rows, training)
    if training and not partial and label is not None and label.nunique() < 2:
        raise too_few_classes(contract.label.column, list(label.unique()))

    read = {*reader.used.values(), *(label_columns[:1] if label is not None else ())}
    others = [j for j in range(len(raw.names)) if j not in read]
    identifying = {*group_columns, *(j for name in contract.ids for j in finder.find(name))}
    identifying |= {j for j in others if is_index_name(raw.headers[j])}
    leaking = [j for name in contract.never for j in spare(name) if j in others]
    if not training:
        has_a_use = {*taken, *leaking, *label_columns, *reader.consulted}
        identifying |= {j for j in others if j not in has_a_use and _could_identify(raw.columns[j], partial)}
    unused = set(others).difference(leaking, group_columns, when, where, reader.consulted)
    for kind, columns in (("never", set(leaking)), ("unused", unused)):
        if columns:
            raw.note(kind, detail=listed((raw.names[j] for j in sorted(columns)), 30))
    if problems:
        raw.note("unusable", rows=raw.rows[list(problems)])
    raw.note("kept", detail=f"{counted(len(raw.rows), 'row')} and {counted(features.shape[1], 'feature')}")
    extras = pa.table({raw.names[j]: raw.columns[j] for j in others}).to_pandas(types_mapper=_exact_integers)
    ids = [raw.names[j] for j in others if j in identifying]
    extras = extras.reindex(features.index)
    return Table(features, label, group, extras, ids, raw.rows, problems, raw.notes, time, site, reader.refused)


def _could_identify(column: pa.ChunkedArray, partial: bool) -> bool:
    return (partial or column.null_count < len(column)) and not pa.types.is_nested(column.type)


def _refuse_renamed_group(group: Group, spare: list[str]) -> None:
    """Groups can be guessed at where a file has none, but a guess must not stand in for a column that is there."""
    for name in filter(is_subject_name, spare):
        raise DataError(
            f"There is no column {group.column} to tell each row's {group.noun}, but there is {name}. "
            f"If that is the {group.noun}, list it under group.aliases in the contract; if not, under ids."
        )


def _without(part: Any, positions: list[int]) -> Any:
    return None if part is None else part.drop(index=positions).reset_index(drop=True)


def _exact_integers(kind: pa.DataType) -> pd.ArrowDtype | None:
    # With a gap, plain pandas would turn long ids into floats and lose their last digits.
    return pd.ArrowDtype(kind) if pa.types.is_integer(kind) else None


def _label(
    raw: RawTable, columns: list[int], contract: Contract, training: bool, finder: ColumnFinder
) -> pd.Series | None:
    name = contract.label.column
    if not columns:
        if training:
            others = f" (or {listed(contract.label.aliases)})" if contract.label.aliases else ""
            raise DataError(
                f"Training needs the label column {name}{others}, which the file lacks. {finder.hint(name)} "
                "Set `label.column` in the contract, or use `evenfold predict` to score a file without labels."
            )
        return None
    try:
        label = read_labels(raw, only_column(raw, columns, "the label"), contract.label)
    except DataError as error:
        if training:
            raise
        raw.note("labels_ignored", name, cells=[str(error).partition(", which is not")[0]])
        return None
    if not training:
        return label if label.notna().any() else None
    raw.drop(np.flatnonzero(label.isna()), "no label" + ", or one to leave out" * bool(contract.label.leave_out))
    if not len(raw.rows):
        raise too_few_classes(name, [])
    return label.dropna().reset_index(drop=True)


def _with_misshapen_rows(problems: Problems, raw: RawTable, contract: Contract) -> Problems:
    for position in np.flatnonzero(np.isin(raw.rows, list(raw.misshapen))).tolist():
        problems[position] = {contract.features[0].name: raw.misshapen[raw.rows[position]]}
    return dict(sorted(problems.items()))


def _refuse_if_unfit(problems: Problems, rows: np.ndarray, training: bool) -> None:
    if not problems:
        return
    columns = Counter(name for faults in problems.values() for name in faults)
    # Where most of a column is impossible, its possible values are in the wrong unit too.
    as_a_whole = len(rows) >= 5 and max(columns.values()) > len(rows) / 2
    if not (training or as_a_whole):
        return
    examples = []
    for name, _ in columns.most_common(3):
        firsts = [position for position, faults in problems.items() if name in faults][: 1 if len(columns) > 1 else 3]
        examples += [f"Row {rows[position]}: {problems[position][name]}" for position in firsts]
    advice = (
        "The file seems to be standardised, rescaled or in other units: give the values as they were measured."
        if as_a_whole and "impossible" in examples[0]
        else "Correct or empty those cells. Or change `possible`, `missing`, `limits` or `kind` in the contract."
    )
    raise DataError(
        f"Impossible or unreadable values in {len(problems):,} of {counted(len(rows), 'row')} "
        f"({numbered(rows[list(problems)], 8)}). {' '.join(examples)} {advice}"
    )
