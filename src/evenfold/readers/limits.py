"""How large a table may be. Past a limit it is refused before the work starts."""

from ..errors import DataError

MAX_BYTES = 2_000_000_000
"""Of a file, and of what it unpacks to."""
MAX_ROWS = 10_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 500_000_000
"""Parquet can pack more cells into a small file than memory holds."""
MAX_CLASSES = 100


def check_bytes(size: int) -> None:
    _check(size, MAX_BYTES, "bytes, packed or unpacked", "Split it, or leave out rows or columns")


def check_shape(rows: int, columns: int) -> None:
    _check(rows, MAX_ROWS, "rows", "Split it, or take a sample")
    _check(columns, MAX_COLUMNS, "columns", "Leave out those that the model does not need")
    _check(rows * columns, MAX_CELLS, "cells", "Split it, or leave out rows or columns")


def check_classes(classes: int) -> None:
    _check(classes, MAX_CLASSES, "classes", "Check that the label is the right column, or merge classes")


def _check(count: int, limit: int, things: str, advice: str) -> None:
    if count > limit:
        raise DataError(f"The table is past the limit of {limit:,} {things}. {advice}.")
