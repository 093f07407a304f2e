"""Data frames and labels from Python, put under a contract by the same names and checks as a file."""

import numpy as np
import pandas as pd
import pyarrow as pa

from ..data.cells import check_columns
from ..data.contract import Contract
from ..data.letter_case import case_slips, respelt
from ..errors import DataError
from .column_names import Finder, spellings
from .features import locate_features
from .labels import read_labels
from .raw_table import Body


def features_of(frame: pd.DataFrame, contract: Contract) -> pd.DataFrame:
    """To train on."""
    columns = check_columns(contract, cells_of(frame, contract)).or_refuse()
    levels = {name: pd.Categorical(of) for name, of in columns.items() if of.dtype == object}
    return pd.DataFrame(columns | {name: respelt(of, case_slips(of)) for name, of in levels.items()})


def cells_of(frame: pd.DataFrame, contract: Contract) -> dict[str, pd.Series]:
    """The frame's columns under the contract's names."""
    names = [str(name) for name in frame.columns]
    header = Body(names, names, [], np.empty(0), None, [])
    finder = Finder(header, [name for others in spellings(contract).values() for name in others])
    columns, cells = [column for _, column in frame.items()], {}
    for name, positions in locate_features(header, finder, contract).items():
        if len(positions) > 1:
            raise DataError(f"X has {len(positions)} columns that could be {name}. Keep one.")
        cells[name] = columns[positions[0]]
    return cells


def labels_of(spelt: np.ndarray, contract: Contract) -> np.ndarray:
    """The contract's class for each distinct value of y."""
    body = Body(["y"], ["y"], [pa.chunked_array([spelt.astype(str)])], np.arange(len(spelt)) + 1, None, [])
    try:
        codes = read_labels(body, 0, contract.label).cat.codes.to_numpy(int)
    except DataError:
        codes = np.array([-1])
    if sorted(codes) != list(range(len(contract.classes))):
        raise DataError(f"y holds {spelt[:20].tolist()}, but needs one spelling of each of {contract.label.classes}.")
    return codes
