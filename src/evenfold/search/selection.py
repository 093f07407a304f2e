"""From the trials' out-of-fold predictions to an ensemble and a winner. No model is fitted again here."""

import numpy as np

from ..config import TuneSettings
from ..errors import SearchError
from ..models.calibration import Calibration, balanced_log_loss
from ..models.combining import Blend, Combiner, Majority, Stack
from .results import Candidate, Study, Trial
from .scorers import balanced_accuracy

ENSEMBLE = "ensemble"
GREEDY_STEPS = 12
# The entropy penalty on the weights, in pseudo-observations, and the weight below which a member is not worth its time.
EVENNESS, LEAST_WEIGHT = 10, 0.05


def candidates(
    studies: list[Study], y: np.ndarray, folds: np.ndarray, settings: TuneSettings, most_members: int = 4
) -> list[Candidate]:
    bests = [study.complete[0] for study in studies if study.complete]
    if not bests:
        raise SearchError(f"Every trial failed. The first said: {studies[0].trials[0].error}")
    found = [_candidate(best.recipe.family, [best], Blend(np.ones(1)), y) for best in bests]
    match settings.ensemble:
        case "blend":
            found.append(_candidate(ENSEMBLE, *_blend(bests, y, most_members), y))
        case "greedy":
            pool = [trial for study in studies for trial in study.complete]
            found.append(_candidate(ENSEMBLE, *_greedy(pool, y, most_members), y))
        case "soft":
            found.append(_candidate(ENSEMBLE, bests, Blend(np.full(len(bests), 1 / len(bests))), y))
        case "weighted":
            skill = np.array([max(best.score - 1 / (y.max() + 1), 1e-6) for best in bests])
            found.append(_candidate(ENSEMBLE, bests, Blend(skill / skill.sum()), y))
        case "hard":
            found.append(_candidate(ENSEMBLE, bests, Majority(), y))
        case "stacking":
            found.append(_stacking(bests, y, folds))
    return found


def winner(found: list[Candidate], y: np.ndarray, settings: TuneSettings) -> Candidate:
    """The best balanced accuracy. Within noise of it, the ensemble wins, or else the lowest log loss."""
    if settings.winner == "ensemble":
        return found[-1]
    best = max(found, key=lambda candidate: candidate.score)
    counts = np.bincount(y)
    recalls = (np.bincount(y, best.held_out.argmax(axis=1) == y) + 1) / (counts + 2)
    noise = 2 * np.sqrt(np.sum(recalls * (1 - recalls) / counts)) / len(counts)
    close = [candidate for candidate in found if candidate.score >= best.score - noise]
    return min(close, key=lambda candidate: (candidate.name != ENSEMBLE, candidate.loss))


def _opinions(trials: list[Trial]) -> np.ndarray:
    return np.array([trial.held_out for trial in trials])


def _candidate(
    name: str, trials: list[Trial], combiner: Combiner, y: np.ndarray, log_odds: np.ndarray | None = None
) -> Candidate:
    log_odds = combiner(_opinions(trials)) if log_odds is None else log_odds
    calibration = Calibration.fit(log_odds, y)
    held_out = calibration(log_odds)
    loss, score = balanced_log_loss(held_out, y), balanced_accuracy(y, held_out.argmax(axis=1) == y)
    return Candidate(name, trials, combiner, calibration, held_out, loss, score)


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


def _stacking(trials: list[Trial], y: np.ndarray, folds: np.ndarray) -> Candidate:
    from sklearn.linear_model import LogisticRegression

    opinions = _opinions(trials)

    def fit(rows: np.ndarray) -> Stack:
        model = LogisticRegression(class_weight="balanced").fit(np.hstack(list(opinions[:, rows])), y[rows])
        if y.max() > 1:
            return Stack(model.coef_, model.intercept_)
        return Stack(np.vstack([0 * model.coef_, model.coef_]), np.append(0, model.intercept_))

    # The second level is cross-validated too, or it would compete with a score from its own training rows.
    log_odds = np.zeros_like(opinions[0])
    for fold in np.unique(folds):
        log_odds[folds == fold] = fit(folds != fold)(opinions[:, folds == fold])
    return _candidate(ENSEMBLE, trials, fit(folds >= 0), y, log_odds)
