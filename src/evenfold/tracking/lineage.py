"""What a run was made from: its commit and its data."""

import json
import subprocess
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from mlflow.entities import Dataset, DatasetInput, InputTag

from ..data.contract import Contract
from .signature import column_of
from .store import Store

COMMIT, DIRTY = "mlflow.source.git.commit", "mlflow.source.git.dirty"
# A run writes these itself.
RESULTS = ("dvc.lock", "reports")


def git_tags(root: Path) -> dict[str, str]:
    commit = _git(root, "rev-parse", "--verify", "-q", "HEAD")
    changes = commit and _git(root, "status", "--porcelain", "--", ".", *(f":!{name}" for name in RESULTS))
    return {COMMIT: commit or "none", DIRTY: str(bool(changes)).lower()}


def commit_of(tags: Mapping[str, str]) -> str:
    """Marked as `git describe` marks it, if there were uncommitted changes."""
    return tags[COMMIT] + "-dirty" * (tags[DIRTY] == "true")


def log_dataset(
    store: Store, run: str, name: str, source: str, digest: str, contract: Contract, labels: np.ndarray
) -> None:
    """Its name, place, digest, columns and counts, but no row."""
    counts = dict(zip(contract.classes, np.bincount(labels, minlength=len(contract.classes)).tolist(), strict=True))
    schema = {"mlflow_colspec": [column_of(feature).to_dict() for feature in contract.features]}
    described = [json.dumps(part) for part in ({"uri": source}, schema, {"num_rows": len(labels), "classes": counts})]
    used = DatasetInput(Dataset(name, digest, "local", *described), [InputTag("mlflow.data.context", "training")])
    store.client.log_inputs(run, [used])


def _git(root: Path, *arguments: str) -> str:
    try:
        return subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True).stdout.strip()
    except FileNotFoundError:
        return ""
