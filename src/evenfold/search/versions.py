"""What a model depends on besides data and settings, so that changed code never reuses stale work."""

import hashlib
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from ..models.families import FAMILIES, family_named

LIBRARIES = (
    "catboost",
    "imbalanced-learn",
    "lightgbm",
    "numpy",
    "optuna",
    "pandas",
    "scikit-learn",
    "scipy",
    "xgboost" if sys.platform == "darwin" else "xgboost-cpu",
)
MODEL_CODE = ("models/**/*.py", "search/*.py", "data/contract.py", "data/formulas.py", "data/values.py")


def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def code_digest(families: Sequence[str] = ()) -> str:
    """Of the package's modelling code, its libraries, and any family that the user wrote."""
    package = Path(__file__).parents[1]
    files = sorted(path for pattern in MODEL_CODE for path in package.glob(pattern))
    for name in families:
        if name not in FAMILIES and family_named(name):
            files.append(Path(sys.modules[name.partition(":")[0]].__file__ or ""))
    digest = hashlib.sha256(str(library_versions()).encode())
    for path in files:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
