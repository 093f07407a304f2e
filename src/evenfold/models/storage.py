"""Pickles that follow the code they were stored with.

A stored model carries a copy of this package under another name. Loading through that copy gives
objects of that copy, so an old version keeps its answers whatever is installed beside it.
"""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..files import read_json, replacing

PACKAGE = __name__.partition(".")[0]
OWN = Path("own")
"""Where, in a stored copy of the package, the modules of a user's own families lie."""


def save(model: object, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(pickle.dumps(model, protocol=5))


def load(path: Path, modules: set[str] | None = None) -> Any:
    """`modules`, if given, collects the top-level modules that the model needs."""
    own = {module.stem for module in (Path(__file__).parents[1] / OWN).glob("*")}

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            top, dot, rest = module.partition(".")
            if modules is not None:
                modules.add(top)
            if top in own:
                return super().find_class(f"{PACKAGE}.{OWN}.{module}", name)
            return super().find_class(PACKAGE + dot + rest if top == "evenfold" else module, name)

    with path.open("rb") as file:
        return Unpickler(file).load()


class Versioned:
    """A stored predictor with its place in the registry. Its name, arguments and attributes are part of the format."""

    def __init__(self, folder: Path) -> None:
        self.predictor = load(folder / "model.pkl")
        stamp = read_json(folder / "version.json")
        self.name, self.version = stamp["name"], stamp["version"]

    def answer(self, cells: Mapping[str, Any], explain: str | None = None) -> dict[str, list[Any]]:
        answer = self.predictor.answer(cells, explain)
        return answer | {"model_version": [self.version] * len(answer["prediction"])}
