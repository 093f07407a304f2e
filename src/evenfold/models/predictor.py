"""The fitted model: all that lies between checked columns and an answer."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from joblib import cpu_count

from ..data.cells import check_columns
from ..data.contract import Contract
from ..data.formulas import UNKNOWN, kinds_in
from ..data.rules import inconsistencies, rule_floors, rule_truths
from ..errors import DataError
from .assessment import Assessment
from .calibration import Calibration
from .combining import Combiner
from .decision import DecisionRule
from .domain import Domain
from .encoding import Columns, Encoder
from .explain import check_request, explain_row
from .member import Member
from .profile import Profile
from .traces import answer_traces

ROWS_IN_A_PIECE = 5000
CELLS_AT_ONCE = 2_000_000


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
    domain: Domain | None = None
    """None in an estimator that 0.2.0 pickled, which answers every row."""

    @property
    def guarded(self) -> bool:
        return self.domain is not None

    @cached_property
    def _required(self) -> np.ndarray:
        return np.array([feature.required for feature in self.contract.features])

    def risks(self, inputs: np.ndarray) -> np.ndarray:
        """Class probabilities at the training prevalence, for inputs from `encoder.encode`. No safeguard applies."""
        return self.ensemble.risks(self.encoder.extend(inputs))

    def assess(self, columns: Columns) -> Assessment:
        """Of checked columns. Every route to a class goes through here, the outer folds too."""
        inputs, domain = self.encoder.encode(columns), self.domain
        unknown = self._unknown(domain, inputs, columns) if domain else np.zeros(inputs.shape, bool)
        if domain and (has_gaps := unknown.any()):
            inputs = np.where(unknown, domain.typical, inputs)
        risks, truths = self.risks(inputs), rule_truths(self.contract, columns)
        decisions, likely = self.rule(risks), risks >= self.thresholds
        # Nobody would accept that the flagged class, or the most probable one, has been ruled out.
        likely[np.arange(len(risks)), [decisions, risks.argmax(axis=1)]] = True
        return Assessment(
            contract=self.contract,
            inputs=inputs,
            risks=risks,
            decisions=decisions,
            likely=likely,
            fired=truths == 1,
            needed=self._needed(domain, inputs, unknown, decisions, truths) if domain and has_gaps else unknown,
            far=domain.far_values(inputs) if domain else unknown,
            unlike=domain.far_rows(inputs, decisions) if domain else np.zeros(len(inputs), bool),
            inconsistent=inconsistencies(self.contract, columns),
        )

    def _unknown(self, domain: Domain, inputs: np.ndarray, columns: Columns) -> np.ndarray:
        """The gaps that training did not know. A rare level shares its code with the unseen ones, but is no gap."""
        unknown = domain.gaps.unknown(inputs) | (self._required & np.isnan(inputs))
        for name in self.encoder.codes if unknown.any() else ():
            gaps = unknown[:, self.encoder.inputs.index(name)]
            gaps[gaps] = [not self.profile.has_seen(name, level) for level in columns[name][gaps]]
        return unknown

    def _needed(
        self, domain: Domain, inputs: np.ndarray, unknown: np.ndarray, decisions: np.ndarray, truths: np.ndarray
    ) -> np.ndarray:
        """The unknown gaps that could change a row's class, through the model or through a rule."""
        required, unknown = unknown & self._required, unknown & np.logical_not(domain.excused)
        needed, gappy = required.copy(), np.flatnonzero(unknown.any(axis=1) & ~required.any(axis=1))
        for rows in np.array_split(gappy, 1 + len(gappy) * domain.imputations.size // CELLS_AT_ONCE):
            if len(rows):
                completed = np.where(unknown[rows], domain.imputations[:, None], inputs[rows])
                others = self.rule(self.risks(completed.reshape(-1, inputs.shape[1]))).reshape(-1, len(rows))
                needed[rows] = unknown[rows] & (others != decisions[rows]).any(axis=0)[:, None]
        for rule, floor, truth in zip(self.contract.rules, rule_floors(self.contract), truths, strict=True):
            could_raise = (truth == UNKNOWN) & (decisions < floor)
            needed |= unknown & could_raise[:, None] & np.isin(self.encoder.inputs, list(kinds_in(rule.when)))
        return needed

    def answer(self, cells: Mapping[str, Any], explain: str | None = None) -> dict[str, list[Any]]:
        """Check raw cells by column, and answer by column in plain Python values. One bad cell refuses all.

        Stored models are called through this method, so its arguments and result are part of their format.
        """
        if self.contract.measures:
            return answer_traces(self._answer_cells, self.contract, cells, explain)
        return self._answer_cells(cells, explain)

    def _answer_cells(self, cells: Mapping[str, Any], explain: str | None) -> dict[str, list[Any]]:
        columns, classes = check_columns(self.contract, cells).or_refuse(), self.contract.classes
        if not (rows := len(columns[self.encoder.inputs[0]])):
            raise DataError("There are no rows to score.")
        if explain:
            check_request(explain, rows)
        found = self.assess(columns)
        names = [*classes, None]  # NOT_ASSESSED indexes the last
        risks = found.risks if found.grounded.all() else np.where(found.grounded[:, None], found.risks, np.array(None))
        answer: dict[str, list[Any]] = {"prediction": [names[label] for label in found.predictions.tolist()]}
        if self.guarded:
            answer["status"] = found.statuses
        answer |= {f"probability_{name}": risk for name, risk in zip(classes, risks.T.tolist(), strict=True)}
        answer["plausible"] = [list(compress(classes, row)) for row in found.plausible.tolist()]
        answer["warnings"] = found.warnings(self.profile.oddities(columns))
        if explain:
            answer["explanation"] = [self._explanation(found, row, explain) for row in range(rows)]
        return answer

    def _explanation(self, found: Assessment, row: int, method: str) -> dict[str, Any] | None:
        if not found.grounded[row]:
            return None
        label = found.predictions[row]
        base, contributions = explain_row(self.risks, self.profile, found.inputs[row], label, method)
        values = dict(zip(self.encoder.inputs, contributions.tolist(), strict=True))
        return {"method": method, "class": self.contract.classes[label], "base": float(base), "contributions": values}
