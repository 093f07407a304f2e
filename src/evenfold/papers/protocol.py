"""A study's protocol, as its file under `pipelines/papers/` declares it, and the cells that follow from it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from ..config import Count, Imbalance, PreparationSettings, SplitSettings
from ..errors import SettingsError
from ..models.families import family_named
from ..schema import Strict
from ..template import TEMPLATE

PROTOCOLS = TEMPLATE / "pipelines" / "papers"
DEFAULT = "evenfold"
"""In the place of a family: Evenfold's whole procedure, with its default settings."""

Protocol = Literal["reproduced", "honest"]
Metric = Literal["accuracy", "balanced_accuracy", "f1_macro"]
Layer = dict[str, Any]
"""Some keys of a `Setup`. A cell stacks the study's layer, the table's, the model's and the column's."""


class Method(Strict):
    """All that decides one fit, besides its rows and seed."""

    family: str
    params: dict[str, Any] = {}
    grid: dict[str, tuple[Any, ...]] = {}
    trials: Count | None = None
    """How many points of the grid are tried; all of them if None."""
    imbalance: Imbalance = "none"
    rows_per_class: Count | None = None
    preparation: PreparationSettings = PreparationSettings(scaling="none")
    keep_features: Count | None = None


class Setup(Method):
    family: str = ""
    members: tuple[Method, ...] = ()
    ensemble: Literal["soft", "weighted", "stacking"] | None = None
    drop: tuple[str, ...] = ()
    split: SplitSettings = SplitSettings()
    seeds: tuple[int, ...] = Field(min_length=1)
    """A number in the file stands for that many, from 0."""
    most_splits: Count | None = None
    """Samples a costly scheme: only this many of each seed's splits are run."""
    before_split: tuple[Literal["scaling", "resampling"], ...] = ()
    pattern_columns: bool = False
    scored: Literal["test", "validation", "training"] = "test"

    @field_validator("seeds", mode="before")
    @classmethod
    def _counted(cls, seeds: Any) -> Any:
        return range(seeds) if isinstance(seeds, int) else seeds

    @property
    def methods(self) -> tuple[Method, ...]:
        return self.members or (Method(**{key: getattr(self, key) for key in Method.model_fields}),)

    @property
    def missing_libraries(self) -> set[str]:
        families = [family_named(method.family) for method in self.methods if method.family != DEFAULT]
        return {family.extra for family in families if family.extra and not find_spec(family.extra)}

    def without_leaks(self) -> Self:
        return self.model_copy(update={"before_split": (), "pattern_columns": False})


class StudyTable(Strict):
    title: str
    note: str = ""
    common: Layer = {}
    models: tuple[str, ...] = ()
    """All of the study's, if empty."""
    columns: dict[str, Layer]
    metrics: tuple[Metric, ...] = ("accuracy",)
    protocols: tuple[Protocol, ...] = ("reproduced", "honest")
    published: dict[str, tuple[float | None, ...]] = {}
    """For each model, its figures in percent: by column, and within a column by metric."""
    spread: bool = False
    """Also show the lowest and the highest figure of any one seed."""
    paired: Literal["models", "columns"] | None = None
    """Test the first model or column against each of the others."""

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        for model, figures in self.published.items():
            if len(figures) != len(self.columns) * len(self.metrics):
                raise ValueError(f"published.{model} needs one figure, or null, for each column and metric")
        return self


@dataclass(frozen=True)
class Cell:
    table: str
    model: str
    column: str
    protocol: Protocol
    setup: Setup
    published: dict[Metric, float]


class Paper(Strict):
    title: str
    assumed: tuple[str, ...] = ()
    common: Layer = {}
    models: dict[str, Layer]
    slow: tuple[str, ...] = ()
    """Models for which a column's `if_slow` layer applies."""
    tables: tuple[StudyTable, ...] = Field(min_length=1)

    def cells(self) -> Iterator[Cell]:
        for table in self.tables:
            for model in table.models or self.models:
                figures = iter(table.published.get(model, ()))
                for column in table.columns:
                    setup = self._setup(table, model, column)
                    published = {metric: got for metric in table.metrics if (got := next(figures, None)) is not None}
                    for protocol in table.protocols:
                        own = setup.without_leaks() if protocol == "honest" else setup
                        yield Cell(table.title, model, column, protocol, own, published)

    def _setup(self, table: StudyTable, model: str, column: str) -> Setup:
        def stacked(name: str) -> Layer:
            own = dict(table.columns[column])
            if_slow = own.pop("if_slow", {})
            base = {"preparation": {"scaling": "none"}}
            return _merge(
                base, self.common, table.common, self.models[name], own, if_slow if model in self.slow else {}
            )

        layer = stacked(model)
        members = [stacked(name) for name in layer.get("members", ())]
        layer["members"] = [{key: one[key] for key in one.keys() & Method.model_fields} for one in members]
        return Setup.parse(layer, f"{self.title}, {model}, {column}")


def _merge(*layers: Mapping[str, Any]) -> Layer:
    merged: Layer = {}
    for layer in layers:
        for key, value in layer.items():
            merged[key] = _merge(merged.get(key, {}), value) if isinstance(value, Mapping) else value
    return merged


def load_papers(study: str | None) -> dict[str, Paper]:
    """One study by its name in any case, or all."""
    paths = {path.stem: path for path in sorted(PROTOCOLS.glob("*.yaml")) if path.stem != "dvc"}
    chosen = [name for name in paths if study is None or name.lower() == study.lower()]
    if not chosen:
        raise SettingsError(f"There is no study '{study}'. Name one of {', '.join(paths)}, or none to run them all.")
    return {name: Paper.from_yaml(paths[name]) for name in chosen}
