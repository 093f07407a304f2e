"""The record of a model's champions, which is kept in the registered model's tags."""

import json
from collections.abc import Mapping
from typing import Any

# MLflow's UI hides tags that start with "mlflow.". Release 0.2.0 wrote these without that part.
HIDDEN = "mlflow.evenfold."
PREFIX = "history."

Move = dict[str, Any]


def unhidden(tags: Mapping[str, str]) -> dict[str, str]:
    """Where a tag stands in both forms, the hidden one is the later."""
    return {key.removeprefix(HIDDEN): tags[key] for key in sorted(tags, key=lambda key: key.startswith(HIDDEN))}


def moves_in(tags: Mapping[str, str], champion: str | None) -> list[Move]:
    """The moves of the champion that took place, oldest first."""
    events = [json.loads(event) for key, event in sorted(unhidden(tags).items()) if key.startswith(PREFIX)]
    moves: list[Move] = []
    for event, after in zip(events, [*(later["previous"] for later in events[1:]), champion], strict=False):
        if event.get("done") or after == event["version"]:
            moves.append(event)
        if after and moves and after != moves[-1]["version"]:  # someone moved the alias in MLflow itself
            moves.append({"action": "in MLflow", "version": after, "previous": moves[-1]["version"]})
    if champion and not moves:
        moves.append({"action": "in MLflow", "version": champion, "previous": None})
    return moves


def line_of_champions(moves: list[Move]) -> list[str]:
    """Oldest first, without those that were rolled back, so that each rollback goes one step further."""
    line: list[str] = []
    for move in moves:
        if move["action"] == "rollback":
            while line and line.pop() != move["version"]:
                pass
        line.append(move["version"])
    return line
