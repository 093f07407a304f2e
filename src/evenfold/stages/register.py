"""register: log the search, add a version if the model is new, and put it through the gate.

It runs every time, and each step first looks at what the store already holds. So it mends a deleted
store, a damaged file or a run that was killed, and never undoes a promotion or a rollback.
"""

import os
import sys

from ..files import digest
from ..project import Project
from ..tracking.memo import Memo

INPUTS = ("package.txt", "account/account.json", "tune/search.json", "evaluate/report.html")


def run(project: Project) -> None:
    memo = Memo(project, "summary")

    def stamp() -> str | None:
        files = [*map(project.work, INPUTS), project.report("metrics.json"), project.report("report.html")]
        return memo.stamp(digest(path for path in files if path.exists()), sys.prefix, os.environ.get("VIRTUAL_ENV"))

    if summary := memo.recall(stamp()):
        print(summary)
        return

    from ..tracking.store import open_store
    from .registration import register

    with open_store(project.home, create=True) as store, store.lock():
        with store.lock():  # the store settles when this ends, and the outer lock keeps it so until it is stamped
            summary, next_time = register(project, store)
        memo.keep(stamp(), next_time)
    print(summary)
