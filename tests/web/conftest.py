import shutil
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
import pytest
from support import Folder, free_port


@dataclass
class Server:
    project: Folder
    url: str
    client: httpx.Client
    pid: int

    def log(self):
        return (self.project.path.parent / "evenfold.log").read_text()


@contextmanager
def _serving(project, ready="/ping"):
    url = f"http://127.0.0.1:{(port := free_port())}"
    with (
        project.running("evenfold", "serve", "--port", port, ready=url + ready) as process,
        httpx.Client(base_url=url, trust_env=False, timeout=120) as client,
    ):
        yield Server(project, url, client, process.pid)


@pytest.fixture(scope="session")
def serving():
    return _serving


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
