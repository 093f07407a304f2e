"""Following a folder with one growing file for each bed, and keeping every bed assessed."""

import asyncio
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from ..readers.traces.files import record_name
from ..tracking.stored_model import StoredModel
from .beds import Glance, assess_beds, bed_files
from .metrics import log
from .replies import Cases, reply
from .service import Service
from .strip import NOT_A_TRACE_MODEL
from .urgency import attention

SECONDS_BETWEEN_LOOKS = 0.5
SECONDS_IN_A_ROUND = 10
SECONDS_OF_SILENCE = 15
"""After this long without a new sample, a bed's data has stopped."""
SECONDS_TO_EXPIRE = 30
"""An assessment this old is no longer shown as the bed's present state."""
SECONDS_TO_FORGET = 600
"""How long a bed whose file is gone stays in the list, as stopped."""
SECONDS_BETWEEN_RECORDS = 60
"""A bed's answer is counted and logged this often, and whenever its class changes."""
BEDS_AT_ONCE = 25


@dataclass
class Bed:
    """One recording. Times are on the monotonic clock."""

    path: Path
    glance: Glance
    changed: float
    seen: float
    began: datetime = field(default_factory=datetime.now)
    basis: tuple[Glance, StoredModel] | None = None
    """What the result was made from."""
    result: dict[str, Any] = field(default_factory=dict)
    assessed: float = float("-inf")
    recorded: float = float("-inf")
    class_since: float = 0

    @property
    def case_id(self) -> str:
        """A bed's next recording is another case."""
        return f"{record_name(self.path)}@{self.began:%Y-%m-%dT%H:%M:%S}"

    @property
    def prediction(self) -> str | None:
        return self.result.get("answer", {}).get("prediction")

    def state(self, now: float) -> str:
        if now - self.changed > SECONDS_OF_SILENCE:
            return "stopped"
        return "waiting" if now - self.assessed > SECONDS_TO_EXPIRE else "live"


class Ward:
    def __init__(self, service: Service, folder: Path, rate: float | None) -> None:
        self.folder, self.rate = folder, rate
        self.beds: dict[str, Bed] = {}
        """By the name of the file."""
        self._service, self._lane = service, service.new_lane()
        self._trouble = ""

    async def follow(self) -> None:
        """Looking never waits for assessing, so a slow model cannot make a bed seem stopped."""
        await asyncio.gather(self._keep_looking(), self._keep_assessing())

    def overview(self, model: StoredModel) -> dict[str, Any]:
        """The beds, most urgent first. One that has no present result keeps its last class, if that was a flag."""
        now, contract = time.monotonic(), model.card.contract

        def place(bed: Bed) -> tuple[float, list[Any]]:
            rank = attention(contract, bed.prediction if bed.prediction in contract.classes else None)
            rank = rank if bed.state(now) == "live" else max(rank, attention(contract, None))
            return -rank, [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", bed.path.name)]

        beds = [
            {
                "file": bed.path.name,
                "name": record_name(bed.path),
                "case_id": bed.case_id,
                "state": bed.state(now),
                "silent_seconds": now - bed.changed,
                "result_seconds": now - bed.assessed,
                "class_seconds": now - bed.class_since,
                "baseline": bed.result.get("cells", {}).get("baseline"),
                **{name: bed.result.get(name) for name in ("answer", "trouble")},
            }
            for bed in sorted(self.beds.values(), key=place)
        ]
        return {"beds": beds, "trouble": self._trouble if contract.measures else NOT_A_TRACE_MODEL}

    def look(self, now: float) -> None:
        try:
            paths, trouble = bed_files(self.folder), ""
        except OSError as error:
            paths, trouble = [], "The folder of recordings cannot be read."
            if not self._trouble:
                log.warning("Cannot read %s: %s. Waiting for it.", self.folder, error.strerror)
        beds = {name: bed for name, bed in self.beds.items() if trouble or now - bed.seen < SECONDS_TO_FORGET}
        for path in paths:
            beds[path.name] = _updated(beds.get(path.name), path, now)
        self.beds, self._trouble = beds, trouble

    async def _keep_looking(self) -> None:
        while True:
            await asyncio.to_thread(self.look, time.monotonic())
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)

    async def _keep_assessing(self) -> None:
        while True:
            model, now = self._service.champion.model, time.monotonic()
            due = [
                bed for bed in self.beds.values() if model and model.card.contract.measures and _is_due(bed, model, now)
            ]
            if model and due:
                await self._assess(model, sorted(due, key=lambda bed: bed.assessed)[:BEDS_AT_ONCE], now)
            else:
                await asyncio.sleep(SECONDS_BETWEEN_LOOKS)

    async def _assess(self, model: StoredModel, beds: list[Bed], now: float) -> None:
        glances = [bed.glance for bed in beds]
        try:
            results = await self._lane.run(None, assess_beds, model, [bed.path for bed in beds], self.rate)
        except Exception as error:  # The ward must go on. The error's message may quote a patient's values.
            log.error("%s while assessing beds.", type(error).__name__)
            results = [{"trouble": "The assessment failed."}] * len(beds)
        for bed, glance, result in zip(beds, glances, results, strict=True):
            before, first = bed.prediction, not bed.result
            bed.result, bed.basis, bed.assessed = result, (glance, model), now
            if news := first or bed.prediction != before:
                bed.class_since = now
            if "answer" in result and (news or now - bed.recorded >= SECONDS_BETWEEN_RECORDS):
                cells, answer = (
                    {name: [value] for name, value in result[part].items()} for part in ("cells", "answer")
                )
                self._service.record(model, "ward", reply(None, Cases(cells, answer, [bed.case_id])))
                bed.recorded = now


def _updated(bed: Bed | None, path: Path, now: float) -> Bed:
    """A file that has been replaced starts a new recording, which inherits nothing from the last."""
    glance, age = bed.glance if bed else Glance(b"", b"", 0), float(SECONDS_OF_SILENCE)
    with suppress(OSError):  # A file that cannot be opened is a bed without new data.
        glance, age = Glance.at(path), max(0, time.time() - path.stat().st_mtime)
    if not bed:
        return Bed(path, glance, changed=now - age, seen=now)
    if not glance.continues(bed.glance):
        return Bed(path, glance, changed=now, seen=now)
    if glance != bed.glance:
        bed.glance, bed.changed = glance, now
    bed.seen = now
    return bed


def _is_due(bed: Bed, model: StoredModel, now: float) -> bool:
    if not bed.basis:
        return True
    return bed.basis != (bed.glance, model) and now // SECONDS_IN_A_ROUND > bed.assessed // SECONDS_IN_A_ROUND
