"""Signs that a new table is broken. A model wins on such a table by learning the fault."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..data.cells import listed
from ..models.assessment import NOT_ASSESSED
from ..profiling.leaks import gap_leaks
from ..search.scorers import balanced_accuracy
from .gate_pairing import Defence, Entrant, Rows
from .intervals import balanced_accuracy_interval

FEWEST_ROWS_KEPT = 1 / 2
# Of the champion's lead over chance. Later patients or another site often cost a model less than this.
COLLAPSE = 1 / 3


def signs_of_broken_data(challenger: Entrant, champion: Entrant, rows: Rows, defence: Defence) -> Iterator[str]:
    """Each as a sentence."""
    now, before = len(rows.labels), len(champion.evidence.keys) - champion.evidence.adapted
    if now < FEWEST_ROWS_KEPT * before:
        yield f"The table has shrunk from {before:,} rows to {now:,}."
    if leaks := _new_leaks(challenger, champion, rows, defence):
        yield f"{listed(leaks)} now {'gives' if len(leaks) == 1 else 'give'} the label away."
    # Logged cases are what the service really receives, so a change there is the very thing to learn.
    logged = np.zeros(now, bool) if rows.logged is None else rows.logged.to_numpy(bool)
    if (assessed := logged & defence.predictions.votes.any(axis=1)).any():
        score, high = _score(challenger, rows, defence, assessed)
        if high < 1 / len(challenger.contract.classes) and len(np.unique(rows.labels[assessed])) > 1:
            yield f"On the logged cases the champion is below chance ({score:.3f}), as when outcomes are swapped."
    # The new rows are also judged alone, because many sound rows would hide them.
    for which, name in ((defence.new & ~logged, "the new rows"), (defence.predictions.tested & ~logged, "this table")):
        if which.any() and (fall := _collapse(challenger, champion, rows, defence, which)):
            yield f"The champion's balanced accuracy falls {fall} on {name}, as when labels or units change."
            break


def _new_leaks(challenger: Entrant, champion: Entrant, rows: Rows, defence: Defence) -> list[str]:
    if champion.evidence.leaks is None and defence.known.all():
        return []  # the champion's findings were not recorded, but its rows were these
    found, new = set(challenger.evidence.leaks or ()), defence.new
    if new.any():
        given = rows.features[new].drop(columns=challenger.contract.measures)
        gaps = gap_leaks(given, pd.Series(rows.labels[new]), challenger.evidence.groups[new])
        found |= {name for leak in gaps for name in leak.columns}
    return sorted(found - set(champion.evidence.leaks or ()))


def _collapse(challenger: Entrant, champion: Entrant, rows: Rows, defence: Defence, which: np.ndarray) -> str | None:
    classes, stated = challenger.contract.classes, champion.metrics
    score, high = _score(challenger, rows, defence, which)
    expected = np.mean([stated["recall"][classes[label]] for label in np.unique(rows.labels[which])])
    lead = stated["balanced_accuracy"] - 1 / len(classes)
    noise = np.hypot(high - score, stated["balanced_accuracy"] - stated["balanced_accuracy_low"])
    return f"from {expected:.3f} to {score:.3f}" if expected - score > max(COLLAPSE * lead, noise) else None


def _score(challenger: Entrant, rows: Rows, defence: Defence, which: np.ndarray) -> tuple[float, float]:
    """The champion's balanced accuracy on some rows, and the upper end of its interval."""
    labels, classes = rows.labels[which], len(challenger.contract.classes)
    hits = defence.predictions[which].hits(labels)
    predictions = np.where(hits >= 0.5, labels, NOT_ASSESSED)
    interval = balanced_accuracy_interval(labels, predictions, challenger.evidence.groups[which], classes)
    return balanced_accuracy(labels, hits), interval.high
