"""Which columns say when and where a row was recorded."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..data.dates import read_dates
from ..readers.columns.name_patterns import (
    is_birth_name,
    is_date_name,
    is_occasion_name,
    is_outcome_date_name,
    is_site_name,
    is_subject_name,
    is_year_name,
)

_SAMPLE = 200
_LONGEST_STUDY = np.timedelta64(30 * 365, "D")
_FEWEST_ROWS_AT_A_SITE = 10
# A spreadsheet's day numbers from 2000 to 2035. Hardly a measurement stays within so narrow a band of large numbers.
_RECENT_SERIALS = (36_526, 49_310)
_FLAGS = {"0", "1", "0.0", "1.0", "yes", "no", "y", "n", "true", "false"}


def dates_in(name: str, cells: pd.Series) -> np.ndarray | None:
    """A sample of a column's dates, if that is what it holds. Only a name makes dates of years."""
    named = is_date_name(name) or is_year_name(name)
    if cells.dtype.kind == "f" and not named and (cells.to_numpy() % 1 > 0).any():
        return None  # a measurement, which a wide table has thousands of
    values = pd.Series(cells.dropna().unique())
    values = values.sample(min(_SAMPLE, len(values)), random_state=0)
    text = values.map("{:.0f}".format).astype("str") if cells.dtype.kind == "f" else values.astype("str")
    serials = cells.dtype.kind == "f" and len(values) >= 10 and cells.dropna().between(*_RECENT_SERIALS).all()
    if not (named or serials):
        text = text.mask(text.str.fullmatch(r"-?[\d.]{1,7}|\d+\.\d+|\D*") & ~text.str.contains(r"\..*\."))
    if text.count() <= 0.8 * len(text):
        return None
    dates = read_dates(text, "day-first")[0]
    dates = np.where(np.isnat(dates), read_dates(text, "month-first")[0], dates)
    return dates[~np.isnat(dates)] if np.isnat(dates).mean() < 0.2 else None


def find_time(dates: Mapping[str, np.ndarray], columns: Mapping[str, pd.Series]) -> str | None:
    """The first of the date columns that could be when the row was recorded, those named so before the others."""

    def could_be(name: str) -> bool:
        if is_birth_name(name) or is_outcome_date_name(name) or columns[name].isna().mean() > 0.2:
            return False
        # Dates that span a lifetime are births, whatever they are called.
        return is_occasion_name(name) or np.ptp(dates[name]) < _LONGEST_STUDY

    return min(filter(could_be, dates), key=lambda name: (not is_occasion_name(name), is_year_name(name)), default=None)


def find_site(columns: Mapping[str, pd.Series]) -> str | None:
    """Values cannot tell a hospital from a ward or a diagnosis, so it takes the name."""
    for name in filter(is_site_name, columns):
        values = columns[name].dropna().unique()
        is_flag = {str(value).lower() for value in values} <= _FLAGS
        # A "hospital number" with many values is a patient's.
        is_subject = is_subject_name(name) and len(values) >= 10
        if not (is_flag or is_subject) and len(values) <= columns[name].count() / _FEWEST_ROWS_AT_A_SITE:
            return name
    return None
