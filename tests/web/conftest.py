import json
import shutil
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import mlflow
import pandas as pd
import pytest
from support import Folder, free_port, registry_of, wait_until

from evenfold.monitoring.log import CASES, FILE
from evenfold.tracking.registry import Registry
from evenfold.tracking.store import open_store
from evenfold.tracking.stored_model import CHECKSUMS, DATA, STAMP


@dataclass
class Server:
    project: Folder
    url: str
    client: httpx.Client
    pid: int

    def log(self):
        return (self.project.path.parent / "evenfold.log").read_text()

    def crown(self, version, project=None):
        registry_of(project or self.project).set_registered_model_alias("visits", "champion", version)
        wait_until(lambda: self.client.get("/page/model").json().get("version") == version, seconds=60)

    def logged(self, case_id):
        """The log's lines for the cases whose id starts so, once there is one."""

        def lines():
            with closing(sqlite3.connect(self.project.path / FILE)) as store:
                return pd.read_sql(f"SELECT * FROM {CASES.name} WHERE case_id LIKE ?", store, params=[f"{case_id}%"])

        wait_until(lambda: len(lines()))
        return lines()


@contextmanager
def _serving(project, *options, ready="/ping"):
    url = f"http://127.0.0.1:{(port := free_port())}"
    with (
        project.running("evenfold", "serve", "--port", port, *options, ready=url + ready) as process,
        httpx.Client(base_url=url, trust_env=False, timeout=120) as client,
    ):
        yield Server(project, url, client, process.pid)


@pytest.fixture(scope="session")
def serving():
    return _serving


@pytest.fixture(scope="session")
def add_versions():
    def add(project, *changes):
        """Register copies of version 1. Each change is given the folder with the copy's card and pickle."""
        with open_store(project.path) as store, tempfile.TemporaryDirectory() as scratch:
            registry = Registry(store, "visits")
            for number, change in enumerate(changes, 2):
                folder = registry.download("1", Path(scratch, str(number)))
                change(folder / DATA)
                (folder / CHECKSUMS).unlink()
                (folder / STAMP).write_text(json.dumps({"name": "visits", "version": str(number)}))
                registry.add(folder, registry.version("1").run_id, {})
        mlflow.set_tracking_uri(None)  # MLflow put this store in the environment, which later commands would inherit
        return project

    return add


@pytest.fixture(scope="session")
def server(trained, tmp_path_factory):
    """`evenfold serve` without a token, shared by the tests that change nothing."""
    project = trained.copy_to(tmp_path_factory.mktemp("served") / "project")
    (project.path / "scratch").mkdir()
    project.env |= {"EVENFOLD_TOKEN": "", "TMPDIR": str(project.path / "scratch")}
    with _serving(project) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def tab(browser):
    """A page that fails its test on a script's error, a breach of the content policy, or a request elsewhere."""
    faults = []
    with browser.new_context(locale="en-GB") as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        own = ("http://127.0.0.1:", "blob:", "data:")
        context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        yield context.new_page()
    assert not faults
