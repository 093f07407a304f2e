"""What a column's name suggests that it holds."""

import re

_SUBJECTS = (
    "patient|pat|pt|subject|subj|participant|person|individual|mother|child|donor|animal|customer|client|user"
    "|member|student|employee|household|family|account|speaker"
)
_NUMBERS = "id|ids|identifier|nbr|no|nr|num|number|key|code|uuid|guid|name|#"
_SUBJECT = re.compile(
    rf"(.* )?({_SUBJECTS}) ?({_NUMBERS})|patient|subject|participant|mrn|pid|usubjid|id ({_SUBJECTS})"
)
_ID = re.compile(
    r"(.* )?(id|identifier|nbr|uuid|guid)|id .*|(file|record|row|serial|case|sample) ?(name|no|nr|number|id)"
)
_CONTACT = re.compile(r"(full|first|last) ?name|surname|e ?mail( address)?|(tele)?phone( number)?")
_CODE = re.compile(r"(.* )?(code|zip|zipcode|postcode)")
_INDEX = re.compile(r"|unnamed: \d+|index|index level \d+|level 0|row|id|no|nr|#")


def _words(name: str) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.\-]", " ", name).lower().split())


def is_index_name(name: str) -> bool:
    return _INDEX.fullmatch(_words(name)) is not None


def is_code_name(name: str) -> bool:
    """Whether numbers under this name stand for things, and so have no order."""
    return any(pattern.fullmatch(_words(name)) for pattern in (_CODE, _ID, _SUBJECT))


def is_subject_name(name: str) -> bool:
    return _SUBJECT.fullmatch(_words(name)) is not None


def is_id_name(name: str) -> bool:
    return _ID.fullmatch(_words(name)) is not None


def is_contact_name(name: str) -> bool:
    return _CONTACT.fullmatch(_words(name)) is not None
