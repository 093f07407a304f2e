"""evaluate: turn the outer folds' predictions into metrics and the report. It chooses nothing."""

import platform
from importlib.metadata import version

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ..evaluation.results import Results
from ..evaluation.scored import Scored
from ..files import read_json, replacing, write_json, write_text
from ..models import storage
from ..project import Project
from ..report.plan import tested_share
from ..report.render import render
from ..report.summary import Run, summarise
from ..search.scorers import SCORERS
from ..splitting.folds import repeat_and_fold
from ..spreadsheet import write_csv
from .outputs import Ingested, Split, Tuned


def run(project: Project) -> None:
    settings, table, split, tuned = project.settings, Ingested.load(project), Split.load(project), Tuned.load(project)
    predictions = pd.concat(
        [tuned.predictions, pd.read_parquet(project.work("tune/shifted.parquet"))], ignore_index=True
    )
    earlier = Run(
        settings,
        table.contract,
        table.features,
        pd.read_parquet(project.work("account/subgroups.parquet")),
        read_json(project.work("account/account.json")),
        split.plan,
        split.summary,
        tuned.search,
        storage.load(project.work("tune/fold_models.pkl")),
        storage.load(project.work("tune/model.pkl")),
        {"evenfold": version("evenfold"), "Python": platform.python_version(), **read_json(project.work("code.json"))},
    )
    # The products are small, so more threads only spin, and could change the last digits.
    with threadpool_limits(1):
        results = Results.measure(
            predictions,
            lambda lines: Scored(
                lines, table.labels, split.groups, table.contract.classes, settings.evaluate.bootstrap, settings.seed
            ),
            table.rows,
            split.summary["scheme"],
            SCORERS[settings.tune.metric],
            tested_share(split.plan),
        )
        html = render(summarise(earlier, results))

    with replacing(project.report("predictions.csv")) as scratch:
        write_csv(_readable(table, results.outer), scratch)
    write_json(project.report("metrics.json"), results.numbers())
    write_text(project.work("evaluate/report.html"), html)
    write_text(project.report("report.html"), html)


def _readable(table: Ingested, outer: Scored) -> pd.DataFrame:
    classes = np.array(outer.classes, object)
    sets, names = pd.factorize(outer.frame["set"])
    repeat, fold = np.array([repeat_and_fold(name) for name in names])[sets].T
    plausible = np.full(len(outer.rows), "", object)
    for name, kept in zip(classes, outer.plausible.T, strict=True):
        plausible[kept] += f"; {name}"
    return pd.DataFrame(
        {
            "row": outer.rows,
            **({"file": table.rows["file"].array[outer.rows]} if "file" in table.rows else {}),
            "file_row": table.rows["file_row"].to_numpy()[outer.rows],
            "group": table.rows["group"].array[outer.rows] if "group" in table.rows else outer.groups,
            "repeat": repeat,
            "fold": fold,
            "label": classes[outer.labels],
            "prediction": np.append(classes, [None])[outer.predictions],
            **{f"probability_{name}": risks for name, risks in zip(classes, outer.risks.T, strict=True)},
            "plausible": [joined.removeprefix("; ") for joined in plausible],
            "status": np.select(
                [outer.fired.any(axis=1), outer.predictions >= 0], ["rule", "assessed"], "not_assessed"
            ),
        }
    )
