"""What `mlflow models serve` and `mlflow.pyfunc.load_model` call. A copy travels inside each model."""

import sys
from io import StringIO
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException

from ..errors import DataError
from .storage import Versioned

SERVER = "mlflow.pyfunc.scoring_server"


class Served:
    def __init__(self, folder: Path) -> None:
        self.model = Versioned(folder)

    def predict(self, rows: pd.DataFrame, params: dict[str, Any] | None = None) -> pd.DataFrame:
        # One conversion for the whole frame: taking its columns one by one costs more than the model does.
        cells = dict(zip(rows.columns, rows.to_numpy().T, strict=True))
        try:
            answer = self.model.answer(cells, (params or {}).get("explain") or None)
        except DataError as error:
            # The only kind of error whose message the server passes on, with a 400.
            raise MlflowException.invalid_parameter_value(str(error)) from None
        return pd.DataFrame(answer, index=rows.index)


def _keep_categories_in_csv(server: Any) -> None:
    """MLflow's server would read the category "None" as a gap, and offers no setting for that."""
    parse = server.parse_csv_input

    def parse_keeping_text(csv_input: StringIO, schema: Any) -> pd.DataFrame:
        rows = parse(csv_input, schema)
        if texts := [column.name for column in schema if column.type.name == "string" and column.name in rows]:
            csv_input.seek(0)
            rows[texts] = pd.read_csv(csv_input, dtype=str, keep_default_na=False, na_values="")[texts]
        return rows

    server.parse_csv_input = parse_keeping_text


def _load_pyfunc(folder: str) -> Served:
    if f"{SERVER}.app" in sys.modules:  # only in a process that serves nothing but this model
        _keep_categories_in_csv(sys.modules[SERVER])
    return Served(Path(folder))
