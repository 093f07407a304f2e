"""The order of urgency that the classes' names tell. Where they leave any doubt, there is none."""

import re
from collections.abc import Sequence

from ..readers.columns.name_patterns import words

_SCALE = (
    "normal healthy well benign alive survived survive survives survival survivor lived living recovered cured stable"
    " reassuring safe legitimate remission control good better improved optimal excellent",
    "mild",
    "suspect suspicious borderline indeterminate intermediate moderate unwell prediabetes",
    "sick ill illness abnormal pathological pathologic malignant malignancy disease diseased cancer sepsis septic"
    " stroke diabetes diabetic infection infected failure failed attack acidosis complication complications relapse"
    " recurrence readmitted readmission deterioration deteriorated fraud fraudulent faulty defective urgent",
    "severe",
    "critical emergency",
    "dead death died dies deceased expired mortality fatal",
)
_RANKS = {word: rank for rank, line in enumerate(_SCALE) for word in line.split()}
_SAFE, _ILL = 0, _RANKS["ill"]
# These are safe beside any other class. "Stable" or "control" need not be.
_PLAINLY_SAFE = {"normal", "healthy", "well", "benign"}
# These rank only amounts of something bad: a high risk is urgent, and a high quality is not.
_AMOUNTS = {"none": 0, "low": 1, "mid": 2, "medium": 2, "moderate": 2, "intermediate": 2, "high": 3, "very high": 4}
_BAD_AMOUNTS = {"risk", "severity", "urgency", "acuity"}
_ANSWERS = dict.fromkeys(("1", "yes", "y", "true", "present", "positive", "pos"), True)
_ANSWERS |= dict.fromkeys(("0", "no", "n", "false", "absent", "negative", "neg"), False)
_NEGATIONS = {"no", "not", "non", "never", "without", "free"}
# "Absence of disease" and "avoided death" end in a state, and mean its opposite.
_TURNS = re.compile(r"of|for|from|out|off|before|or|vs|negative|neg|absent|zero|anti|avoid.*|prevent.*|exclud.*")
_FILLER = re.compile(r"is|has|had|did|in|at|within|flag|event|status|level|hospital|days?|years?|\d+[a-z]?")


def by_urgency(classes: Sequence[str], column: str = "") -> list[str] | None:
    """The classes from the least urgent to the most, or None. `column` tells what yes and no are answers to."""
    for ranks in (_as_states(classes), _as_amounts(classes, column), _as_answers(classes, column)):
        known = [rank for rank in ranks if rank is not None]
        if len(set(known)) == len(classes):
            return [name for _, name in sorted(zip(known, classes, strict=True))]
    return None


def _as_states(classes: Sequence[str]) -> list[int | None]:
    ranks = [_rank(name) for name in classes]
    if len(classes) == 2:
        for one, other in ((0, 1), (1, 0)):
            if ranks[other] is None and classes[one].lower() in _PLAINLY_SAFE:
                ranks[other] = _ILL
            elif ranks[one] and _ANSWERS.get(classes[other].lower()) is False:
                ranks[other] = _SAFE
    return ranks


def _as_amounts(classes: Sequence[str], column: str) -> list[int | None]:
    phrases = [_telling_words(name) for name in classes]
    if _BAD_AMOUNTS.isdisjoint(word for phrase in (words(column), *phrases) for word in phrase):
        return []
    return [_AMOUNTS.get(" ".join(word for word in phrase if word not in _BAD_AMOUNTS)) for phrase in phrases]


def _as_answers(classes: Sequence[str], column: str) -> list[int | None]:
    # Under "control", 1 may as well be a case as a control.
    if (asked := _rank(column)) is None or "control" in words(column):
        return []
    answers = [_ANSWERS.get(name.lower()) for name in classes]
    return [None if answer is None else int(answer == (asked != _SAFE)) for answer in answers]


def _rank(phrase: str) -> int | None:
    """By its last word, as in "heart disease". A word before that may negate or grade it, but not contradict it."""
    told = _telling_words(phrase)
    if any(map(_TURNS.fullmatch, told)):
        return None
    negated = not _NEGATIONS.isdisjoint(told)
    told = [word for word in told if word not in _NEGATIONS]
    if told and told[-1] not in _RANKS and (joined := re.fullmatch("(?:not|non|no|un)(.+)", told[-1])):
        told[-1], negated = joined[1], not negated
    ranks = [_RANKS[word] for word in told if word in _RANKS]
    if not told or told[-1] not in _RANKS or len({rank == _SAFE for rank in ranks}) > 1:
        return None
    if negated:
        return _ILL if ranks[0] == _SAFE else _SAFE
    return ranks[0]


def _telling_words(phrase: str) -> list[str]:
    return [word for word in words(phrase) if not _FILLER.fullmatch(word)]
