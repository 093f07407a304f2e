import numpy as np
import pytest

from evenfold.models import storage
from evenfold.models.member import Recipe, fit_member


@pytest.mark.filterwarnings("ignore:.*Any type hint")  # MLflow's, about its own classes, when it is imported
@pytest.mark.parametrize("family", ["lightgbm", "xgboost", "catboost"])
def test_a_model_requires_its_booster(family, tmp_path):
    from evenfold.tracking.packaging import _requirements

    X, modules = np.random.default_rng(0).normal(size=(60, 2)).astype(np.float32), set()
    storage.save(fit_member(Recipe(family, {"trees": 3}), X, (X[:, 0] > 0) * 1, np.zeros(2, int), 0), tmp_path / "m")
    storage.load(tmp_path / "m", modules)
    assert any(line.startswith(family) for line in _requirements(modules)[0])
