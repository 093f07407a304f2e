"""The procedure: studies, ensemble, calibration, decision rule and winner, for each of some training sets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import joblib
import numpy as np
import pandas as pd

from ..config import TuneSettings
from ..data.contract import Contract
from ..models.combining import Blend
from ..models.decision import DecisionRule, conformal_thresholds
from ..models.domain import Domain
from ..models.encoding import Encoder, columns_of
from ..models.families import family_named
from ..models.member import Member, Recipe, fit_member
from ..models.predictor import Ensemble, Predictor, at_prevalence
from ..models.profile import Profile
from ..models.resampling import thin_large_classes
from ..splitting.grouping import row_keys
from . import budget, selection
from .results import Candidate, Outcome, Study, Trial
from .study import Assignment, Sample, run_study
from .workers import Job, Workers

FEWEST_DOMAIN_ROWS, MOST_DOMAIN_CELLS = 2_000, 500_000


@dataclass(frozen=True)
class TrainingSet:
    contract: Contract
    features: pd.DataFrame
    y: np.ndarray
    folds: np.ndarray
    groups: np.ndarray | None = None
    forward: bool = False
    """See `Sample`."""

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder.fit(self.contract, self.features, self.groups)

    def inputs(self, rows: np.ndarray) -> np.ndarray:
        return self.encoder.encode(columns_of(self.features.iloc[rows]))

    def matrix(self, rows: np.ndarray) -> np.ndarray:
        return self.encoder.extend(self.inputs(rows))

    def domain(self, seed: int) -> Domain:
        rows = thin_large_classes(self.y, max(FEWEST_DOMAIN_ROWS, MOST_DOMAIN_CELLS // self.features.shape[1]), seed)
        return Domain.fit(self.inputs(rows), self.y[rows], self.folds[rows], self.encoder)

    def sample(self, most_rows: int, seed: int) -> Sample:
        # Thinned within each fold, so that every fold keeps every class.
        count = int(self.folds.max()) + 1
        share = most_rows // count if len(self.y) > most_rows else len(self.y)
        parts = [np.flatnonzero(self.folds == fold) for fold in range(count)]
        rows = np.sort(np.concatenate([part[thin_large_classes(self.y[part], share, seed)] for part in parts]))
        return Sample(self.matrix(rows), self.y[rows], self.folds[rows], self.encoder.cardinalities, self.forward)

    def fingerprint(self) -> str:
        return joblib.hash(
            (self.contract.model_dump_json(), row_keys(self.features), self.y, self.folds, self.groups, self.forward)
        )


def run_procedure(
    sets: Sequence[TrainingSet],
    settings: TuneSettings,
    seed: int,
    workers: Workers,
    leaderboards: Sequence[bool],
) -> list[Outcome]:
    """`leaderboards` marks the sets for which the losing candidates are refitted too."""
    samples = [training.sample(budget.PRESETS[settings.preset].search_rows, seed) for training in sets]
    workers.expect(len(sets))
    studies = _search(sets, samples, settings, seed, workers)
    choices = settings.model_dump_json(exclude={"workers", "scheduler"})
    jobs = []
    for training, sample, own, leaderboard in zip(sets, samples, studies, leaderboards, strict=True):
        losses = [[trial.loss for trial in study.trials] for study in own]
        key = (training.fingerprint(), choices, seed, leaderboard, losses)
        jobs.append(Job(_finish, (training, sample, own, settings, seed, leaderboard), key))
    return workers.run(jobs)


def _search(
    sets: Sequence[TrainingSet], samples: list[Sample], settings: TuneSettings, seed: int, workers: Workers
) -> list[list[Study]]:
    """For each training set, a study of each family."""
    seconds, leaders = budget.study_seconds(settings, len(sets), workers.count), budget.leader_count(settings)
    studies: list[dict[str, Study]] = [{} for _ in sets]

    def run(pairs: list[tuple[int, str]], effort: TuneSettings) -> None:
        tasks = [
            Assignment(
                sample=(sample := samples[at]),
                family=name,
                trials=budget.trial_count(family_named(name), effort, sample.y, len(sample.cardinalities)),
                seed=seed,
                metric=settings.metric,
                sampler=settings.sampler,
                imbalance=budget.imbalance_choices(settings, sets[at].y),
                preparation=settings.preparation,
                choices=settings.space.get(name, {}),
                seconds=seconds,
            )
            for at, name in pairs
        ]
        jobs = [Job(run_study, (task,), key=task) for task in tasks]
        for (at, name), study in zip(pairs, workers.run(jobs), strict=True):
            studies[at][name] = study

    # Family by family, so that the long studies start first and short ones fill the gaps at the end.
    pairs = [(at, name) for name in settings.families for at in range(len(sets))]
    workers.expect(len(pairs) + leaders * len(sets))
    run(pairs, settings.model_copy(update={"preset": "default"}) if leaders else settings)
    if leaders:
        best = [sorted(own, key=lambda name: own[name].loss)[:leaders] for own in studies]
        run([(at, name) for at, name in pairs if name in best[at]], settings)
    return [list(own.values()) for own in studies]


def _finish(
    training: TrainingSet,
    sample: Sample,
    studies: list[Study],
    settings: TuneSettings,
    seed: int,
    leaderboard: bool,
) -> Outcome:
    refitter = _Refitter(training, sample, settings, seed)
    members = budget.member_count(settings.preset, refitter.y, len(sample.cardinalities))
    y = sample.y[sample.tested]
    found = selection.candidates(studies, y, sample.folds[sample.tested], settings, members)
    found = [refitter.reweighted(candidate) for candidate in found]
    best = selection.winner(found, y, settings)
    ensemble, classes = refitter.ensemble(best), training.contract.classes
    risks = at_prevalence(best.held_out, ensemble.prior)
    predictor = Predictor(
        training.contract,
        training.encoder,
        ensemble,
        DecisionRule.fit(risks, y, ensemble.prior, classes, settings.costs, settings.recall_floor),
        conformal_thresholds(risks, y, settings.coverage),
        settings.coverage,
        Profile.fit(training.features, training.y, classes, training.encoder, ensemble.risks),
        training.domain(seed),
    )
    rivals = {candidate.name: refitter.ensemble(candidate) for candidate in found} if leaderboard else {}
    record = {
        "rows": len(training.y),
        "search_rows": len(sample.y),
        "winner": best.name,
        "candidates": {candidate.name: candidate.record() for candidate in found},
        "trials": [trial.record() for study in studies for trial in study.trials],
        "curves": {
            family: member.estimator.curves
            for (family, _), member in refitter.members.items()
            if hasattr(member.estimator, "curves")
        },
    }
    return Outcome(predictor, rivals, record)


class _Refitter:
    """Fits chosen trials on the whole training set, each of them once."""

    def __init__(self, training: TrainingSet, sample: Sample, settings: TuneSettings, seed: int) -> None:
        rows = thin_large_classes(training.y, budget.refit_rows(training.y, settings.preset), seed)
        self.X, self.y, self.sample, self.seed = training.matrix(rows), training.y[rows], sample, seed
        self.prior, self.settings = np.bincount(training.y) / len(training.y), settings
        self.members: dict[tuple[str, int], Member] = {}

    def ensemble(self, candidate: Candidate) -> Ensemble:
        members = [(self._member(trial), trial.calibration) for trial in candidate.trials if trial.calibration]
        return Ensemble(members, candidate.combiner, candidate.calibration, self.prior)

    def reweighted(self, candidate: Candidate) -> Candidate:
        """In the studies, all members saw the same rows. One that is refitted on fewer than the others falls behind."""
        rows = np.array([self._most_rows(trial.recipe) for trial in candidate.trials])
        if self.settings.ensemble != "blend" or not isinstance(candidate.combiner, Blend) or not np.ptp(rows):
            return candidate
        weights = candidate.combiner.weights * np.sqrt(rows)
        return replace(candidate, combiner=Blend(weights / weights.sum()))

    def _member(self, trial: Trial) -> Member:
        key = (trial.recipe.family, trial.number)
        if key not in self.members:
            self.members[key] = self._fit(trial.recipe)
        return self.members[key]

    def _most_rows(self, recipe: Recipe) -> int:
        limits = family_named(recipe.family).most_rows, recipe.imbalance == "smote" and budget.MOST_SMOTE_ROWS
        return min([len(self.y), *filter(None, limits)])

    def _fit(self, recipe: Recipe) -> Member:
        rows = thin_large_classes(self.y, self._most_rows(recipe), self.seed)
        fixed = self.settings.space.get(recipe.family, {})
        recipe = replace(recipe, params=budget.grown(recipe.params, len(rows) / len(self.sample.y), fixed))
        return fit_member(recipe, self.X[rows], self.y[rows], self.sample.cardinalities, self.seed)
