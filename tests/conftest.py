import os
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings
from support import Folder, made_project

import evenfold  # noqa: F401 - turns telemetry off before any test imports MLflow

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

os.environ["EVENFOLD_OFFLINE"] = "1"
os.environ.pop("MLFLOW_TRACKING_URI", None)


@pytest.fixture(scope="session")
def shared():
    """The folder of real tables, which the repository does not hold."""
    folder = Path(os.environ.get("EVENFOLD_DATA", ""))
    if not (folder / "ctg" / "CTG.xls").exists():
        pytest.skip("EVENFOLD_DATA does not name a folder with the real tables")
    return folder.resolve()


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A project that a real `dvc repro` took to a champion. It is made once, and must not be changed."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with FileLock(base / "trained.lock"):
        if not (base / "trained").exists():
            made_project(base / "trained").evenfold("run")
    return Folder(base / "trained")


@pytest.fixture
def project(trained, tmp_path):
    """A copy of that project to change, under a path with a space."""
    return trained.copy_to(tmp_path / "my project")
