"""Writing a server's answers to the log. A request only hands them over; a thread stores them in batches."""

import logging
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, groupby
from typing import Any, Literal, NamedTuple

import orjson

from ..data.cells import check_columns, level_of
from ..data.contract import Contract
from ..project import Project
from .log import CASES, Log, LogError

SECONDS_BETWEEN_WRITES = 0.3
SECONDS_BETWEEN_EXPIRIES = 3600
MOST_WAITING = 200_000
"""Cases held in memory while the database cannot take them."""
ROWS_AT_ONCE = 2000

Columns = Mapping[str, Sequence[Any]]
Channel = Literal["rest", "page", "ward"]

terminal = logging.getLogger("evenfold.serve")


class _Request(NamedTuple):
    model: str
    version: str
    contract: Contract
    source: Channel
    cells: Columns
    answer: Columns
    case_ids: Sequence[str | None] | None
    time: float

    @property
    def rows(self) -> int:
        return len(self.answer["prediction"])

    def column(self, names: Sequence[str]) -> Sequence[Any]:
        given = (self.cells[name] for name in names if len(self.cells.get(name, ())) == self.rows)
        return next(given, [None] * self.rows)


class Recorder:
    def __init__(self, project: Project) -> None:
        self._log, self._subgroups = Log(project, create=True), project.settings.evaluate.subgroups
        self.place, self.retention_days = self._log.place, self._log.retention_days
        self.dropped = 0
        """Cases that were answered and will never be stored."""
        self._waiting: deque[_Request] = deque()
        self._accepted = self._finished = 0  # each is written by one thread
        self.trouble, self._closing = "", threading.Event()
        self._writer = threading.Thread(target=self._keep_writing, daemon=True)
        self._writer.start()

    @property
    def waiting(self) -> int:
        return self._accepted - self._finished

    def context(self, contract: Contract) -> dict[str, tuple[str, ...]]:
        """The columns beside the features that are kept where a request has them, each with all its names."""
        roles: list[Any] = [contract.group, contract.time, contract.site]
        named = {name: (name,) for name in self._subgroups} | {r.column: (*r.aliases, r.column) for r in roles if r}
        return {name: names for name, names in named.items() if name not in contract.feature_names}

    def add(
        self,
        model: str,
        version: str,
        contract: Contract,
        source: Channel,
        cells: Columns,
        answer: Columns,
        case_ids: Sequence[str | None] | None = None,
    ) -> None:
        """Never waits or fails. `case_ids` come from `case_id_of`. Nothing that is passed may change afterwards."""
        request = _Request(model, version, contract, source, cells, answer, case_ids, time.time())
        if self.waiting >= MOST_WAITING:
            self.dropped += request.rows
        else:
            self._accepted += request.rows
            self._waiting.append(request)

    def close(self) -> None:
        self._closing.set()
        self._writer.join()
        self._log.close()
        if lost := self.dropped + self.waiting:
            terminal.warning("%s answered cases are missing from the prediction log.", f"{lost:,}")

    def _keep_writing(self) -> None:
        expired, closing = time.monotonic(), False
        while not closing:
            closing = self._closing.wait(SECONDS_BETWEEN_WRITES)
            try:
                while self._waiting:
                    self._write_batch()
                if time.monotonic() > expired + SECONDS_BETWEEN_EXPIRIES:
                    expired = time.monotonic()
                    self._log.expire()
            except LogError as error:
                self._report(f"{error}. Answers go on, and up to {MOST_WAITING:,} cases wait in memory.")

    def _write_batch(self) -> None:
        batch, rows = [], 0
        while self._waiting and rows < ROWS_AT_ONCE:
            batch.append(self._waiting.popleft())
            rows += batch[-1].rows
        try:
            with self._log.transaction() as connection:
                for _, alike in groupby(batch, lambda request: id(request.contract)):
                    connection.execute(CASES.insert(), list(self._lines(list(alike))))
            self._report("")
        except LogError:
            self._waiting.extendleft(reversed(batch))
            raise
        except Exception as error:  # trying these again would fail again, and hold up all later cases
            self.dropped += rows
            self._report(f"{rows:,} cases could not be logged ({type(error).__name__}).")
        self._finished += rows

    def _lines(self, requests: list[_Request]) -> Iterator[dict[str, Any]]:
        """Inputs are stored as the model read them. A missing text is "", so that any line shows each column's type."""
        contract = requests[0].contract

        def cells(*names: str) -> list[Any]:
            return list(chain.from_iterable(request.column(names) for request in requests))

        checked = check_columns(contract, {name: cells(name) for name in contract.feature_names}).columns
        columns = {name: [v or "" for v in of] if of.dtype == object else of.tolist() for name, of in checked.items()}
        columns |= {name: list(map(_text, cells(*names))) for name, names in self.context(contract).items()}
        inputs = _as_json(columns)
        for request in requests:
            fixed = {"model": request.model, "version": request.version, "time": request.time, "source": request.source}
            answers = _as_json({name: of for name, of in request.answer.items() if name != "explanation"})
            for answer, case_id in zip(answers, request.case_ids or [None] * request.rows, strict=True):
                yield fixed | {"case_id": case_id, "inputs": next(inputs), "answer": answer}

    def _report(self, trouble: str) -> None:
        if trouble != self.trouble:
            terminal.warning("%s", trouble or "The prediction log is being written again.")
        self.trouble = trouble


def _text(cell: Any) -> str:
    """The model has not checked this cell, so it may be anything."""
    with suppress(ValueError, RecursionError):
        return level_of(cell) or ""
    return ""


def _as_json(columns: Columns) -> Iterator[str]:
    for row in zip(*columns.values(), strict=True):
        yield orjson.dumps(dict(zip(columns, row, strict=True)), option=orjson.OPT_SERIALIZE_NUMPY).decode()
