"""Made tables, and real projects and servers for the tests that act as a user."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import yaml

BIN = Path(sys.executable).parent
CLASSES = ["well", "unwell", "critical"]
SMALL_SEARCH = {
    "split.outer_folds": 3,
    "tune.trials": 2,
    "tune.families": ["lightgbm", "logistic_regression"],
    "tune.workers": 1,
    "evaluate.bootstrap": 200,
}


def made_table(seed=0, patients=90, first=0, noise=1.0):
    """Five visits for each patient, with rare classes, a category and gaps."""
    random = np.random.default_rng(seed)
    patient = np.repeat(np.arange(first, first + patients), 5)
    state = np.repeat(np.resize([0, 0, 1, 0, 0, 2, 0, 1, 0, 0], patients), 5)
    rows = len(state)
    own = np.repeat(random.normal(size=(patients, 2)), 5, axis=0) * noise / 2
    return pd.DataFrame(
        {
            "patient": [f"P{number:04}" for number in patient],
            "pulse": (70 + 8 * (2 * state + own[:, 0] + random.normal(0, noise, rows))).round(1),
            "pressure": (120 - 6 * (1.5 * state + own[:, 1] + random.normal(0, noise, rows))).round(1),
            "lactate": np.where(random.random(rows) < 0.1, np.nan, random.gamma(2 + state).round(2)),
            "age": random.integers(20, 90, rows),
            "ward": np.where(random.random(rows) < 0.2 * state, "acute", random.choice(["east", "west", "None"], rows)),
            "state": np.array(CLASSES)[state],
        }
    )


@dataclass
class Folder:
    """A project, driven through the real commands."""

    path: Path
    env: dict = field(default_factory=dict)

    def environment(self):
        return os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | self.env

    def call(self, *command, status=0):
        done = subprocess.run(
            list(map(str, command)), cwd=self.path, env=self.environment(), capture_output=True, text=True, timeout=600
        )
        said = done.stdout + done.stderr
        assert done.returncode != 0 if status == "fails" else done.returncode == status, said
        assert "Traceback" not in said and "Warning" not in said, said
        return said

    def evenfold(self, *arguments, status=0):
        return self.call("evenfold", *arguments, status=status)

    def stage(self, *names, status=0):
        return "".join(self.call("python", "pipelines/stage.py", name, status=status) for name in names)

    def set(self, settings):
        params = yaml.safe_load((self.path / "params.yaml").read_text())
        for dotted, value in settings.items():
            section, _, key = dotted.rpartition(".")
            (params[section] if section else params)[key] = value
        (self.path / "params.yaml").write_text(yaml.safe_dump(params, sort_keys=False))
        return self

    def json(self, name):
        return json.loads((self.path / name).read_text())

    def copy_to(self, path):
        return Folder(shutil.copytree(self.path, path, symlinks=True), dict(self.env))

    @contextmanager
    def running(self, *command, ready=None):
        """Run a command in the background, wait until the address `ready` answers, and end it afterwards."""
        with (self.path.parent / f"{Path(command[0]).name}.log").open("a") as log:
            options = {"cwd": self.path, "env": self.environment(), "stdout": log, "stderr": log}
            # A shell's background job ignores Ctrl-C, and would pass that on.
            signal.signal(signal.SIGINT, signal.default_int_handler)
            process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
        try:
            if ready:
                wait_until(lambda: process.poll() is not None or answers(ready))
                assert process.poll() is None, Path(log.name).read_text()
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    @contextmanager
    def mlflow_serving(self, uri="models:/visits@champion"):
        port = free_port()
        command = ["mlflow", "models", "serve", "-m", uri, "--env-manager", "local", "--port", port]
        with self.running(*command, ready=f"http://127.0.0.1:{port}/ping"):
            yield f"http://127.0.0.1:{port}"


def made_project(path, env=None):
    """A project, not yet run, whose model is named `visits`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    made_table().to_csv(path.parent / "visits.csv", index=False)
    identity = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    options = ["--data", "visits.csv", "--target", "state", "--group", "patient"]
    Folder(path.parent, identity | (env or {})).evenfold("init", path.name, *options)
    return Folder(path, env or {}).set(SMALL_SEARCH)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def registry_of(folder, uri=None):
    """A real MLflow client on a project's store."""
    from mlflow import MlflowClient

    uri = uri or f"sqlite:///{folder.path / 'mlflow.db'}"
    return MlflowClient(uri, uri)


def champion_of(folder):
    """The version that answers, as a user finds out: by scoring a file."""
    made_table(5, patients=1).to_csv(folder.path / "one.csv", index=False)
    folder.evenfold("predict", "one.csv", "-o", "scored.csv")
    return pd.read_csv(folder.path / "scored.csv")["model_version"][0]
