"""A file's bytes, with what the user said about them and how much memory they may take."""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, cast

from ...errors import DataError
from ..limits import DEFAULT_LIMITS, Limits

# Real tables unpack to some tens of times their size. Up to these amounts, any file may.
_MOST_GROWTH, _HARMLESS_BYTES, _HARMLESS_CELLS = 200, 100_000_000, 20_000_000


@dataclass(frozen=True)
class RawFile:
    content: Path | bytes
    sheet: str | None = None
    encoding: str | None = None
    limits: Limits = DEFAULT_LIMITS

    def open(self) -> IO[bytes]:
        return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")

    @contextmanager
    def unpacked(self) -> Iterator[IO[bytes]]:
        with self.open() as file:
            gzipped = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if gzipped else file

    @cached_property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    def wants(self, sheet: str) -> bool:
        return self.sheet is None or self.sheet.casefold() == sheet.casefold()

    def check_unpacked(self, size: int) -> None:
        self.limits.check_bytes(size)
        self._check_growth(size, _HARMLESS_BYTES, "bytes")

    def check_shape(self, rows: int, columns: int) -> None:
        self.limits.check_shape(rows, columns)
        self._check_growth(rows * columns, _HARMLESS_CELLS, "cells")

    def check_sheet(self, name: str, height: int, width: int) -> None:
        try:
            self.limits.check_shape(height - 1, width)
            self._check_growth(height * width, _HARMLESS_CELLS // 4, "cells")  # A workbook's cells are larger.
        except DataError as error:
            raise DataError(
                f"Sheet {name!r}: {error} If the table is smaller, a stray cell lies far outside it: "
                "Ctrl+End finds the corner."
            ) from None

    def _check_growth(self, count: int, harmless: int, things: str) -> None:
        if count > max(harmless, _MOST_GROWTH * self.size):
            raise DataError(
                f"The file has {self.size:,} bytes but holds {count:,} {things} or more, which is past the limit of "
                f"{_MOST_GROWTH} times its size. If that is right, save it as plain CSV."
            )


def damaged(error: Exception | str) -> DataError:
    cause = " ".join(str(error).split())[:200]
    return DataError(f"The file is damaged, locked or not a table ({cause}). Save it again.")
