"""Builds a model's folder: the fitted model, its card, its own copy of the code, and its requirements."""

import shutil
import sys
import tempfile
from importlib.metadata import PackageNotFoundError, distribution, packages_distributions
from pathlib import Path
from typing import Any

import mlflow.pyfunc
import numpy as np
from mlflow.models import Model

from ..files import digest, write_json
from ..models import storage
from ..template import PACKAGE, shipped_files
from .card import Card
from .signature import input_example, signature_of
from .stored_model import CHECKSUMS, checksums

# What the shipped code imports in order to answer, whatever the family. Lime is pinned only where it is installed.
ALWAYS_REQUIRED = {"joblib", "lime", "mlflow", "numpy", "pandas", "pyarrow", "pydantic", "pyyaml", "ruamel.yaml"}
ALWAYS_REQUIRED |= {"scikit-learn", "scipy"}
# The small CPU build has no macOS wheel.
XGBOOST = ("xgboost-cpu=={}; sys_platform != 'darwin'", "xgboost=={}; sys_platform == 'darwin'")


def build_model(folder: Path, model_file: Path, report: str, **facts: Any) -> Card:
    """`facts` are the fields of the card that the predictor does not know."""
    modules: set[str] = set()
    predictor = storage.load(model_file, modules)
    requirements, own_modules = _requirements(modules)
    with tempfile.TemporaryDirectory() as scratch:
        code, data = _copy_code(Path(scratch), own_modules), Path(scratch, "model")
        card = Card.of(predictor, package=code.name, **facts)
        write_json(data / "card.json", card.model_dump(mode="json"))
        write_json(data / "version.json", {"name": "", "version": ""})  # known only once it is registered
        shutil.copyfile(model_file, data / "model.pkl")
        np.savez(data / storage.SELF_CHECK, **storage.self_check_of(predictor))
        (data / "report.html").write_text(report, encoding="utf-8")
        described = Model()
        if "lightgbm" in modules:  # MLflow's Dockerfile installs OpenMP, which LightGBM needs, only for this flavor
            described.add_flavor("lightgbm")
        mlflow.pyfunc.save_model(
            folder,
            mlflow_model=described,
            loader_module=f"{code.name}.models.pyfunc",
            data_path=str(data),
            code_paths=[str(path) for path in (code, *own_modules)],
            signature=signature_of(card.contract),
            input_example=input_example(card),
            pip_requirements=requirements,
        )
    write_json(folder / CHECKSUMS, checksums(folder))
    return card


def _copy_code(into: Path, own_modules: list[Path]) -> Path:
    """The copy is named after its content, because an imported package of the same name would win over it."""
    files = {path: path.relative_to(PACKAGE) for path in shipped_files()}
    for module in own_modules:
        for path in sorted(module.rglob("*")) if module.is_dir() else [module]:
            if path.is_file() and path.suffix != ".pyc":
                files[path] = storage.OWN / path.relative_to(module.parent)
    package = into / f"evenfold_{digest(files)}"
    for path, place in files.items():
        copy = package / place
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return package


def _requirements(modules: set[str]) -> tuple[list[str], list[Path]]:
    """Pins for the libraries that the model's objects come from, and the files of modules that no library holds."""
    names, own = set(ALWAYS_REQUIRED), []
    for module in sorted(modules - sys.stdlib_module_names - {"evenfold", "sklearn", "xgboost"}):
        if _pin(module):
            names.add(module)
        elif providers := packages_distributions().get(module):  # slow, so it is the last resort
            names.update(providers)
        else:
            file = Path(sys.modules[module].__file__ or "")
            own.append(file.parent if file.name == "__init__.py" else file)
    pins = sorted(filter(None, map(_pin, names)))
    if "xgboost" in modules:
        pins += [pin.format(sys.modules["xgboost"].__version__) for pin in XGBOOST]
    return pins, own


def _pin(name: str) -> str | None:
    try:
        return f"{name}=={distribution(name).version.partition('+')[0]}"
    except PackageNotFoundError:
        return None
