"""What a model depends on besides data and settings, so that changed code never reuses stale work."""

import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from ..files import digest
from ..models.families import FAMILIES, family_named
from ..template import package_files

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
MODEL_CODE = (
    "models/**/*.py",
    "search/*.py",
    "data/contract.py",
    "data/formulas.py",
    "data/spelling.py",
    "data/values.py",
)


def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


@cache  # so that a long-lived worker answers for the code that it loaded, not for what is now on its disk
def code_digest(families: tuple[str, ...] = ()) -> str:
    """Of the package's modelling code, its libraries, and any family that the user wrote."""
    own = [name for name in families if name not in FAMILIES and family_named(name)]
    files = [Path(sys.modules[name.partition(":")[0]].__file__ or "") for name in own]
    return digest([*package_files(*MODEL_CODE), *files], str(library_versions()))
