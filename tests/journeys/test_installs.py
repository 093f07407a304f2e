"""The package and an exported model, each in a new environment outside the checkout that is never activated."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import httpx
import pytest
from support import SMALL_SEARCH, Folder, free_port, made_table

ROOT = Path(__file__).parents[2]
UNDER_LOWEST = [
    f"tests/{name}"
    for name in (
        "data",
        "readers",
        "traces",
        "models/test_answers.py",
        "evaluation/test_gate.py",
        "tracking/test_pyfunc.py",
        "tracking/test_recalibrate.py",
        "web/test_app.py",
    )
]

pytestmark = pytest.mark.installs


def new_environment(path, *requirements):
    here = Folder(path.parent)
    here.call(sys.executable, "-m", "venv", path)
    here.call(path / "bin/pip", "install", "--quiet", "--no-compile", *requirements)
    return path / "bin"


def test_a_wheel_and_a_git_url_both_reach_a_champion(tmp_path):
    here = Folder(tmp_path, {"PATH": os.defpath})
    here.call(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
    tools = new_environment(tmp_path / "env", next(tmp_path.glob("*.whl")), "-c", ROOT / "requirements/runtime.txt")
    made_table().to_csv(tmp_path / "visits.csv", index=False)

    def reaches_a_champion(name, *options):
        here.call(tools / "evenfold", "init", name, *options)
        project = Folder(tmp_path / name, here.env | {"EVENFOLD_DATA": ""}).set(SMALL_SEARCH)
        return "Version 1 was promoted" in project.call(tools / "evenfold", "run")

    assert reaches_a_champion("from wheel", "--data", "visits.csv", "--target", "state")
    here.call(tools / "pip", "install", "--quiet", "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}")
    assert reaches_a_champion("from git")


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the lowest versions have no wheels for later Pythons")
def test_the_lowest_versions_that_are_allowed_work(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lowest = [requirement.replace(">=", "==") for requirement in project["dependencies"]]
    for_tests = ["httpx", "hypothesis", "lime", "odfpy", "openpyxl", "polars", "psutil", "pytest", "pytest-xdist"]
    tools = new_environment(tmp_path / "env", *lowest, *for_tests, ROOT)
    # Old versions warn of one another's deprecations, which is no fault.
    options = ["-q", "-n", "2", "-W", "ignore", "-p", "no:cacheprovider", "--basetemp", tmp_path / "tests"]
    environment = os.environ | {"PYTHONWARNINGS": "ignore", "EVENFOLD_DATA": ""}
    environment = {name: value for name, value in environment.items() if not name.startswith("PYTEST_")}
    done = subprocess.run(
        [tools / "pytest", *options, *UNDER_LOWEST], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


def test_an_export_is_served_from_its_own_requirements(project, tmp_path):
    project.evenfold("export", tmp_path / "exported")
    tools = new_environment(tmp_path / "env", "-r", tmp_path / "exported/requirements.txt")
    here = Folder(tmp_path / "exported", {"PATH": f"{tools}{os.pathsep}{os.defpath}"})
    installed = {line.partition("==")[0] for line in here.call("pip", "freeze").split()}
    assert "mlflow" in installed and not installed & {"evenfold", "dvc", "optuna"}
    request = json.loads((here.path / "serving_input_example.json").read_text())
    with here.mlflow_serving(".") as url:
        answers = httpx.post(f"{url}/invocations", json=request, trust_env=False).json()["predictions"]
    assert [(answer["prediction"], answer["model_version"]) for answer in answers][-1] == ("critical", "1")


def test_the_readmes_commands_work_in_a_fresh_clone_with_no_data(tmp_path):
    Folder(tmp_path).call("git", "clone", ROOT, "clone")
    clone = Folder(tmp_path / "clone", {"EVENFOLD_DATA": "", "PYTHON": sys.executable, "PATH": os.defpath})
    port = free_port()
    text = (clone.path / "README.md").read_text().replace("fetal-health@", "fetal-health-demo@")
    start, serve, ask, standard, own = re.findall(r"```sh\n(.*?)\n```", text.replace(":8000", f":{port}"), re.DOTALL)
    activate, standard = serve.splitlines()[0], standard.partition("  #")[0].strip()
    assert start == "make run\nmake test"  # the second is what runs this test
    assert standard.splitlines()[-1] in clone.call("make", "run")
    for server in (serve, f"{activate}\n{standard}"):
        with clone.running("bash", "-ec", f"{server} --port {port}", ready=f"http://127.0.0.1:{port}/ping"):
            assert '"probability_Pathological"' in clone.call("bash", "-ec", ask)
    made_table().to_csv(clone.path / "visits.csv", index=False)
    clone.call("bash", "-ec", f"{activate}\n{own}")
    assert len((tmp_path / "visits/scored.csv").read_text().splitlines()) == 451
