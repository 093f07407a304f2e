"""From a raw table to features: finding the contract's columns, and making values of their cells."""

from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa

from ...data.cells import NO_VALUES, Problems, bound_and_round, level_of, listed, shown
from ...data.contract import Contract, Feature
from ...data.formulas import evaluate, names_in
from ...data.letter_case import case_slips, respelt
from ...data.numerals import Numbers, decimal_mark, read_numbers
from ...data.units import SECONDS, plain_unit
from ...errors import DataError
from ..notes import counted
from ..raw_table import RawTable
from .names import ColumnFinder
from .units import check_unit
from .values import dates_of, levels_of, only_column


def locate_features(raw: RawTable, finder: ColumnFinder, contract: Contract) -> dict[str, list[int]]:
    """The columns that may hold each feature. Raises DataError if a feature has none."""
    # Under each of its names, since a file that has two of them with different values is ambiguous.
    found = {
        feature.name: list(dict.fromkeys(j for name in (feature.name, *feature.aliases) for j in finder.find(name)))
        for feature in contract.features
    }
    dated = {f.name for f in contract.features if f.between and raw.columns and all(map(finder.find, f.between))}
    absent = [name for name, columns in found.items() if not columns and name not in dated]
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
    """Reads the features, noting conversions in the raw table and bad cells in `problems`."""

    def __init__(self, raw: RawTable, finder: ColumnFinder, contract: Contract, found: dict[str, list[int]]) -> None:
        self._raw, self._finder, self._contract, self._found = raw, finder, contract, found
        self._numeric = [feature for feature in contract.features if feature.kind == "number"]
        self._mark = contract.decimal_mark or decimal_mark(
            raw.columns[j] for f in self._numeric for j in found[f.name][:1]
        )
        self._divided: dict[str, list[str]] = {}
        self._undivided: list[Feature] = []
        self._has_rates = False
        self.problems: Problems = {}
        self.refused: Problems = {}
        """The text of the cells that `problems` speaks of."""
        self.consulted: set[int] = set()
        """Other columns that went into a feature."""
        self.used: dict[str, int] = {}
        """The column that each feature came from."""

    def read(self, training: bool) -> pd.DataFrame:
        raw = self._raw
        if self._mark == ",":
            raw.note("decimal_comma")
        matrix = np.empty((len(self._numeric), len(raw.rows)))
        for values, feature in zip(matrix, self._numeric, strict=True):
            if feature.between and not self._found[feature.name]:
                values[:] = self._time_between(feature, *feature.between)
                continue
            values[:] = self._rates(feature) if feature.count_over else self._numbers(feature, self._column(feature))
            check_unit(raw, self.used[feature.name], feature, values)
            self._free(feature)
        self._account_for_counts()
        empty = np.isnan(matrix).all(axis=0)
        rounded = bound_and_round(matrix, self._contract, self.problems, self.refused)
        for decimals in sorted({feature.decimals or 0 for feature in rounded}):
            names = listed((feature.name for feature in rounded if feature.decimals == decimals), 30)
            raw.note("rounded", detail=f"{names} half up to {counted(decimals, 'decimal')}")
        columns = dict(zip((feature.name for feature in self._numeric), matrix, strict=True))
        for feature in self._contract.features:
            if feature.kind == "category":
                columns[feature.name] = levels = self._levels(feature, training)
                empty &= levels.isna()
        for position in np.flatnonzero(empty).tolist():
            self.problems.setdefault(position, {self._contract.features[0].name: NO_VALUES})
        if renamed := [f"{raw.names[j]!r} as {name}" for name, j in self.used.items() if raw.names[j] != name]:
            raw.note("renamed", detail=listed(renamed, 50))
        if len(self._numeric) == len(columns):  # One block, which pandas would otherwise copy to get.
            return pd.DataFrame(matrix.T, columns=list(columns), copy=False)
        return pd.DataFrame({name: columns[name] for name in self._contract.feature_names}, copy=False)

    def _column(self, feature: Feature, among: list[int] | None = None) -> int:
        self.used[feature.name] = only_column(self._raw, among or self._found[feature.name], feature.name)
        return self.used[feature.name]

    def _free(self, feature: Feature) -> None:
        """Let go of a column's text, so that the file and the frame are never both whole in memory."""
        needed = (names_in(f.count_over) if f.count_over else f.between or () for f in self._numeric)
        if not any(feature.name in names for names in needed):
            self._raw.columns[self.used[feature.name]] = pa.chunked_array([pa.nulls(len(self._raw.rows))])
            pa.default_memory_pool().release_unused()

    def _parse(self, j: int, feature: Feature | None = None) -> Numbers:
        raw, stated = self._raw, self._contract.decimal_mark
        numbers = read_numbers(raw.coded(j), raw.separator, self._mark, stated, feature)
        if numbers.doubtful:
            raise DataError(
                f"{raw.names[j]} has {numbers.doubtful!r}, and the file does not show whether that mark parts "
                "decimals or thousands. Write the numbers without marks for thousands, and decimals with a point. "
                'Or put `decimal_mark: "."` or `decimal_mark: ","` in the contract.'
            )
        return numbers

    def _numbers(self, feature: Feature, j: int, numbers: Numbers | None = None) -> np.ndarray:
        raw, name = self._raw, feature.name
        numbers = numbers or self._parse(j, feature)
        self._refuse_cells(name, j, numbers.faults)
        if len(numbers.respelt):
            example, value = raw.columns[j][numbers.respelt[0]].as_py(), numbers.values[numbers.respelt[0]]
            raw.note("respelt", name, rows=raw.rows[numbers.respelt], cells=[f"{shown(example)} as {shown(value)}"])
        missing = np.isnan(numbers.values)
        if feature.missing:
            missing |= np.isin(numbers.values, feature.missing_numbers)
        missing[list(numbers.faults)] = False
        self._account_for_missing(name, j, missing)
        return np.where(missing, np.nan, numbers.values) if feature.missing else numbers.values

    def _levels(self, feature: Feature, training: bool) -> pd.Categorical:
        j = self._column(feature)
        levels, faults = levels_of(self._raw.labelled(j))
        self._refuse_cells(feature.name, j, faults)
        self._account_for_missing(feature.name, j, levels.isna())
        self._free(feature)
        # To predict, the model's own spellings decide.
        if slips := case_slips(levels) if training else {}:
            pairs = [f"{shown(slip)} as {shown(usual)}" for slip, usual in slips.items()]
            self._raw.note("levels", feature.name, cells=pairs)
        return respelt(levels, slips)

    def _time_between(self, feature: Feature, start: str, end: str) -> np.ndarray:
        raw, moments = self._raw, []
        for name in (start, end):
            column = raw.columns[j := only_column(raw, self._finder.find(name), name)]
            dates, doubtful = dates_of(column, self._contract.date_order)
            for position in np.flatnonzero(np.isnat(dates) & column.is_valid().to_numpy()).tolist():
                cause = "is not a date"
                if doubtful[position]:
                    cause = "could have the day or the month first: write it as 2021-03-14. `date_order` settles it too"
                if level_of(cell := str(column[position].as_py())):
                    self._fault(position, feature.name, f"{name} = {shown(cell)} {cause}.")
            moments.append(dates)
            self.consulted.add(j)
        values = (moments[1] - moments[0]) / np.timedelta64(1, "s") / SECONDS[plain_unit(feature.unit)]
        raw.note("time_between", feature.name, detail=f"{start} to {end}, in {feature.unit}")
        if (missing := np.isnan(values)).any():
            raw.note("missing", feature.name, rows=raw.rows[missing], cells=["no date"])
        return values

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
                self.consulted.update(columns)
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
            self._raw.note("rates", detail=f"{listed(names, 30)} into rates: count / ({formula})")

    def _account_for_missing(self, name: str, j: int, missing: np.ndarray) -> None:
        if missing.any():
            marks = self._raw.columns[j].filter(missing)
            spelt = marks.unique().to_pylist() if marks.type == pa.string() else [None]
            forms = dict.fromkeys(shown(mark) if mark and mark.strip() else "empty" for mark in spelt[:100])
            self._raw.note("missing", name, rows=self._raw.rows[missing], cells=list(forms))

    def _refuse_cells(self, name: str, j: int, faults: dict[int, str]) -> None:
        cells = self._raw.columns[j].take(list(faults)).to_pylist() if faults else []
        for (position, cause), cell in zip(faults.items(), cells, strict=True):
            self._fault(position, name, f"{name} = {shown(cell)} {cause}.")
            self.refused.setdefault(position, {})[name] = str(cell)

    def _fault(self, position: int, name: str, message: str) -> None:
        self.problems.setdefault(position, {})[name] = message


def _are_counts(values: np.ndarray) -> bool:
    present = values[values > 0]
    return bool(len(present)) and (present == np.floor(present)).mean() >= 0.75
