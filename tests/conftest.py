import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings
from made_traces import trace_project
from support import Folder, free_port, made_project

import evenfold  # noqa: F401 - turns telemetry off before any test imports MLflow

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.register_profile("many", settings.get_profile("seeded"), max_examples=500, derandomize=False)
settings.load_profile(os.environ.get("EVENFOLD_EXAMPLES", "seeded"))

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
    return _once(tmp_path_factory, "trained", lambda folder: made_project(folder).evenfold("run"))


def _once(tmp_path_factory, name, make, inside=""):
    """One folder for all of the tests' processes."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with FileLock(base / f"{name}.lock"):
        if not (base / name).exists():
            make(base / name)
    return Folder(base / name / inside)


@pytest.fixture
def project(trained, tmp_path):
    """A copy of that project to change, under a path with a space."""
    return trained.copy_to(tmp_path / "my project")


@pytest.fixture
def postgres():
    initdb = next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None) or shutil.which("initdb")
    if not initdb:
        pytest.skip("PostgreSQL is not installed")
    user, port = "nobody" if os.geteuid() == 0 else None, free_port()  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def call(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", folder, *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "--username", "mlflow", "--auth", "trust", "--no-sync")
        call("pg_ctl", "-o", f"-p {port} -h 127.0.0.1 -k {folder}", "--wait", "start")
        yield f"postgresql+psycopg2://mlflow@127.0.0.1:{port}/postgres"
        call("pg_ctl", "--mode", "immediate", "stop")


@pytest.fixture(scope="session")
def trained_on_traces(tmp_path_factory):
    """Likewise on made labours, which lie in `../traces`."""
    return _once(
        tmp_path_factory, "labours", lambda folder: trace_project(folder / "project").evenfold("run"), "project"
    )
