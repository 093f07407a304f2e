"""Levels of a category that differ only in letter case, as typed ones do."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

# Case can be the meaning of a short code, such as the genotypes AA and Aa. A spelling this common is taken as meant.
LONGEST_CODE, MEANT_SHARE = 2, 0.1


def case_slips(levels: pd.Categorical) -> dict[str, str]:
    """The levels that are a commoner one in another case, each with that one."""
    rows = sorted(levels.value_counts().items(), key=lambda pair: (-pair[1], pair[0]))
    totals = Counter[str]()
    for level, count in rows:
        totals[level.casefold()] += count
    usual: dict[str, str] = {}
    slips = {}
    for level, count in rows:
        folded = level.casefold()
        meant = len(level) <= LONGEST_CODE and count >= MEANT_SHARE * totals[folded]
        if usual.setdefault(folded, level) != level and not meant:
            slips[level] = usual[folded]
    return slips


def in_known_case(levels: Iterable[str | None], known: Iterable[str | None]) -> dict[str, str]:
    """The levels that are known only in another case, each with the first such spelling."""
    known = list(known)
    if not (unknown := set(levels).difference(known, [None])):
        return {}
    spelling = {level.casefold(): level for level in reversed(known) if level}
    return {level: spelling[level.casefold()] for level in unknown if level and level.casefold() in spelling}


def respelt(levels: pd.Categorical, spellings: dict[str, str]) -> pd.Categorical:
    if not spellings:
        return levels
    categories = pd.Categorical(pd.array([spellings.get(level, level) for level in levels.categories], dtype="str"))
    return categories.take(levels.codes, allow_fill=True)
