"""Pickles that follow the code they were stored with.

A stored model carries a copy of this package under another name. Loading through that copy gives
objects of that copy, so an old version keeps its answers whatever is installed beside it.
"""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import RegistryError
from ..files import read_json, replacing

PACKAGE = __name__.partition(".")[0]
OWN = Path("own")
"""Where, in a stored copy of the package, the modules of a user's own families lie."""
SELF_CHECK, SELF_CHECK_ROWS = "self-check.npz", 50
TOLERANCE = 1e-4
"""Of a risk. It leaves room for another processor's rounding in single precision."""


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


def self_check_of(predictor: Any) -> dict[str, Any]:
    """Made-up inputs, mixed from the centres of clusters of training rows, and the risks that they get now."""
    centres = predictor.profile.reference
    picks = np.random.default_rng(0).integers(len(centres), size=(SELF_CHECK_ROWS, centres.shape[1]))
    inputs = np.concatenate([centres, np.take_along_axis(centres, picks, axis=0)])
    return {"inputs": inputs, "risks": predictor.risks(inputs)}


class Versioned:
    """A stored predictor with its place in the registry. Its name, arguments and attributes are part of the format."""

    def __init__(self, folder: Path) -> None:
        self.predictor = load(folder / "model.pkl")
        stamp = read_json(folder / "version.json")
        self.name, self.version = stamp["name"], stamp["version"]
        # A library of another version may load a model without an error, and still compute something else.
        with (folder / SELF_CHECK).open("rb") as file, np.load(file) as stored:
            gap = np.abs(self.predictor.risks(stored["inputs"]) - stored["risks"]).max()
        if not gap <= TOLERANCE:
            raise RegistryError(
                f"The model fails its self-check: its risks differ by up to {gap:.2g} from those stored with it. "
                "Install the libraries in its requirements.txt, or retrain."
            )
