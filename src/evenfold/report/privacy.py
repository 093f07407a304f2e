"""Ingest's notes quote cells, which helps in a terminal. The report gets passed around, so it leaves them out."""

import re
from collections.abc import Iterable

HIDDEN = "…"
# As `repr` writes text, or cut short with three dots. An apostrophe inside a word opens nothing.
QUOTED = re.compile(r"""(?<!\w)(sheet )?(['"])((?:\\.|(?!\2)[^\\])*)\2(?!\w)|(?<!\w)['"].{35,36}\.\.\.""")
# Signs, marks for a gap and small decimals show how a file was read, and name no one.
HARMLESS = re.compile(r"[\W_]*|n/?a|nan|null|none|-?\d{1,3}[.,]\d{1,4}", re.IGNORECASE)


def without_cells(notes: Iterable[str], names: Iterable[str]) -> list[str]:
    """Hide quoted text, except `names` (of the columns and classes) and the sheet that was read."""
    known = {name.casefold() for name in names}

    def hide(found: re.Match[str]) -> str:
        sheet, _, text = found.groups()
        kept = text is not None and (sheet or text.casefold() in known or HARMLESS.fullmatch(text))
        return found[0] if kept else HIDDEN

    return [QUOTED.sub(hide, note) for note in notes]
