"""What `init` and `check` print: the columns by role, how the file was read, and what the user must confirm."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator

import pandas as pd

from ..data.cells import listed
from ..data.contract import Contract
from ..readers.notes import counted, sentences
from ..readers.table import Table
from ..splitting.grouping import Grouping

_MOST_NAMES, _MOST_SITES = 60, 6
_IN_THE_TABLE = ("groups", "missing", "never", "unused", "kept")


def summary(table: Table, contract: Contract, grouping: Grouping, questions: list[str]) -> list[str]:
    groups = counted(grouping.codes.max() + 1, "group")
    lines = [f"{counted(len(table.rows), 'row')} in {groups}. {'' if table.group is not None else grouping.describe()}"]
    lines = [_wrapped("", lines[0]), ""]
    lines += [_wrapped(f"  {role:<12}", columns) for role, columns in _roles(table, contract) if columns]
    lines += ["", "Each feature must be known before the class is. Move any other to `never` in the contract."]
    if notes := sentences(note for note in table.notes if note.kind not in _IN_THE_TABLE):
        lines += ["", *(_wrapped("", note) for note in notes)]
    if not contract.label.ordered:
        questions = [
            "Which class is the most urgent? Until you say, none is shown as urgent or safe. List label.classes from "
            "the least urgent to the most and remove `ordered: false`, or give `init` the option --order.",
            *questions,
        ]
    if questions:
        lines += ["", "Please confirm:", *(_wrapped(f"{n:>3}. ", text) for n, text in enumerate(questions, 1))]
    return lines


def _roles(table: Table, contract: Contract) -> Iterator[tuple[str, str]]:
    assert table.label is not None
    order = "least urgent first" if contract.label.ordered else "in no order of urgency"
    yield "label", f"{contract.label.column}: {_counts(table.label.value_counts(sort=False), 20)}; {order}"
    if contract.group and table.group is not None:
        yield "group", f"{contract.group.column}: {counted(table.group.nunique(), contract.group.noun)}"
    if contract.time and table.time is not None:
        form = "%Y-%m-%d" if table.time.dtype.kind == "M" else ".10g"
        yield "time", f"{contract.time.column}: {table.time.min():{form}} to {table.time.max():{form}}"
    if contract.site and table.site is not None:
        yield "site", f"{contract.site.column}: {_counts(table.site.value_counts(), _MOST_SITES)}"
    for role, kind in (("numbers", "number"), ("categories", "category")):
        yield role, _names(feature.name for feature in contract.features if feature.kind == kind)
    gaps = table.features.isna().mean().loc[lambda shares: shares > 0].sort_values(ascending=False, kind="stable")
    yield "with gaps", listed(f"{name} {'<1%' if share < 0.01 else f'{share:.0%}'}" for name, share in gaps.items())
    found = ((contract.group, table.group), (contract.time, table.time), (contract.site, table.site))
    placed = {name for role, cells in found if role and cells is not None for name in (role.column, *role.aliases)}
    others = [name for name in table.extras if name not in placed]
    yield "ids", _names(name for name in others if name in table.ids)
    yield "never", _names(name for name in others if name in contract.never)
    yield "not used", _names(name for name in others if name not in {*table.ids, *contract.never})


def _counts(rows: pd.Series, most: int) -> str:
    return listed((f"{name} ({count:,})" for name, count in rows.items()), most)


def _names(names: Iterable[object]) -> str:
    return listed(names, _MOST_NAMES)


def _wrapped(head: str, text: str) -> str:
    """Only a terminal gets broken lines, so that a log can be searched for a whole sentence."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    return textwrap.fill(text, width, initial_indent=head, subsequent_indent=" " * len(head), break_on_hyphens=False)
