"""A real tracking server on PostgreSQL, and a real Dask cluster."""

import os
import shutil
import signal
from contextlib import ExitStack

from support import Folder, champion_of, free_port, wait_until


def test_everything_works_against_a_server_with_proxied_artifacts(project, postgres, tmp_path):
    (project.path / "mlflow.db").unlink()
    shutil.rmtree(project.path / "mlruns")
    url = f"http://127.0.0.1:{(port := free_port())}"
    server = Folder(
        tmp_path / "server", {"MLFLOW_BACKEND_STORE_URI": postgres, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    )
    server.path.mkdir()
    command = ["mlflow", "server", "--port", port, "--workers", 1, "--artifacts-destination", "artifacts"]
    with server.running(*command, ready=f"{url}/health"):
        project.env = {"MLFLOW_TRACKING_URI": url}
        assert "Version 1 was promoted" in project.evenfold("run")
        assert "On the same 450 rows" in project.set({"tune.families": ["naive_bayes"]}).evenfold("run")
        project.evenfold("promote", 2)
        assert champion_of(project) == 2
        assert "Version 1 is now" in project.evenfold("rollback")
        project.evenfold("export", "exported")
        assert f"Compare versions: {url}/#/experiments/1/runs" in project.evenfold("ui")
        load = "import mlflow; m = mlflow.pyfunc.load_model('models:/visits@champion');"
        load += "print(m.predict(m.input_example).to_csv())"
        assert "critical" in project.call("python", "-c", load)
    assert list(server.path.rglob("model.pkl")) and not (project.path / "mlflow.db").exists()


def test_a_cluster_gives_the_local_predictions_even_when_a_worker_is_killed(project, trained, tmp_path):
    from distributed import Client

    address, elsewhere = f"tcp://127.0.0.1:{(port := free_port())}", Folder(tmp_path / "elsewhere")
    elsewhere.path.mkdir()
    shutil.rmtree(project.path / "work/finished")
    project.set({"tune.scheduler": address})
    assert "no Dask scheduler answers" in project.stage("tune", status=1)
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        stack.enter_context(elsewhere.running("dask", "scheduler", "--port", port, *loopback))
        worker = ["dask", "worker", address, "--nthreads", 1, "--no-nanny", *loopback]
        workers = [stack.enter_context(elsewhere.running(*worker)) for _ in range(2)]
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            run = stack.enter_context(project.running("evenfold", "run"))
            wait_until(lambda: run.poll() is not None or all(client.processing().values()))
            assert run.poll() is None
        os.kill(workers[0].pid, signal.SIGKILL)
        assert run.wait(300) == 0
    name = "reports/predictions.csv"
    assert (project.path / name).read_bytes() == (trained.path / name).read_bytes()
    assert "Version 1 was" in (tmp_path / "evenfold.log").read_text()
