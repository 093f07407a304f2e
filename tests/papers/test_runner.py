import shutil
import sys

import pytest
from support import Folder

from evenfold.commands.init import init
from evenfold.errors import DataError
from evenfold.papers import runner
from evenfold.papers.protocol import PROTOCOLS, Paper, load_papers
from evenfold.project import Project
from evenfold.tracking.store import open_store

NETWORK = {"family": "two_layer_network", "params": {"epochs": 2}}
SMALL = {
    "title": "A small study",
    "assumed": ["Default settings."],
    "common": {"seeds": [0, 1], "imbalance": "oversample", "before_split": ["resampling"]},
    "models": {"Tree": {"family": "decision_tree"}, "Network": NETWORK},
    "tables": [
        {"title": "Claims", "columns": {"CV": {"most_splits": 2}}, "published": {"Tree": [99.5]}, "paired": "models"},
        {"title": "Spread", "columns": {"CV": {"most_splits": 2}}, "models": ["Tree"], "spread": True},
    ],
}


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    root = tmp_path_factory.mktemp("studies")
    init(root, None, None, None, None, None)
    Folder(root).set({"tune.workers": 1})
    return Project(root, root)


def logged(project, study):
    with open_store(project.home) as store:
        runs = store.client.search_runs([store.experiment_id(runner.EXPERIMENT)], f"tags.study = '{study}'")
        assert not store.client.search_registered_models()
        runs = [run for run in runs if run.data.tags["table"] != "Spread"]
        return sorted(runs, key=lambda run: run.info.run_name)


def test_a_study_is_written_logged_and_not_done_twice(fresh, made_file, capsys):
    pytest.importorskip("torch", reason="the torch extra is not installed")
    papers = {"small": Paper.parse(SMALL, "test")}
    runner.run_papers(fresh, papers, made_file)
    text, runs = fresh.report("papers/small.md").read_text(), logged(fresh, "small")
    assert fresh.report("papers/small.png").read_bytes().startswith(b"\x89PNG")
    for part in ("- Default settings.", "| Tree | published | 99.5 |", "2 x 2 sampled", "McNemar"):
        assert part in text
    assert [run.info.run_name for run in runs] == [
        f"small: {model}, CV, {protocol}" for model in ("Network", "Tree") for protocol in ("honest", "reproduced")
    ]
    for run in runs:
        assert f"| {run.data.tags['protocol']} | {100 * run.data.metrics['accuracy']:.1f} ±" in text
    with open_store(fresh.home) as store:
        seeds = [100 * at.value for at in store.client.get_metric_history(runs[2].info.run_id, "by_seed.accuracy")]
    assert len(set(seeds)) == 2 and f"| single seeds | {min(seeds):.1f} to {max(seeds):.1f} |" in text
    assert "validation_accuracy" in runs[0].data.metrics and runs[2].data.metrics["published.accuracy"] == 0.995

    runner.run_papers(fresh, papers, made_file)
    assert "16 of 16 jobs (16 reused)" in capsys.readouterr().out
    assert fresh.report("papers/small.md").read_text() == text and len(logged(fresh, "small")) == 4


def test_without_pytorch_the_networks_are_skipped_and_named(fresh, made_file, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    runner.run_papers(fresh, {"plain": Paper.parse(SMALL, "test")}, made_file)
    note = "Skipped: Network. To run them too, `pip install torch`."
    assert note in capsys.readouterr().out and note in fresh.report("papers/plain.md").read_text()
    assert {run.data.tags["model"] for run in logged(fresh, "plain")} == {"Tree"}


def test_without_the_workbook_it_refuses(fresh, monkeypatch):
    monkeypatch.delenv("EVENFOLD_DATA", raising=False)
    with pytest.raises(DataError, match=r"real CTG workbook.*data/raw/CTG\.xls"):
        runner.run(fresh, "A")


def test_dvc_runs_the_studies_only_when_asked(tmp_path):
    init(tmp_path, None, None, None, None, None)
    shutil.copytree(PROTOCOLS, tmp_path / "pipelines" / "papers", dirs_exist_ok=True)
    folder = Folder(tmp_path)
    # A dry run makes no outputs for the later stages to depend on, so it has to go on past those errors.
    plain = folder.call("dvc", "repro", "--dry", "--ignore-errors")
    assert "stage.py ingest" in plain and "evenfold papers" not in plain
    assert "evenfold papers" in folder.call("dvc", "repro", "--dry", "pipelines/papers/dvc.yaml")


def test_study_a_is_reproduced_and_falls_by_patient(fresh, shared):
    whole = load_papers("A")["A"]
    table = whole.tables[0].model_copy(update={"models": ("k-NN",)})
    runner.run_papers(fresh, {"A": whole.model_copy(update={"tables": (table,)})}, shared / "ctg" / "CTG.xls")
    honest, reproduced = (run.data.metrics for run in logged(fresh, "A") if run.data.tags["column"] == "CV + SMOTE")
    assert reproduced["balanced_accuracy"] == pytest.approx(reproduced["published.balanced_accuracy"], abs=0.02)
    assert honest["balanced_accuracy"] < reproduced["balanced_accuracy"] - 0.02
