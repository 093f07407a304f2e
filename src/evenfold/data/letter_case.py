"""Levels of a category that differ only in letter case or in zeros, as typed and exported ones do."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

_DECIMAL = re.compile(r"(-?)0*([0-9]+?)(?:\.([0-9]*?)0*)?")
_GENOTYPE = re.compile(r"((\w)\2)+")
# A single letter that is this common in both cases is taken as two codes.
_MEANT_SHARE = 0.1


def _as_typed(level: str) -> str:
    """Without what typing adds: letter case, full-width letters, a full stop."""
    return unicodedata.normalize("NFKC", level).casefold().removesuffix(".")


def loosely(level: str) -> str:
    """A level without what typing adds, or a number without the zeros that a spreadsheet drops."""
    if len(level) < 40 and (parts := _DECIMAL.fullmatch(level)):
        sign, whole, fraction = parts.groups()
        return f"{sign}{whole}.{fraction}" if fraction else sign + whole
    return _as_typed(level)


def case_slips(levels: pd.Categorical) -> dict[str, str]:
    """The levels that are a commoner one in another case, each with that one."""
    spellings: dict[str, dict[str, int]] = defaultdict(dict)
    for level, rows in sorted(levels.value_counts().items(), key=lambda pair: (-pair[1], pair[0])):
        spellings[_as_typed(level)][level] = rows
    typed = (list(rows) for folded, rows in spellings.items() if len(rows) > 1 and not _case_is_meant(folded, rows))
    return {slip: usual for usual, *slips in typed for slip in slips}


def _case_is_meant(folded: str, rows: dict[str, int]) -> bool:
    """As in the genotypes AA and Aa, or the blood groups CcDee and ccDEe."""
    if len(folded) == 1:
        return min(rows.values()) >= _MEANT_SHARE * sum(rows.values())
    odd = [word for word in rows if word not in (word.lower(), word.upper(), word.title(), word.capitalize())]
    return len(odd) > 1 or _GENOTYPE.fullmatch(folded) is not None


def in_known_case(levels: Iterable[str | None], known: Iterable[str | None]) -> dict[str, str]:
    """The levels that are known only in another case or with other zeros, each with the first such spelling."""
    spellings = [level for level in known if level]
    if not (unknown := {level for level in set(levels).difference(spellings) if level}):
        return {}
    # Where 250.1 and 250.10 are both known, zeros are meant.
    zeros_count = len(set(map(loosely, spellings))) < len(set(map(_as_typed, spellings)))
    key = _as_typed if zeros_count else loosely
    first = {key(level): level for level in reversed(spellings)}
    return {level: first[key(level)] for level in unknown if key(level) in first}


def respelt(levels: pd.Categorical, spellings: dict[str, str]) -> pd.Categorical:
    if not spellings:
        return levels
    categories = pd.Categorical(pd.array([spellings.get(level, level) for level in levels.categories], dtype="str"))
    return categories.take(levels.codes, allow_fill=True)


def in_one_spelling(levels: pd.Categorical) -> pd.Categorical:
    return respelt(levels, case_slips(levels))
