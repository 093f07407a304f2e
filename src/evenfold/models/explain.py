"""Why a row got its risks. Both methods call the whole served model, so ensembles and derived features count."""

from collections.abc import Callable

import numpy as np

from ..errors import DataError
from .profile import Profile

Risks = Callable[[np.ndarray], np.ndarray]

METHODS = ("shap", "lime")
MOST_ROWS = 1000
EVALUATIONS = 6000


def check_request(method: str, rows: int) -> None:
    if method not in METHODS:
        raise DataError(f"explain must be one of {', '.join(METHODS)}, not {method!r}.")
    if rows > MOST_ROWS:
        raise DataError(f"At most {MOST_ROWS:,} rows can be explained at once, and there are {rows:,}.")


def explain_row(risks: Risks, profile: Profile, row: np.ndarray, label: int, method: str) -> tuple[float, np.ndarray]:
    """A base risk of the class, and how far each of the row's values moved the risk away from it."""
    if method == "lime":
        return _lime(risks, profile, row, label)
    base, contributions = shapley_values(risks, row, profile.reference, profile.reference_weights)
    return base[label], contributions[:, label]


def shapley_values(
    risks: Risks,
    row: np.ndarray,
    reference: np.ndarray,
    weights: np.ndarray,
    evaluations: int = EVALUATIONS,
) -> tuple[np.ndarray, np.ndarray]:
    """SHAP's permutation estimate: the base risks, and contributions (column by class) that add up exactly.

    The shap package computes the same, but takes seconds to import and compile, and one row gets one second.
    """
    width, random = len(row), np.random.default_rng(0)
    pairs = max(1, evaluations // (2 * (width + 1) * len(reference)))
    turns = random.random((len(reference), pairs, width)).argsort(axis=2)
    # Each order is also walked backwards, which makes the estimate exact for interactions of two columns.
    turns = np.concatenate([turns, width - 1 - turns], axis=1)
    switched = turns[:, :, None, :] < np.arange(width + 1)[:, None]
    walks = np.where(switched, row, reference[:, None, None, :])
    along = risks(walks.reshape(-1, width)).reshape(*walks.shape[:3], -1)
    gains = np.take_along_axis(np.diff(along, axis=2), turns[..., None], axis=2).mean(axis=1)
    return weights @ along[:, 0, 0], np.tensordot(weights, gains, axes=1)


def _lime(risks: Risks, profile: Profile, row: np.ndarray, label: int) -> tuple[float, np.ndarray]:
    try:
        from lime.lime_base import LimeBase
    except ImportError:
        raise DataError("LIME is not installed. Run `pip install lime`, or ask for shap.") from None

    # LIME's tabular front end needs the training rows and cannot take gaps, so its core is fed directly:
    # neighbours keep each of the row's values, or take a reference row's.
    random = np.random.default_rng(0)
    kept = random.random((EVALUATIONS // 2, len(row))) < random.random((EVALUATIONS // 2, 1))
    others = random.choice(profile.reference, len(kept), p=profile.reference_weights)
    nearby = risks(np.where(kept, row, others))
    explainer = LimeBase(lambda distance: np.exp(-(distance**2) / (2 * 0.75**2 * len(row))), random_state=0)
    distances = np.sqrt((~kept).sum(axis=1))
    base, weights, *_ = explainer.explain_instance_with_data(
        kept.astype(float), nearby, distances, label, len(row), feature_selection="none"
    )
    return base, np.array([weight for _, weight in sorted(weights)])
