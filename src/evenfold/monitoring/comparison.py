"""The one comparison of new rows with a model's training rows, behind `drift`, `validate` and `monitor`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from ..errors import DataError
from .drift import SMALLEST_CHANGE, Change, answer_changes, feature_changes
from .performance import Gap, Outcomes
from .rows import Rows


class Finding(NamedTuple):
    kind: Literal["drift", "unanswered", "performance"]
    subject: str
    """In a word or two, such as a column's name."""
    text: str


@dataclass(frozen=True)
class Comparison:
    rows: int
    predicted: dict[str, float]
    """The share of rows that got each class."""
    refused: float
    not_assessed: Change
    answers: list[Change]
    features: list[Change]
    outcomes: Outcomes | None

    @classmethod
    def of(cls, rows: Rows) -> Self:
        if rows.refused.all():
            raise DataError("No row can be scored.")
        reference, read = rows.reference, rows.where(~rows.refused)
        predictions = pd.Series(pd.Categorical.from_codes(read.predictions, reference.classes))
        return cls(
            len(rows),
            {name: float(np.mean(rows.predictions == label)) for label, name in enumerate(reference.classes)},
            float(rows.refused.mean()),
            *answer_changes(reference.baseline, predictions, read.subjects),
            feature_changes(reference.baseline, read.features, read.subjects),
            Outcomes.of(rows),
        )

    @property
    def changes(self) -> list[Change]:
        """Those that drifted come first, and the largest first among them."""
        every = [self.not_assessed, *self.answers, *self.features]
        return sorted(every, key=lambda change: (not change.drifted, -change.size))

    @property
    def findings(self) -> list[Finding]:
        """The gravest first."""
        found = list(performance_findings(self.outcomes))
        if self.refused >= SMALLEST_CHANGE:
            found.append(Finding("unanswered", "refused", f"{self.refused:.0%} of the rows cannot be scored."))
        if self.not_assessed.drifted:
            found.append(Finding("unanswered", "not assessed", f"Not assessed: {_in_words(self.not_assessed)}"))
        drifted = [change for change in self.changes if change.drifted and change is not self.not_assessed]
        return found + [Finding("drift", s.column, f"{s.column}: {s.event} in {_in_words(s)}") for s in drifted]

    @property
    def shortfalls(self) -> list[Finding]:
        """The findings by which the model is worse than it stated. Drift may explain one, but is none."""
        return [finding for finding in self.findings if finding.kind != "drift"]

    @property
    def subjects(self) -> list[str]:
        """What the findings are about."""
        return list(dict.fromkeys(finding.subject for finding in self.findings))

    @property
    def unanswered(self) -> float:
        """The share of rows that were refused or not assessed."""
        return self.refused + self.not_assessed.now * (1 - self.refused)

    @property
    def drifted_features(self) -> int:
        return sum(change.drifted for change in self.features)

    def numbers(self) -> dict[str, Any]:
        shares = {"refused": self.refused, "not_assessed": self.unanswered, "predicted": self.predicted}
        return {"rows": self.rows, **shares, "drifted_features": self.drifted_features}


def performance_findings(outcomes: Outcomes | None) -> Iterator[Finding]:
    if outcomes is None:
        return
    yield from (Finding("performance", subject, text) for subject, gap, text in _figures(outcomes) if gap.worse)
    for name, gap in outcomes.risk.items():
        if gap.worse:
            text = f"Calibration of {name}: the mean risk is {_percent(gap.stated)}, but it occurs in "
            yield Finding("performance", f"calibration of {name}", f"{text}{_percent(gap.now.value)} of the rows.")


def outcome_lines(outcomes: Outcomes | None) -> list[str]:
    """The figures that are no findings: a small sample can be poor without proving it."""
    return [text for _, gap, text in _figures(outcomes) if not gap.worse] if outcomes else []


def _figures(outcomes: Outcomes) -> Iterator[tuple[str, Gap, str]]:
    """The score and each class's recall, by subject and in a sentence."""
    if gap := outcomes.score:
        now = "{:.3f} ({:.3f} to {:.3f})".format(*gap.now)
        yield outcomes.scorer.title, gap, f"{outcomes.scorer.heading}: {now}, against a stated {gap.stated:.3f}."
    for name, gap in outcomes.recall.items():
        found = f"{round(gap.now.value * gap.rows):,} of {gap.rows:,}"
        shares = f"{_percent(gap.now.value)}; stated {_percent(gap.stated)}"
        yield f"recall of {name}", gap, f"Recall of {name}: {found} ({shares})."


def _in_words(change: Change) -> str:
    return f"{_percent(change.now)} of the rows, against {_percent(change.before)} in training."


def _percent(share: float) -> str:
    """With enough digits to show a rare event, or a rare exception."""
    rarer = min(share, 1 - share)
    return f"{share:.{max(0, -int(np.floor(np.log10(rarer))) - 1) if rarer > 0 else 0}%}"
