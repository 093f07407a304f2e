"""Registering a model and putting it through the gate, for the register stage and for `evenfold recalibrate`."""

import json
from collections.abc import Callable
from dataclasses import replace

from ..errors import RegistryError
from ..evaluation import gate
from ..evaluation.gate import Verdict
from ..report.verdict import with_verdict
from ..tracking.artifacts import Outage
from ..tracking.card import Card
from ..tracking.history import HIDDEN
from ..tracking.registry import Registry
from ..tracking.standing import Judgement
from ..tracking.stored_model import CARD, REPORT, STAMP

Judge = Callable[[str | None], Verdict]
"""Gives the verdict against this champion. A RegistryError says that the champion cannot be opened."""


def put_through_gate(registry: Registry, number: str, report: str, floors: dict[str, float], judge: Judge) -> None:
    """A version is judged once. One that never was champion is judged again if the floors have changed."""
    judged = Judgement.of(registry.version(number))
    if any(move["version"] == number for move in registry.history()):
        return
    # A winner that never reigned was cut off before its promotion, and the champion may have changed since.
    if judged and judged.final and judged.floors == floors and not judged.verdict.promote:
        return
    while True:
        champion = registry.champion()
        judged = _judgement(judge, champion, floors)
        stamp(registry, number, report, judged)
        registry.tag(number, f"{HIDDEN}gate", judged.to_json())
        if not judged.verdict.promote or registry.crown(number, "gate", replacing=champion):
            return


def stamp(registry: Registry, number: str, report: str, judged: Judgement | None, card: Card | None = None) -> None:
    """Give a model's folder what only registering it could tell: its number, and the report with the verdict."""
    if judged:
        comparison = judged.verdict.comparison
        report = with_verdict(report, headline=f"Version {number}", reason=str(judged), comparison=comparison)
    texts = {STAMP: json.dumps({"name": registry.name, "version": number}), REPORT: report}
    registry.files(number).write(texts | ({CARD: card.model_dump_json(indent=2)} if card else {}))


def _judgement(judge: Judge, champion: str | None, floors: dict[str, float]) -> Judgement:
    try:
        verdict = judge(champion)
    except Outage:
        raise
    except RegistryError as error:
        return Judgement(gate.held(f"It cannot be compared with the champion. {error}"), floors, final=False)
    comparison = verdict.comparison and verdict.comparison | {"champion_version": champion}
    return Judgement(replace(verdict, comparison=comparison), floors)
