"""The data contract: what a table's columns are called, mean and may hold."""

import re
from collections import Counter
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ..schema import Strict
from . import contract_yaml
from .dates import DateOrder
from .formulas import kinds_in, names_in
from .units import SECONDS, plain_unit


class Feature(Strict):
    name: str = Field(min_length=1)
    kind: Literal["number", "category"] = "number"
    title: str | None = None
    unit: str | None = None
    section: str | None = None
    aliases: tuple[str, ...] = ()
    possible: tuple[float, float] | None = None
    """A value outside these bounds is refused."""
    whole: bool = False
    """Whether only whole numbers exist. A row with another is not assessed."""
    required: bool = False
    """Whether a row without it is never assessed, however many training rows lacked it."""
    measured: bool = False
    """Whether it is taken from the row's trace, and not from a column."""
    decimals: int | None = Field(default=None, ge=0, le=12)
    """Values are rounded half up to this precision, whichever file or request they came from."""
    missing: tuple[str, ...] = ()
    """What stands for a missing number here, such as -999, beside the usual marks."""
    limits: bool = False
    """Whether a laboratory's "<2", "15 or more" or "6.1 H" is read as that number."""
    remarks: bool = False
    """Whether text that is no number, such as a typed remark, counts as missing."""
    between: tuple[str, str] | None = None
    """Two columns of dates. Where a file lacks this feature, it is the time from the first to the second."""
    count_over: str | None = None
    """For a rate below 1: a formula over a file's columns, by which counts in its place are divided."""

    def is_missing(self, text: str) -> bool:
        return any(text.strip().casefold() == mark.casefold() for mark in self.missing)

    @property
    def is_fraction(self) -> bool:
        """Whether 45% means 0.45 here."""
        if self.unit:
            return plain_unit(self.unit) in ("fraction", "proportion")
        return self.possible is not None and self.possible[1] == 1

    @property
    def missing_numbers(self) -> list[float]:
        return [float(mark) for mark in self.missing if re.fullmatch(r"[+-]?(\d*\.?\d+|inf)", mark)]

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        for key in ("possible", "whole", "decimals", "missing", "limits", "remarks", "between", "count_over"):
            if self.kind == "category" and getattr(self, key) != Feature.model_fields[key].default:
                raise ValueError(f"{self.name} is a category, and {key} is for numbers")
        if self.between and plain_unit(self.unit) not in SECONDS:
            raise ValueError(f"{self.name} is the time between dates, so it needs a unit such as hours, days or years")
        if self.possible and self.possible[0] > self.possible[1]:
            raise ValueError(f"the possible range of {self.name} must run from low to high")
        if self.count_over:
            names_in(self.count_over)
            if not self.possible or self.possible[1] >= 1:
                raise ValueError(f"{self.name} needs a possible range below 1, to tell rates from counts")
        return self


class Label(Strict):
    column: str
    aliases: tuple[str, ...] = ()
    classes: dict[str, tuple[str, ...]]
    """Each class with its other spellings, from the least urgent to the most."""
    ordered: bool = True
    """False while nobody has said which class is urgent. Then none is shown as urgent or as safe."""
    meanings: dict[str, str] = Field(default_factory=dict)
    """What each class means, in a sentence for clinicians."""
    leave_out: tuple[str, ...] = ()
    """Labels whose rows are not trained on, such as a class with too few rows."""

    @model_validator(mode="before")
    @classmethod
    def _without_left_out(cls, given: Any) -> Any:
        """A class that is left out may stay under `classes`, and its other spellings go with it."""
        match given:
            case {"classes": dict(classes), "leave_out": list(names) | tuple(names)}:
                left_out = list(map(str, names))
                gone = {name: others for name, others in classes.items() if str(name) in left_out}
                spellings = [s for others in gone.values() if isinstance(others, list | tuple) for s in others]
                kept = {name: others for name, others in classes.items() if name not in gone}
                return given | {"classes": kept, "leave_out": [*names, *spellings]}
        return given

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if len(self.classes) < 2:
            raise ValueError("at least two classes are needed")
        if unknown := self.meanings.keys() - {*self.classes, *self.leave_out}:
            raise ValueError(f"meanings: {min(unknown)!r} is not a class")
        spellings = [s for name, others in self.classes.items() for s in {name, *others}]
        _once([*spellings, *set(self.leave_out)], "means two classes")
        return self


class Group(Strict):
    column: str
    noun: str = "group"
    """What reports call one group, such as "patient"."""
    patterns: tuple[str, ...] = ()
    """Regular expressions for `column`. The first that matches captures the group, put in lower case."""
    aliases: tuple[str, ...] = ()
    """Columns that hold the group itself. They go before `column`, and no pattern applies to them."""

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        for pattern in self.patterns:
            try:
                captures = re.compile(pattern).groups
            except re.error as error:
                raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
            if captures != 1:
                raise ValueError(f"{pattern!r} must have one pair of capturing brackets")
        return self


class _Column(Strict):
    """A column with a role, which a contract may give by its name alone."""

    column: str
    aliases: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"column": given} if isinstance(given, str) else given


class Time(_Column):
    order: DateOrder | None = None
    """Settles whether 3/4/2021 is in April or March, where a file does not show it."""


class Site(_Column):
    pass


class Rule(Strict):
    """What is known to be urgent, whatever the model says."""

    when: str
    at_least: str
    """The least urgent class that a row may get while the condition holds."""
    reason: str = Field(min_length=1)


class Contract(Strict):
    format: Literal[1] = 1
    title: str = ""
    description: str = ""
    credit: str = ""
    label: Label
    group: Group | None = None
    time: Time | None = None
    """When a row was recorded. Like `site`, it is no feature unless it is also listed as one."""
    site: Site | None = None
    features: tuple[Feature, ...] = Field(min_length=1)
    derived: dict[str, str] = Field(default_factory=dict)
    """Name and formula of each feature that the model computes for itself."""
    rules: tuple[Rule, ...] = ()
    consistent: tuple[str, ...] = ()
    """Conditions that every real row meets. A row that fails one is not assessed."""
    ids: tuple[str, ...] = ()
    """Columns that name a row: never features, but kept beside predictions."""
    never: tuple[str, ...] = ()
    """Columns that give the label away, and must never be features."""
    decimal_mark: Literal[".", ","] | None = None
    """Settles whether 1,234 is near one or above a thousand, where a file does not show it."""
    date_order: DateOrder | None = None
    """Settles whether 3/4/2021 is in April or March, in the columns of `between` and `time`."""
    trace_minutes: float = Field(default=30, gt=0, le=1440)
    """How much of a trace is measured, where a row or request gives no start."""

    @property
    def measures(self) -> list[str]:
        return [feature.name for feature in self.features if feature.measured]

    @property
    def feature_names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def ruled_features(self) -> set[str]:
        return {name for rule in self.rules for name in kinds_in(rule.when)}

    @property
    def classes(self) -> list[str]:
        return list(self.label.classes)

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        _once([*self.feature_names, *self.derived], "names two features")
        spellings = [name for feature in self.features for name in {feature.name, *feature.aliases}]
        _once(spellings, "names two features")
        roles = {
            "the label": {self.label.column, *self.label.aliases},
            "the group": {self.group.column, *self.group.aliases} if self.group else set(),
            "under ids": set(self.ids),
            "under never": set(self.never),
        }
        for role, names in roles.items():
            if both := names.intersection(spellings):
                raise ValueError(f"{min(both)!r} is a feature and also {role}; keep one of the two")
        if roles["the label"] & roles["the group"]:
            raise ValueError("the label cannot also be the group")
        for role, column in (("time", self.time), ("site", self.site)):
            if column and column.column in roles["the label"]:
                raise ValueError(f"the label cannot also be the {role}")
        numbers = {feature.name for feature in self.features if feature.kind == "number"}
        for name, formula in self.derived.items():
            used = names_in(formula)
            if unknown := [column for column in used if column not in numbers]:
                raise ValueError(f"derived.{name}: {unknown[0]!r} is not a feature of the kind number")
        return self

    @model_validator(mode="after")
    def _conditions_fit(self) -> Self:
        if self.rules and not self.label.ordered:
            raise ValueError("rules need the classes in order of urgency: order them, and remove label.ordered")
        for rule in self.rules:
            if rule.at_least not in self.classes[1:]:
                raise ValueError(f"rules: at_least must be one of {', '.join(self.classes[1:])}, not {rule.at_least!r}")
        kinds = {feature.name: feature.kind for feature in self.features}
        for condition in (*(rule.when for rule in self.rules), *self.consistent):
            for name, kind in kinds_in(condition).items():
                if kinds.get(name) != kind:
                    raise ValueError(f"in {condition!r}, {name!r} is not a feature of the kind {kind}")
        return self

    @staticmethod
    def _load(content: bytes) -> Any:
        return contract_yaml.load(content)

    def to_yaml(self) -> str:
        """The contract as a person would write it: one line for each plain feature, and no defaults."""
        content = self.model_dump(mode="json", exclude_defaults=True)
        content |= {role: content[role]["column"] for role in ("time", "site") if len(content.get(role, ())) == 1}
        return contract_yaml.dump(content)


def _once(names: list[str], fault: str) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"{twice[0]!r} {fault}")
