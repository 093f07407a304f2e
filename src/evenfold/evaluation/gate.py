"""The gate: whether a challenger replaces the champion. Pure functions, with no store behind them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..data.cells import check_columns, listed
from ..data.contract import Contract
from ..splitting.grouping import row_keys

# In each class, a comparison needs this many groups, or half of those that the challenger was tested on.
ENOUGH_GROUPS = 10
# As a share of the new rows.
MOST_VANISHED = 0.02
GUESSED = ("runs", "alike")
SPLIT_BY = {"named": "by named groups", "copies": "by row", "independent": "by row"}
SPLIT_BY |= dict.fromkeys(GUESSED, "by guessed groups")
BY_HAND = "Use `evenfold promote` if it should be the champion all the same."


@dataclass(frozen=True)
class Evidence:
    """What a model said of each row of its table while that row's group was held out."""

    keys: np.ndarray
    """A hash of each row's features, by which it is found again in a later table."""
    groups: np.ndarray
    """A hash of the group's name where the table has names, otherwise a code."""
    grouping: str
    votes: np.ndarray
    """Row by class: the share of the row's predictions that named the class. All zero if it was never tested."""

    def votes_for(self, keys: np.ndarray) -> np.ndarray:
        """The votes of the rows with these keys, or zeros. Copies of a row share a key, and so their mean vote."""
        totals = pd.DataFrame(self.votes).groupby(self.keys).sum()
        return totals.div(totals.sum(axis=1), axis=0).reindex(keys).fillna(0).to_numpy(copy=True)


@dataclass(frozen=True)
class Entrant:
    contract: Contract
    evidence: Evidence


@dataclass(frozen=True)
class Verdict:
    promote: bool
    reason: str
    comparison: dict[str, Any] | None = None


def keys_under(contract: Contract, features: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The rows' keys as a model with this contract sees them, and which rows it would accept."""
    checked = check_columns(contract, dict(features.items()))
    accepted = ~np.isin(np.arange(len(features)), list(checked.problems))
    # At the precision that models work in, so that saving a table again does not make its rows new.
    rounded = {name: of if of.dtype == object else of.astype(np.float32) for name, of in checked.columns.items()}
    return row_keys(pd.DataFrame(rounded)), accepted


def votes_of(positions: np.ndarray, predictions: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    counts = np.bincount(positions * shape[1] + predictions, minlength=shape[0] * shape[1]).reshape(shape)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def fit_to_serve(metrics: Mapping[str, Any], floors: Mapping[str, float]) -> Verdict:
    """What any model must show on its own outer folds, with or without a champion to beat."""
    score, low, chance = metrics["balanced_accuracy"], metrics["balanced_accuracy_low"], 1 / len(metrics["recall"])
    if low <= chance:
        reason = f"Its balanced accuracy, {score:.3f} and possibly {low:.3f}, is no better than chance ({chance:.3f})."
        return Verdict(False, reason)
    for name, floor in floors.items():
        if (recall := metrics["recall"][name]) < floor:
            return Verdict(False, f"Its recall of {name}, {recall:.3f}, is below the floor of {floor:g}.")
    return Verdict(True, f"There was no champion, and its balanced accuracy of {score:.3f} is better than chance.")


def contest(
    challenger: Entrant,
    champion: Entrant,
    features: pd.DataFrame,
    labels: np.ndarray,
    ask_champion: Callable[[pd.DataFrame], list[str]],
    floors: Mapping[str, float],
) -> Verdict:
    """Compare both on the challenger's table, each through predictions made without the rows' groups."""
    if change := _interface_change(challenger.contract, champion.contract):
        return Verdict(False, f"{change} {BY_HAND}")
    classes, ours, theirs = challenger.contract.classes, challenger.evidence, champion.evidence
    keys, accepted = keys_under(champion.contract, features)
    if not _grouped_alike(keys, ours, theirs):
        ways = f"it {SPLIT_BY[ours.grouping]}, the champion {SPLIT_BY[theirs.grouping]}"
        return Verdict(False, f"Its rows are grouped differently ({ways}), so one score may owe to a leak. {BY_HAND}")

    votes = theirs.votes_for(keys)[:, pd.Index(champion.contract.classes).get_indexer(classes)]
    met = np.isin(ours.groups, ours.groups[np.isin(keys, theirs.keys)])
    if named := ours.grouping == theirs.grouping == "named":
        met |= np.isin(ours.groups, theirs.groups)
    # A new row of a group that the champion trained on has no fair prediction from it, and is left out.
    if (new := ~met & accepted).any():
        votes[new] = np.eye(len(classes))[pd.Index(classes).get_indexer(ask_champion(features[new]))]
    verdict = _compare(ours, votes, labels, classes, floors)
    # Without names, rows that have left the table may be back among the new ones in another form, such as rounded.
    # The champion would know those by heart, so they cannot be held against the challenger.
    if not (verdict.promote or named) and np.sum(~np.isin(theirs.keys, keys)) > MOST_VANISHED * new.sum():
        return _compare(ours, votes * ~new[:, None], labels, classes, floors)
    return verdict


def _compare(
    ours: Evidence, votes: np.ndarray, labels: np.ndarray, classes: list[str], floors: Mapping[str, float]
) -> Verdict:
    """`votes` are the champion's, for the challenger's rows."""
    shared = votes.any(axis=1) & ours.votes.any(axis=1)
    tested, compared = (_groups_in_class(ours.groups, labels, rows) for rows in (ours.votes.any(axis=1), shared))
    if (compared < np.clip(tested / 2, 1, ENOUGH_GROUPS)).any():
        return Verdict(False, f"Too few rows have a fair prediction from both it and the champion. {BY_HAND}")
    mine, its = (_scores(found[shared], labels[shared], classes) for found in (ours.votes, votes))
    better = mine["balanced_accuracy"] > its["balanced_accuracy"] + 1e-9
    reason = (
        f"On the same {shared.sum():,} rows its balanced accuracy is {mine['balanced_accuracy']:.4f}, "
        f"{'above' if better else 'not above'} the champion's {its['balanced_accuracy']:.4f}."
    )
    comparison = {"rows": int(shared.sum()), "challenger": mine, "champion": its}
    for name, floor in floors.items():
        if not better and its["recall"][name] < floor <= mine["recall"][name]:
            shortfall = f"It meets the floor for {name}, which the champion does not ({its['recall'][name]:.3f})."
            return Verdict(False, f"{reason} {shortfall} {BY_HAND}", comparison)
    if mine == its:
        reason += " A tie keeps the champion. To serve a changed contract or setting, use `evenfold promote`."
    return Verdict(better, reason, comparison)


def _groups_in_class(groups: np.ndarray, labels: np.ndarray, rows: Any) -> np.ndarray:
    return np.array([len(np.unique(groups[rows & (labels == label)])) for label in range(labels.max() + 1)])


def _scores(votes: np.ndarray, labels: np.ndarray, classes: list[str]) -> dict[str, Any]:
    recalls = np.bincount(labels, votes[np.arange(len(labels)), labels]) / np.bincount(labels)
    return {"balanced_accuracy": float(recalls.mean()), "recall": dict(zip(classes, recalls.tolist(), strict=True))}


def _interface_change(new: Contract, old: Contract) -> str | None:
    if set(new.classes) != set(old.classes):
        return f"Its classes differ from the champion's ({listed(old.classes)}), which would break clients."
    inputs = [{(feature.name, feature.kind, feature.unit) for feature in each.features} for each in (new, old)]
    if added := sorted(name for name, *_ in inputs[0] - inputs[1]):
        return f"It needs new or changed inputs ({listed(added)}), which would break clients."
    if dropped := sorted(name for name, *_ in inputs[1] - inputs[0]):
        return f"Its table lacks inputs of the champion ({listed(dropped)}), so the two cannot be compared."
    return None


def _grouped_alike(keys: np.ndarray, ours: Evidence, theirs: Evidence) -> bool:
    """Whether the rows that both tables hold fall into the same groups. Guessed groups may shift as a table grows."""
    if ours.grouping in GUESSED and theirs.grouping in GUESSED:
        return True
    if ours.grouping in ("copies", "independent") and theirs.grouping in ("named", *GUESSED):
        return False
    if (ours.grouping == "independent") != (theirs.grouping == "independent") and pd.Index(keys).has_duplicates:
        return False
    sides = [pd.Series(side.groups, at) for side, at in ((ours, keys), (theirs, theirs.keys))]
    pairs = pd.concat([side[~side.index.duplicated(keep=False)] for side in sides], axis=1, join="inner")
    return bool((pairs.nunique() == len(pairs.drop_duplicates())).all())
