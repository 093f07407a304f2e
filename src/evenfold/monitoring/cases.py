"""The logged cases, read back by column."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from typing import Self

import numpy as np
import orjson
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
import sqlalchemy as sql

from ..data.contract import Contract
from ..project import Project
from ..readers.notes import Note, counted
from ..readers.table import Table, read_table
from .log import CASES, Log

ROWS_AT_ONCE = 50_000
FACTS = pa.schema(
    {"version": "string", "time": "double", "case_id": "string", "outcome": "string", "outcome_time": "double"}
)
ANSWER = {"prediction": pa.string(), "plausible": pa.list_(pa.string())}


@dataclass(frozen=True)
class Cases:
    """A row for each case, in order of arrival. Of several answers, it has that of its outcome, or the last."""

    facts: pd.DataFrame
    """See FACTS."""
    inputs: pa.Table
    answers: pa.Table

    @classmethod
    def read(cls, log: Log, *conditions: sql.ColumnElement[bool]) -> Self | None:
        columns = [CASES.c[name] for name in (*FACTS.names, "inputs", "answer")]
        query = sql.select(*columns).where(log.ours, *conditions).order_by(CASES.c.id)
        chunks = []
        # Arrow parses one chunk while the next is fetched.
        with log.transaction() as connection, ThreadPoolExecutor(1) as parser:
            for lines in connection.execute(query, execution_options={"yield_per": ROWS_AT_ONCE}).partitions():
                chunks += [parser.submit(_by_column, list(alike)) for _, alike in groupby(lines, itemgetter(0))]
                wait(chunks[-3:-2])  # which bounds the text in memory
        if not chunks:
            return None
        facts, inputs, answers = zip(*(chunk.result() for chunk in chunks), strict=True)
        every = cls(pa.concat_tables(facts).to_pandas(), _joined(inputs), _joined(answers))
        ids = every.facts["case_id"].iloc[np.argsort(every.facts["outcome"].notna().to_numpy(), kind="stable")]
        return every.where((ids.isna() | ~ids.duplicated(keep="last")).sort_index().to_numpy())

    def where(self, mask: np.ndarray) -> Self:
        if mask.all():
            return self
        facts = self.facts[mask].reset_index(drop=True)
        return type(self)(facts, self.inputs.filter(mask), self.answers.filter(mask))

    def as_table(self, contract: Contract) -> pa.Table:
        """The inputs and outcomes as a file would hold them.

        Cases that came without their subject count as one subject for each day, since merging cannot leak.
        """
        columns = dict(zip(self.inputs.column_names, self.inputs.columns, strict=True))
        columns[contract.label.column] = pa.array(self.facts["outcome"], pa.string())
        if group := contract.group:
            days, names = pd.factorize(self.answered().dt.floor("D"))
            by_day = pa.array([f"(logged on {day:%Y-%m-%d})" for day in names]).take(days)
            columns[group.column] = pc.if_else(self.has(group.column), columns.get(group.column, by_day), by_day)
        return pa.table(columns)

    def has(self, column: str) -> np.ndarray:
        """Which cases came with this text."""
        if column not in self.inputs.column_names:
            return np.zeros(len(self.facts), bool)
        return pc.not_equal(self.inputs[column].cast(pa.string()), "").fill_null(False).to_numpy()

    def answered(self) -> pd.Series:
        """In UTC."""
        return self.facts["time"].astype("int64").astype("datetime64[s]")

    def dates(self, own: pd.Series | None) -> pd.Series:
        """Each case's `own` date where it came with one, and else the time of its answer.

        A date after the answer is a slip, which would otherwise pass for the newest case from then on.
        """
        answered = self.answered()
        if own is None or own.dtype.kind != "M":
            return answered
        return own.where(own <= answered + pd.Timedelta(days=1), answered)  # a day, for time zones


def labelled_table(project: Project, contract: Contract) -> Table | None:
    """The cases that have an outcome, to train on. None while there are none."""
    if not Log.exists(project):
        return None
    with closing(Log(project)) as log:
        cases = Cases.read(log, CASES.c.outcome.is_not(None))
    if cases is None:
        return None
    table = read_table(cases.as_table(contract), contract, partial=True)
    table = replace(table, notes=[note for note in table.notes if note.kind != "format"])
    kept = cases.where(cases.facts.index.isin(table.rows - 2))  # row 1 would be a file's header
    if contract.time and (table.time is None or table.time.dtype.kind == "M"):
        table = replace(table, time=kept.dates(table.time))
    if (group := contract.group) and (nameless := int((~kept.has(group.column)).sum())):
        said = (
            f"{counted(nameless, 'case')} came without {group.column}, so those of one day count as one {group.noun}. "
            f"Send {group.column} with each request."
        )
        table.notes.append(Note("said", detail=said))
    return table


def _by_column(lines: list[sql.Row]) -> tuple[pa.Table, pa.Table, pa.Table]:
    """The facts, inputs and answers of one version's cases."""
    *facts, inputs, answers = zip(*lines, strict=True)
    parsed = _parsed(inputs, _input_types(inputs[0])), _parsed(answers, _answer_types(answers[0]))
    return pa.table(facts, schema=FACTS), *parsed


def _input_types(line: str) -> dict[str, pa.DataType]:
    return {name: pa.string() if isinstance(cell, str) else pa.float64() for name, cell in orjson.loads(line).items()}


def _answer_types(line: str) -> dict[str, pa.DataType]:
    return ANSWER | {name: pa.float64() for name in orjson.loads(line) if name.startswith("probability_")}


def _parsed(lines: Sequence[str], types: dict[str, pa.DataType]) -> pa.Table:
    options = pa.json.ParseOptions(explicit_schema=pa.schema(types), unexpected_field_behavior="ignore")
    return pa.json.read_json(pa.BufferReader("\n".join(lines).encode()), parse_options=options)


def _joined(tables: Sequence[pa.Table]) -> pa.Table:
    """A column that one version took as a number and another as a category becomes text."""
    texts = {field.name: field.type for table in tables for field in table.schema if field.type == pa.string()}
    alike = [table.cast(pa.schema({f.name: texts.get(f.name, f.type) for f in table.schema})) for table in tables]
    return pa.concat_tables(alike, promote_options="default")
