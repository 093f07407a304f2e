"""Which of a file's columns a contract's name means."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from ...data.cells import listed
from ...data.contract import Contract
from ..raw_table import RawTable

# `evenfold check` writes these, so every contract reads them back.
LABEL, GROUP = "label", "group"
_BRACKETED = re.compile(r"(?<=\S)\s*(\([^()]*\)|\[[^\[\]]*\])\s*$")


def tidy(header: str) -> str:
    return " ".join(unicodedata.normalize("NFC", header).replace("\ufeff", "").split())


@lru_cache(4096)  # the search for a header meets the same cells again and again
def key(name: str) -> str:
    """What stays of a name when letter case and the ways of joining words are set aside."""
    text = unicodedata.normalize("NFKC", tidy(name)).casefold()
    return re.sub(r"(?<=\w)[\s_.\-]+(?=\w)", "", text)


def bare_key(header: str) -> str:
    """The key without a unit in brackets, such as "(bpm)"."""
    return key(without_brackets(header))


def without_brackets(header: str) -> str:
    return _BRACKETED.sub("", header)


def bracketed(header: str) -> str:
    """What stands in brackets at the end of a column's name."""
    return found[1][1:-1] if (found := _BRACKETED.search(header)) else ""


def spellings(contract: Contract) -> dict[str, tuple[str, ...]]:
    """Every name of each column that the contract reads."""
    label, group = contract.label, contract.group
    named = {feature.name: (feature.name, *feature.aliases) for feature in contract.features}
    named[label.column] = (label.column, *label.aliases)
    return named | ({group.column: (group.column, *group.aliases)} if group else {})


class ColumnFinder:
    """Finds columns by name: exactly if it can, and else loosely, among those that no other name owns."""

    def __init__(self, raw: RawTable, owned: Iterable[str] = ()) -> None:
        self._raw = raw
        self._owned = {tidy(name) for name in owned}
        self._exact: dict[str, list[int]] = defaultdict(list)
        self._loose: dict[str, list[int]] = defaultdict(list)
        self._bare: dict[str, list[int]] = defaultdict(list)
        for j, (header, name) in enumerate(zip(raw.headers, raw.names, strict=True)):
            self._exact[name if name in self._owned or not header else header].append(j)
            if name not in self._owned:
                self._loose[key(header)].append(j)
                self._bare[bare_key(header)].append(j)

    def find(self, *names: str) -> list[int]:
        """The positions of the columns that fit best. More than one means that the file has it twice."""
        for index, form in ((self._exact, tidy), (self._loose, key), (self._bare, key)):
            for name in names:
                if found := index.get(form(name)):
                    return found
        return []

    def alike(self, *names: str) -> list[int]:
        """Every column that could be meant, with the copies that pandas calls "name.1"."""
        keys = {key(name) for name in names}
        stems = [re.sub(r"\.\d$", "", header) for header in self._raw.headers]
        return [j for j, stem in enumerate(stems) if key(stem) in keys or bare_key(stem) in keys]

    def hint(self, name: str) -> str:
        """What to tell someone who asked for a column that is not there."""
        names = self._raw.names
        if close := difflib.get_close_matches(key(name), [key(other) for other in names], n=1, cutoff=0.7):
            return f"Did you mean {next(other for other in names if key(other) == close[0])!r}?"
        return f"The file has: {listed((other[:40] for other in names), 12)}."
