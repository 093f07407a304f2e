"""What is optimised. The search, the gate, the report and the page all ask a `Scorer`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..config import Metric

SMALLEST_RISK = 1e-15
AREAS = ("roc_auc", "average_precision")


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Zero where there is nothing to divide by."""
    return part / np.where(whole > 0, whole, np.inf)


def mean_recall(hits: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """Balanced accuracy, from each class's right rows and all its rows. Classes without rows are left out."""
    return np.mean(ratio(hits, actual), axis=-1, where=actual > 0)


def balanced_accuracy(labels: np.ndarray, hits: np.ndarray, weights: np.ndarray | None = None) -> float:
    """`hits` says of each row whether its prediction was right, or what share of its predictions were."""
    right = np.bincount(labels, hits if weights is None else hits * weights)
    return float(mean_recall(right, np.bincount(labels, weights)))


def ranked_classes(labels: np.ndarray, n_classes: int) -> list[int]:
    """The classes that an area is averaged over: the more urgent of two, or else all that have rows."""
    return [1] if n_classes == 2 else np.unique(labels).tolist()


def _mean_area(name: str) -> Callable[..., float]:
    def area(labels: np.ndarray, _: np.ndarray, risks: np.ndarray, weights: np.ndarray | None) -> float:
        from sklearn import metrics

        of_class, classes = getattr(metrics, name), ranked_classes(labels, risks.shape[1])
        return float(np.mean([of_class(labels == at, risks[:, at], sample_weight=weights) for at in classes]))

    return area


def _log_loss(labels: np.ndarray, _: np.ndarray, risks: np.ndarray, weights: np.ndarray | None) -> float:
    return float(np.average(-np.log(risks[np.arange(len(labels)), labels].clip(SMALLEST_RISK)), weights=weights))


@dataclass(frozen=True)
class Scorer:
    name: Metric
    title: str
    """As it stands inside a sentence."""
    function: Callable[..., float]
    sign: int = 1
    """1 where more is better, and -1 for a loss."""

    def __call__(
        self, labels: np.ndarray, hits: np.ndarray, risks: np.ndarray, weights: np.ndarray | None = None
    ) -> float:
        """Of rows with these class codes, right predictions and risks (row by class)."""
        return self.function(labels, hits, risks, weights)

    @property
    def heading(self) -> str:
        return self.title[0].upper() + self.title[1:]

    def format(self, value: float) -> str:
        return f"{value:.1%}" if self.name == "balanced_accuracy" else f"{value:.3f}"


_ALL = (
    Scorer("balanced_accuracy", "balanced accuracy", lambda y, hits, _, weights: balanced_accuracy(y, hits, weights)),
    Scorer("roc_auc", "ROC area", _mean_area("roc_auc_score")),
    Scorer("average_precision", "average precision", _mean_area("average_precision_score")),
    Scorer("log_loss", "log loss", _log_loss, sign=-1),
)
SCORERS: dict[str, Scorer] = {scorer.name: scorer for scorer in _ALL}
BALANCED_ACCURACY = SCORERS["balanced_accuracy"]
