"""Signs that a column is an id, a group or the label in disguise. `init` acts on them; the audit reports."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from .labels import MOST_BLANK

_SUBJECTS = (
    "patient|pat|pt|subject|subj|participant|person|individual|mother|child|donor|animal|customer|client|user"
    "|member|student|employee|household|family|account|speaker"
)
_NUMBERS = "id|ids|identifier|nbr|no|nr|num|number|key|code|uuid|guid|name|#"
_SUBJECT = re.compile(
    rf"(.* )?({_SUBJECTS}) ?({_NUMBERS})|patient|subject|participant|mrn|pid|usubjid|id ({_SUBJECTS})"
)
_ID = re.compile(
    r"(.* )?(id|identifier|nbr|uuid|guid)|id .*|(file|record|row|serial|case|sample) ?(name|no|nr|number|id)"
)
_CONTACT = re.compile(r"(full|first|last) ?name|surname|e ?mail( address)?|(tele)?phone( number)?")
_CODE = re.compile(r"(.* )?(code|zip|zipcode|postcode)")
_INDEX = re.compile(r"|unnamed: \d+|index|index level \d+|level 0|row|id|no|nr|#")
_SAMPLE_ROWS = 20_000
_GIVES_AWAY, _GIVES_ONE_AWAY = 0.95, 0.99
_RAREST_CLASSES, _FEWEST_TELLING_ROWS = 3, 10


def _words(name: str) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.\-]", " ", name).lower().split())


def is_index_name(name: str) -> bool:
    return _INDEX.fullmatch(_words(name)) is not None


def is_code_name(name: str) -> bool:
    """Whether numbers under this name stand for things, and so have no order."""
    return any(pattern.fullmatch(_words(name)) for pattern in (_CODE, _ID, _SUBJECT))


def is_subject_name(name: str) -> bool:
    return _SUBJECT.fullmatch(_words(name)) is not None


def _could_name_things(cells: pd.Series) -> bool:
    return cells.dtype.kind != "f" or bool((cells.dropna() % 1 == 0).all())


def is_likely_id(name: str, cells: pd.Series) -> bool:
    """A value of its own for nearly every row, and a name, spelling or sequence that no measurement has."""
    present = cells.dropna()
    count = present.nunique()
    if count < max(2, 0.9 * len(present)) or not _could_name_things(cells):
        return False
    if is_code_name(name) or is_index_name(name):
        return True
    if count < 20:
        return False
    return cells.dtype.kind != "f" or (count == len(cells) and present.max() - present.min() == count - 1)


def is_likely_group(name: str, cells: pd.Series) -> bool:
    """Named like a subject, or like an id that has too many values to be a kind of thing, and repeating."""
    count, rows = cells.nunique(), cells.count()
    # A subject's id that is often blank was written on each subject's first row only.
    if is_subject_name(name) and count >= 5 and cells.isna().mean() > MOST_BLANK:
        return True
    if count == rows or not _could_name_things(cells):
        return False
    if is_subject_name(name):
        return count >= 5
    return _ID.fullmatch(_words(name)) is not None and count >= max(20, 0.05 * rows)


def is_personal(name: str, cells: pd.Series, groups: pd.Series | None) -> bool:
    """Names, addresses and notes: many values, each of one or two subjects. A model would store them, to no gain."""
    named = _CONTACT.fullmatch(_words(name)) is not None
    if cells.dtype.kind == "f" and not (named and cells.min() > 1e5):
        return False
    codes, values = pd.factorize(cells)
    if len(values) < 20:
        return False
    owners = np.arange(len(cells)) if groups is None or groups.nunique() < 20 else pd.factorize(groups)[0]
    subjects = pd.Series(owners[codes >= 0]).groupby(codes[codes >= 0]).transform("nunique")
    return named or bool((subjects < 3).mean() > 0.5)


def comes_in_runs(cells: pd.Series) -> bool:
    """Many values, each on a block of neighbouring rows, as a subject's id is in a table sorted by it."""
    codes, values = pd.factorize(cells)
    runs = 1 + int(np.count_nonzero(np.diff(codes)))
    return 20 <= len(values) <= len(cells) / 3 and runs <= 1.2 * len(values) and _could_name_things(cells)


def giveaways(
    features: pd.DataFrame, label: pd.Series, least: float = _GIVES_AWAY
) -> Iterator[tuple[list[str], float]]:
    """Columns, and sets of indicator columns, that tell the label almost without fail, with their score."""
    classes = pd.factorize(label)[0]
    if len(classes) - np.bincount(classes).max() < _FEWEST_TELLING_ROWS:
        return
    # Each class gets an equal share of the sample, so that the rare ones stay whole.
    order = np.random.default_rng(0).permutation(len(classes))
    share = _SAMPLE_ROWS // (classes.max() + 1)
    sample = order[pd.Series(classes[order]).groupby(classes[order]).cumcount().to_numpy() < share]
    classes = classes[sample]
    indicators, alone = {}, set()
    for name, column in features.items():
        cells = column.iloc[sample]
        codes, values = pd.factorize(cells, sort=True)
        if len(values) == 2:
            indicators[str(name)] = codes == 1
        if cells.dtype.kind == "f" and len(values) > 30:
            bins = min(100, max(2, len(sample) // 10))
            codes = np.where(codes < 0, -1, cells.rank(pct=True).fillna(0).to_numpy() * bins).astype(int)
        if (score := _lookup_score(codes + 1, classes)) >= least:
            alone.add(name)
            yield [str(name)], score
    for names in _exclusive_runs(indicators):
        codes = sum((i + 1) * indicators[name] for i, name in enumerate(names))
        if alone.isdisjoint(names) and (score := _lookup_score(np.asarray(codes), classes)) >= least:
            alone.update(names)
            yield names, score


def class_giveaways(features: pd.DataFrame, label: pd.Series) -> Iterator[tuple[list[str], str]]:
    """Columns that tell one of the rarest classes from all others, as the days in hospital tell an admission."""
    sizes = label.value_counts()
    for name in sizes[sizes > 0].index[-_RAREST_CLASSES:] if np.count_nonzero(sizes) > 2 else ():
        yield from ((names, str(name)) for names, _ in giveaways(features, label == name, _GIVES_ONE_AWAY))


def _lookup_score(codes: np.ndarray, classes: np.ndarray) -> float:
    """Balanced accuracy of looking each row's class up among the other rows with its code."""
    sizes = np.bincount(classes)
    counts = np.bincount(codes * len(sizes) + classes, minlength=(codes.max() + 1) * len(sizes))
    counts = counts.reshape(-1, len(sizes))
    shares, own = counts / sizes, (counts - 1) / sizes
    second, best = np.sort(shares, axis=1)[:, -2:].T[:, :, None]
    right = own > np.where(shares == best, second, best)
    return float(((counts * right).sum(axis=0) / sizes).mean())


def _exclusive_runs(indicators: dict[str, np.ndarray]) -> Iterator[list[str]]:
    """The longest runs of neighbouring indicators of which no row has two set: one category, spread out."""
    run: list[str] = []
    set_in_run: np.ndarray | int = 0
    for name, is_set in indicators.items():
        if np.any(set_in_run & is_set) and len(run) > 1:
            yield list(run)
        while np.any(set_in_run & is_set):
            set_in_run = set_in_run ^ indicators[run.pop(0)]
        run.append(name)
        set_in_run = set_in_run | is_set
    if len(run) > 1:
        yield run
