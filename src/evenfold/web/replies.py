"""What a job hands back: the bytes to send, and the cases to count and to log."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import orjson

from ..tracking.stored_model import StoredModel

CASE_ID = "case_id"
SAMPLES = ("fhr", "uc", "rate", "start", "end")
UNGUARDED = "unguarded"
"""How the answers of a model without safeguards, which have no status, are counted."""

Columns = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Cases:
    cells: Columns
    answer: Columns
    ids: Sequence[str | None] | None = None

    @classmethod
    def of(cls, cells: Columns, answer: Columns, ids: Sequence[str | None] | None = None) -> Self:
        """A trace is kept by its measures, not its samples."""
        if not (measures := answer.get("measures")):
            return cls(cells, answer, ids)
        typed = {name: column for name, column in cells.items() if name not in SAMPLES}
        measured = {name: [row[name] for row in measures] for name in measures[0]}
        return cls(typed | measured, {name: column for name, column in answer.items() if name != "measures"}, ids)


@dataclass(frozen=True)
class Reply:
    content: bytes
    """JSON, encoded by the job, since encoding a large answer takes time too."""
    counts: Mapping[tuple[str, str | None], int]
    """The number of rows with each status and prediction."""
    cases: Cases | None


def reply(content: Any, cases: Cases | None = None) -> Reply:
    answer = cases.answer if cases else {"prediction": []}
    statuses = answer.get("status") or [UNGUARDED] * len(answer["prediction"])
    counts = Counter(zip(statuses, answer["prediction"], strict=True))
    return Reply(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), counts, cases)


def page_reply(model: StoredModel, content: dict[str, Any], cases: Cases | None = None) -> Reply:
    """The page shows a reply only under the description of the version that gave it."""
    return reply(content | {"name": model.name, "version": model.version}, cases)


def records_of(columns: Columns) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
