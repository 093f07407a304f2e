"""What in a table could make a score look better than it is."""

from .contract import Contract
from .table import Table


def audit(table: Table, contract: Contract) -> list[str]:
    copies = int(table.features.duplicated().sum())
    return [f"{copies:,} rows are copies of an earlier row."] if copies else []
