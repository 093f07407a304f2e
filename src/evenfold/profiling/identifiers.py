"""Signs that a column identifies rows or people. `init` keeps such columns from the model; the audit names them."""

import numpy as np
import pandas as pd

from ..models.encoding import FEWEST_SUBJECTS_IN_A_LEVEL
from ..readers.columns.name_patterns import (
    is_code_name,
    is_contact_name,
    is_index_name,
    is_measure_name,
    is_personal_name,
    is_serial_name,
)

_EMAIL_OR_TITLE = r"[^@\s]+@[^@\s]+\.\w+|\b(?:Dr|Mr|Mrs|Ms|Miss|Prof)\.? [A-Z]"
_FEWEST_VALUES = 10
# Enough of the commonest names to tell a column of people, without those that are also words or well-known places.
_COMMON_NAMES = (
    "ahmed|ali|alice|ana|anna|anne|barbara|ben|carlos|daniel|david|elena|elizabeth|emily|emma|eva|fatima|hannah|hans"
    "|james|jane|jennifer|john|jose|joseph|juan|julia|laura|linda|lisa|lucas|maria|marie|mary|michael|mohammed|olga"
    "|oliver|olivia|omar|patricia|paul|peter|priya|richard|robert|sara|sarah|sophie|susan|thomas|tom|wei|william"
    "|anderson|chen|davis|dubois|evans|fischer|garcia|gonzalez|ivanov|johnson|jones|khan|kim|kowalski|kumar|lee|lopez"
    "|martin|martinez|meyer|miller|moore|müller|nguyen|novak|okafor|patel|rodriguez|rossi|schmidt|silva|singh|smith"
    "|tanaka|taylor|wang|williams|wilson|zhang"
)


def is_identifier(name: str, cells: pd.Series, groups: np.ndarray | None) -> bool:
    """`groups` are codes. A model would store such values, to no gain on new subjects."""
    if not could_name_things(cells):
        return False
    codes, values = pd.factorize(cells)
    if len(values) >= max(2, 0.9 * cells.count()) and (is_code_name(name) or is_index_name(name)):
        return True
    # Among a handful of groups, even an ordinary level belongs to few.
    owners = np.arange(len(cells)) if groups is None or groups.max() < 20 else groups
    known = codes >= 0
    private = pd.Series(owners[known]).groupby(codes[known]).nunique().to_numpy() < FEWEST_SUBJECTS_IN_A_LEVEL
    if cells.dtype.kind == "f":
        # A measurement that filled its range so densely would also repeat.
        serial = len(values) >= 20 and private.mean() > 0.98 and consecutive_share(values.to_numpy()) > 0.8
        return (
            serial
            or _never_repeat(values.to_numpy(), cells.count())
            or _are_issued_numbers(name, values.to_numpy(), private)
        )
    texts = pd.Series(values).astype("str")
    named = (is_personal_name(name) and len(values) > 2) or (is_contact_name(name) and len(values) > 5)
    if named or _are_people(texts.head(1000)):
        return True
    if is_serial_name(name) and not is_code_name(name) and texts.str.count(r"\d").median() >= 6:
        return True
    mostly_private = len(values) >= 20 and private[codes[known]].mean() > 0.5
    # Such as a next of kin, which most rows give as "none".
    free_text = len(values) >= _FEWEST_VALUES and private.mean() >= 0.9 and texts.str.len().median() >= 10
    return bool(mostly_private or free_text)


def _are_people(texts: pd.Series) -> bool:
    familiar = texts.str.contains(rf"(?i)\b(?:{_COMMON_NAMES})\b")
    return texts.str.contains(_EMAIL_OR_TITLE).mean() > 0.3 or familiar.sum() >= max(3, len(texts) / 5)


def could_name_things(cells: pd.Series) -> bool:
    return cells.dtype.kind != "f" or bool((cells.dropna() % 1 == 0).all())


def is_flat(values: np.ndarray) -> bool:
    """Spread evenly over their range, as drawn or counted numbers are and measurements seldom are."""
    shares = (np.sort(values) - values.min()) / np.ptp(values)
    return bool(np.abs(shares - np.linspace(0, 1, len(values))).max() < 0.03 + 1.6 / np.sqrt(len(values)))


def consecutive_share(values: np.ndarray) -> float:
    """Of distinct numbers, those that follow another without a gap."""
    return float(np.mean(np.diff(np.sort(values)) == 1))


def _never_repeat(values: np.ndarray, rows: int) -> bool:
    """Row numbers with gaps. A measurement would have about one repeat for every two values that are one apart."""
    return len(values) == rows and consecutive_share(values) * rows >= 30


def _are_issued_numbers(name: str, values: np.ndarray, private: np.ndarray) -> bool:
    """Long, not rounded, and each of one or two subjects: a telephone's, an insurer's or a hospital's."""
    values = values[private & (values >= 1000)]
    if len(values) < max(3, 0.8 * len(private)) or (values % 10 == 0).mean() > 0.6 or is_measure_name(name):
        return False
    if is_serial_name(name) or is_contact_name(name):
        return True
    digits = np.floor(np.log10(values)) + 1
    usual = np.median(digits)
    # A tenth of drawn numbers lose a leading zero.
    one_length = len(values) >= _FEWEST_VALUES and (digits == usual).mean() >= 0.8 and digits.max() == usual
    return bool(one_length and (usual >= 8 or (usual >= 6 and is_flat(values))))
