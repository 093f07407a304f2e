"""A file, and how the command line says to read it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ..config import DataSettings
from ..data.contract import Contract
from ..readers.table import Table, read_table


@dataclass(frozen=True)
class Source:
    file: Path
    sheet: str | None = None
    encoding: str | None = None
    traces: Path | None = None
    rate: float | None = None

    def under(self, settings: DataSettings) -> Self:
        """With the project's encoding, unless it names its own."""
        return replace(self, encoding=self.encoding or settings.encoding)

    def read(self, contract: Contract) -> Table:
        """To train on."""
        folder = None
        if self.traces:
            from ..readers.traces.windows import TraceFolder  # slow to import

            folder = TraceFolder.at(self.traces, self.rate)
        return read_table(self.file, contract, sheet=self.sheet, encoding=self.encoding, traces=folder)
