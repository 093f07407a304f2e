"""`evenfold papers`: run the studies' cells, write their tables and plots, and log them."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import joblib

from ..errors import DataError
from ..files import write_text
from ..progress import progress_bar
from ..project import Project
from ..readers.contracts import load_contract
from ..readers.examples.ctg import find_ctg
from ..readers.table import read_table
from ..search.versions import code_digest
from ..search.workers import Workers
from ..tracking.lineage import git_tags
from ..tracking.runs import RunLog
from ..tracking.store import open_store
from .plan import Plan
from .plots import plot_study
from .protocol import Cell, Paper, load_papers
from .scores import Result, scores_by
from .tables import study_text

# No model can be registered under a name with a space, so this experiment is never a model's.
EXPERIMENT = "published studies"


def run(project: Project, study: str | None) -> None:
    papers, _ = load_papers(study), project.settings
    workbook = find_ctg(project.home / "data" / "raw")
    if workbook is None:
        raise DataError(
            "The studies need the real CTG workbook, and a synthetic table cannot stand in for it. "
            "Put the UCI Cardiotocography workbook at data/raw/CTG.xls and run again."
        )
    run_papers(project, papers, workbook)


def run_papers(project: Project, papers: Mapping[str, Paper], source: Path) -> None:
    contract = load_contract("ctg")
    table = read_table(source, contract)
    for name, paper in papers.items():
        cells, skipped = _runnable(paper)
        plan = Plan(table, contract, cells)
        with progress_bar(f"Study {name}") as progress:
            store = project.home / "work" / "papers"
            workers = Workers(project.settings.tune.workers, store=store, code=_code(), progress=progress)
            workers.expect(len(plan.fits))
            results = plan.run(workers)
        text, plot = project.report(f"papers/{name}.md"), project.report(f"papers/{name}.png")
        write_text(text, study_text(paper, results, skipped))
        plot_study(paper, results, plot)
        _log(project, name, results)
        print(f"Wrote {text.relative_to(project.root)} and {plot.relative_to(project.root)}. {skipped}".strip())


def _runnable(paper: Paper) -> tuple[list[Cell], str]:
    """The cells whose libraries are installed, and a note on the others."""
    cells = list(paper.cells())
    missing = " ".join(sorted({name for cell in cells for name in cell.setup.missing_libraries}))
    models = ", ".join(dict.fromkeys(cell.model for cell in cells if cell.setup.missing_libraries))
    note = f"Skipped: {models}. To run them too, `pip install {missing}`." if missing else ""
    return [cell for cell in cells if not cell.setup.missing_libraries], note


def _code() -> str:
    own = [Path(__file__).with_name(name).read_bytes() for name in ("fitting.py", "rows.py")]
    return joblib.hash((code_digest(), own, find_spec("torch") and version("torch")))


def _log(project: Project, study: str, results: Sequence[Result]) -> None:
    """One run for each cell and protocol, unless the same result is there already."""
    with open_store(project.home, create=True) as store, store.lock():
        tags = {"study": study, **git_tags(project.root)}
        log = RunLog(store, store.experiment_id(EXPERIMENT), tags)
        for one in results:
            cell, lines = one.cell, one.predictions
            place = {"table": cell.table, "model": cell.model, "column": cell.column, "protocol": cell.protocol}
            digest = joblib.hash((study, place, cell.setup.model_dump_json(), lines.to_numpy().tobytes()))
            if log.finished("cell", result=digest):
                continue
            name = f"{study}: {cell.model}, {cell.column}, {cell.protocol}"
            run = log.start(name, "cell", None, None, result=digest, **place)
            published = {metric: figure / 100 for metric, figure in cell.published.items()}
            metrics = {metric: figure.value for metric, figure in one.figures.items()}
            more = {"published": published, "seconds": one.seconds}
            by_seed = {metric: scores_by(one, "seed", metric) for metric in ("accuracy", "balanced_accuracy")}
            settings = cell.setup.model_dump(mode="json", exclude_defaults=True)
            log.record(run, settings, metrics | more, one.curves | {"by_seed": by_seed})
            log.end(run)
