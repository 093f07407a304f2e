"""A model's folder, opened with the code that it was stored with. Opening one runs that code."""

import importlib
import importlib.util
import pickle
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import DataError, RegistryError
from ..files import digest, read_json
from .card import Card

DATA = "data/model"
CARD, REPORT, STAMP = f"{DATA}/card.json", f"{DATA}/report.html", f"{DATA}/version.json"
CHECKSUMS = f"{DATA}/checksums.json"
UNGUARDED = (
    'It has no safeguards: it never answers "not assessed", and applies no rules. '
    "Serve a newer version as soon as you can: `evenfold run` trains one."
)


class Cut(RegistryError):
    """The pickle ends early, or is none."""


class StoredModel:
    """Wholly in memory, and tried once on its made-up examples."""

    def __init__(self, folder: Path) -> None:
        try:
            self.card = read_card(folder)
            _import_package(self.card.package, folder / "code" / self.card.package)
            self._errors = importlib.import_module(f"{self.card.package}.errors")
            self._open(folder)
        except RegistryError:
            raise
        except Exception as error:  # unpickling damaged files, or running old code, can raise anything
            raise RegistryError(
                f"The model does not load here ({type(error).__name__}: {error}). If libraries have changed since it "
                "was trained, retrain, or serve an export of it under its own requirements.txt."
            ) from error

    def _open(self, folder: Path) -> None:
        try:
            self._model = importlib.import_module(f"{self.card.package}.models.storage").Versioned(folder / DATA)
        except (pickle.UnpicklingError, EOFError) as error:
            raise Cut(f"The model's file model.pkl is damaged ({error}).") from error
        except self._errors.RegistryError as error:
            raise RegistryError(str(error)) from None
        self.name: str = self._model.name
        self.version: str = self._model.version
        stored = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
        self._files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in stored}
        self.report = self._files[REPORT]
        rows, names = self.card.examples.values(), self.card.contract.feature_names
        self.fields = list(self.ask({name: [row[name] for row in rows] for name in names}))
        if self.card.contract.measures:  # the code that measures is imported late, when its folder may be gone
            importlib.import_module(f"{self.card.package}.traces.measures")

    def __reduce__(self) -> tuple[Any, ...]:
        """A model travels to another process as its files, since that process has to import its code too."""
        return _from_files, (self._files,)

    @property
    def guarded(self) -> bool:
        """Whether it says so when it has no ground for an answer. A model of release 0.2.0 does not."""
        return "status" in self.fields

    def ask(self, cells: Mapping[str, Any], explain: str | None = None) -> dict[str, list[Any]]:
        """Raw cells by column in; the answer by column out, `model_version` included. See `Predictor.answer`."""
        try:
            answer = self._model.predictor.answer(cells, explain)
        except self._errors.DataError as error:
            raise DataError(str(error)) from None
        return answer | {"model_version": [self.version] * len(answer["prediction"])}


def read_card(folder: Path) -> Card:
    content = read_json(folder / CARD)
    if content["format"] > Card.model_fields["format"].default:
        raise RegistryError(f"This model has format {content['format']}, from a later Evenfold. Upgrade to use it.")
    return Card.model_validate(content)


def checksums(folder: Path) -> dict[str, str]:
    """Of the files that decide the answers, which never change."""
    fixed = (path for pattern in ("code/**/*.py", f"{DATA}/*.pkl", f"{DATA}/*.npz") for path in folder.glob(pattern))
    return {path.relative_to(folder).as_posix(): digest([path]) for path in fixed}


def damaged_file(folder: Path, version: str) -> str | None:
    """The name of a file that is absent, cut or changed, found without running the model's code."""
    name = CHECKSUMS
    try:
        stored = read_json(folder / name) if (folder / name).exists() else {}  # release 0.2.0 wrote none
        for name in (CARD, STAMP):
            read_json(folder / name)
        (folder / (name := REPORT)).read_text(encoding="utf-8")
    except (FileNotFoundError, ValueError):
        return Path(name).name
    if read_json(folder / STAMP)["version"] != version:  # the run was cut off before it could write the number
        return Path(STAMP).name
    return min((Path(name).name for name, _ in stored.items() - checksums(folder).items()), default=None)


def _from_files(files: Mapping[str, bytes]) -> StoredModel:
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in files.items():
            path = Path(scratch, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return StoredModel(Path(scratch))


def _import_package(name: str, folder: Path) -> None:
    if str(folder.parent) not in sys.path and len(list(folder.parent.iterdir())) > 1:
        sys.path.append(str(folder.parent))  # for a user's own package, whose modules import one another
    if name in sys.modules:
        sys.modules[name].__path__ = [str(folder)]  # the same code, but its earlier folder may be gone
        return
    spec = importlib.util.spec_from_file_location(name, folder / "__init__.py")
    assert spec and spec.loader
    package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    sys.modules[name] = package
