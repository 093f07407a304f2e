"""What a column's name suggests that it holds."""

import re
from collections.abc import Callable

from ...data.units import is_unit
from .names import bracketed, without_brackets

_SUBJECTS = (
    "patient|pat|pt|subject|subj|participant|person|individual|mother|child|donor|animal|customer|client|user"
    "|member|student|employee|household|family|account|speaker|respondent"
)
_NUMBERS = "id|ids|identifier|nbr|no|nr|num|number|key|code|uuid|guid|#"
_ISSUED = (
    rf"(.* )?(mrn|ssn|nhs|bsn|cpr|nino)( ?({_NUMBERS}))?|(.* )?(social security|medical record|national"
    rf"( insurance| identity)?|insurance|passport|chi|medicare) ?({_NUMBERS})|hospital (number|no|num)"
)
_SUBJECT = (
    rf"(.* )?({_SUBJECTS}) ?({_NUMBERS})|(?!family)({_SUBJECTS}) ?name|patient|subject|participant|pid|usubjid"
    rf"|id ({_SUBJECTS})|{_ISSUED}"
)
_ID = r"(.* )?(id|identifier|nbr|uuid|guid)|id .*|(file|record|row|serial|case|sample) ?(name|no|nr|number|id)"
_PEOPLE = (
    "doctor|physician|clinician|surgeon|nurse|midwife|consultant|attending|next ?of ?kin|nok|guardian"
    "|gp|referrer|therapist|technician|emergency contact|(entered|seen|signed|reviewed|recorded) by"
)
_PERSONAL = (
    rf"(.* )?(full|first|last|given|family|middle|maiden|nick|fore|sur|christian|(pt|pat)?[fl]|{_SUBJECTS}|baby"
    r"|father|parent|spouse|partner|relative|carer|caregiver|provider|operator|contact|owner"
    rf"|{_PEOPLE})('?s)? ?(names?|nm)( ?\d)?|names?( ?\d| (of .*|first|last|given|family))?"
    r"|(.* )?(nom|pr[eé]nom|(vor|nach|familien)name|(voor|achter)?naam|nombre|apellidos?|(cog|sobre)?nome"
    r"|имя|фамилия|фио)( .*)?"
)
_CONTACT = rf"first|last|(.* )?({_PEOPLE}|initials|e ?mail|address( line)?|street)( ?\d)?"
_SERIAL = rf"(.* )?((tele|cell)?phone|tel|mobile|fax|iban|card|passport|licen[cs]e|chart|acct|{_NUMBERS})|{_ISSUED}"
_CLASSIFICATION = r"(.* )?(code|icd ?\d*( ?cm)?)|((primary|principal|secondary|main) )?(dx|diag|diagnosis)( ?\d+)?"
_MEASURE = (
    r"(.* )?(age|weight|wt|height|bmi|count|score|income|salary|price|cost|amount|charges?|population|platelets?"
    r"|days|years?)( .*)?"
)
_SITE = (
    r"((study|trial|recruiting|recruitment|treating|admitting|clinical|medical|health|source) ?)?"
    rf"(site|hospital|hosp|cent(er|re|ro)|clinic|facility|institution|klinik|zentrum|h[oô]pital)( ?(name|{_NUMBERS}))?"
)
_OCCASIONS = "visit|admission|admit|admitted|exam|encounter|study|survey|contact|sample|record|recorded|index|calendar"


def words(name: str) -> list[str]:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_.\-()\[\]]", " ", name).lower().split()


def _named(pattern: str) -> Callable[[str], bool]:
    return lambda name: re.fullmatch(pattern, " ".join(words(name))) is not None


def _named_or_remarked(pattern: str) -> Callable[[str], bool]:
    """A remark in brackets may follow, as in "Patient ID (coded)". A unit may not."""
    fits = _named(pattern)
    return lambda name: fits(name) or (fits(without_brackets(name)) and not is_unit(bracketed(name)))


def is_measure_name(name: str) -> bool:
    return _named(_MEASURE)(without_brackets(name)) or is_unit(bracketed(name))


is_index_name = _named(r"|unnamed: \d+|index|index level \d+|level 0|row|id|no|nr|#")
is_subject_name = _named_or_remarked(_SUBJECT)
is_id_name = _named_or_remarked(_ID)
# Numbers under such a name stand for things, and so have no order.
is_code_name = _named_or_remarked(rf"(.* )?(zip|zipcode|postcode)|{_CLASSIFICATION}|{_ID}|{_SUBJECT}")
# Here even those with a point do, such as the diagnosis 250.10.
is_classification_name = _named_or_remarked(_CLASSIFICATION)
is_personal_name = _named_or_remarked(_PERSONAL)
# These hold people or their addresses, or else a few plain answers: a guardian may be "mother" or "father".
is_contact_name = _named_or_remarked(_CONTACT)
# Long numbers under these were issued, not measured.
is_serial_name = _named_or_remarked(rf"({_SERIAL})( ?\d)?")
is_site_name = _named(_SITE)
is_birth_name = _named(r".*(birth|born|\bdob\b|\bd o b\b|\bbday|brth|geb(urt|oorte)|naissance|nacimiento|nascita).*")
is_date_name = _named(r"(.* )?(date|datum|fecha|timestamp|datetime)( .*)?")
is_year_name = _named(rf"(({_OCCASIONS}) )?year|year of ({_OCCASIONS})")
is_occasion_name = _named(rf"date|datetime|time|timestamp|year|(.* )?({_OCCASIONS}) ?(date|time|year)?( .*)?")
# Such a date is set by the outcome, so it would sort the rows by their label.
is_outcome_date_name = _named(r".*(death|died|\bdod\b|discharge|follow|outcome|\blast\b|\bend\b|readmi|relapse).*")
