"""The score under `tune.metric`: its interval, and the gap between two models on the same rows."""

import numpy as np
from scipy.special import stdtrit

from ..search.scorers import AREAS, SMALLEST_RISK, Scorer, ranked_classes
from .curves import drawn_areas
from .intervals import LEVEL, Bootstrap, Estimate
from .scored import Scored

MOST_JACKKNIFED = 20


def score_of(scorer: Scorer, bootstrap: Bootstrap, predictions: np.ndarray, risks: np.ndarray) -> Estimate:
    if scorer.name == "balanced_accuracy":
        return bootstrap.balanced_accuracy(predictions)
    if scorer.name == "log_loss":
        return bootstrap.mean(_losses(bootstrap, risks))
    return Estimate.of(*drawn_score(scorer, bootstrap, predictions, risks))


def drawn_score(
    scorer: Scorer, bootstrap: Bootstrap, predictions: np.ndarray, risks: np.ndarray
) -> tuple[float, np.ndarray]:
    """The score, and its value in each draw. Two models' draws share their weights, so they can be subtracted."""
    if scorer.name not in AREAS:
        value = scorer(bootstrap.labels, predictions == bootstrap.labels, risks)
        if scorer.name == "balanced_accuracy":
            return value, bootstrap.counts(predictions).balanced_accuracy
        return value, bootstrap.sums(_losses(bootstrap, risks)) / bootstrap.sums()
    which = AREAS.index(scorer.name)
    areas = [drawn_areas(bootstrap, risks[:, at], at) for at in ranked_classes(bootstrap.labels, risks.shape[1])]
    return np.mean([value[which] for value, _ in areas]), np.mean([draws[which] for _, draws in areas], axis=0)


def score_across(scorer: Scorer, scored: Scored, units: np.ndarray) -> Estimate:
    """For rows from a few periods or sites, given by `units`. The next one will differ from them as they do.

    So the bootstrap's interval is widened to that of a jackknife over the units, with Student's t.
    """
    value, low, high = score_of(scorer, scored.bootstrap, scored.predictions, scored.risks)
    units, hits = np.unique(units, return_inverse=True)[1] % MOST_JACKKNIFED, scored.predictions == scored.labels
    rests = [units != unit for unit in np.unique(units)]
    complete = [rest for rest in rests if len(np.unique(scored.labels[rest])) == len(scored.bootstrap.present)]
    without = [scorer(scored.labels[rest], hits[rest], scored.risks[rest]) for rest in complete]
    if len(without) < 2:
        return Estimate(value, low, high)
    degrees, variance = max(len(without) - 1, 2), (len(without) - 1) * np.var(without)
    reach = stdtrit(degrees, (1 + LEVEL) / 2) * np.sqrt(variance)
    most = 1 if scorer.sign > 0 else np.inf
    ends = np.clip([min(low, value - reach), max(high, value + reach)], 0, most)
    return Estimate(value, *ends.tolist())


def _losses(bootstrap: Bootstrap, risks: np.ndarray) -> np.ndarray:
    return -np.log(risks[np.arange(len(risks)), bootstrap.labels].clip(SMALLEST_RISK))
