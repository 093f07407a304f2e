"""Refusing a column that the file gives in another unit than the contract's."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.contract import Feature
from ...data.units import is_unit, plain_unit
from ...errors import DataError
from ..raw_table import RawTable
from .names import bracketed, tidy

_FEWEST_FRACTIONS = 3


def check_unit(raw: RawTable, j: int, feature: Feature, values: np.ndarray) -> None:
    if not (unit := plain_unit(feature.unit)):
        return
    name = raw.names[j]
    named_so = raw.headers[j] in map(tidy, (feature.name, *feature.aliases))
    stated = list(filter(is_unit, [*([] if named_so else [bracketed(raw.headers[j])]), *raw.subheadings.get(name, ())]))
    if stated and unit not in map(plain_unit, stated):
        raise DataError(
            f"The column {name!r} is in {stated[0]}, but {feature.name} must be in {feature.unit}. Convert the values "
            f"and write {feature.unit} there. If the two mean the same, list the column's name under `aliases`."
        )
    if unit == "%" and not feature.measured and _may_be_fractions(raw, j, feature, values):
        raise DataError(
            f"{feature.name} must be in %, but no value of {name!r} is above 1, so 45% may be stored as 0.45. Write "
            "the values with a percent sign, or multiply them by 100. Where the contract's `possible` ends below 20, "
            "such values are taken as they are."
        )


def _may_be_fractions(raw: RawTable, j: int, feature: Feature, values: np.ndarray) -> bool:
    column, sizes = raw.columns[j], np.abs(values)
    if (sizes > 1).any() or (feature.possible and feature.possible[1] < 20):
        return False
    # A workbook stores percentages so, and only xlsx tells which they are.
    if ((sizes > 0) & (sizes < 1)).sum() < (_FEWEST_FRACTIONS if raw.separator else 1):
        return False
    return column.type != pa.string() or not pc.any(pc.match_substring(column, "%")).as_py()
