"""The gate's evidence, kept with a version's run rather than inside the model that gets served and exported."""

import json
from pathlib import Path

import numpy as np

from ..errors import RegistryError
from ..evaluation.evidence import Evidence, Predictions

FILE, FORMAT = "gate-evidence.npz", 2
FACTS = ("scheme", "leaks", "adapted", "has_risks")


def write_evidence(path: Path, evidence: Evidence) -> None:
    facts = {name: getattr(evidence, name) for name in FACTS} | {"decimals": [way for way, _ in evidence.rounded]}
    np.savez_compressed(
        path,
        format=FORMAT,
        keys=evidence.keys,
        groups=evidence.groups,
        grouping=evidence.grouping,
        rounded=np.array([keys for _, keys in evidence.rounded], np.uint64),
        facts=json.dumps(facts),
        **vars(evidence.predictions),
    )


def read_evidence(path: Path) -> Evidence:
    with path.open("rb") as opened, np.load(opened) as file:
        if file["format"] > FORMAT:
            raise RegistryError("The champion was registered by a later Evenfold. Upgrade to use it.")
        rows, votes = (file["keys"], file["groups"], str(file["grouping"])), file["votes"]
        if file["format"] == 1:
            return Evidence(*rows, Predictions(votes, votes.copy()), has_risks=False)
        facts = json.loads(str(file["facts"]))
        rounded = list(zip(facts.pop("decimals"), file["rounded"], strict=True))
        return Evidence(*rows, Predictions(votes, file["risks"]), rounded=rounded, **facts)
