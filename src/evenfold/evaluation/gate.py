"""The gate: whether a challenger replaces the champion. Pure functions, with no store behind them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..data.cells import listed
from ..data.contract import Contract
from ..search.scorers import SCORERS, Scorer, balanced_accuracy
from .broken import signs_of_broken_data
from .evidence import Evidence, keys_under
from .gate_pairing import Ask, Defence, Entrant, Paired, Rows
from .headline import scorer_of

GUESSED = ("runs", "alike")
SPLIT_BY = {"named": "by named groups", "copies": "by row", "independent": "by row"}
SPLIT_BY |= dict.fromkeys(GUESSED, "by guessed groups")
TESTED = {"random": "on random folds", "forward": "on later rows", "by_site": "at new sites"}
BY_HAND = "Use `evenfold promote` if it should be the champion all the same."
TOO_FEW = "Too few rows have a fair prediction from both it and the champion."
# Of the metric: what new safeguards, or better calibration, may cost.
SMALL_COST = 0.02


@dataclass(frozen=True)
class Verdict:
    promote: bool
    reason: str
    comparison: dict[str, Any] | None = None


def held(reason: str, comparison: dict[str, Any] | None = None) -> Verdict:
    """The choice is left to a person."""
    return Verdict(False, f"{reason} {BY_HAND}", comparison)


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


def contest(challenger: Entrant, champion: Entrant, rows: Rows, ask: Ask, floors: Mapping[str, float]) -> Verdict:
    """Compare both on the challenger's table, each through predictions made without the rows' groups."""
    if change := _interface_change(challenger.contract, champion.contract):
        return held(change)
    ours, theirs = challenger.evidence, champion.evidence
    keys, accepted = keys_under(champion.contract, rows.features)
    defence = Defence.of(champion, challenger, rows, keys, accepted, ask)
    if signs := list(signs_of_broken_data(challenger, champion, rows, defence)):
        return held(f"The data may be broken. {' '.join(signs)} Check the table.")
    if dropped := safeguards(champion, but=challenger):
        return held(f"It drops safeguards that the champion has: {listed(dropped)}.")
    if unfair := _unfair(keys, ours, theirs):
        return held(unfair)

    def judged(against: np.ndarray) -> Verdict | None:
        sides = ours.predictions, defence.predictions.only(against)
        paired = Paired.of(challenger.contract.classes, rows.labels, ours.groups, *sides)
        return _judge(paired, challenger, champion, floors) if paired else None

    verdict = judged(defence.predictions.tested) or held(TOO_FEW)
    if not verdict.promote and _knows_by_heart(champion, rows, defence):
        doubt = "The champion may know the new rows by heart: its own have left the table, and may be back as these."
        verdict = judged(~defence.new) or _with_doubt(verdict, doubt)
    if not verdict.promote and ours.scheme != theirs.scheme:
        harder = f"It was tested {TESTED[ours.scheme]}, which is harder than the champion's random folds."
        return _with_doubt(verdict, harder)
    return verdict


def contest_of_calibration(paired: Paired | None, contract: Contract, scorer: Scorer) -> Verdict:
    """For the champion's own recalibrated copy. Truer risks are its aim, and need not change any class."""
    if not paired:
        return held(TOO_FEW)
    loss = SCORERS["log_loss"]
    figures = paired.figures(scorer, loss)
    reason = f"On the same {len(paired.labels):,} rows " + ", and ".join(
        _beside(paired, each) for each in dict.fromkeys([scorer, loss])
    )
    gain, truer = paired.gain(scorer), paired.gain(loss) > paired.noise(loss)
    if paired.gain(loss) <= 0 or gain < -SMALL_COST:
        return Verdict(False, f"{reason}.", figures)
    if gain <= 0 and not truer:
        return Verdict(False, f"{reason}. That gain is within noise.", figures)
    # Any new threshold moves a few rows, so clearly truer risks may cost as much recall as noise does.
    lost = _urgent_loss(paired, contract, paired.noise(paired.recall(contract.classes[-1])) if truer else 0)
    if lost and gain <= paired.noise(scorer):
        return held(f"{reason}. But {lost}.", figures)
    return Verdict(True, f"{reason}.", figures)


def safeguards(model: Entrant, but: Entrant | None = None) -> list[str]:
    """What keeps a model from reassuring without ground, leaving out what `but` has too."""
    if not model.guarded:
        return []
    contract, found = model.contract, ['the answer "not assessed"']
    theirs = but.contract.rules if but and but.guarded else ()
    for rule in contract.rules:
        # A rule that asks for more urgency also gives what a milder one would.
        enough = contract.classes[contract.classes.index(rule.at_least) :]
        if not any(_bare(other.when) == _bare(rule.when) and other.at_least in enough for other in theirs):
            found.append(f"at least {rule.at_least} when {rule.when}")
    found += [f"the check {condition}" for condition in contract.consistent]
    found += [f"whole numbers in {feature.name}" for feature in contract.features if feature.whole]
    shared = set(map(_bare, safeguards(but))) if but else set()
    return [name for name in dict.fromkeys(found) if _bare(name) not in shared]


def _bare(condition: str) -> str:
    return condition.replace(" ", "")


def _judge(paired: Paired, challenger: Entrant, champion: Entrant, floors: Mapping[str, float]) -> Verdict:
    scorer = scorer_of(challenger.metrics) if champion.evidence.has_risks else SCORERS["balanced_accuracy"]
    gain, figures = paired.gain(scorer), paired.figures(scorer)
    reason = f"On the same {len(paired.labels):,} rows {_beside(paired, scorer)}."
    if added := safeguards(challenger, but=champion):
        reason += f" It adds safeguards that the champion lacks: {listed(added, 3)}."
        if gain >= -SMALL_COST or gain >= -paired.noise(scorer):
            return Verdict(True, reason, figures)
        return held(f"{reason} But it loses more than {SMALL_COST:g}, and more than noise.", figures)
    if gain > 0:
        if (lost := _urgent_loss(paired, challenger.contract)) and gain <= paired.noise(scorer):
            return held(f"{reason} That gain is within noise, and {lost}.", figures)
        return Verdict(True, reason, figures)
    for name, floor in floors.items():
        ours, theirs = paired.scores(paired.recall(name))
        if theirs < floor <= ours:
            return held(f"{reason} It meets the floor for {name}, which the champion does not ({theirs:.3f}).", figures)
    if gain == 0:
        reason += " A tie keeps the champion. To serve a changed contract or setting, use `evenfold promote`."
    return Verdict(False, reason, figures)


def _with_doubt(verdict: Verdict, doubt: str) -> Verdict:
    return held(f"{verdict.reason.removesuffix(BY_HAND).strip()} {doubt}", verdict.comparison)


def _beside(paired: Paired, scorer: Scorer) -> str:
    (ours, theirs), word = paired.scores(scorer), "above" if scorer.sign > 0 else "below"
    return f"its {scorer.title} is {ours:.4f}, {'not ' * (paired.gain(scorer) <= 0)}{word} the champion's {theirs:.4f}"


def _urgent_loss(paired: Paired, contract: Contract, allowed: float = 0) -> str | None:
    recall = paired.recall(contract.classes[-1])
    if not contract.label.ordered or paired.gain(recall) >= -allowed:
        return None
    ours, theirs = paired.scores(recall)
    return f"{recall.title} falls from {theirs:.3f} to {ours:.3f}"


def _knows_by_heart(champion: Entrant, rows: Rows, defence: Defence) -> bool:
    """Rows that it trained on may be back in a form that is not recognised. It would do better on them than it said."""
    if not (defence.rows_vanished and defence.new.any()):
        return False
    labels = rows.labels[defence.new]
    score = balanced_accuracy(labels, defence.predictions[defence.new].hits(labels))
    return score > champion.metrics["balanced_accuracy"]


def _interface_change(new: Contract, old: Contract) -> str | None:
    if set(new.classes) != set(old.classes):
        return f"Its classes differ from the champion's ({listed(old.classes)}), which would break clients."
    inputs = [{(feature.name, feature.kind, feature.unit) for feature in each.features} for each in (new, old)]
    if added := sorted(name for name, *_ in inputs[0] - inputs[1]):
        return f"It needs new or changed inputs ({listed(added)}), which would break clients."
    if dropped := sorted(name for name, *_ in inputs[1] - inputs[0]):
        return f"Its table lacks inputs of the champion ({listed(dropped)}), so the two cannot be compared."
    return None


def _unfair(keys: np.ndarray, ours: Evidence, theirs: Evidence) -> str | None:
    """Why a higher score would not show a better model."""
    if not _grouped_alike(keys, ours, theirs):
        ways = f"it {SPLIT_BY[ours.grouping]}, the champion {SPLIT_BY[theirs.grouping]}"
        return f"Its rows are grouped differently ({ways}), so one score may owe to a leak."
    if theirs.scheme not in ("random", ours.scheme):
        return f"It was tested {TESTED[ours.scheme]} and the champion {TESTED[theirs.scheme]}, so they do not compare."
    if theirs.adapted and np.isin(theirs.keys[-theirs.adapted :], keys).mean() < 0.5:
        return "The champion was recalibrated on rows that this table lacks, and that adaptation would be lost."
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
