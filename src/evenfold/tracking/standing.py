"""Where a version stands now, in words. The gate's verdict is only part of that, since people move the champion too."""

import json
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

from mlflow.entities.model_registry import ModelVersion

from ..evaluation.gate import BY_HAND, Verdict
from ..report.verdict import with_verdict
from .history import Move, unhidden

HOW = {
    "gate": "promoted by the gate",
    "promote": "chosen by hand",
    "rollback": "chosen by hand",
    "in MLflow": "chosen by hand in MLflow",
}


@dataclass(frozen=True)
class Judgement:
    """The gate's verdict on a version, as its tag `gate` holds it."""

    verdict: Verdict
    floors: dict[str, float]
    final: bool = True
    """False if the champion could not be opened. Then the next run asks the gate again."""
    on: str = field(default_factory=lambda: str(datetime.now(UTC).date()))

    @classmethod
    def of(cls, version: ModelVersion) -> Self | None:
        if not (stored := json.loads(unhidden(version.tags).get("gate", "null"))):
            return None
        created = str(datetime.fromtimestamp(version.creation_timestamp / 1000, UTC).date())
        return cls(**{"on": created, **stored, "verdict": Verdict(**stored["verdict"])})

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    def __str__(self) -> str:
        """True for good, whatever happens to the version."""
        outcome = "passed it" if self.verdict.promote else "held it back"
        return f"On {self.on} the gate {outcome}: {self.verdict.reason.replace(f' {BY_HAND}', '')}"


@dataclass(frozen=True)
class Standing:
    role: str
    """champion, former champion or not promoted."""
    headline: str
    reason: str
    comparison: dict[str, Any] | None = None

    @classmethod
    def of(cls, version: ModelVersion, moves: list[Move], champion: str | None) -> Self:
        number, judged = str(version.version), Judgement.of(version)
        earlier = str(judged or "The gate has not judged it.")
        reason, comparison = (judged.verdict.reason, judged.verdict.comparison) if judged else (earlier, None)
        if number == champion and moves[-1]["action"] == "gate":
            return cls("champion", f"Version {number} was promoted to champion", reason, comparison)
        if number == champion:
            undo = " `evenfold rollback` goes back to the one before." * (moves[-1]["action"] != "rollback")
            return cls("champion", f"Version {number} is the champion, {_how(moves[-1])}", earlier + undo, comparison)
        serve = f"To serve it, run `evenfold promote {number}`."
        if any(move["version"] == number for move in moves):
            ends = [move for move in moves if move["previous"] == number]
            replaced = f"It was replaced by version {ends[-1]['version']}, {_how(ends[-1])}. " if ends else ""
            headline = f"Version {number} is no longer the champion"
            return cls("former champion", headline, f"{replaced}{serve} {earlier}", comparison)
        dated = f" The gate judged it on {judged.on}." if judged else ""
        advice = "" if "evenfold promote" in reason else f" {serve}"
        return cls("not promoted", f"Version {number} was not promoted", reason + dated + advice, comparison)

    def __str__(self) -> str:
        return f"{self.headline}. {self.reason}"

    def written_into(self, report: str, more: str = "") -> str:
        reason = f"{self.reason} {more}".strip()
        return with_verdict(report, headline=self.headline, reason=reason, comparison=self.comparison)


def reign(moves: list[Move], champion: str | None) -> str:
    return f"The champion is version {champion}, {_how(moves[-1])}." if champion else "There is no champion."


def _how(move: Move) -> str:
    return HOW[move["action"]] + (f" on {move['at'][:10]}" if "at" in move else "")
