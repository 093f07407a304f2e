"""Faults after which the champion must load and the next run must finish."""

import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import Folder, champion_of, free_port, registry_of, wait_until

# Runs the register stage, and kills it just after the named step.
KILLED_AFTER = """
import os, sys, evenfold, mlflow, mlflow.store.db.utils
owner = mlflow.store.db.utils if sys.argv[1].startswith("_") else mlflow.MlflowClient
step = getattr(owner, sys.argv[1])
def step_then_die(*args, **kwargs):
    step(*args, **kwargs)
    os.kill(os.getpid(), 9)
setattr(owner, sys.argv[1], step_then_die)
from evenfold.stages import run
run("register")
"""


def forget_the_store(project):
    (project.path / "mlflow.db").unlink()
    return project


def assert_one_champion_and_one_search(project):
    client = registry_of(project)
    assert len(client.search_model_versions()) == 1 and champion_of(project) == 1
    assert len(client.search_runs([client.get_experiment_by_name("visits").experiment_id])) == 32


def test_register_survives_a_kill_after_each_of_its_steps(project):
    forget_the_store(project)
    for step in [
        "_upgrade_db",
        "set_terminated",
        "finalize_logged_model",
        "create_model_version",
        "set_model_version_tag",
        "set_registered_model_tag",
        "set_registered_model_alias",
    ]:
        project.call("python", "-c", KILLED_AFTER, step, status=-signal.SIGKILL)
    assert "Version 1 was promoted" in project.evenfold("run")
    assert_one_champion_and_one_search(project)
    assert project.evenfold("models").count("became champion") == 1


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_search_continues_to_the_same_result(project, trained, how):
    for folder in ("finished", "tune"):
        shutil.rmtree(project.path / "work" / folder)
    with project.running("evenfold", "run") as process:
        wait_until(lambda: len(list(project.path.glob("work/finished/[!.]*.pkl"))) >= 2)
        os.killpg(process.pid, how)
        process.wait()
    assert "Traceback" not in (project.path.parent / "evenfold.log").read_text()
    assert "reused" in project.evenfold("run")
    for name in ("reports/predictions.csv", "reports/metrics.json"):
        assert (project.path / name).read_bytes() == (trained.path / name).read_bytes()
    assert_one_champion_and_one_search(project)


def test_two_runs_at_once_make_one_store_and_one_version(project):
    forget_the_store(project)
    with ThreadPoolExecutor() as pool:
        assert all("Version 1" in said for said in pool.map(project.stage, ["register"] * 2))
        runs = [
            pool.submit(subprocess.run, ["evenfold", "run"], cwd=project.path, env=project.environment()) for _ in "ab"
        ]
        assert all(run.result().returncode == 0 for run in runs)
    assert_one_champion_and_one_search(project)


def test_a_moved_project_without_git_works_and_writes_nothing_to_the_old_place(project, tmp_path):
    project.evenfold("models")
    for journal in project.path.glob("mlflow.db-*"):  # a backup may well leave these out
        journal.unlink()
    moved = Folder(project.path.rename(tmp_path / "100% new #1, é"))
    shutil.rmtree(moved.path / ".git")
    assert "Version 2" in moved.set({"seed": 1}).evenfold("run")
    moved.evenfold("promote", 1)
    assert champion_of(moved) == 1 and not project.path.exists()


def test_a_fresh_clone_gets_its_results_from_a_remote_and_registers_them(project, tmp_path):
    project.call("dvc", "remote", "add", "--default", "team", tmp_path / "remote")
    project.call("dvc", "push")
    project.call("git", "add", "--all")
    project.call("git", "-c", "user.name=test", "-c", "user.email=test", "commit", "-m", "First results")
    project.call("git", "clone", ".", tmp_path / "clone")
    clone = Folder(tmp_path / "clone")
    shutil.copytree(project.path / "data", clone.path / "data")
    clone.call("dvc", "pull")
    assert "Stage 'tune' didn't change" in clone.call("dvc", "repro")
    assert_one_champion_and_one_search(clone)


def test_a_dead_tracking_server_gives_a_clear_error_before_the_search(project):
    project.set({"seed": 1}).env = {"MLFLOW_TRACKING_URI": f"http://me:secret@127.0.0.1:{free_port()}"}
    said = project.stage("tune", status=1)
    assert "does not answer" in said and "secret" not in said and "Searching" not in said


def test_a_full_disk_costs_nothing(trained, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("a small disk of its own needs the right to mount")
    try:
        project = trained.copy_to(disk / "project").set({"seed": 1})
        project.stage("ingest", "split", "tune", "evaluate")
        for spare in (0, 100_000, 1_500_000):
            (disk / "filler").unlink(missing_ok=True)
            (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - spare))
            assert "Error: " in project.stage("register", status=1)
        (disk / "filler").unlink()
        assert champion_of(project) == 1
        assert "Version 2" in project.evenfold("run")
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
