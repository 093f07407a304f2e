"""The coefficients of a model that is one logistic regression, as it ships: calibrated, and in the columns' units."""

import numpy as np
import pandas as pd

from ..models.combining import Blend
from ..models.families.classical import Linear
from ..models.predictor import Predictor
from ..models.preparation import Cleaning, Expansion

INTERCEPT = "(intercept)"


def coefficients_of(predictor: Predictor) -> pd.DataFrame | None:
    """Term by class: log-odds against the first class. None for any other model, or with products of columns."""
    ensemble, encoder = predictor.ensemble, predictor.encoder
    (member, calibration), *others = ensemble.members
    if others or not isinstance(member.estimator, Linear) or not isinstance(ensemble.combiner, Blend):
        return None
    cleaning, expansion = member.steps
    if not isinstance(cleaning, Cleaning) or not isinstance(expansion, Expansion) or expansion.pairs:
        return None
    names = [*encoder.names, *(encoder.names[column] for column in cleaning.gappy)]

    def level(column: int, code: int) -> str:
        levels = [None, None] if column >= len(encoder.names) else [*encoder.codes[names[column]], "(rare)"]
        # A flag's column is 1 where the value is there.
        return f"{names[column]} is " + (levels[code] or ("present" if column >= len(encoder.names) else "missing"))

    hot = list(map(level, expansion.hot_columns, expansion.hot_codes))
    terms = pd.DataFrame({"offset": cleaning.offset, "scale": cleaning.scale}, encoder.names).iloc[expansion.numbers]
    terms = pd.concat([terms, pd.DataFrame({"offset": 0.0, "scale": 1.0}, hot)])
    terms = terms if expansion.kept is None else terms.iloc[expansion.kept]

    fitted = member.estimator.estimator
    weights = np.column_stack([fitted.intercept_, fitted.coef_])
    weights = np.vstack([np.zeros_like(weights), weights]) if len(weights) == 1 else weights
    slopes = weights[:, 1:] / terms["scale"].to_numpy()
    intercepts = weights[:, 0] - slopes @ terms["offset"].to_numpy() - member.log_prior
    for step in (calibration, ensemble.calibration):
        slopes, intercepts = step.sharpness * slopes, step.sharpness * intercepts + step.offsets
    table = np.column_stack([intercepts + np.log(ensemble.prior), slopes])
    return pd.DataFrame((table[1:] - table[0]).T, [INTERCEPT, *terms.index], predictor.contract.classes[1:])
