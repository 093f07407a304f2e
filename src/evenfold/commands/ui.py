"""`evenfold ui`: the MLflow UI on this project's store, with links to its saved views."""

import os
import sys

from ..project import Project
from ..tracking.locations import without_password
from ..tracking.publishing import publish
from ..tracking.registry import open_registry
from ..tracking.views import save_views


def ui(project: Project, port: int, number: str | None) -> None:
    with open_registry(project) as registry, registry.store.lock():
        publish(registry)  # the champion may have been moved in MLflow itself
        store, views = registry.store, save_views(registry, number)
    remote = store.uri.startswith("http")
    url = without_password(store.uri).rstrip("/") if remote else f"http://127.0.0.1:{port}"
    opening = f"This project logs to the tracking server at {url}"
    if not remote:
        opening = f"The MLflow UI is starting at {url}. Press Ctrl-C to stop it."
    print(opening, *(f"{title}: {url}{path}" for title, path in views.items()), sep="\n", flush=True)
    if remote:
        return
    # By default the server starts 16 processes, in 3 GB.
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    os.environ.setdefault("PYTHONWARNINGS", "ignore")  # its notices are for MLflow's own developers
    # In the environment, since any user of the machine can read a command line, and a URI may hold a password.
    os.environ["MLFLOW_BACKEND_STORE_URI"] = store.uri
    if not store.registry_uri.startswith("http"):
        os.environ["MLFLOW_REGISTRY_STORE_URI"] = store.registry_uri
    address = ["--host", "127.0.0.1", "--port", str(port), "--workers", "1", "--uvicorn-opts", "--log-level warning"]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "mlflow", "server", "--no-serve-artifacts", *address])
