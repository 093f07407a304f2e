"""The prediction log's database: SQLite in the project, or the one that EVENFOLD_LOG_URI names."""

import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from filelock import FileLock
from sqlalchemy.exc import SQLAlchemyError

from ..data.cells import shown
from ..errors import DataError, EvenfoldError
from ..project import DEMO_SUFFIX, Project

FILE = Path("data", "log", "predictions.db")
URI_VARIABLE = "EVENFOLD_LOG_URI"
LONGEST_CASE_ID = 200
SECONDS_TO_WAIT = 20
IDS_AT_ONCE = 5000
DAY = 86_400

CASES = sql.Table(
    "evenfold_cases",
    sql.MetaData(),
    sql.Column("id", sql.BigInteger().with_variant(sql.Integer, "sqlite"), primary_key=True),
    sql.Column("model", sql.Text, nullable=False),
    sql.Column("version", sql.Text, nullable=False),
    sql.Column("time", sql.Double, nullable=False, index=True),  # Unix seconds
    sql.Column("source", sql.Text, nullable=False),
    sql.Column("case_id", sql.Text, index=True),
    sql.Column("inputs", sql.Text, nullable=False),  # JSON
    sql.Column("answer", sql.Text, nullable=False),  # JSON
    sql.Column("outcome", sql.Text),
    sql.Column("outcome_time", sql.Double),
)


class LogError(EvenfoldError):
    """The prediction log cannot be opened, read or written."""


def case_id_of(cell: Any) -> str | None:
    """A case's id as the log keeps it. Leading zeros and letter case count, since a wrong match is worse than none."""
    if cell is None:
        return None
    whole = type(cell) is int or (isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53)
    text = str(int(cell)) if whole else " ".join(cell.split()) if isinstance(cell, str) else None
    if text is None or len(text) > LONGEST_CASE_ID or not text.isprintable():
        raise DataError(
            f"case_id = {shown(cell)} must be a whole number, or printable text of up to {LONGEST_CASE_ID} characters."
        )
    return re.sub(r"^(\d+)\.0$", r"\1", text) or None  # pandas writes 17.0 for 17 in a column with a gap


@dataclass(frozen=True)
class Attached:
    """Case ids, by what became of their outcome."""

    new: list[str]
    corrected: list[str]
    unchanged: list[str]
    unmatched: list[str]


class Log:
    """One project's cases. Opening it deletes those past the retention period."""

    def __init__(self, project: Project, create: bool = False) -> None:
        name, uri = project.settings.registry.name, os.environ.get(URI_VARIABLE)
        self.ours = CASES.c.model.in_([name, name + DEMO_SUFFIX])
        """A team's database may hold other projects' cases too."""
        self.retention_days = project.settings.log.retention_days
        self.place = f"at {URI_VARIABLE}" if uri else str(FILE)
        with self._failing_clearly():
            self._engine = _team_engine(uri) if uri else _embedded_engine(project.home / FILE, create)
        self.expire()

    @staticmethod
    def exists(project: Project) -> bool:
        return bool(os.environ.get(URI_VARIABLE)) or (project.home / FILE).exists()

    @contextmanager
    def transaction(self) -> Iterator[sql.Connection]:
        with self._failing_clearly(), self._engine.begin() as connection:
            yield connection

    def expire(self) -> None:
        if self.retention_days:
            self._delete(CASES.c.time < time.time() - self.retention_days * DAY)

    def attach(self, outcomes: Mapping[str, str]) -> Attached:
        """An outcome goes with its case's last answer, and stays there: a later answer may know of it."""
        ids = list(outcomes)
        lines: dict[str, sql.Row] = {}
        query = sql.select(CASES.c.case_id, CASES.c.id, CASES.c.outcome).where(self.ours)
        query = query.order_by(CASES.c.outcome.is_not(None), CASES.c.id)
        with self.transaction() as connection:
            for start in range(0, len(ids), IDS_AT_ONCE):
                found = connection.execute(query.where(CASES.c.case_id.in_(ids[start : start + IDS_AT_ONCE])))
                lines |= {line.case_id: line for line in found}
        attached = Attached([], [], [], [case for case in ids if case not in lines])
        for case, line in lines.items():
            same = line.outcome == outcomes[case]
            (attached.unchanged if same else attached.corrected if line.outcome else attached.new).append(case)

        changes = [{"line": lines[case].id, "outcome": outcomes[case]} for case in attached.new + attached.corrected]
        update = CASES.update().where(CASES.c.id == sql.bindparam("line")).values(outcome_time=time.time())
        # In short transactions, so that a running server's writes get their turn.
        for start in range(0, len(changes), IDS_AT_ONCE):
            with self.transaction() as connection:
                connection.execute(update, changes[start : start + IDS_AT_ONCE])
        return attached

    def erase(self, case_ids: Sequence[str]) -> set[str]:
        """Delete every answer and outcome of these cases. Returns the ids that were there."""
        named = CASES.c.case_id.in_(case_ids)
        with self.transaction() as connection:
            found = set(connection.scalars(sql.select(CASES.c.case_id).where(self.ours, named)))
        self._delete(named)
        return found

    def _delete(self, condition: sql.ColumnElement[bool]) -> None:
        with self.transaction() as connection:
            deleted = connection.execute(CASES.delete().where(self.ours, condition)).rowcount
        if deleted and self._engine.name == "sqlite":
            with self.transaction() as connection:  # the write-ahead file still holds the rows
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _failing_clearly(self) -> Iterator[None]:
        try:
            yield
        except SQLAlchemyError as error:
            # Only the first line, since later ones can quote a patient's values.
            cause = str(getattr(error, "orig", None) or error).splitlines()[0]
            raise LogError(f"The prediction log {self.place} failed: {cause}") from None


def _embedded_engine(path: Path, create: bool) -> sql.Engine:
    if not (create or path.exists()):
        raise LogError(f"There is no prediction log. `evenfold serve --log` keeps one, in {FILE}.")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    engine = sql.create_engine(sql.URL.create("sqlite", database=str(path)), connect_args={"timeout": SECONDS_TO_WAIT})
    # Deleted rows are overwritten, and not just unlinked.
    sql.event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA secure_delete = ON"))
    with FileLock(path.with_name("lock")):
        if not (ignore := path.with_name(".gitignore")).exists():
            ignore.write_text("# Patient data.\n*\n")
        path.touch()
        path.chmod(0o600)  # SQLite gives its other files the same mode
        with engine.begin() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")  # so that no reader holds up the server
            CASES.metadata.create_all(connection)
    return engine


def _team_engine(uri: str) -> sql.Engine:
    try:
        url = sql.make_url(uri)
    except (SQLAlchemyError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise LogError(f"{URI_VARIABLE} must be of the form postgresql://USER:PASSWORD@HOST/DATABASE.")
    try:
        engine = sql.create_engine(
            url.set(drivername="postgresql+psycopg2"),
            pool_pre_ping=True,
            connect_args={"connect_timeout": SECONDS_TO_WAIT},
        )
    except ImportError:
        raise LogError("A log in PostgreSQL needs its driver: pip install 'evenfold[postgres]'") from None
    with engine.begin() as connection:
        # Servers that start together would otherwise both create the table.
        connection.execute(sql.select(sql.func.pg_advisory_xact_lock(sql.func.hashtext(CASES.name))))
        CASES.metadata.create_all(connection)
    return engine
