"""The settings in `params.yaml`. Each section belongs to the stage of the same name."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from .errors import SettingsError
from .schema import Strict

PARAMS_FILE = "params.yaml"
EXAMPLE_SOURCE = "example:ctg"
TRACE_EXAMPLES = ("example:readings", "example:acidosis")
LOG_SOURCE = "log:labelled"

Share = Annotated[float, Field(gt=0, lt=1)]
ClassName = Annotated[str, BeforeValidator(lambda name: str(name).lower() if isinstance(name, bool) else name)]
Floors = dict[ClassName, Annotated[float, Field(ge=0, le=1)]]
Count = Annotated[int, Field(ge=1, strict=True)]
Imbalance = Literal["none", "weights", "smote", "oversample", "undersample"]
Preset = Literal["quick", "default", "thorough"]
Metric = Literal["balanced_accuracy", "roc_auc", "average_precision", "log_loss"]
RandomScheme = Literal["stratified", "kfold", "repeated", "holdout", "monte_carlo", "leave_one_out", "leave_p_out"]
ShiftScheme = Literal["forward", "by_site"]


class DataSettings(Strict):
    source: str | Annotated[tuple[str, ...], Field(min_length=1)] = EXAMPLE_SOURCE
    contract: str = "ctg"
    sheet: str | None = None
    encoding: str | None = None
    test_source: str | None = None
    traces: str | None = None
    trace_rate: float | None = Field(default=None, gt=0)

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.source,) if isinstance(self.source, str) else self.source


class SplitSettings(Strict):
    scheme: Literal[RandomScheme, ShiftScheme] = "stratified"
    outer_folds: int = Field(default=5, ge=2, le=100)
    inner_folds: int = Field(default=3, ge=2, le=20)
    repeats: int = Field(default=2, ge=1, le=50)
    test_share: Share = 0.2
    leave_out: Count = 10
    sampled_splits: int = Field(default=10, ge=1, le=5000)
    holdout: float = Field(default=0, ge=0, le=0.5)
    independent_rows: bool = False
    shift_estimates: bool = True


class PreparationSettings(Strict):
    scaling: Literal["auto", "none", "standard", "minmax"] = "auto"
    polynomial: bool = False
    drop_correlated: Share | None = None
    selection: Literal["none", "anova", "rfe"] = "none"


class TuneSettings(Strict):
    metric: Metric = "balanced_accuracy"
    preset: Preset = "default"
    trials: Count | None = None
    time_limit: float | None = Field(default=None, gt=0)
    sampler: Literal["tpe", "random", "grid"] = "tpe"
    families: tuple[str, ...] = Field(
        default=("lightgbm", "xgboost", "catboost", "extra_trees", "kernel_ridge", "logistic_regression"), min_length=1
    )
    space: dict[str, dict[str, Annotated[tuple[Any, ...], Field(min_length=1)]]] = {}
    imbalance: tuple[Imbalance, ...] = Field(
        default=("none", "weights", "smote", "oversample", "undersample"), min_length=1
    )
    preparation: PreparationSettings = PreparationSettings()
    ensemble: Literal["blend", "greedy", "soft", "hard", "weighted", "stacking", "none"] = "blend"
    winner: Literal["best", "ensemble"] = "best"
    coverage: Share = 0.9
    costs: dict[ClassName, dict[ClassName, Annotated[float, Field(ge=0)]]] = {}
    recall_floor: Floors = Field(default={}, max_length=1)
    workers: Count | None = None
    scheduler: str | None = None

    @field_validator("families", "imbalance")
    @classmethod
    def _each_once(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(names))

    @model_validator(mode="after")
    def _has_a_winner(self) -> Self:
        if self.winner == "ensemble" and self.ensemble == "none":
            raise ValueError("winner cannot be ensemble while ensemble is none")
        return self

    def class_names(self) -> dict[str, list[str]]:
        """The classes that each key speaks of."""
        predicted = [name for row in self.costs.values() for name in row]
        return {"tune.costs": [*self.costs, *predicted], "tune.recall_floor": list(self.recall_floor)}


class EvaluateSettings(Strict):
    bootstrap: int = Field(default=1000, ge=100, le=100_000)
    subgroups: tuple[str, ...] = ()
    compare: tuple[str, ...] = ()


class RegisterSettings(Strict):
    name: str = Field(default="fetal-health", pattern=r"^[\w][\w.-]*$", max_length=200)
    recall_floor: Floors = {}


class LogSettings(Strict):
    retention_days: Count | None = 730


class Settings(Strict):
    format: Literal[1] = 1
    seed: int = Field(default=0, ge=0, lt=2**31)
    data: DataSettings = DataSettings()
    split: SplitSettings = SplitSettings()
    tune: TuneSettings = TuneSettings()
    evaluate: EvaluateSettings = EvaluateSettings()
    # `register` itself is taken by a method that pydantic's models inherit.
    registry: RegisterSettings = Field(default=RegisterSettings(), alias="register")
    log: LogSettings = LogSettings()


def load_settings(root: Path) -> Settings:
    if not (root / PARAMS_FILE).is_file():
        above = next((folder for folder in root.parents if (folder / PARAMS_FILE).is_file()), None)
        advice = f"Go up to {above}." if above else "Go to a project's folder, or make one with `evenfold init DIR`."
        raise SettingsError(f"There is no {PARAMS_FILE} in {root}. {advice}")
    return Settings.from_yaml(root / PARAMS_FILE)


def require_classes(named: dict[str, list[str]], classes: list[str]) -> None:
    for key, names in named.items():
        for name in names:
            if name not in classes:
                raise SettingsError(f"{key}: '{name}' is not a class; the classes are {', '.join(classes)}")
