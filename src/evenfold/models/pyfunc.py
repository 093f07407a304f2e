"""What `mlflow models serve`, `mlflow.pyfunc.load_model` and `spark_udf` call. A copy travels inside each model."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import mlflow.pyfunc
import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.models import Model
from mlflow.pyfunc import scoring_server
from mlflow.types import DataType, Schema

from ..errors import DataError
from .storage import Versioned

CASE_ID = "case_id"
"""Optional, and returned as it came. Spark could not call a model whose signature had an optional column."""


class Served:
    def __init__(self, folder: Path) -> None:
        self.model = Versioned(folder)

    def predict(self, rows: Any, params: dict[str, Any] | None = None) -> pd.DataFrame:
        try:
            cells = _by_column(rows)
            answer = self.model.predictor.answer(cells, (params or {}).get("explain") or None)
            count = len(answer["prediction"])
            answer["model_version"] = [self.model.version] * count
            if CASE_ID in cells:
                answer[CASE_ID] = [None if pd.isna(case) is True else case for case in cells[CASE_ID]]
                if len(answer[CASE_ID]) != count:
                    raise DataError(f"{CASE_ID} needs one value for each row.")
        except DataError as error:
            # The only kind of error whose message the server passes on, with a 400.
            raise MlflowException.invalid_parameter_value(str(error)) from None
        # In any other type of column, pandas would turn None into NaN, which is not JSON.
        columns = {name: pd.Series(of, dtype=object) if None in of else of for name, of in answer.items()}
        return pd.DataFrame(columns).set_axis(rows.index if isinstance(rows, pd.DataFrame) else range(count))


def _by_column(rows: Any) -> Mapping[str, Any]:
    """From a frame, a list of records, a dict of columns, or one record."""
    if isinstance(rows, pd.DataFrame):
        return dict(rows.items())
    if isinstance(rows, list) and all(isinstance(row, Mapping) for row in rows):
        return {name: [row.get(name) for row in rows] for name in set[str]().union(*rows)}
    if isinstance(rows, Mapping | pd.Series):
        columns = all(pd.api.types.is_list_like(cells) for _, cells in rows.items())
        return {name: cells if columns else [cells] for name, cells in rows.items()}
    raise DataError("The rows must have named columns.")


def _read_csv(source: Any, schema: Schema) -> pd.DataFrame:
    texts = dict.fromkeys([CASE_ID, *(column.name for column in schema if column.type == DataType.string)], "str")
    rows = pd.read_csv(source, dtype=texts, keep_default_na=False, na_values="")
    if not rows.index.equals(pd.RangeIndex(len(rows))):  # pandas has moved the cells one column to the left
        raise ValueError("the first has more values than the header has names")
    return rows


def _read_json(body: dict[str, Any], _: Schema) -> Any:
    match list(body.items()):
        case [("dataframe_split", {"columns": list(names), "data": list(rows)})]:
            return pd.DataFrame(rows, columns=names, dtype=object)
        case [("dataframe_records" | "instances" | "inputs", rows)]:
            return rows
    raise ValueError("give one of dataframe_records, dataframe_split (with columns and data), instances and inputs")


@cache
def _keep_cells_as_they_are(signature: str) -> None:
    """The one place that replaces private parts of MLflow. Models with other loaders and inputs are not affected.

    MLflow casts cells to the signature's types, and has no setting against that. It refuses integers and booleans,
    reads the category "None" as a gap, and rounds a long code beside a null. Evenfold has its own parser of cells.
    """
    ours = Schema.from_json(signature)
    enforce, spark_types = mlflow.pyfunc._enforce_schema, mlflow.pyfunc._get_spark_primitive_type_to_np_type

    def reader(own: Any, usual: Any) -> Any:
        def read(*given: Any, **named: Any) -> Any:
            source, schema = (*given, *named.values(), None)[:2]
            try:
                return own(source, schema) if schema == ours else usual(*given, **named)
            except ValueError as error:
                raise MlflowException.invalid_parameter_value(f"The rows cannot be read: {error}") from None

        return read

    replaced = {
        "_enforce_schema": lambda rows, schema, flavor=None: (
            rows if flavor == __name__ else enforce(rows, schema, flavor)
        ),
        # "str" is the same type to numpy, but with it pandas keeps a null from becoming the text "None".
        "_get_spark_primitive_type_to_np_type": lambda: {
            kind: "str" if issubclass(dtype, str) else dtype for kind, dtype in spark_types().items()
        },
    }
    vars(mlflow.pyfunc).update(replaced)
    scoring_server.parse_csv_input = reader(_read_csv, scoring_server.parse_csv_input)
    scoring_server.infer_and_parse_data = reader(_read_json, scoring_server.infer_and_parse_data)


def _load_pyfunc(folder: str) -> Served:
    _keep_cells_as_they_are(Model.load(Path(folder).parents[1]).get_input_schema().to_json())
    return Served(Path(folder))
