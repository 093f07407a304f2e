"""Dates as people write them. Everything becomes ISO 8601 text, which pandas then parses."""

import datetime
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

DateOrder: TypeAlias = Literal["day-first", "month-first"]

# The starts of the months' names in English, French, German, Dutch, Spanish, Portuguese and Italian.
_MONTHS = "jan|ene|gen f[eé][bv] m[aä]r|mrt|mrz a[pvb]r ma[yig]|mei jun|juin|giu jul|juil|lug aug|ago|ao[uû] se[pt]"
_MONTHS += " o[ckut]t nov d[eéi][cz]"
_WORD = r"[^\s\d/.,-]"
_CLOCK = r"(?:(?:[t ]|,? at |, )(?P<clock>\d\d?:\d\d.*))?$"
_SHAPES = (
    r"^(?P<year>\d{4})[-/. ] ?(?P<month>\d\d?|W{3,})(?:[-/. ] ?(?P<day>\d\d?)\.?)?",
    r"^(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    r"^(?P<first>\d\d?)(?P<mark>[-/. ]) ?(?P<second>\d\d?)[-/. ] ?(?P<year>\d{4}|\d\d)",
    r"^(?:W{3,},? )?(?P<day>\d\d?)(?:st|nd|rd|th|er)?[-/. ]*(?:of |de )?(?P<month>W{3,})[-/., ]*(?:de )?"
    r"(?P<year>\d{4}|\d\d)",
    r"^(?:W{3,},? )?(?P<month>W{3,})[-/. ]+(?P<day>\d\d?)(?:st|nd|rd|th)?[-/, ]+(?P<year>\d{4}|\d\d)",
    r"^(?P<month>\d\d?|W{3,})[-/. ]+(?P<year>\d{4})",
    r"^(?P<month>W{3,})-(?P<year>\d\d)",
    r"^(?P<year>(?:18|19|20)\d\d)",
)
_PARTS = ["year", "month", "day", "first", "second", "mark", "clock"]
_EXCEL_EPOCH = np.datetime64("1899-12-30", "s")
_EXCEL_DAYS = (10_000, 73_000)  # 1927 to 2099


def read_dates(cells: pd.Series, order: DateOrder | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Text as datetime64[s], and which cells could be day-first or month-first. Those and all non-dates are NaT.

    Without `order`, a cell such as 3/4/2021 follows the other cells.
    """
    text = cells.reset_index(drop=True).astype("str").str.strip()
    dates = _from_iso(text.where(text.str.match(r"\d{4}-\d\d-\d\d")))
    doubtful = np.zeros(len(text), dtype=bool)
    rest = text[np.isnat(dates) & text.notna()].str.lower().str.replace(r"\s+", " ", regex=True)
    if rest.empty:
        return dates, doubtful
    serials = pd.to_numeric(rest, errors="coerce").astype(float)
    serials = serials[serials.between(*_EXCEL_DAYS)]
    dates[serials.index] = _EXCEL_EPOCH + (serials.to_numpy() * 86_400).round().astype("timedelta64[s]")
    parts = _parts(rest.drop(serials.index))
    doubtful[_place_day_and_month(parts, order)] = True
    dates[parts.index] = _from_iso(_iso(parts))
    return dates, doubtful


def _parts(text: pd.Series) -> pd.DataFrame:
    found = []
    for shape in _SHAPES:
        found.append(text.str.extract(shape.replace("W", _WORD) + _CLOCK).dropna(subset="year"))
        text = text.drop(found[-1].index)
    return pd.concat(found).reindex(columns=_PARTS).astype("str").replace("", None)


def _place_day_and_month(parts: pd.DataFrame, order: DateOrder | None) -> pd.Index:
    """Fill in day and month where both are numbers before the year. Returns the cells that stay open."""
    either = parts[parts["first"].notna()]
    first, second = either["first"].astype(int), either["second"].astype(int)
    days_first, months_first = (first > 12).sum(), (second > 12).sum()
    if order is None and max(days_first, months_first) > 10 * min(days_first, months_first):
        order = "day-first" if days_first > months_first else "month-first"
    elif order is None and not days_first and (either["mark"] == ".").all():  # Nobody writes month.day.year.
        order = "day-first"
    day_leads = (first > 12) if order is None else pd.Series(order == "day-first", either.index)
    open_ = (first <= 12) & (second <= 12) & (first != second) & (order is None)
    parts.loc[either.index, "day"] = either["first"].where(day_leads, either["second"])
    parts.loc[either.index, "month"] = either["second"].where(day_leads, either["first"]).mask(open_)
    return either.index[open_]


def _iso(parts: pd.DataFrame) -> pd.Series:
    month = parts["month"].mask(parts["month"].isna() & parts["first"].isna(), "1")
    for number, names in enumerate(_MONTHS.split(), 1):
        month = month.mask(month.str.match(f"(?:{names})"), str(number))
    year, next_year = parts["year"].astype(int), datetime.date.today().year + 1
    year = year.mask(year < 100, next_year - (next_year - year) % 100)
    clock = parts["clock"].fillna("0:00").str.extract(r"^(\d+)(\S*?) ?(?:([ap])\.?m\.?)?(?: ?(?:utc|gmt))?$")
    hour = clock[0].astype(float)
    hour = hour.mask(clock[2].isin(["a", "p"]), hour % 12 + 12 * (clock[2] == "p")).astype("Int64").astype("str")
    day = year.astype("str") + "-" + month.str.zfill(2) + "-" + parts["day"].fillna("1").str.zfill(2)
    return day + "T" + hour.str.zfill(2) + clock[1].astype("str").str.upper()


def _from_iso(text: pd.Series) -> np.ndarray:
    """A time with an offset becomes UTC. Others are taken as they stand."""
    moments = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    return moments.dt.tz_localize(None).to_numpy("datetime64[s]", copy=True)
