"""Where the environment says that runs, versions and artifacts are kept. Importing this does not import MLflow."""

import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ..errors import RegistryError

DATABASE, ARTIFACTS = "mlflow.db", "mlruns"
# Read once: MLflow writes these variables too, whenever a URI is set.
TEAM_URIS = {name: uri for name in ("MLFLOW_TRACKING_URI", "MLFLOW_REGISTRY_URI") if (uri := os.environ.get(name))}
TEAM_URI, REGISTRY_URI = TEAM_URIS.get("MLFLOW_TRACKING_URI"), TEAM_URIS.get("MLFLOW_REGISTRY_URI")
ARTIFACT_ROOT = os.environ.get("MLFLOW_DEFAULT_ARTIFACT_ROOT")


def artifact_root(home: Path) -> str | None:
    """Under which a new experiment keeps its files. A tracking server chooses for itself.

    Left to itself, MLflow takes the working folder of whichever process first opened the database.
    """
    if ARTIFACT_ROOT:
        return ARTIFACT_ROOT.rstrip("/") if "://" in ARTIFACT_ROOT else _folder(home / Path(ARTIFACT_ROOT).expanduser())
    if not TEAM_URI:
        return _folder(home / ARTIFACTS)
    address = urlsplit(anchored(TEAM_URI, home))
    if address.scheme == "sqlite":
        return _folder(Path(unquote(address.path[1:])).parent / ARTIFACTS)
    if address.scheme.startswith(("postgresql", "mysql", "mssql")):
        raise RegistryError(
            "MLFLOW_TRACKING_URI names a database, which holds no files. Set MLFLOW_DEFAULT_ARTIFACT_ROOT to a "
            "shared folder or to s3://BUCKET/PREFIX, or use a tracking server."
        )
    return None


def anchored(uri: str, home: Path) -> str:
    """A relative SQLite path counts from the project, also in an experiment's temporary copy of it."""
    path = uri.removeprefix("sqlite:///")
    return uri if path == uri or path.startswith("/") else f"sqlite:///{home.resolve().as_posix()}/{path}"


def without_password(uri: str) -> str:
    address = urlsplit(uri)
    return f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}"


def _folder(path: Path) -> str:
    return path.resolve().as_uri()
