"""The fitted model: all that lies between checked columns and an answer."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from joblib import cpu_count

from ..data.cells import check_columns
from ..data.contract import Contract
from ..errors import DataError
from .calibration import Calibration
from .combining import Combiner
from .decision import DecisionRule
from .encoding import Encoder
from .explain import check_request, explain_row
from .member import Member
from .profile import Profile

ROWS_IN_A_PIECE = 5000


@dataclass(frozen=True)
class Ensemble:
    """One member or more, each calibrated, then joined and calibrated again."""

    members: list[tuple[Member, Calibration]]
    combiner: Combiner
    calibration: Calibration
    prior: np.ndarray

    def risks(self, X: np.ndarray) -> np.ndarray:
        if len(X) < 2 * ROWS_IN_A_PIECE:
            return self._risks(X)
        # The libraries release the GIL. The pieces do not depend on the cores, so neither does any digit.
        with ThreadPoolExecutor(cpu_count()) as pool:
            return np.concatenate(list(pool.map(self._risks, np.array_split(X, len(X) // ROWS_IN_A_PIECE))))

    def _risks(self, X: np.ndarray) -> np.ndarray:
        opinions = np.array([calibrate(member.log_odds(X)) for member, calibrate in self.members])
        return at_prevalence(self.calibration(self.combiner(opinions)), self.prior)


def at_prevalence(balanced: np.ndarray, prior: np.ndarray) -> np.ndarray:
    return balanced * prior / (balanced @ prior)[:, None]


@dataclass(frozen=True)
class Predictor:
    contract: Contract
    encoder: Encoder
    ensemble: Ensemble
    rule: DecisionRule
    thresholds: np.ndarray
    """The least risk at which each class is plausible."""
    coverage: float
    profile: Profile

    def risks(self, inputs: np.ndarray) -> np.ndarray:
        """Class probabilities at the training prevalence, for inputs from `encoder.encode`."""
        return self.ensemble.risks(self.encoder.extend(inputs))

    def decide(self, risks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The predicted class of each row, and a mask of its plausible ones."""
        predictions, plausible = self.rule(risks), risks >= self.thresholds
        # Nobody would accept that the flagged class, or the most probable one, has been ruled out.
        plausible[np.arange(len(risks)), [predictions, risks.argmax(axis=1)]] = True
        return predictions, plausible

    def answer(self, cells: Mapping[str, Any], explain: str | None = None) -> dict[str, list[Any]]:
        """Check raw cells by column, and answer by column in plain Python values. One bad cell refuses all.

        Stored models are called through this method, so its arguments and result are part of their format.
        """
        columns = check_columns(self.contract, cells).or_refuse()
        inputs, classes = self.encoder.encode(columns), self.contract.classes
        if not len(inputs):
            raise DataError("There are no rows to score.")
        risks = self.risks(inputs)
        predictions, plausible = self.decide(risks)
        warnings = self.profile.warnings(columns)
        answer: dict[str, list[Any]] = {"prediction": [classes[label] for label in predictions.tolist()]}
        answer |= {f"probability_{name}": risk for name, risk in zip(classes, risks.T.tolist(), strict=True)}
        answer["plausible"] = [list(compress(classes, row)) for row in plausible.tolist()]
        answer["warnings"] = [warnings.get(row, []) for row in range(len(inputs))]
        if explain:
            check_request(explain, len(inputs))
            answer["explanation"] = [
                self._explanation(*each, explain) for each in zip(inputs, predictions, strict=True)
            ]
        return answer

    def _explanation(self, row: np.ndarray, label: int, method: str) -> dict[str, Any]:
        base, contributions = explain_row(self.risks, self.profile, row, label, method)
        values = dict(zip(self.encoder.inputs, contributions.tolist(), strict=True))
        return {
            "method": method,
            "class": self.contract.classes[label],
            "base": float(base),
            "contributions": values,
        }
