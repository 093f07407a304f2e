"""Stores outside the project: a database, a registry of its own, and S3 as a mock on loopback."""

import pytest
from support import champion_of, free_port, registry_of

from evenfold.errors import RegistryError
from evenfold.tracking import locations


@pytest.fixture
def s3():
    """The environment for a mock with no bucket yet, and a client of it."""
    boto3, server = pytest.importorskip("boto3"), pytest.importorskip("moto.server")
    mock = server.ThreadedMotoServer("127.0.0.1", port := free_port(), verbose=False)
    mock.start()
    keys, url = {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}, f"http://127.0.0.1:{port}"
    client = boto3.client("s3", "us-east-1", endpoint_url=url, **keys)
    settings = {"MLFLOW_S3_ENDPOINT_URL": url, "AWS_ENDPOINT_URL": url, "AWS_EC2_METADATA_DISABLED": "true"}
    yield settings | {name.upper(): key for name, key in keys.items()} | {"no_proxy": "127.0.0.1"}, client
    mock.stop()


@pytest.fixture(autouse=True)
def _no_cloud(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def test_s3_is_tried_before_the_search_and_then_holds_the_model_of_a_separate_registry(project, s3, tmp_path):
    settings, client = s3
    registry = f"sqlite:///{(project.path / 'mlflow.db').rename(tmp_path / 'registry.db')}"
    project.env = settings | {"MLFLOW_DEFAULT_ARTIFACT_ROOT": "s3://later/mlruns", "MLFLOW_REGISTRY_URI": registry}
    said = project.set({"register.name": "cloud"}).stage("tune", status=1)
    assert "The artifact store failed" in said and "NoSuchBucket" in said and "Searching" not in said

    client.create_bucket(Bucket="later")
    assert "Version 1 was promoted" in project.stage("register") and champion_of(project) == 1
    assert [item for item in client.list_objects_v2(Bucket="later")["Contents"] if item["Key"].endswith("model.pkl")]
    assert registry_of(project, registry).get_registered_model("cloud").aliases == {"champion": 1}
    assert not registry_of(project).search_registered_models()


def test_a_databases_artifacts_do_not_depend_on_the_folder_that_came_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(locations, "TEAM_URI", f"sqlite:///{tmp_path}/team/store.db")
    assert locations.artifact_root(tmp_path / "mine") == (tmp_path / "team/mlruns").as_uri()
    monkeypatch.setattr(locations, "TEAM_URI", "sqlite:///store.db")
    assert locations.artifact_root(tmp_path / "mine") == (tmp_path / "mine/mlruns").as_uri()
    monkeypatch.setattr(locations, "TEAM_URI", "postgresql+psycopg2://mlflow@127.0.0.1/mlflow")
    with pytest.raises(RegistryError, match="Set MLFLOW_DEFAULT_ARTIFACT_ROOT"):
        locations.artifact_root(tmp_path)
