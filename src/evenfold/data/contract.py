"""The data contract: what a table's columns are called, mean and may hold."""

from typing import Literal

from ..schema import Strict


class Feature(Strict):
    name: str
    kind: Literal["number", "category"] = "number"
    title: str | None = None
    unit: str | None = None
    section: str | None = None
    aliases: tuple[str, ...] = ()
    possible: tuple[float, float] | None = None
    """A value outside these bounds is refused."""
    decimals: int | None = None
    """Values are rounded half up to this precision, whichever file or request they came from."""


class Label(Strict):
    column: str
    aliases: tuple[str, ...] = ()
    classes: dict[str, tuple[str, ...]]
    """Each class with its other spellings, from the least urgent to the most."""


class Group(Strict):
    column: str
    noun: str = "group"
    """What reports call one group, such as "patient"."""


class Contract(Strict):
    format: Literal[1] = 1
    title: str = ""
    description: str = ""
    credit: str = ""
    label: Label
    group: Group | None = None
    features: tuple[Feature, ...]
    derived: dict[str, str] = {}
    """Name and formula of each feature that the model computes for itself."""
    ids: tuple[str, ...] = ()
    """Columns that name a row: never features, but kept beside predictions."""
    never: tuple[str, ...] = ()
    """Columns that give the label away, and must never be features."""

    @property
    def feature_names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def classes(self) -> list[str]:
        return list(self.label.classes)
