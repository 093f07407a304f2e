"""One table from several files."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from ..data.contract import Contract
from ..data.letter_case import in_one_spelling, loosely
from ..errors import DataError
from .table import Table

TABLE_ENDINGS = (".csv", ".tsv", ".xls", ".xlsx", ".ods", ".parquet", ".dta", ".sav", ".sas7bdat", ".xpt", ".arff")


def files_at(home: Path, name: str) -> list[Path]:
    """A file, the tables directly in a folder, or the files that match a pattern, by name."""
    path = home / Path(name).expanduser()
    if path.is_file():
        return [path]
    if path.is_dir():
        found = [file for file in path.iterdir() if file.name.lower().removesuffix(".gz").endswith(TABLE_ENDINGS)]
    elif (pattern := Path(name).expanduser()).is_absolute():
        found = list(Path(pattern.anchor).glob(str(pattern.relative_to(pattern.anchor))))
    else:
        found = list(home.glob(name))
    # Office programs keep a lock file beside each open document.
    return sorted(file for file in found if file.is_file() and not file.name.startswith((".", "~$")))


def join_tables(parts: Mapping[str, Table], contract: Contract) -> Table:
    """Tables read to train, by the name of their file. Row numbers run on from one to the next."""
    tables = list(parts.values())
    if len(tables) == 1:
        return tables[0]
    features = pd.concat([table.features for table in tables], ignore_index=True)
    for name in (feature.name for feature in contract.features if feature.kind == "category"):
        features[name] = in_one_spelling(pd.Categorical(features[name].astype("str")))
    grouped = {table.group is not None: name for name, table in parts.items()}
    if len(grouped) > 1:
        raise DataError(
            f"{grouped[True]} names each row's group, but {grouped[False]} does not. All files must, or none: "
            "otherwise one subject's rows could lie on both sides of a split."
        )
    label, group, time, site = (_stacked(tables, role) for role in ("label", "group", "time", "site"))
    if group is not None:
        first_spelling: dict[str, str] = {}
        group = group.map({name: first_spelling.setdefault(loosely(name), name) for name in group.unique()})
    if site is not None:
        site = pd.Series(in_one_spelling(pd.Categorical(site)), dtype="str", name=site.name)
    extras = pd.concat([table.extras.astype("str") for table in tables], ignore_index=True)
    ids = list(dict.fromkeys(name for table in tables for name in table.ids))
    rows = np.concatenate([table.rows + start for table, start in zip(tables, row_offsets(tables), strict=True)])
    return Table(features, label, group, extras, ids, rows, {}, [], time, site)


def row_offsets(tables: list[Table]) -> list[int]:
    return np.cumsum([0, *(table.rows[-1] for table in tables[:-1])]).tolist()


def _stacked(tables: list[Table], role: str) -> pd.Series | None:
    """Missing for the rows of a table that lacks the column."""
    columns = [getattr(table, role) for table in tables]
    if not (known := [column for column in columns if column is not None]):
        return None
    if len({column.dtype.kind for column in known}) > 1:
        raise DataError(f"{known[0].name} holds dates in one file, and other numbers in another.")
    gaps = (known[0][:0].reindex(table.features.index) for table in tables)
    return pd.concat([gap if c is None else c for c, gap in zip(columns, gaps, strict=True)], ignore_index=True)
