import sqlite3
from contextlib import closing

import pytest
from alembic import command
from mlflow import MlflowClient
from mlflow.store.db import utils
from sqlalchemy import NullPool, create_engine

from evenfold.errors import RegistryError
from evenfold.tracking import embedded


@pytest.fixture
def earlier_store(tmp_path):
    """A store as an MLflow of five migrations ago made it."""
    engine = create_engine(f"sqlite:///{tmp_path / 'mlflow.db'}", poolclass=NullPool)
    utils.InitialBase.metadata.create_all(engine)
    config = utils._get_alembic_config(str(engine.url))
    with engine.begin() as config.attributes["connection"]:
        command.upgrade(config, "head-5")
    run_sql(tmp_path, "INSERT INTO registered_models (name) VALUES ('kept')")
    return tmp_path


def run_sql(home, statement, name="mlflow.db"):
    with closing(sqlite3.connect(home / name)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_a_store_from_an_earlier_mlflow_is_copied_and_then_migrated(earlier_store):
    before = run_sql(earlier_store, "SELECT * FROM alembic_version")
    uri = embedded.prepare(earlier_store, create=False)
    assert before != run_sql(earlier_store, "SELECT * FROM alembic_version")
    assert [model.name for model in MlflowClient(uri, uri).search_registered_models()] == ["kept"]
    [backup] = earlier_store.glob("mlflow.db.before-*")
    assert run_sql(earlier_store, "SELECT * FROM alembic_version", backup.name) == before


def test_a_store_from_a_later_mlflow_is_refused(earlier_store):
    run_sql(earlier_store, "UPDATE alembic_version SET version_num = 'future'")
    with pytest.raises(RegistryError, match="Upgrade MLflow"):
        embedded.prepare(earlier_store, create=False)


def test_only_the_store_defers_its_syncs(tmp_path):
    def synchronous(uri):
        with create_engine(uri, poolclass=NullPool).connect() as connection:
            return connection.exec_driver_sql("PRAGMA synchronous").scalar()

    run_sql(tmp_path, "PRAGMA journal_mode=WAL", "predictions.db")
    normal, full = 1, 2
    assert synchronous(embedded.prepare(tmp_path, create=True)) == normal
    assert synchronous(f"sqlite:///{tmp_path / 'predictions.db'}") == full
