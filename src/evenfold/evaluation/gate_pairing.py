"""Both models' predictions for the same rows, each made without the row's group, and the difference between them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data.contract import Contract
from ..search.scorers import SCORERS, Scorer
from .evidence import Evidence, Predictions

Ask = Callable[[dict[str, Any]], Mapping[str, Sequence[Any]]]
"""A model's answer to cells by column."""

# In each class, a comparison needs this many groups, or half of those that the challenger was tested on.
ENOUGH_GROUPS = 10
# As a share of the new rows.
MOST_VANISHED = 0.02
DRAWS = 100


@dataclass(frozen=True)
class Entrant:
    contract: Contract
    evidence: Evidence
    metrics: Mapping[str, Any]
    """What it stated of itself."""
    guarded: bool = True


@dataclass(frozen=True)
class Rows:
    """The challenger's table."""

    features: pd.DataFrame
    labels: np.ndarray
    held_out_by: pd.Series | None = None
    """Each row's time under the scheme forward, and its site under by_site."""
    logged: pd.Series | None = None
    """Whether each row is a case from the prediction log."""


@dataclass(frozen=True)
class Defence:
    """The champion's fair predictions for the challenger's rows."""

    predictions: Predictions
    known: np.ndarray
    """The rows that were in its table."""
    new: np.ndarray
    """The rows that it was asked about."""
    rows_vanished: bool
    """Whether enough of its groups have left the table to matter, if they are back in a form not recognised."""

    @classmethod
    def of(
        cls, champion: Entrant, challenger: Entrant, rows: Rows, keys: np.ndarray, accepted: np.ndarray, ask: Ask
    ) -> Self:
        ours, theirs, classes = challenger.evidence, champion.evidence, challenger.contract.classes
        keys = theirs.recognise(keys, rows.features)
        known, gone = np.isin(keys, theirs.keys), ~np.isin(theirs.keys, keys)
        # A new row of a group that the champion trained on has no fair prediction from it, and is left out.
        met = np.isin(ours.groups, ours.groups[known])
        if ours.grouping == theirs.grouping == "named":
            met |= np.isin(ours.groups, theirs.groups)
            gone &= ~np.isin(theirs.groups, np.append(ours.groups, theirs.groups[~gone]))
        # So is one from a site or a time that it trained on, since the challenger had to do without those.
        if (place := rows.held_out_by) is not None and known.any():
            seen = place.isin(place[known]) if ours.scheme == "by_site" else place < place[known].max()
            met |= seen.to_numpy(bool)
        predictions = theirs.predictions_for(keys)[:, pd.Index(champion.contract.classes).get_indexer(classes)]
        if (new := ~met & accepted).any():
            prior = np.bincount(rows.labels, minlength=len(classes)) / len(rows.labels)
            live = Predictions.answered(ask(dict(rows.features[new].items())), classes, prior)
            predictions.votes[new], predictions.risks[new] = live.votes, live.risks
        return cls(predictions, known, new, bool(gone.sum() > MOST_VANISHED * new.sum()))


@dataclass(frozen=True)
class Paired:
    """The rows that both have a prediction for."""

    classes: list[str]
    labels: np.ndarray
    groups: np.ndarray
    ours: Predictions
    theirs: Predictions

    @classmethod
    def of(
        cls, classes: list[str], labels: np.ndarray, groups: np.ndarray, ours: Predictions, theirs: Predictions
    ) -> Self | None:
        """None if they are too few."""
        shared = ours.tested & theirs.tested
        for label in range(len(classes)):
            tested, compared = (len(np.unique(groups[rows & (labels == label)])) for rows in (ours.tested, shared))
            if compared < np.clip(tested / 2, 1, ENOUGH_GROUPS):
                return None
        return cls(classes, labels[shared], groups[shared], ours[shared], theirs[shared])

    def scores(self, scorer: Scorer, weights: np.ndarray | None = None) -> list[float]:
        """The challenger's, then the champion's."""
        return [scorer(self.labels, side.hits(self.labels), side.risks, weights) for side in (self.ours, self.theirs)]

    def gain(self, scorer: Scorer, weights: np.ndarray | None = None) -> float:
        ours, theirs = self.scores(scorer, weights)
        return round(scorer.sign * (ours - theirs), 9)

    def noise(self, scorer: Scorer) -> float:
        """Two standard errors of the gain, from a paired Bayesian bootstrap of the groups."""
        random, (codes, groups) = np.random.default_rng(0), pd.factorize(self.groups)
        gains = [self.gain(scorer, random.standard_exponential(len(groups))[codes]) for _ in range(DRAWS)]
        return 2 * float(np.std(gains))

    def recall(self, name: str) -> Scorer:
        """Of one class, as a scorer."""
        own = self.labels == self.classes.index(name)
        return Scorer(
            "balanced_accuracy",
            f"recall of {name}",
            lambda _, hits, __, weights: float(np.average(hits, weights=own if weights is None else own * weights)),
        )

    def figures(self, *scorers: Scorer) -> dict[str, Any]:
        """In plain values, for the report."""
        overall = {scorer.name: scorer for scorer in (*scorers, SCORERS["balanced_accuracy"])}
        sides: list[dict[str, Any]] = [{"recall": {}}, {"recall": {}}]
        for name, scorer in overall.items():
            sides[0][name], sides[1][name] = self.scores(scorer)
        for label in self.classes:
            sides[0]["recall"][label], sides[1]["recall"][label] = self.scores(self.recall(label))
        titles = {name: scorer.title for name, scorer in overall.items()}
        return {"rows": len(self.labels), "titles": titles, "challenger": sides[0], "champion": sides[1]}
