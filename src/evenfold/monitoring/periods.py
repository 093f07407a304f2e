"""The comparison, repeated for each week, month or year."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ..evaluation.disclosure import FEWEST_ROWS
from .comparison import Comparison
from .rows import Rows

Unit = Literal["week", "month", "year"]


@dataclass(frozen=True)
class Period:
    span: pd.Period
    version: str
    rows: int
    labelled: int
    comparison: Comparison | None
    """None where the rows are too few to describe."""

    @property
    def name(self) -> str:
        return f"{self.span.start_time:%G-W%V}" if self.span.freqstr.startswith("W") else str(self.span)


def by_period(rows: Rows, dates: pd.Series, unit: Unit, version: str) -> list[Period]:
    """Rows without a date are in no period."""
    codes, spans = pd.factorize(dates.dt.to_period(unit[0].upper()), sort=True)
    periods = []
    for code, span in enumerate(spans):
        own = rows.where(codes == code)
        comparison = Comparison.of(own) if np.sum(~own.refused) >= FEWEST_ROWS else None
        periods.append(Period(span, version, len(own), int(np.sum(own.labels >= 0)), comparison))
    return periods


def latest(dates: pd.Series, unit: Unit, at_least: int = 1) -> np.ndarray:
    """The dates within one whole `unit` of the newest, since the calendar's last period may be a day old."""
    within = dates > dates.max() - pd.DateOffset(**{f"{unit}s": 1})
    return (within | (dates >= dates.nlargest(at_least).min())).to_numpy()
