"""Levels of a category that differ only in letter case, as typed ones do."""

import re
from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

_GENOTYPE = re.compile(r"((\w)\2)+")
# A single letter that is this common in both cases is taken as two codes.
_MEANT_SHARE = 0.1


def case_slips(levels: pd.Categorical) -> dict[str, str]:
    """The levels that are a commoner one in another case, each with that one."""
    spellings: dict[str, dict[str, int]] = defaultdict(dict)
    for level, rows in sorted(levels.value_counts().items(), key=lambda pair: (-pair[1], pair[0])):
        spellings[level.casefold()][level] = rows
    typed = (list(rows) for folded, rows in spellings.items() if len(rows) > 1 and not _case_is_meant(folded, rows))
    return {slip: usual for usual, *slips in typed for slip in slips}


def _case_is_meant(folded: str, rows: dict[str, int]) -> bool:
    """As in the genotypes AA and Aa, or the blood groups CcDee and ccDEe."""
    if len(folded) == 1:
        return min(rows.values()) >= _MEANT_SHARE * sum(rows.values())
    odd = [word for word in rows if word not in (word.lower(), word.upper(), word.title(), word.capitalize())]
    return len(odd) > 1 or _GENOTYPE.fullmatch(folded) is not None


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
