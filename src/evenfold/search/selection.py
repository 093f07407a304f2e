"""From the trials' out-of-fold predictions to an ensemble and a winner. No model is fitted again here."""

import numpy as np

from ..config import TuneSettings
from ..errors import SearchError
from ..models.calibration import Calibration, balanced_log_loss
from ..models.combining import Blend, Combiner, Majority, Stack
from .results import Candidate, Study, Trial, inner_score, inner_scores
from .scorers import SCORERS

ENSEMBLE = "ensemble"
GREEDY_STEPS, BOOTSTRAP_DRAWS = 12, 20
# The entropy penalty on the weights, in pseudo-observations, and the weight below which a member is not worth its time.
EVENNESS, LEAST_WEIGHT = 10, 0.05


def candidates(
    studies: list[Study], y: np.ndarray, folds: np.ndarray, settings: TuneSettings, most_members: int = 4
) -> list[Candidate]:
    bests = [study.complete[0] for study in studies if study.complete]
    if not bests:
        raise SearchError(f"Every trial failed. The first said: {studies[0].trials[0].error}")
    found = [_candidate(best.recipe.family, [best], Blend(np.ones(1)), y, settings.metric) for best in bests]
    if settings.ensemble == "none":
        return found
    combiner: Combiner = Blend(np.full(len(bests), 1 / len(bests)))
    trials, log_odds = bests, None
    match settings.ensemble:
        case "blend":
            trials, combiner = _blend(bests, y, most_members)
        case "greedy":
            trials, combiner = _greedy([trial for study in studies for trial in study.complete], y, most_members)
        case "weighted":
            skill = np.array([max(best.scores["balanced_accuracy"] - 1 / (y.max() + 1), 1e-6) for best in bests])
            combiner = Blend(skill / skill.sum())
        case "hard":
            combiner = Majority()
        case "stacking":
            combiner, log_odds = _stacking(bests, y, folds)
    return [*found, _candidate(ENSEMBLE, trials, combiner, y, settings.metric, log_odds)]


def winner(found: list[Candidate], y: np.ndarray, settings: TuneSettings) -> Candidate:
    """The best by `tune.metric`. Within noise of it, the ensemble wins, or else the lowest log loss."""
    if settings.winner == "ensemble":
        return found[-1]
    metric, sign = settings.metric, SCORERS[settings.metric].sign
    best = max(found, key=lambda candidate: sign * candidate.scores[metric])
    least = sign * best.scores[metric] - 2 * _standard_error(best.held_out, y, metric)
    close = [candidate for candidate in found if sign * candidate.scores[metric] >= least]
    return min(close, key=lambda candidate: (candidate.name != ENSEMBLE, candidate.scores["balanced_log_loss"]))


def _standard_error(held_out: np.ndarray, y: np.ndarray, metric: str) -> float:
    if metric != "balanced_accuracy":
        draws = np.random.default_rng(0).standard_exponential((BOOTSTRAP_DRAWS, len(y)))
        return float(np.std([inner_score(held_out, y, metric, weights) for weights in draws]))
    # Smoothed, since a bootstrap would see no noise in a rare class whose few rows were all right.
    counts = np.bincount(y)
    recalls = (np.bincount(y, held_out.argmax(axis=1) == y) + 1) / (counts + 2)
    return np.sqrt(np.sum(recalls * (1 - recalls) / counts)) / len(counts)


def _opinions(trials: list[Trial]) -> np.ndarray:
    return np.array([trial.held_out for trial in trials])


def _candidate(
    name: str, trials: list[Trial], combiner: Combiner, y: np.ndarray, metric: str, log_odds: np.ndarray | None = None
) -> Candidate:
    log_odds = combiner(_opinions(trials)) if log_odds is None else log_odds
    calibration = Calibration.fit(log_odds, y)
    held_out = calibration(log_odds)
    return Candidate(name, trials, combiner, calibration, held_out, inner_scores(held_out, y, metric))


def _blend(bests: list[Trial], y: np.ndarray, most_members: int) -> tuple[list[Trial], Blend]:
    """The weights of least loss, pulled towards equal ones. Where rare rows are few, a family's lead is mostly luck."""
    from scipy.optimize import minimize
    from scipy.special import softmax, xlogy

    opinions, counts = _opinions(bests), np.bincount(y)
    pull = EVENNESS * np.sum(1 / counts) / len(counts) ** 2

    def loss(logits: np.ndarray) -> float:
        weights = softmax(logits)
        return balanced_log_loss(np.tensordot(weights, opinions, 1), y) + pull * xlogy(weights, weights).sum()

    weights = softmax(minimize(loss, np.zeros(len(bests))).x)
    first, *others = np.argsort(-weights, kind="stable")[:most_members]
    kept = [first, *(index for index in others if weights[index] >= LEAST_WEIGHT)]
    return [bests[index] for index in kept], Blend(weights[kept] / weights[kept].sum())


def _greedy(pool: list[Trial], y: np.ndarray, most_members: int) -> tuple[list[Trial], Blend]:
    """Caruana's selection with replacement. Members are few, because each one slows every prediction."""
    opinions, picks = _opinions(pool), np.zeros(len(pool), int)
    total = np.zeros_like(opinions[0])
    for step in range(1, GREEDY_STEPS + 1):
        allowed = np.flatnonzero(picks) if np.count_nonzero(picks) >= most_members else np.arange(len(pool))
        pick = min(allowed, key=lambda index: balanced_log_loss((total + opinions[index]) / step, y))
        picks[pick] += 1
        total += opinions[pick]
    kept = np.flatnonzero(picks > 1)  # a member picked once is not worth its fit
    return [pool[index] for index in kept], Blend(picks[kept] / picks[kept].sum())


def _stacking(trials: list[Trial], y: np.ndarray, folds: np.ndarray) -> tuple[Stack, np.ndarray]:
    from sklearn.linear_model import LogisticRegression

    opinions = _opinions(trials)

    def fit(rows: np.ndarray) -> Stack:
        model = LogisticRegression(class_weight="balanced").fit(np.hstack(list(opinions[:, rows])), y[rows])
        if y.max() > 1:
            return Stack(model.coef_, model.intercept_)
        return Stack(np.vstack([0 * model.coef_, model.coef_]), np.append(0, model.intercept_))

    # The second level is cross-validated too, or it would compete with a score from its own training rows.
    log_odds = np.zeros_like(opinions[0])
    if not np.ptp(folds):  # only one period was tested, so each class's rows are dealt in turn
        folds = np.argsort(np.argsort(y, kind="stable")) % 2
    for fold in np.unique(folds):
        log_odds[folds == fold] = fit(folds != fold)(opinions[:, folds == fold])
    return fit(folds >= 0), log_odds
