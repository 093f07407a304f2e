"""What a stored model says about itself, in plain JSON that every later release can read."""

from typing import Any, Literal, Self

import numpy as np

from ..data.contract import Contract
from ..models.predictor import Predictor
from ..schema import Strict

USUAL_PERCENTILES = [5, 95]


class Card(Strict):
    format: Literal[1] = 1
    package: str
    """The name under which the model's own copy of the code is imported."""
    contract: Contract
    demo: bool
    metrics: dict[str, Any]
    rows: int
    groups: int
    prior: dict[str, float]
    rule: Literal["balanced", "costs", "recall_floor"]
    coverage: float
    usual: dict[str, tuple[float, float]]
    """The 5th and 95th percentile of each numeric column that had values."""
    levels: dict[str, list[str]]
    """The common levels of each category, commonest first."""
    examples: dict[str, dict[str, Any]]
    """A made-up row for each class."""
    baseline: dict[str, Any]
    """What new rows are compared with. See `monitoring.baseline`."""

    @classmethod
    def of(cls, predictor: Predictor, **facts: Any) -> Self:
        quantiles, classes = predictor.profile.quantiles, predictor.contract.classes
        return cls(
            contract=predictor.contract,
            prior=dict(zip(classes, predictor.ensemble.prior.tolist(), strict=True)),
            rule=predictor.rule.kind,
            coverage=predictor.coverage,
            usual={name: tuple(q[USUAL_PERCENTILES]) for name, q in quantiles.items() if not np.isnan(q[0])},
            levels={name: [level for level in codes if level] for name, codes in predictor.encoder.codes.items()},
            examples=predictor.profile.examples,
            **facts,
        )
