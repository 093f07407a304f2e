"""One Optuna study: one family on one training set."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import optuna

from ..config import Imbalance, PreparationSettings
from ..errors import SettingsError
from ..models.calibration import Calibration
from ..models.families import Range, family_named
from ..models.member import Recipe, fit_member
from ..models.resampling import thin_large_classes
from .budget import PRESETS, grown
from .results import Study, Trial, inner_loss, inner_scores

Space = dict[str, Range | Sequence[Any]]

TREE_SHARES = (0.15, 0.3, 0.5, 0.75, 1.0)
GRID_POINTS = 3


@dataclass(frozen=True)
class Sample:
    """The rows that a study sees, with the inner fold of each."""

    X: np.ndarray
    y: np.ndarray
    folds: np.ndarray
    cardinalities: np.ndarray
    forward: bool = False
    """Whether the folds are periods, each of which is tested by a model of the earlier ones."""

    @property
    def tested(self) -> np.ndarray:
        return self.folds >= self.forward

    def splits(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for fold in range(self.forward, self.folds.max() + 1):
            train = self.folds < fold if self.forward else self.folds != fold
            yield np.flatnonzero(train), np.flatnonzero(self.folds == fold)


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """All that a study depends on, so that equal assignments can share one stored result."""

    sample: Sample
    family: str
    trials: int
    seed: int
    metric: str = "balanced_accuracy"
    sampler: str = "tpe"
    imbalance: Sequence[Imbalance] = ("none",)
    preparation: PreparationSettings = field(default_factory=PreparationSettings)
    choices: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    seconds: float | None = None


def run_study(task: Assignment) -> Study:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    space, trials = _space(task), list[Trial]()
    starts = _starts(task, space)
    study = optuna.create_study(
        sampler=_sampler(task, space, len(starts)),
        # A trial whose first fold is worse than the median so far skips the others. In a grid, or in a
        # study of only two, the first trial is too weak a yardstick.
        pruner=optuna.pruners.MedianPruner(n_startup_trials=1 if starts and task.trials > 2 else 2),
    )
    for start in starts:
        study.enqueue_trial(start)

    def objective(asked: optuna.Trial) -> float:
        params = {name: _suggest(asked, name, values) for name, values in space.items()}
        started = time.time()
        trial = _attempt(task, asked, Trial(asked.number, _recipe(task, params), started))
        trials.append(replace(trial, seconds=time.time() - started))
        if trial.state != "complete":  # TPE ignores a trial that failed, and would keep asking for its like
            raise optuna.TrialPruned
        return trial.loss

    def stop_when_late(*_: object) -> None:
        # Optuna's own timeout could end a study before its first trial.
        if task.seconds is not None and time.time() - trials[0].started > task.seconds:
            study.stop()

    study.optimize(objective, n_trials=task.trials, callbacks=[stop_when_late])
    return Study(task.family, trials)


def _attempt(task: Assignment, asked: optuna.Trial, trial: Trial) -> Trial:
    try:
        return _cross_validate(task, asked, trial)
    except (SettingsError, MemoryError, OSError):  # no fault of the trial's, so not to be stored as one
        raise
    except ImportError as error:
        raise SettingsError(f"tune.families: {task.family} cannot run: {error}. Install what it needs.") from None
    except Exception as error:
        return replace(trial, state="failed", error=f"{type(error).__name__}: {error}"[:500])


def _cross_validate(task: Assignment, asked: optuna.Trial, trial: Trial) -> Trial:
    sample, recipe = task.sample, trial.recipe
    most_rows = family_named(task.family).most_rows or len(sample.y)
    trees = recipe.params.get("trees")
    counts = sorted({max(1, round(trees * share)) for share in TREE_SHARES}) if trees else []
    log_odds = np.zeros((max(1, len(counts)), len(sample.y), sample.y.max() + 1))
    for step, (train, test) in enumerate(sample.splits()):
        train = train[thin_large_classes(sample.y[train], most_rows, task.seed)]
        member = fit_member(recipe, sample.X[train], sample.y[train], sample.cardinalities, task.seed)
        if counts and hasattr(member.estimator, "staged_proba"):
            stages = member.estimator.staged_proba(member.prepare(sample.X[test]), counts)
            log_odds[:, test] = [member.without_prior(stage) for stage in stages]
        else:
            log_odds[:, test], counts = member.log_odds(sample.X[test]), []
        if not np.isfinite(log_odds).all():
            raise ArithmeticError("the model gave probabilities that are not numbers")
        if step == 0:
            asked.report(_best_stage(log_odds[:, test], sample.y[test], task.metric)[2], step)
            if asked.should_prune():
                return replace(trial, state="pruned")
    log_odds, y = log_odds[:, sample.tested], sample.y[sample.tested]
    stage, calibration, loss = _best_stage(log_odds, y, task.metric)
    if counts:
        recipe = replace(recipe, params={**recipe.params, "trees": counts[stage]})
    held_out = calibration(log_odds[stage])
    scores = inner_scores(held_out, y, task.metric)
    return replace(trial, recipe=recipe, loss=loss, scores=scores, calibration=calibration, held_out=held_out)


def _best_stage(log_odds: np.ndarray, y: np.ndarray, metric: str) -> tuple[int, Calibration, float]:
    calibrations = [Calibration.fit(stage, y) for stage in log_odds]
    losses = [inner_loss(fit(stage), y, metric) for fit, stage in zip(calibrations, log_odds, strict=True)]
    best = int(np.argmin(losses))
    return best, calibrations[best], losses[best]


def _space(task: Assignment) -> Space:
    space: Space = {**family_named(task.family).space, **task.choices, "imbalance": task.imbalance}
    if task.preparation.selection != "none" and "keep_features" not in space:
        width = task.sample.X.shape[1]
        space["keep_features"] = Range(max(1, width // 5), width)
    return space


def _starts(task: Assignment, space: Space) -> list[dict[str, Any]]:
    """The family's known good settings, with the first allowed choice in place of one that is ruled out."""
    starts = family_named(task.family).starts if task.sampler != "grid" else ()
    starts = starts[: max(1, task.trials - 1)]  # the last trial is left to the sampler
    allowed = {name: values for name, values in space.items() if not isinstance(values, Range)}
    return [
        {name: value if value in allowed.get(name, [value]) else allowed[name][0] for name, value in start.items()}
        for start in starts
    ]


def _sampler(task: Assignment, space: Space, starts: int) -> optuna.samplers.BaseSampler:
    if task.sampler == "grid":
        return optuna.samplers.GridSampler({name: _grid(values) for name, values in space.items()}, task.seed)
    if task.sampler == "random":
        return optuna.samplers.RandomSampler(task.seed)
    return optuna.samplers.TPESampler(seed=task.seed, n_startup_trials=starts or 3)


def _grid(values: Range | Sequence[Any]) -> Sequence[Any]:
    if not isinstance(values, Range):
        return values
    points = (np.geomspace if values.log else np.linspace)(values.low, values.high, GRID_POINTS)
    return np.unique(points.round().astype(int) if values.whole else points).tolist()


def _suggest(trial: optuna.Trial, name: str, values: Range | Sequence[Any]) -> Any:
    if not isinstance(values, Range):
        return trial.suggest_categorical(name, values)
    if values.whole:
        return trial.suggest_int(name, int(values.low), int(values.high), log=values.log)
    return trial.suggest_float(name, values.low, values.high, log=values.log)


def _recipe(task: Assignment, params: dict[str, Any]) -> Recipe:
    imbalance, keep = params.pop("imbalance"), params.pop("keep_features", None)
    # The families' spaces suit the default preset's sample.
    params = grown(params, max(1, len(task.sample.y) / PRESETS["default"].search_rows), task.choices)
    return Recipe(task.family, params, imbalance, task.preparation, keep)
