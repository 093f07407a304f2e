"""The outer loop: the whole procedure on each outer training set, scored on rows that it never saw."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..config import TuneSettings
from ..data.contract import Contract
from ..models.encoding import columns_of
from ..splitting.folds import FINAL, TEST, scheme_of
from .procedure import TrainingSet, run_procedure
from .results import Outcome, prediction_lines
from .workers import Workers


@dataclass(frozen=True)
class Nested:
    outcomes: dict[str, Outcome]
    predictions: pd.DataFrame
    """One line for each tested row of each training set. Classes are codes, or NOT_ASSESSED."""


def run_nested(
    contract: Contract,
    features: pd.DataFrame,
    y: np.ndarray,
    plan: pd.DataFrame,
    settings: TuneSettings,
    seed: int,
    workers: Workers,
    groups: np.ndarray | None = None,
    forward: bool = False,
) -> Nested:
    folds = {str(name): column.to_numpy() for name, column in plan.items()}
    sets = [
        TrainingSet(contract, features[rows], y[rows], fold[rows], None if groups is None else groups[rows], forward)
        for fold in folds.values()
        for rows in [fold >= 0]
    ]
    leaderboards = [name != FINAL and not scheme_of(name) for name in folds]
    outcomes = dict(zip(folds, run_procedure(sets, settings, seed, workers, leaderboards), strict=True))
    tested = {name: np.flatnonzero(fold == TEST) for name, fold in folds.items()}
    scored = [
        _score(outcomes[name], features, rows, settings.metric).assign(set=name)
        for name, rows in tested.items()
        if len(rows)
    ]
    return Nested(outcomes, pd.concat(scored, ignore_index=True))


def _score(outcome: Outcome, features: pd.DataFrame, rows: np.ndarray, metric: str) -> pd.DataFrame:
    predictor = outcome.predictor
    found = predictor.assess(columns_of(features.iloc[rows]))
    X, risks = predictor.encoder.extend(found.inputs), found.risks
    # What the default decision would have been, to show what costs or a floor gained and gave up.
    columns = {"balanced_prediction": found.guarded((risks / predictor.ensemble.prior).argmax(axis=1))}
    columns |= {f"rule_{rule}": fired for rule, fired in enumerate(found.fired)}
    for name, rival in outcome.rivals.items():
        own = risks if name == outcome.record["winner"] else rival.risks(X)
        columns[f"rival_{name}"] = found.guarded((own / rival.prior).argmax(axis=1))
        if metric != "balanced_accuracy":
            columns |= {f"risks_of_{name}_{label}": of_class for label, of_class in enumerate(own.T)}
    return prediction_lines(rows, found.predictions, risks, found.plausible).join(pd.DataFrame(columns))
