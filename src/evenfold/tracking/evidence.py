"""The gate's evidence, kept with a version's run rather than inside the model that gets served and exported."""

import tempfile
from pathlib import Path

import numpy as np

from ..errors import RegistryError
from ..evaluation.gate import Evidence
from .store import Store

FILE, FORMAT = "gate-evidence.npz", 1


def save_evidence(store: Store, run: str, evidence: Evidence) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        np.savez_compressed(Path(scratch, FILE), format=FORMAT, **vars(evidence))
        store.client.log_artifact(run, Path(scratch, FILE))


def load_evidence(store: Store, run: str) -> Evidence:
    with tempfile.TemporaryDirectory() as scratch, np.load(store.client.download_artifacts(run, FILE, scratch)) as file:
        if file["format"] > FORMAT:
            raise RegistryError("The champion was registered by a later Evenfold. Upgrade to use it.")
        return Evidence(file["keys"], file["groups"], str(file["grouping"]), file["votes"])
