"""What a model depends on besides data and settings, so that changed code never reuses stale work."""

import sys
from functools import cache
from importlib.metadata import version
from inspect import ismodule
from pathlib import Path

from ..files import digest
from ..models.families import FAMILIES, family_named
from ..template import PACKAGE, package_files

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
    extras = {extra: version(extra) for name in families if (extra := family_named(name).extra)}
    own = {_file_of(name.partition(":")[0]) for name in families if name not in FAMILIES}
    own |= _imported_from(Path.cwd()) if own else set()
    return digest([*package_files(*MODEL_CODE), *sorted(own)], str(library_versions() | extras))


def _file_of(module: str) -> Path:
    return Path(vars(sys.modules[module]).get("__file__") or "")


def _imported_from(project: Path) -> set[Path]:
    """The project's own modules, which a family there may have imported."""
    files = {
        _file_of(name) for name, module in list(sys.modules.items()) if ismodule(module) and not name.startswith("__")
    }
    return {file for file in files if project in file.parents and not {Path(sys.prefix), PACKAGE} & {*file.parents}}
