"""The MLflow store: `mlflow.db` in the project, or the one that MLFLOW_TRACKING_URI names."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import mlflow
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from ..errors import RegistryError
from . import embedded

# MLflow's own defaults keep trying a dead server for minutes.
PROMPT_FAILURE = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}
# The first marks the experiments whose paths follow a moved project; the second tells the UI what they hold.
TAGS = {"evenfold": "true", "mlflow.experimentKind": "custom_model_development"}
# Read once: MLflow writes this variable too, whenever a tracking URI is set.
TEAM_URI = os.environ.get("MLFLOW_TRACKING_URI")


@dataclass(frozen=True)
class Store:
    client: MlflowClient
    home: Path

    @property
    def uri(self) -> str:
        return self.client.tracking_uri

    def experiment_id(self, name: str) -> str:
        experiment = self.client.get_experiment_by_name(name)
        if experiment is None:
            location = None if TEAM_URI else (embedded.artifact_root(self.home) / name).as_uri()
            return self.client.create_experiment(name, location, TAGS)
        if experiment.lifecycle_stage == "deleted":
            self.client.restore_experiment(experiment.experiment_id)
        return experiment.experiment_id

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Held while the registry changes. The system releases it if its holder is killed."""
        with embedded.lock(self.home):
            yield
            if not TEAM_URI:
                embedded.settle(self.home / embedded.DATABASE)


@contextmanager
def open_store(home: Path, create: bool = False) -> Iterator[Store]:
    """Any failure of the store inside the block becomes a RegistryError."""
    for name, value in PROMPT_FAILURE.items():
        os.environ.setdefault(name, value)
    logging.getLogger("mlflow").setLevel(logging.CRITICAL)
    try:
        uri = TEAM_URI or embedded.prepare(home, create)
        # Parts of MLflow resolve models:/ through the global setting, whichever client asked.
        mlflow.set_tracking_uri(uri)
        if not TEAM_URI:  # or child processes would take this project's store for a team's
            os.environ.pop("MLFLOW_TRACKING_URI", None)
        yield Store(MlflowClient(uri, uri), home)
    except (MlflowException, SQLAlchemyError, sqlite3.Error) as error:
        raise RegistryError(_explain(error)) from error


def _explain(error: Exception) -> str:
    if not TEAM_URI:
        return f"The store {embedded.DATABASE} failed: {str(error).splitlines()[0]}"
    address = urlsplit(TEAM_URI)
    place = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}"  # without any password
    cause = str(error).splitlines()[0].replace(TEAM_URI, place)
    if "Max retries exceeded" in cause or "timeout" in cause:
        cause = "it does not answer"
    return (
        f"The tracking server {place} failed: {cause}. Check it and MLFLOW_TRACKING_URI, then run again; "
        "a finished search is kept."
    )
