"""Ingest's notes quote cells, which helps in a terminal. The report gets passed around, so it leaves them out."""

import re
from collections.abc import Iterable

HIDDEN = "…"
QUOTED = re.compile(r"""(?<!\w)(?:'(.*?)'|"(.*?)")(?![\w'"])""", re.DOTALL)


def without_cells(notes: Iterable[str], names: Iterable[str]) -> list[str]:
    """Hide all quoted text but `names`, those of the columns and classes."""
    known = set(names)
    return [QUOTED.sub(lambda found: found[0] if found[0][1:-1] in known else HIDDEN, note) for note in notes]
