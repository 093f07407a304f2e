"""The project's own SQLite store: created whole or not at all, and repaired after a move or an upgrade.

MLflow has no public way to do that, so this module uses its SQL store, its migrations and its tables directly.
"""

import sqlite3
import zlib
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import mlflow
from filelock import FileLock
from sqlalchemy import NullPool, Pool, create_engine, event

from ..errors import RegistryError
from ..files import replacing
from .locations import ARTIFACTS, DATABASE

# MLflow stores the place of every artifact as an absolute path, in these columns.
PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


@event.listens_for(Pool, "connect")
def _sync_only_when_settling(connection: object, _: object) -> None:
    """A search is logged in over a thousand commits. Each would wait for the disk.

    With a write-ahead log, a power failure then costs at most what was not yet settled, and damages nothing.
    """
    if isinstance(connection, sqlite3.Connection):
        _, _, file = connection.execute("PRAGMA database_list").fetchone()
        if file.endswith(DATABASE) and connection.execute("PRAGMA journal_mode").fetchone() == ("wal",):
            connection.execute("PRAGMA synchronous=NORMAL")


def _artifacts(home: Path) -> Path:
    return home.resolve() / ARTIFACTS


def lock(home: Path) -> FileLock:
    return FileLock(home / f"{DATABASE}.lock", is_singleton=True)


def prepare(home: Path, create: bool) -> str:
    """Make the store fit for use where it now lies, and return its URI."""
    database = home.resolve() / DATABASE
    if not database.exists():
        if not create:
            raise RegistryError("No model has been registered here yet. Run `evenfold run` first.")
        with lock(home):
            if not database.exists():
                _create(database)
    _follow_upgrade(database)
    _follow_move(database)
    return _uri(database)


def _uri(database: Path) -> str:
    return f"sqlite:///{quote(database.as_posix(), safe='/: ')}"


def _create(database: Path) -> None:
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    # The journal of a deleted store would be replayed into the new one.
    for leftover in (*database.parent.glob(f"{DATABASE}-*"), *database.parent.glob(f".*.{DATABASE}*")):
        leftover.unlink()
    with replacing(database) as scratch:
        with closing(sqlite3.connect(scratch)) as connection:
            connection.execute("PRAGMA journal_mode=WAL")  # several times faster, and readers never wait
        SqlAlchemyStore(_uri(scratch), _artifacts(database.parent).as_uri()).engine.dispose()
        settle(scratch)


def settle(database: Path) -> None:
    """Move the journal into the file, so that a copy of that file alone is whole."""
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _follow_upgrade(database: Path) -> None:
    """A later MLflow refuses the store until it is migrated. A migration can fail halfway, so a copy is kept."""
    stamp = zlib.crc32(mlflow.__version__.encode()) >> 1
    with closing(sqlite3.connect(database, timeout=30)) as connection:
        if connection.execute("PRAGMA user_version").fetchone() == (stamp,):
            return
        from alembic.util import CommandError
        from mlflow.store.db import utils

        with lock(database.parent):
            [(revision,)] = connection.execute("SELECT version_num FROM alembic_version").fetchall()
            if revision != utils._get_latest_schema_revision():
                if not (backup := database.with_name(f"{DATABASE}.before-{mlflow.__version__}")).exists():
                    with replacing(backup) as scratch, closing(sqlite3.connect(scratch)) as copy:
                        connection.backup(copy)
                engine = create_engine(_uri(database), poolclass=NullPool)
                try:
                    utils._upgrade_db(engine)
                except CommandError:
                    raise RegistryError(
                        f"{DATABASE} was written by a later MLflow. Upgrade MLflow to use it."
                    ) from None
            connection.execute(f"PRAGMA user_version = {stamp}")


def _follow_move(database: Path) -> None:
    new = f"{_artifacts(database.parent).as_uri()}/"
    with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        # Only Evenfold's experiments and the default one: others may point elsewhere on purpose.
        places = connection.execute(
            "SELECT artifact_location FROM experiments WHERE experiment_id = 0 OR experiment_id IN "
            "(SELECT experiment_id FROM experiment_tags WHERE key = 'evenfold')"
        )
        roots = {place.rpartition("/")[0] + "/" for (place,) in places}
        for old in (root for root in roots if root.endswith(f"/{ARTIFACTS}/") and root != new):
            for table, column in PATH_COLUMNS:
                connection.execute(
                    f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                    f"WHERE substr({column}, 1, length(:old)) = :old",
                    {"old": old, "new": new},
                )
