"""`evenfold drift`: whether a file still looks like the champion's training rows, and is scored as well."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..data.letter_case import in_known_case, respelt
from ..evaluation.gate import Evidence, keys_under
from ..files import replacing
from ..monitoring.drift import SMALLEST_SHIFT, shifts
from ..project import Project
from ..readers.table import Table
from ..scoring import score_table
from ..splitting.grouping import group_rows
from ..tracking.stored_model import StoredModel
from .predict import read_to_score
from .tables import check_output
from .versions import champion_with_evidence

NO_EVIDENCE = "Performance was not checked: the champion's run is lost, so its training rows cannot be told apart."


@dataclass(frozen=True)
class Drift:
    drifted: bool
    notes: list[str]


def drift(project: Project, file: Path, sheet: str | None, plot: Path) -> Drift:
    from ..monitoring.plot import plot_shifts

    check_output(file, plot)
    model, evidence = champion_with_evidence(project)
    table, notes = read_to_score(model, file, sheet)
    table = _in_the_models_case(model, table)
    predictions = pd.concat(scored["prediction"] for scored in score_table(model, table)).dropna()
    if evidence:
        predictions = _held_out_where_trained(model, evidence, table, predictions)
    rows = predictions.index.to_numpy()
    named = None if table.group is None else pd.factorize(table.group.iloc[rows])[0]
    found = shifts(model.card.baseline, table.features.iloc[rows], predictions, named)
    alarms = [
        f"{shift.column}: {shift.event} in {shift.now:.0%} of the rows, against {shift.before:.0%} in training."
        for shift in found
        if shift.drifted
    ]
    if (refused := len(table.problems) / len(table.rows)) >= SMALLEST_SHIFT:
        alarms.append(f"{refused:.0%} of the rows cannot be scored.")
    fallen, performance = _performance(model, table, predictions) if evidence else (False, NO_EVIDENCE)
    (alarms if fallen else notes).append(performance)
    with replacing(plot) as scratch:
        plot_shifts(found, scratch)
    verdict = "Drift" if alarms else "No drift"
    summary = f"{verdict} in {len(table.rows):,} rows, against version {model.version} of {model.name}. Plot: {plot}"
    return Drift(bool(alarms), [*notes, *(f"DRIFT {alarm}" for alarm in alarms), summary])


def _in_the_models_case(model: StoredModel, table: Table) -> Table:
    features = table.features.copy(deep=False)
    for name, known in model.card.levels.items():
        levels = pd.Categorical(features[name])
        features[name] = respelt(levels, in_known_case(levels.categories, known))
    return replace(table, features=features)


def _held_out_where_trained(model: StoredModel, evidence: Evidence, table: Table, live: pd.Series) -> pd.Series:
    """The model knows its training rows by heart, so they get the prediction made without them."""
    keys = keys_under(model.card.contract, table.features)[0][live.index]
    votes, classes = evidence.votes_for(keys), np.array(model.card.contract.classes, object)
    return live.mask(votes.any(axis=1), classes[votes.argmax(axis=1)])


def _performance(model: StoredModel, table: Table, predictions: pd.Series) -> tuple[bool, str]:
    """Performance has fallen when its interval lies wholly below the one that the model states."""
    from ..evaluation.intervals import balanced_accuracy_interval

    classes, stated = model.card.contract.classes, model.card.metrics
    codes = np.full(len(table.rows), -1) if table.label is None else table.label.cat.codes.to_numpy(int)
    rows = predictions.index[codes[predictions.index] >= 0]
    if len(np.unique(codes[rows])) < len(classes):
        return False, "Performance was not checked, as that needs labelled rows of every class."
    named = None if table.group is None else table.group.iloc[rows]
    groups = group_rows(table.features.iloc[rows], codes[rows], named).codes
    predicted = pd.Index(classes).get_indexer(predictions[rows])
    score, low, high = balanced_accuracy_interval(codes[rows], predicted, groups, len(classes))
    note = f"Balanced accuracy: {score:.3f} ({low:.3f} to {high:.3f}), against {stated['balanced_accuracy']:.3f}."
    return high < stated["balanced_accuracy_low"], note
