"""Builds a model's folder: the fitted model, its card, its own copy of the code, and its requirements."""

import shutil
import sys
import tempfile
from importlib.metadata import PackageNotFoundError, distribution, packages_distributions
from pathlib import Path
from typing import Any

import mlflow.pyfunc
import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema
from mlflow.types.schema import Array, DataType

from ..data.contract import Contract
from ..files import digest, write_json
from ..models import storage
from ..template import PACKAGE, shipped_files
from .card import Card

ALWAYS_REQUIRED = ("joblib", "mlflow", "numpy", "pandas", "pydantic", "pyyaml", "scikit-learn", "scipy", "lime")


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
        (data / "report.html").write_text(report, encoding="utf-8")
        mlflow.pyfunc.save_model(
            folder,
            loader_module=f"{code.name}.models.pyfunc",
            data_path=str(data),
            code_paths=[str(path) for path in (code, *own_modules)],
            signature=_signature(card.contract),
            input_example=pd.DataFrame(list(card.examples.values())).astype(_dtypes(card.contract)),
            pip_requirements=requirements,
        )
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
    for module in sorted(modules - sys.stdlib_module_names - {"evenfold", "sklearn"}):
        if _pin(module) or _pin(f"{module}-cpu"):
            names |= {module, f"{module}-cpu"}
        elif providers := packages_distributions().get(module):  # slow, so it is the last resort
            names.update(providers)
        else:
            file = Path(sys.modules[module].__file__ or "")
            own.append(file.parent if file.name == "__init__.py" else file)
    return sorted(filter(None, map(_pin, names))), own


def _pin(name: str) -> str | None:
    try:
        return f"{name}=={distribution(name).version.partition('+')[0]}"
    except PackageNotFoundError:
        return None


def _dtypes(contract: Contract) -> dict[str, str]:
    return {feature.name: "float64" if feature.kind == "number" else "object" for feature in contract.features}


def _signature(contract: Contract) -> ModelSignature:
    # Numbers are all double, since MLflow would cut 3.9 down to 3 in a column declared long.
    inputs = [
        ColSpec("double" if feature.kind == "number" else "string", feature.name) for feature in contract.features
    ]
    outputs = [
        ColSpec("string", "prediction"),
        *(ColSpec("double", f"probability_{name}") for name in contract.classes),
        ColSpec(Array(DataType.string), "plausible"),
        ColSpec(Array(DataType.string), "warnings"),
        ColSpec("string", "model_version"),
    ]
    return ModelSignature(Schema([*inputs]), Schema([*outputs]), ParamSchema([ParamSpec("explain", "string", "")]))
