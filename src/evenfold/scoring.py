"""Scoring a whole table, in pieces, where a bad row costs only itself."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from .models.explain import check_request
from .readers.table import Table
from .tracking.stored_model import StoredModel

ROWS_AT_ONCE = 20_000


def score_table(model: StoredModel, table: Table, explain: str | None = None) -> Iterator[pd.DataFrame]:
    """The model's answer and an `error` for each row, indexed by position. A bad row is not assessed."""
    if explain:
        check_request(explain, len(table.rows))
    errors = pd.Series({row: " ".join(why.values()) for row, why in table.problems.items()}, dtype=object)
    columns = model.fields + (["explanation"] if explain else [])
    for start in range(0, len(table.rows), ROWS_AT_ONCE):
        rows = np.arange(start, min(start + ROWS_AT_ONCE, len(table.rows)))
        good = rows[~np.isin(rows, errors.index)]
        answer = model.ask(dict(table.features.iloc[good].items()), explain) if len(good) else {}
        scored = pd.DataFrame(answer, index=good, columns=columns).reindex(rows)
        if "status" in scored:
            scored["status"] = scored["status"].astype("str").fillna("not_assessed")
        yield scored.assign(error=errors.reindex(rows))


def as_spreadsheet(model: StoredModel, table: Table, scored: pd.DataFrame) -> pd.DataFrame:
    """A piece of `score_table` with one value in each cell, after the rows' numbers and ids."""
    flat = scored.assign(**{name: _joined(scored[name]) for name in ("plausible", "warnings")})
    if "explanation" in flat:
        explanations = flat.pop("explanation").dropna()
        flat["base"] = explanations.map(lambda found: found["base"])
        for name in model.card.contract.feature_names:
            flat[f"contribution_{name}"] = explanations.map(lambda found, name=name: found["contributions"][name])
    flat.insert(0, "file_row", table.rows[scored.index])
    ids = table.extras[table.ids].iloc[scored.index].set_axis(scored.index) if table.ids else flat[[]]
    return pd.concat([ids.rename(columns={name: f"input_{name}" for name in flat}), flat], axis=1)


def _joined(lists: pd.Series) -> pd.Series:
    return lists.map("; ".join, na_action="ignore")
