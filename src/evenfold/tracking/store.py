"""The MLflow store: `mlflow.db` in the project, or the one that MLFLOW_TRACKING_URI names."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import mlflow
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from . import embedded
from .artifacts import KEPT, Artifacts, Outage, cause_of
from .locations import ARTIFACT_ROOT, REGISTRY_URI, TEAM_URI, TEAM_URIS, anchored, artifact_root, without_password

# MLflow's own defaults keep trying a dead server for minutes.
PROMPT_FAILURE = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}
# The second marks the experiments whose paths follow a moved project, which those in a chosen place must not.
TAGS = {"mlflow.experimentKind": "custom_model_development"} | ({} if ARTIFACT_ROOT else {"evenfold": "true"})
EXTRAS = {"boto3": "s3", "botocore": "s3", "psycopg2": "postgres"}


@dataclass(frozen=True)
class Store:
    client: MlflowClient
    home: Path
    registry_uri: str

    @property
    def uri(self) -> str:
        return self.client.tracking_uri

    def experiment_id(self, name: str) -> str:
        experiment = self.client.get_experiment_by_name(name)
        if experiment is None:
            root = artifact_root(self.home)
            return self.client.create_experiment(name, root and f"{root}/{name}", TAGS)
        if experiment.lifecycle_stage == "deleted":
            self.client.restore_experiment(experiment.experiment_id)
        return experiment.experiment_id

    def try_out(self, name: str) -> None:
        """Ask the registry, and write a file where this experiment keeps its artifacts."""
        self.client.search_registered_models(max_results=1)
        location = self.client.get_experiment(self.experiment_id(name)).artifact_location
        self.artifacts(location).write({"write-check.txt": "Evenfold can write here.\n"})

    def artifacts(self, location: str) -> Artifacts:
        return Artifacts(location, self.uri)

    def artifacts_of_run(self, run: str) -> Artifacts:
        return self.artifacts(self.client.get_run(run).info.artifact_uri)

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
        uri = anchored(TEAM_URI, home) if TEAM_URI else embedded.prepare(home, create)
        registry_uri = anchored(REGISTRY_URI, home) if REGISTRY_URI else uri
        # Parts of MLflow resolve models:/ through the global setting, whichever client asked.
        mlflow.set_tracking_uri(uri)
        if not TEAM_URI:  # or child processes would take this project's store for a team's
            os.environ.pop("MLFLOW_TRACKING_URI", None)
        yield Store(MlflowClient(uri, registry_uri), home, registry_uri)
    except (MlflowException, SQLAlchemyError, sqlite3.Error) as error:
        raise Outage(_explain(error)) from error
    except ModuleNotFoundError as error:
        if error.name not in EXTRAS:
            raise
        raise Outage(f"The store needs {error.name}: pip install 'evenfold[{EXTRAS[error.name]}]'") from error


def _explain(error: Exception) -> str:
    if not TEAM_URIS:
        return f"The store {embedded.DATABASE} failed: {cause_of(error)}"
    stores = " or ".join(map(without_password, TEAM_URIS.values()))
    return f"The store {stores} failed: {cause_of(error)}. Check it and {' and '.join(TEAM_URIS)}, {KEPT}"
