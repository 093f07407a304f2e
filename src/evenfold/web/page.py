"""What the page asks for first: the model's description, and one case with its explanation."""

from typing import Any

from ..data.cells import check_columns
from ..errors import DataError
from ..evaluation.headline import Stated, stated_scores
from ..monitoring.log import case_id_of
from ..tracking.stored_model import StoredModel
from .limits import MOST_BYTES, MOST_ROWS
from .protocol import load_json
from .replies import CASE_ID, Cases, Reply, page_reply, records_of
from .wording import for_clinicians

SHOWN = {"contract", "demo", "rows", "groups", "prior", "rule", "coverage", "usual", "levels", "examples"}


def describe(model: StoredModel, server: dict[str, Any]) -> Reply:
    card = model.card
    subject = card.contract.group.noun if card.contract.group else "group"
    facts = {
        "classes": card.contract.classes,  # as a list, since JavaScript reorders keys that look like numbers
        "guarded": model.guarded,
        "scores": [_score(stated, subject) for stated in stated_scores(card.metrics)],
        "limits": {"bytes": MOST_BYTES, "rows": MOST_ROWS},
        "server": server,
    }
    return page_reply(model, card.model_dump(mode="json", include=SHOWN) | facts)


def _score(stated: Stated, subject: str) -> dict[str, Any]:
    return {
        "metric": stated.scorer.name,
        "title": stated.scorer.title,
        "where": stated.where.replace("rows", "cases").replace("group", subject),
        "value": stated.value,
        "low": stated.low,
        "high": stated.high,
        "recall": stated.metrics.get("recall", {}),
    }


def assess(model: StoredModel, body: bytes, record: bool) -> Reply:
    """The answer for the form's values, or else what is wrong with each of them."""
    values = load_values(body)
    cells = {name: [values.get(name)] for name in model.card.contract.feature_names}
    checked = check_columns(model.card.contract, cells)
    if problems := checked.problems:
        return page_reply(model, {"problems": {name: for_clinicians(why) for name, why in problems[0].items()}})
    # As values, since an earlier release's model reads fewer spellings of a number.
    case_id, answer = case_id_of(values.get(CASE_ID)), model.ask(checked.columns, "shap")
    content = {"answer": records_of(answer)[0], "values": {name: of.item() for name, of in checked.columns.items()}}
    return page_reply(model, content, Cases(cells, answer, [case_id]) if record else None)


def load_values(body: bytes) -> dict[str, Any]:
    values = load_json(body)
    if not isinstance(values, dict) or not {str, int, float, type(None)}.issuperset(map(type, values.values())):
        raise DataError("The body must be a JSON object from column names to single values.")
    return values
