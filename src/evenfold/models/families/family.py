"""What a family declares."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

from ...errors import SettingsError
from ..preparation import Inputs


@dataclass(frozen=True)
class Range:
    """Whole numbers if both ends are, otherwise any number between them."""

    low: float
    high: float
    log: bool = False

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)


@dataclass(frozen=True)
class Family:
    build: Callable[..., Any]
    """Takes `seed` and one value for each key of `space`; returns an estimator with `fit` and `predict_proba`."""
    space: Mapping[str, Range | Sequence[Any]] = field(default_factory=dict)
    starts: Sequence[Mapping[str, Any]] = ()
    """Known good settings, tried first and in order. Each may also name its `imbalance`."""
    inputs: Inputs = "scaled"
    trials: int = 4
    """For a table of a few thousand rows under the default preset."""
    most_rows: int | None = None
    """Where time or size grows too fast with the rows, the large classes are thinned to this total."""
    extra: str | None = None
    """A library that it needs and the default install leaves out."""
    screened: bool = False
    """Whether, in a wide table, it sees only the columns that differ most between the classes."""

    def require_extra(self, name: str) -> None:
        if self.extra and not find_spec(self.extra):
            raise SettingsError(f"tune.families: {name} needs {self.extra}. Run `pip install {self.extra}`.")


def starts(keys: str, *rows: tuple[Any, ...]) -> list[dict[str, Any]]:
    return [dict(zip(keys.split(), row, strict=True)) for row in rows]
