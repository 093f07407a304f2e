"""tune: run the procedure on each outer training set, and once more on all the data."""

from itertools import islice

import joblib

from ..files import read_json
from ..models import storage
from ..progress import progress_bar
from ..project import Project
from ..search.cluster import connect
from ..search.nested import run_nested
from ..search.workers import Workers
from ..splitting.folds import FINAL, scheme_of
from ..splitting.grouping import row_keys
from ..tracking.preflight import check_store
from .outputs import Ingested, Split, Tuned, write_frame


def run(project: Project) -> None:
    check_store(project)
    settings, table, split = project.settings, Ingested.load(project), Split.load(project)
    tune, code = settings.tune, read_json(project.work("code.json"))["digest"]
    forward = settings.split.scheme == "forward"
    with connect(tune.scheduler, tune.families) as cluster, progress_bar("Searching") as progress:
        workers = Workers(tune.workers, cluster, project.home / "work" / "finished", code, progress)
        nested = run_nested(
            table.contract,
            table.features,
            table.labels,
            split.plan,
            tune,
            settings.seed,
            workers,
            split.groups,
            forward,
        )

    records = {name: outcome.record for name, outcome in nested.outcomes.items()}
    trials = [trial for record in records.values() for trial in record["trials"]]
    data_id = joblib.hash((row_keys(table.features), table.labels))[:12]
    # Equal inputs give an equal model, except under a time limit, so the trials that ran count too.
    made_from = [data_id, code, settings.seed, table.contract.model_dump_json(), split.plan.to_numpy().tobytes()]
    ran = [(trial["family"], trial["number"]) for trial in trials]
    made_from += [tune.model_dump_json(exclude={"workers", "scheduler"}), str(ran)]
    models = {name: outcome.predictor for name, outcome in nested.outcomes.items() if not scheme_of(name)}
    storage.save(models.pop(FINAL), project.work("tune/model.pkl"))
    # Importances need only a few, and some schemes have hundreds.
    storage.save(dict(islice(models.items(), 5)), project.work("tune/fold_models.pkl"))
    search = {"model_id": joblib.hash(made_from)[:12], "data_id": data_id, "sets": records}
    shifted = nested.predictions["set"].isin([name for name in records if scheme_of(name)])
    Tuned(search, nested.predictions[~shifted]).save(project)
    write_frame(project.work("tune/shifted.parquet"), nested.predictions[shifted])

    print(f"{len(trials)} trials on {len(records)} training sets. The winner on all rows: {records[FINAL]['winner']}.")
    if failed := [trial for trial in trials if trial["state"] == "failed"]:
        print(f"{len(failed)} trials failed. The first, of {failed[0]['family']}: {failed[0]['error']}")
