"""Evenfold: from a labelled table with rare classes to a served model with an honest score."""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .search.classifier import EvenfoldClassifier

__all__ = ["EvenfoldClassifier"]

# Both libraries report home unless told otherwise before they are imported.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("DVC_NO_ANALYTICS", "1")


def __getattr__(name: str) -> Any:
    # Lazy, so that the command line and a served model never pay for the search's imports.
    if name == "EvenfoldClassifier":
        from .search.classifier import EvenfoldClassifier

        return EvenfoldClassifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
