"""The one order of every list of cases."""

from ..data.contract import Contract

UNKNOWN = 0.5


def attention(contract: Contract, prediction: str | None) -> float:
    """Higher comes first. A case without a class stands below those that are flagged, and above those reassured."""
    if prediction is None:
        return UNKNOWN
    return contract.classes.index(prediction) if contract.label.ordered else 0
