"""The steps of the register stage."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ..data.cells import listed
from ..evaluation import gate
from ..evaluation.gate import Entrant, Verdict
from ..files import write_text
from ..project import Project
from ..report.verdict import same_but_for_verdict
from ..tracking.lineage import commit_of, git_tags, log_dataset
from ..tracking.packaging import build_model
from ..tracking.preflight import model_name
from ..tracking.publishing import publish, score_tags
from ..tracking.registry import Registry
from ..tracking.runs import RunLog, log_search
from ..tracking.standing import Judgement, Standing, reign
from ..tracking.store import Store
from ..tracking.stored_model import REPORT, read_card
from ..tracking.version_files import Damaged, VersionFiles, save_evidence
from .challenger import Challenger
from .summary import summary
from .verdict import put_through_gate, stamp

NOT_NEW = "The model is not new. "
EXPERIMENT = Standing(
    "experiment",
    "Logged as an experiment",
    "Experiments are not registered. Apply one and run `dvc repro` to try the gate.",
)


def register(project: Project, store: Store) -> tuple[str, str]:
    """Returns the run's summary, and that of a further run in which nothing has changed."""
    challenger, name = Challenger(project), model_name(project)
    registry = Registry(store, name)
    log = RunLog(store, store.experiment_id(name), challenger.ids | git_tags(project.root))
    search_run = log.finished("search", model_id=log.tags["model_id"]) or _log(log, challenger)
    log.record(search_run, {}, challenger.metrics)
    standing, news = (EXPERIMENT, "") if project.experiment else _register(registry, log, search_run, challenger)
    log.report(search_run, standing.written_into(challenger.report))
    publish(registry)
    moves, champion = registry.state()
    guarded = not champion or "safeguards" in registry.version(champion).tags
    write_text(project.report("report.html"), standing.written_into(challenger.report, reign(moves, champion)))
    now, later = (
        summary(challenger, name, f"{said}{standing}", champion and reign(moves, champion), guarded)
        for said in (news, NOT_NEW)
    )
    return now, later


def _log(log: RunLog, challenger: Challenger) -> str:
    project = challenger.project
    name = project.experiment or f"{project.settings.tune.preset} search {log.tags['model_id'][:6]}"
    settings = project.settings.model_dump(mode="json", include={"seed", "data", "split", "tune"})
    leaderboard = challenger.metrics["leaderboard"]
    run = log_search(log, name, challenger.tuned.search, settings, challenger.scores_by_set(), leaderboard)
    source, table = challenger.account["file"] or "synthetic demo", challenger.table
    log_dataset(
        log.store,
        run,
        source,
        ", ".join(project.settings.data.sources),
        log.tags["data_id"],
        table.contract,
        table.labels,
    )
    if project.experiment:  # so that it stands beside the versions in the UI
        log.store.client.set_tag(run, "standing", EXPERIMENT.role)
    log.end(run)
    return run


def _register(registry: Registry, log: RunLog, run: str, challenger: Challenger) -> tuple[Standing, str]:
    """Where the model's version stands, and any news of it."""
    twins = (VersionFiles(log.store, version) for version in registry.versions(log.tags["model_id"]))
    if known := next((files for files in twins if files.of_model()), None):
        number, news = str(known.version.version), NOT_NEW + _refresh(registry, known, challenger)
    else:
        save_evidence(log.store, run, challenger.entrant.evidence)
        tags = {
            "commit": commit_of(log.tags),
            "rows": int(challenger.trained.sum()),
            "answers_id": challenger.answers_id(),
            "safeguards": listed(gate.safeguards(challenger.entrant), 5),
        }
        with _built(challenger) as folder:
            number, news = registry.add(folder, run, challenger.ids | score_tags(challenger.metrics) | tags), ""
    floors = challenger.project.settings.registry.recall_floor
    put_through_gate(registry, number, challenger.report, floors, partial(_judge, registry, challenger, floors))
    return Standing.of(registry.version(number), *registry.state()), news


@contextmanager
def _built(challenger: Challenger) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "model")
        build_model(folder, challenger.project.work("tune/model.pkl"), challenger.report, **challenger.facts())
        yield folder


def _refresh(registry: Registry, files: VersionFiles, challenger: Challenger) -> str:
    """Write a known version's damaged files again, and let it state this run's figures: it has only one interval."""
    number, judged, news = str(files.version.version), Judgement.of(files.version), ""
    stored = files.of_model()
    assert stored
    try:
        files.evidence()
        with tempfile.TemporaryDirectory() as scratch:
            folder = files.download(Path(scratch))
            card, report = read_card(folder), (folder / REPORT).read_text(encoding="utf-8")
        if card.metrics != challenger.metrics or not same_but_for_verdict(report, challenger.report):
            stamp(registry, number, challenger.report, judged, card.model_copy(update={"metrics": challenger.metrics}))
    except Damaged:
        save_evidence(files.store, str(files.version.run_id), challenger.entrant.evidence)
        with _built(challenger) as folder:
            stored.upload(folder)
        stamp(registry, number, challenger.report, judged)
        news = "Its stored files were incomplete, and have been written again. "
    for key, value in score_tags(challenger.metrics).items() - files.version.tags.items():
        registry.tag(number, key, value)
    return news


def _judge(registry: Registry, challenger: Challenger, floors: dict[str, float], champion: str | None) -> Verdict:
    alone = gate.fit_to_serve(challenger.on_tested_rows(), floors)
    if not (champion and alone.promote):
        return alone
    if twin := registry.deposed_twin(challenger.answers_id()):
        return gate.held(f"It answers as version {twin} does, which was replaced by hand.")
    model = registry.load(champion)
    defender = Entrant(model.card.contract, registry.evidence(champion), model.card.metrics, model.guarded)
    return gate.contest(challenger.contestant(), defender, challenger.rows(), model.ask, floors)
