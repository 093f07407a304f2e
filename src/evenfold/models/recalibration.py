"""Adapting a fitted model to a new population, without fitting its members again."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from .assessment import Assessment
from .calibration import Calibration
from .combining import TINY
from .decision import DecisionRule, conformal_thresholds
from .encoding import Columns
from .predictor import Predictor, at_prevalence


def recalibrated(
    predictor: Predictor,
    columns: Columns,
    found: Assessment,
    y: np.ndarray,
    costs: Mapping[str, Mapping[str, float]],
    recall_floor: Mapping[str, float],
    rows: np.ndarray | slice = slice(None),
) -> Predictor:
    """A copy with the temperature, offsets, prevalence, decision and conformal thresholds of new rows.

    `found` is the model's assessment of all `columns`, so that copies for several choices of `rows` need only one.
    Those must hold every class. Their labels are evidence on rows like them, so the domain grows to take those in.
    """
    y, domain, encoder = y[rows], predictor.domain, predictor.encoder
    ensemble, prior = predictor.ensemble, np.bincount(y) / len(y)
    log_odds = np.log(found.risks[rows] / ensemble.prior + TINY)
    old, update = ensemble.calibration, Calibration.fit(log_odds, y)
    # One temperature and offsets after another are again one of each.
    both = Calibration(update.sharpness * old.sharpness, update.sharpness * old.offsets + update.offsets)
    adapted = at_prevalence(update(log_odds), prior)
    return replace(
        predictor,
        ensemble=replace(ensemble, calibration=both, prior=prior),
        domain=domain and domain.extended(encoder.encode(columns)[rows], found.inputs[rows], y, encoder),
        rule=DecisionRule.fit(adapted, y, prior, predictor.contract.classes, costs, recall_floor),
        thresholds=conformal_thresholds(adapted, y, predictor.coverage),
    )
