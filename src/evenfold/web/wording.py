"""Messages as clinicians get them. Advice for engineers stands in sentences of its own, which are left out here."""

import re
from collections.abc import Iterable

_SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[A-Z`])")
_QUOTED = re.compile(r"(?<!\w)'.*?'(?!\w)")
_FOR_ENGINEERS = re.compile(r"`|\bcontract\b")
NO_CAUSE = "This cannot be used as it is. Ask whoever runs this server."


def for_clinicians(message: str, otherwise: str = NO_CAUSE) -> str:
    """Without the sentences that name a setting, a command or the contract. A quoted cell may hold any word."""
    sentences = _SENTENCE_END.split(message.replace("the contract's", "the model's"))
    return " ".join(each for each in sentences if not _FOR_ENGINEERS.search(_QUOTED.sub("", each))) or otherwise


def notes_for_clinicians(notes: Iterable[object]) -> list[str]:
    return [text for note in notes if (text := for_clinicians(str(note), otherwise=""))]
