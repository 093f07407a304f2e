"""What a model depends on besides data and settings, so that changed code never reuses stale work."""

import ast
import sys
from functools import cache
from importlib.metadata import version
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType

from ..files import digest
from ..models.families import FAMILIES, family_named
from ..template import PACKAGE, package_files, shipped_files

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


def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


@cache  # so that a long-lived worker answers for the code that it loaded, not for what is now on its disk
def code_digest(families: tuple[str, ...] = ()) -> str:
    """Of the package's modelling code, its libraries, and any family that the user wrote."""
    extras = {extra: version(extra) for name in families if (extra := family_named(name).extra) and name in FAMILIES}
    own: set[Path] = set()
    for name in set(families) - FAMILIES.keys():
        _add_with_imports(sys.modules[name.partition(":")[0]], own)
    return digest([*shipped_files(), *package_files("search/*.py"), *sorted(own)], str(library_versions() | extras))


def _add_with_imports(module: ModuleType, files: set[Path]) -> None:
    """The module's file, and those of the project's modules that it imports."""
    files.add(file := Path(module.__file__ or ""))
    names = []
    for node in ast.walk(ast.parse(file.read_bytes())) if file.suffix == ".py" else ():
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), module.__package__)
            names += [source, *(f"{source}.{alias.name}" for alias in node.names)]
    for imported in filter(None, map(sys.modules.get, names)):
        path = Path(vars(imported).get("__file__") or "")
        if Path.cwd() in path.parents and path not in files and not {Path(sys.prefix), PACKAGE} & {*path.parents}:
            _add_with_imports(imported, files)
