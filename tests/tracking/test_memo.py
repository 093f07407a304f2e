import pytest

from evenfold.project import Project
from evenfold.tracking.memo import Memo


@pytest.mark.parametrize("name", ["mlflow.db", "mlflow.db-wal", "mlruns/a/model.pkl", "mlruns/new", "params.yaml"])
def test_any_change_to_the_store_or_the_settings_ends_a_memo(tmp_path, name):
    (tmp_path / "mlruns/a").mkdir(parents=True)
    for path in ("mlflow.db", "mlruns/a/model.pkl", "params.yaml"):
        (tmp_path / path).write_text("seed: 1")

    def memo():
        return Memo(Project(tmp_path, tmp_path), "test")

    memo().keep(memo().stamp("input"), "kept")
    assert memo().recall(memo().stamp("input")) == "kept" and memo().recall(memo().stamp("other")) is None
    (tmp_path / name).write_text("seed: 22")
    assert memo().recall(memo().stamp("input")) is None
