"""Units of measurement, as far as it takes to tell whether two spellings mean the same one."""

import re
import unicodedata

SECONDS = {"ms": 0.001, "s": 1, "min": 60, "h": 3600, "d": 86_400, "wk": 604_800, "mo": 2_629_800, "y": 31_557_600}
_SYNONYMS = {
    "%": "percent|per ?cent|percentage|pct",
    "/": r" ?/ ?| ?\bper ",
    "/min": "bpm",
    "": r"^(beats?|breaths?|counts?|events?|cells?|number|no\.?|n|1|#)(?=/)|°|º|deg(rees?)? ?|^in (?=\w)",
    "u": "μ|micro|mc(?=g)|i(?:\\.)?u|units?",
    "m": "milli|met(er|re)s?",
    "c": "centi|celsius",
    "k": "kilo(?=[gm])",
    "f": "fahrenheit",
    "g": "gram(me)?s?",
    "kg": "kilos?|kgs",
    "l": "lit(er|re)s?",
    "lb": "lbs|pounds?",
    "in": "inch(es)?",
    "s": "sec(ond)?s?",
    "min": "min(ute)?s",
    "h": "hours?|hrs?",
    "d": "days?",
    "wk": "weeks?|wks",
    "mo": "months?",
    "y": "years?|yrs?",
}
_KNOWN = re.compile(
    r"[kdcmunp]?(g|l|m|mol|eq|u|pa|s|hz|v|gy|j|cal)[23]?|%|‰|c|f|k|lb|oz|st|in|ft|mmhg|cmh2o|min|h|d|wk|mo|y"
    r"|si|fraction|proportion|[$€£¥]|usd|eur|gbp"
)


def plain_unit(text: str | None) -> str:
    """One spelling for a unit: "beats per minute" and "bpm" agree."""
    unit = unicodedata.normalize("NFKC", text or "").casefold().strip(" ()[]").replace("minute", "min")
    unit = re.sub(r"(?:^|[\s.·*])([^\W\d]+)\^?[-\u2212]1\b", r"/\1", unit)  # mmol l-1
    for plain, spellings in _SYNONYMS.items():
        unit = re.sub(spellings, plain, unit)
    return re.sub(r"[\s^.]", "", unit)


def is_unit(text: str) -> bool:
    """As against a remark, such as "at admission"."""
    return any(_KNOWN.fullmatch(part) for part in plain_unit(text).split("/")) and text.strip().lower() != "n/a"
