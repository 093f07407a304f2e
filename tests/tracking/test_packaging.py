import ast
import sys

import numpy as np
import pytest

from evenfold.models import storage
from evenfold.models.member import Recipe, fit_member
from evenfold.template import shipped_files


@pytest.mark.parametrize("family", ["lightgbm", "xgboost", "catboost"])
def test_a_model_requires_its_booster(family, tmp_path):
    from evenfold.tracking.packaging import _requirements

    X, modules = np.random.default_rng(0).normal(size=(60, 2)).astype(np.float32), set()
    storage.save(fit_member(Recipe(family, {"trees": 3}), X, (X[:, 0] > 0) * 1, np.zeros(2, int), 0), tmp_path / "m")
    storage.load(tmp_path / "m", modules)
    assert any(line.startswith(family) for line in _requirements(modules)[0])


def test_a_model_requires_all_that_the_shipped_code_imports():
    from evenfold.tracking.packaging import ALWAYS_REQUIRED

    imported = set()
    for path in (path for path in shipped_files() if path.parent.name != "families"):  # a pickle names its own
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level):
                imported |= {getattr(node, "module", alias.name).partition(".")[0] for alias in node.names}
    only_to_fit, renamed = {"imblearn"}, {"ruamel": "ruamel.yaml", "sklearn": "scikit-learn", "yaml": "pyyaml"}
    assert {renamed.get(name, name) for name in imported - sys.stdlib_module_names - only_to_fit} <= ALWAYS_REQUIRED
