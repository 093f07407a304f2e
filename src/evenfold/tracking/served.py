"""What `mlflow models serve` and `mlflow.pyfunc.load_model` call. A copy travels inside each model."""

from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException

from ..errors import DataError
from ..models.storage import Versioned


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


def _load_pyfunc(folder: str) -> Served:
    return Served(Path(folder))
