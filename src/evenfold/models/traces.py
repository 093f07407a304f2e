"""How a model that was trained on traces answers raw samples."""

from collections.abc import Callable, Mapping
from typing import Any

from ..data.contract import Contract
from ..errors import DataError

Answer = dict[str, list[Any]]
TOO_LITTLE_SIGNAL = (
    "Too little heart rate signal: an assessment needs ten minutes of it in the last hour, and some of it recent"
)


def answer_traces(
    answer: Callable[[Mapping[str, Any], str | None], Answer],
    contract: Contract,
    cells: Mapping[str, Any],
    explain: str | None,
) -> Answer:
    """Records with samples are measured first, and their answers gain `measures`. Others must hold the measures."""
    # SciPy's signal tools are slow to import, so only trace models do, when their examples are tried at loading.
    from ..traces.records import measure_records

    if "fhr" not in cells and not any(name in cells for name in contract.measures):
        raise DataError("This model reads traces. Each record needs fhr, a list of heart rates, and rate, in Hz.")
    measured = measure_records(contract, cells) if "fhr" in cells else []
    if measured:
        cells = {**cells, **{name: [row[name] for row in measured] for name in contract.measures}}
    result = answer(cells, explain)
    # Without a baseline most measures are missing too, and one plain sentence says more than a list of them.
    for warnings in result["warnings"]:
        if any(warning.startswith("baseline: missing") for warning in warnings):
            warnings[:] = [*(warning for warning in warnings if warning.startswith("Rule: ")), TOO_LITTLE_SIGNAL]
    return result | ({"measures": measured} if measured else {})
