"""How large a table may be. Past a limit it is refused before the work starts."""

from dataclasses import dataclass

from ..errors import DataError

MAX_CLASSES = 100


@dataclass(frozen=True)
class Limits:
    bytes: int = 2_000_000_000
    """Of a file, and of what it unpacks to."""
    rows: int = 10_000_000
    columns: int = 5_100
    cells: int = 500_000_000

    def check_bytes(self, size: int) -> None:
        _check(size, self.bytes, "bytes, packed or unpacked", "Split it, or leave out rows or columns")

    def check_shape(self, rows: int, columns: int) -> None:
        _check(rows, self.rows, "rows", "Split it, or take a sample")
        _check(columns, self.columns, "columns", "Leave out those that the model does not need")
        _check(rows * columns, self.cells, "cells", "Split it, or leave out rows or columns")


DEFAULT_LIMITS = Limits()


def check_classes(classes: int) -> None:
    _check(classes, MAX_CLASSES, "classes", "Check that the label is the right column, or merge classes")


def _check(count: int, limit: int, things: str, advice: str) -> None:
    if count > limit:
        raise DataError(f"The table is past the limit of {limit:,} {things}. {advice}.")
