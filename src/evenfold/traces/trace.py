"""A monitor's two signals, checked once, whether they come from a file or a request."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..errors import DataError

HZ = 4
"""The rate at which every trace is analysed."""
MINUTE = 60 * HZ
RATES = (0.25, 1000)
LONGEST_HOURS = 72
HEART_RATES = (30, 240)
"""What a monitor can report, in bpm. Anything else is lost signal."""


@dataclass(frozen=True)
class Trace:
    fhr: np.ndarray
    """Fetal heart rate in bpm. Lost signal is 0 or NaN."""
    uc: np.ndarray | None
    """Uterine activity in the monitor's units, about 0 to 100."""
    rate: float
    """Samples a second. Sample i was taken i / rate seconds after the start."""

    @classmethod
    def checked(cls, fhr: Any, uc: Any, rate: Any) -> Self:
        """Raises DataError unless the samples can be a CTG in bpm."""
        heart = _samples("fhr", fhr)
        uterus = None if uc is None or (np.isscalar(uc) and uc != uc) else _samples("uc", uc)
        if uterus is not None and len(uterus) not in (0, len(heart)):
            raise DataError(f"fhr has {len(heart):,} samples, but uc has {len(uterus):,}.")
        if not len(heart):
            raise DataError("The trace has no samples.")
        check_length(len(heart), check_rate(rate))
        _check_bpm(heart)
        return cls(heart, uterus if uterus is not None and len(uterus) else None, float(rate))

    @property
    def seconds(self) -> float:
        return len(self.fhr) / self.rate

    def resampled(self, start: float, end: float) -> tuple[np.ndarray, np.ndarray]:
        """Both signals at HZ, with NaN for lost signal. No sample taken at or after `end` is read."""
        count = int((end - start) * HZ + 1e-6)
        known = min(len(self.fhr), int(np.ceil(end * self.rate - 1e-6)))
        positions = (end - np.arange(count, 0, -1) / HZ) * self.rate + 1e-6
        inside = (positions >= 0) & (positions < known)
        # Each sample holds until the next, as it does on the monitor.
        latest = np.where(inside, positions, 0).astype(int)
        fhr = self.fhr[latest]
        fhr = np.where(inside & (fhr >= HEART_RATES[0]) & (fhr <= HEART_RATES[1]), fhr, np.nan)
        return fhr, np.full(count, np.nan) if self.uc is None else np.where(inside, self.uc[latest], np.nan)


def check_rate(rate: Any) -> float:
    if isinstance(rate, bool) or not isinstance(rate, int | float | np.number) or not RATES[0] <= rate <= RATES[1]:
        raise DataError(f"The rate must be from {RATES[0]} to {RATES[1]} samples a second, not {str(rate)[:20]}.")
    return float(rate)


def check_length(samples: float, rate: float) -> None:
    if (hours := samples / rate / 3600) > LONGEST_HOURS:
        raise DataError(f"At {rate:g} Hz the trace lasts {hours:,.0f} hours, past the limit of {LONGEST_HOURS}.")


def _samples(name: str, values: Any) -> np.ndarray:
    try:
        samples = np.asarray(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        samples = np.empty(())
    if samples.ndim != 1:
        raise DataError(f"{name} must be a list of numbers, one for each sample.")
    return np.where(np.abs(samples) < 1e9, samples, np.nan)


def _check_bpm(fhr: np.ndarray) -> None:
    heard = fhr[fhr > 0]
    # Some monitors mark lost signal with a high number, so a few real rates are enough to show the unit.
    if len(heard) and ((heard >= HEART_RATES[0]) & (heard <= HEART_RATES[1])).mean() < 0.2:
        usual = np.median(heard)
        units = {"hundredths of a bpm": 100, "tenths of a bpm": 10, "quarters of a bpm, or milliseconds": 3.6}
        guess = [f" It may be in {unit}." for unit, scale in units.items() if 90 < usual / scale < 200]
        raise DataError(f"The heart rate is about {usual:g}, which cannot be bpm.{''.join(guess)} Give it in bpm.")
