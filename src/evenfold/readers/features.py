"""From a raw table to features: finding the contract's columns, and making values of their cells."""

from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa

from ..data.cells import NO_VALUES, Problems, bound_and_round, level_of, listed, shown
from ..data.contract import Contract, Feature
from ..data.formulas import evaluate, names_in
from ..data.letter_case import case_slips, respelt
from ..errors import DataError
from .column_names import ColumnFinder
from .numerals import Numbers, decimal_mark, read_numbers
from .raw_table import RawTable, counted, numbered
from .sheet import distinct

_FEW_GAPS = 20


def locate_features(raw: RawTable, finder: ColumnFinder, contract: Contract) -> dict[str, list[int]]:
    """The columns that may hold each feature. Raises DataError if a feature has none."""
    found = {feature.name: finder.find(feature.name, *feature.aliases) for feature in contract.features}
    absent = [name for name, columns in found.items() if not columns]
    if len(absent) == len(found):
        raise DataError(
            f"The file has none of the contract's columns ({listed(absent)}). {finder.hint('')} Check that it "
            "is the right file and that a row names its columns. For another kind of table, start with "
            "`evenfold init DIR --data FILE --target COLUMN`."
        )
    if absent:
        raise DataError(
            f"The file lacks {len(absent)} of the contract's {len(found)} features: {listed(absent, 30)}. "
            "Add or rename them. Other names can go under `aliases` in the contract, for models trained after that."
        )
    return found


class FeatureReader:
    """Reads the features, noting conversions in the raw's account and bad cells in `problems`."""

    def __init__(self, raw: RawTable, finder: ColumnFinder, contract: Contract, found: dict[str, list[int]]) -> None:
        self._raw, self._finder, self._contract, self._found = raw, finder, contract, found
        self._numeric = [feature for feature in contract.features if feature.kind == "number"]
        self._mark = contract.decimal_mark or decimal_mark(raw.columns[found[f.name][0]] for f in self._numeric)
        self._divided: dict[str, list[str]] = {}
        self._undivided: list[Feature] = []
        self._has_rates = False
        self.problems: Problems = {}
        self.used: dict[str, int] = {}
        """The column that each feature came from."""

    def read(self, training: bool) -> pd.DataFrame:
        raw = self._raw
        if self._mark == ",":
            raw.account.append("Read the comma as the decimal mark.")
        matrix = np.empty((len(self._numeric), len(raw.rows)))
        for values, feature in zip(matrix, self._numeric, strict=True):
            values[:] = self._rates(feature) if feature.count_over else self._numbers(feature, self._column(feature))
            self._free(feature)
        self._account_for_counts()
        empty = np.isnan(matrix).all(axis=0)
        rounded = bound_and_round(matrix, self._numeric, self.problems)
        for decimals in sorted({feature.decimals or 0 for feature in rounded}):
            names = listed((feature.name for feature in rounded if feature.decimals == decimals), 30)
            raw.account.append(f"Rounded {names} half up to {counted(decimals, 'decimal')}.")
        columns = dict(zip((feature.name for feature in self._numeric), matrix, strict=True))
        for feature in self._contract.features:
            if feature.kind == "category":
                columns[feature.name] = levels = self._levels(feature, training)
                empty &= levels.isna()
        for position in np.flatnonzero(empty).tolist():
            self.problems.setdefault(position, {self._contract.features[0].name: NO_VALUES})
        if renamed := [f"{raw.names[j]!r} as {name}" for name, j in self.used.items() if raw.names[j] != name]:
            raw.account.append(f"Read the column {listed(renamed, 50)}.")
        if len(self._numeric) == len(columns):  # One block, which pandas would otherwise copy to get.
            return pd.DataFrame(matrix.T, columns=list(columns), copy=False)
        return pd.DataFrame({name: columns[name] for name in self._contract.feature_names}, copy=False)

    def _column(self, feature: Feature, among: list[int] | None = None) -> int:
        self.used[feature.name] = only_column(self._raw, among or self._found[feature.name], feature.name)
        return self.used[feature.name]

    def _free(self, feature: Feature) -> None:
        """Let go of a column's text, so that the file and the frame are never both whole in memory."""
        needed = (names_in(f.count_over) for f in self._numeric if f.count_over)
        if not any(feature.name in names for names in needed):
            self._raw.columns[self.used[feature.name]] = pa.chunked_array([pa.nulls(len(self._raw.rows))])
            pa.default_memory_pool().release_unused()

    def _parse(self, j: int, feature: Feature | None = None) -> Numbers:
        raw, stated = self._raw, self._contract.decimal_mark
        numbers = read_numbers(raw.columns[j], raw.separator, self._mark, stated, feature)
        if numbers.doubtful:
            raise DataError(
                f"{raw.names[j]} has {numbers.doubtful!r}, and the file does not show whether that mark parts "
                'decimals or thousands. Put decimal_mark: "." or decimal_mark: "," in the contract.'
            )
        return numbers

    def _numbers(self, feature: Feature, j: int, numbers: Numbers | None = None) -> np.ndarray:
        raw, name = self._raw, feature.name
        numbers = numbers or self._parse(j, feature)
        for position, fault in numbers.faults.items():
            self._fault(position, name, f"{name} = {fault}.")
        if len(numbers.respelt):
            example = raw.columns[j][numbers.respelt[0]].as_py()
            raw.account.append(
                f"{name}: read numbers such as {shown(example)} as {shown(numbers.values[numbers.respelt[0]])}, "
                f"in {numbered(raw.rows[numbers.respelt], 10)}."
            )
        missing = np.isnan(numbers.values)
        if feature.missing:
            missing |= np.isin(numbers.values, feature.missing_numbers)
        missing[list(numbers.faults)] = False
        self._account_for_missing(name, j, missing)
        return np.where(missing, np.nan, numbers.values) if feature.missing else numbers.values

    def _levels(self, feature: Feature, training: bool) -> pd.Categorical:
        j = self._column(feature)
        levels, faults = levels_of(self._raw.columns[j])
        for position, fault in faults.items():
            self._fault(position, feature.name, f"{feature.name} = {fault}.")
        self._account_for_missing(feature.name, j, levels.isna())
        self._free(feature)
        # To predict, the model's own spellings decide.
        if slips := case_slips(levels) if training else {}:
            pairs = listed(f"{shown(slip)} as {shown(usual)}" for slip, usual in slips.items())
            self._raw.account.append(f"{feature.name}: read {pairs}.")
        return respelt(levels, slips)

    def _rates(self, feature: Feature) -> np.ndarray:
        """A rate as the file has it or, where it has only counts, those over their duration."""
        parsed = {j: self._parse(j, feature) for j in self._found[feature.name]}
        if any(_are_counts(numbers.values) for numbers in parsed.values()):
            others = self._finder.alike(feature.name, *feature.aliases)
            parsed |= {j: self._parse(j, feature) for j in others if j not in parsed}
        rates = [j for j, numbers in parsed.items() if not _are_counts(numbers.values)]
        j = self._column(feature, rates)
        values = self._numbers(feature, j, parsed[j])
        if rates:
            self._has_rates |= bool((values > 0).any())
            return values
        formula = feature.count_over or ""
        duration = self._duration(formula)
        if duration is None:
            self._undivided.append(feature)
            return values
        self._divided.setdefault(formula, []).append(feature.name)
        usable = (duration > 0) & (values == np.floor(values))
        for position in np.flatnonzero(~usable & (np.abs(values) > 0)).tolist():
            cause = "is not a count, unlike the rest of its column"
            if not duration[position] > 0:
                cause = f"is a count, but {formula} = {shown(duration[position])} cannot make a rate of it"
            self._fault(position, feature.name, f"{feature.name} = {shown(values[position])} {cause}.")
        return np.divide(values, duration, out=np.where(values == 0, 0, np.nan), where=usable)

    def _duration(self, formula: str) -> np.ndarray | None:
        # Letter case may be all that parts these columns from others, so the values decide.
        names = names_in(formula)
        choices = [dict.fromkeys([*self._finder.find(name), *self._finder.alike(name)]) for name in names]
        for columns in product(*choices):
            duration = evaluate(formula, {n: self._parse(j).values for n, j in zip(names, columns, strict=True)})
            if (duration > 0).mean() >= 0.5:
                return duration
        return None

    def _account_for_counts(self) -> None:
        # Beside true rates, a stray count is one row's fault and not the file's.
        if self._undivided and not self._has_rates:
            first = self._undivided[0]
            formula = first.count_over or ""
            raise DataError(
                f"The file has counts in {listed(f.name for f in self._undivided)}, where rates "
                f"{f'{first.unit} ' if first.unit else ''}are needed. Divide each count by its duration, or add "
                f"the columns {' and '.join(sorted(names_in(formula)))}, so that {formula} gives the duration."
            )
        for formula, names in self._divided.items():
            self._raw.account.append(f"Turned the counts in {listed(names, 30)} into rates: count / ({formula}).")

    def _account_for_missing(self, name: str, j: int, missing: np.ndarray) -> None:
        if missing.any():
            marks = self._raw.columns[j].filter(missing)
            spelt = marks.unique().to_pylist() if marks.type == pa.string() else [None]
            forms = listed(dict.fromkeys(shown(mark) if mark and mark.strip() else "empty" for mark in spelt))
            rows = self._raw.rows[missing]
            where = numbered(rows) if len(rows) <= _FEW_GAPS else f"{len(rows):,} rows ({numbered(rows, 3)})"
            where = "every row" if missing.all() else where
            self._raw.account.append(f"{name} is missing ({forms}) in {where}.")

    def _fault(self, position: int, name: str, message: str) -> None:
        self.problems.setdefault(position, {})[name] = message


def only_column(raw: RawTable, columns: list[int], name: str) -> int:
    """One of several columns that go by one name, provided that they agree."""
    first = raw.columns[columns[0]]
    if not all(first.equals(raw.columns[j]) for j in columns[1:]):
        raise DataError(
            f"The columns {listed(repr(raw.names[j]) for j in columns)} could each be {name}, and they differ. "
            "Rename or remove all but one."
        )
    return columns[0]


def levels_of(column: pa.ChunkedArray) -> tuple[pd.Categorical, dict[int, str]]:
    """A column as categories, and by position the cells that cannot be one."""
    codes, cells = distinct(column)
    levels: list[str | None] = []
    faults = {}
    for code, cell in enumerate(cells):
        try:
            levels.append(level_of(cell))
        except ValueError as cause:  # Nested cells, each of which has a code of its own.
            levels.append(None)
            faults[code] = f"{shown(cell)} {cause}"
    return pd.Categorical(pd.array(levels, dtype="str")).take(codes), faults


def _are_counts(values: np.ndarray) -> bool:
    present = values[values > 0]
    return bool(len(present)) and (present == np.floor(present)).mean() >= 0.75
