"""Attaching the true class to logged cases."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

import sqlalchemy as sql

from .log import CASES, Log

IDS_AT_ONCE = 5000


@dataclass(frozen=True)
class Attached:
    """Case ids, by what became of their outcome."""

    new: list[str]
    corrected: list[str]
    unchanged: list[str]
    unmatched: list[str]


def attach(log: Log, outcomes: Mapping[str, str]) -> Attached:
    """An outcome goes with its case's last answer, and stays there: a later answer may know of it."""
    ids = list(outcomes)
    lines: dict[str, sql.Row] = {}
    query = sql.select(CASES.c.case_id, CASES.c.id, CASES.c.outcome).where(log.ours)
    query = query.order_by(CASES.c.outcome.is_not(None), CASES.c.id)
    with log.transaction() as connection:
        for start in range(0, len(ids), IDS_AT_ONCE):
            found = connection.execute(query.where(CASES.c.case_id.in_(ids[start : start + IDS_AT_ONCE])))
            lines |= {line.case_id: line for line in found}
    attached = Attached([], [], [], [case for case in ids if case not in lines])
    for case, line in lines.items():
        same = line.outcome == outcomes[case]
        (attached.unchanged if same else attached.corrected if line.outcome else attached.new).append(case)

    changes = [{"line": lines[case].id, "outcome": outcomes[case]} for case in attached.new + attached.corrected]
    update = CASES.update().where(CASES.c.id == sql.bindparam("line")).values(outcome_time=time.time())
    # In short transactions, so that a running server's writes get their turn.
    for start in range(0, len(changes), IDS_AT_ONCE):
        with log.transaction() as connection:
            connection.execute(update, changes[start : start + IDS_AT_ONCE])
    return attached
