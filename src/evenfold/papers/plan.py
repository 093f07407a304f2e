"""From cells to the fits that they need, and from those fits back to each cell's predictions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..config import TuneSettings
from ..data.contract import Contract
from ..models.combining import Blend
from ..models.member import Recipe
from ..readers.table import Table
from ..search import selection
from ..search.results import Study, Trial
from ..search.scorers import balanced_accuracy
from ..search.workers import Job, Workers
from .fitting import Fit, Fitted, run_fit
from .protocol import Cell
from .rows import Rows, arrange, left_to_do, splits
from .scores import Result

ENSEMBLE_FOLDS = 2

Done = Mapping[tuple[Any, ...], Fitted]


@dataclass(frozen=True)
class Split:
    """One training set of one cell."""

    members: list[Fit]
    inner: list[list[Fit]]
    """For each member, the fits inside the training set from which an ensemble learns to join them."""

    def fits(self) -> Iterator[Fit]:
        yield from self.members
        for fits in self.inner:
            yield from fits


class Plan:
    """Cells that need the same fit share it: a vote reuses its members, and a holdout the first Monte Carlo split."""

    def __init__(self, table: Table, contract: Contract, cells: Sequence[Cell]) -> None:
        self.table, self.contract, self.tables = table, contract, dict[str, Rows]()
        self.cells = [(cell, [one for seed in cell.setup.seeds for one in self._splits(cell, seed)]) for cell in cells]
        self.fits = {fit.key: fit for _, own in self.cells for split in own for fit in split.fits()}

    def run(self, workers: Workers) -> list[Result]:
        fitted = workers.run([Job(run_fit, (fit,), key) for key, fit in self.fits.items()])
        done = dict(zip(self.fits, fitted, strict=True))
        return [self._result(cell, own, done) for cell, own in self.cells]

    def _splits(self, cell: Cell, seed: int) -> Iterator[Split]:
        rows, setup = arrange(self.table, self.contract, cell, seed), left_to_do(cell.setup)
        rows = self.tables.setdefault(rows.fingerprint, rows)  # one copy in memory
        for test in splits(rows, setup, seed):
            members = [Fit(method, rows, ~test, test, seed, setup.scored) for method in setup.methods]
            learns = setup.ensemble in ("weighted", "stacking")
            yield Split(members, [_inner_fits(member) for member in members] if learns else [])

    def _result(self, cell: Cell, own: list[Split], done: Done) -> Result:
        parts = []
        for number, split in enumerate(own):
            first = split.members[0]
            scored, rows = done[first.key].rows, first.rows
            truth = {"seed": first.seed, "split": number, "origin": rows.origins[scored], "label": rows.y[scored]}
            parts.append(pd.DataFrame(truth | {"prediction": _predict(split, cell.setup.ensemble, done)}))
        test_share = float(np.mean([split.members[0].test.mean() for split in own]))
        curves = done[own[0].members[0].key].curves
        seconds = sum(done[fit.key].seconds for split in own for fit in split.fits()) / len(own)
        return Result(cell, self.contract.classes, pd.concat(parts, ignore_index=True), test_share, curves, seconds)


def _inner_fits(outer: Fit) -> list[Fit]:
    folds = np.full(len(outer.train), -1)
    folds[outer.train] = outer.folds(ENSEMBLE_FOLDS)
    tests = [folds == fold for fold in range(ENSEMBLE_FOLDS)]
    return [replace(outer, train=outer.train & ~test, test=test, scored="test") for test in tests]


def _predict(split: Split, ensemble: str | None, done: Done) -> np.ndarray:
    opinions = np.array([done[member.key].probabilities for member in split.members])
    if not split.inner:
        return Blend(np.full(len(opinions), 1 / len(opinions)))(opinions).argmax(axis=1)
    parts = [done[fit.key].rows for fit in split.inner[0]]
    y = split.members[0].rows.y[np.concatenate(parts)]
    folds = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    studies = [_as_study(fits, y, done) for fits in split.inner]
    settings = TuneSettings.parse({"ensemble": ensemble}, "ensemble")
    combiner = selection.candidates(studies, y, folds, settings)[-1].combiner
    if ensemble == "weighted":  # a majority vote: each member casts its whole weight for one class
        opinions = np.eye(opinions.shape[2])[opinions.argmax(axis=2)]
    return combiner(opinions).argmax(axis=1)


def _as_study(fits: list[Fit], y: np.ndarray, done: Done) -> Study:
    """A member's out-of-fold answers, in the form from which the pipeline builds its ensembles."""
    family, held_out = fits[0].method.family, np.concatenate([done[fit.key].probabilities for fit in fits])
    score = balanced_accuracy(y, held_out.argmax(axis=1) == y)
    return Study(family, [Trial(0, Recipe(family), 0, scores={"balanced_accuracy": score}, held_out=held_out)])
