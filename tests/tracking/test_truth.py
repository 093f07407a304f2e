"""What the terminal, the reports and MLflow say of a version, as its fortunes change."""

import json
import shutil
from datetime import UTC, datetime

import numpy as np
import pytest
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.local_artifact_repo import LocalArtifactRepository
from support import made_table, registry_of

from evenfold.commands import versions
from evenfold.commands.predict import predict
from evenfold.commands.source import Source
from evenfold.errors import RegistryError
from evenfold.tracking.lineage import commit_of, git_tags
from evenfold.tracking.publishing import log_assessment
from evenfold.tracking.standing import Judgement

WEAK = {"tune__families": ["decision_tree"], "tune__space": {"decision_tree": {"max_depth": [1]}}}


def test_every_place_follows_the_champion(here, tmp_path):
    today, first = str(datetime.now(UTC).date()), shutil.copytree(here.path, tmp_path / "first")
    assert "Version 2 was not promoted" in here.retrain(**WEAK)
    with here.registry() as registry:
        registry.store.client.update_model_version("visits", "2", "Shown to the ward.")
    versions.promote(here.project, "2")
    with here.registry() as registry:
        version, served = registry.version("2"), registry.load("2").report.decode()
        run = registry.store.client.get_run(version.run_id).data.tags
        logged = registry.files("2").of_run("report.html", tmp_path).read_text()
        record = registry.record()
    listed = versions.models(here.project)[1][1]["standing"]
    for text in (
        here.report(),
        served,
        logged,
        listed,
        version.tags["verdict"],
        here.stages("register"),
    ):
        assert "Version 2 is the champion, chosen by hand on 20" in text and "was not promoted" not in text
    assert (run["standing"], "held it back" in run["verdict"]) == ("champion", True)
    assert version.description.startswith("Champion\n\nBalanced accuracy on")
    assert version.description.endswith("Shown to the ward.")
    assert record.description.startswith("The champion is version 2") and today <= record.description[45:55]
    assert all(key.startswith("mlflow.") for key in record.tags), "the UI would list the others above the versions"
    assert not [value for key, value in version.tags.items() if value[0] in "{[" and not key.startswith("mlflow.")]

    for name in ("work", "reports"):  # back to the first model
        shutil.copytree(first / name, here.path / name, dirs_exist_ok=True)
    for text in (here.stages("register"), here.report()):
        assert "Version 1 is no longer the champion" in text and "was promoted" not in text
        assert "The champion is version 2" in text and "evenfold promote 1" in text


def test_a_version_has_one_interval_after_the_bootstrap_changes(here):
    before = here.folder.json("reports/metrics.json")
    said = here.stages("evaluate", "register", evaluate__bootstrap=900)
    metrics = here.folder.json("reports/metrics.json")
    interval = f"{metrics['balanced_accuracy_low']:.3f} to {metrics['balanced_accuracy_high']:.3f}"
    assert metrics["balanced_accuracy_low"] != before["balanced_accuracy_low"]
    with here.registry() as registry:
        [version], model = registry.versions(), registry.load("1")
    assert model.card.metrics == metrics and model.report.decode() == here.report()
    assert all(interval in text for text in (said, version.description, versions.models(here.project)[1][0]["scores"]))


@pytest.mark.parametrize("name", ["model.pkl", "gate-evidence.npz", "version.json", "card.json", "predictor.py", None])
def test_a_cut_or_lost_file_is_named_and_the_advice_repairs_it(here, name):
    if name:
        path = next(here.path.glob(f"mlruns/**/{name}"))
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    else:
        shutil.rmtree(here.path / "mlruns")
    with (
        here.registry() as registry,
        pytest.raises(RegistryError, match=f"{name or 'lost its'}.*`evenfold run` writes"),
    ):
        registry.load("1"), registry.evidence("1")
    assert "have been written again" in here.stages("register")
    with here.registry() as registry:
        assert registry.load("1").version == registry.champion() == "1" and len(registry.evidence("1").keys) == 450
        assert len(registry.versions()) == 1


@pytest.mark.parametrize("call", ["list_artifacts", "download_artifacts"])
def test_an_outage_of_the_artifact_store_is_no_loss_and_no_verdict(here, monkeypatch, call):
    def unavailable(*_, **__):
        raise MlflowException("too many 503 error responses")

    with monkeypatch.context() as patched, pytest.raises(RegistryError, match=r"artifact store failed.*503"):
        patched.setattr(LocalArtifactRepository, call, unavailable)
        here.retrain(**WEAK)
    with here.registry() as registry:
        assert Judgement.of(registry.version("2")) is None
    assert "Version 2 was not promoted. On the same 450 rows" in here.stages("register")


def test_a_challenger_is_judged_again_once_the_champions_files_are_back(here, tmp_path):
    evidence = next(here.path.glob("mlruns/**/gate-evidence.npz"))
    evidence.rename(tmp_path / "backup")
    assert "cannot be compared with the champion" in here.retrain(**WEAK)
    shutil.copy(tmp_path / "backup", evidence)
    assert "On the same 450 rows" in here.stages("register")


def champion(here):
    with here.registry() as registry:
        return registry.champion()


def test_a_model_below_a_floor_waits_until_the_floor_is_lowered(here):
    assert "below the floor of 1" in here.stages(
        "register", register__name="strict.v2", register__recall_floor={"unwell": 1.0}
    )
    with pytest.raises(RegistryError, match="has no champion"):
        predict(here.project, Source(here.path / "data/raw/visits.csv"), None, None)
    assert "Version 1 was promoted" in here.stages("register", register__recall_floor={"unwell": 0.3})


def test_a_damaged_champion_can_be_replaced_but_not_brought_back(here):
    next(here.path.glob("mlruns/**/model.pkl")).write_bytes(b"damaged")
    assert "cannot be compared with the champion" in here.retrain(**WEAK)
    versions.promote(here.project, "2")
    with pytest.raises(RegistryError, match=r"Version 1 has a damaged or missing model\.pkl"):
        versions.rollback(here.project)
    assert champion(here) == "2"


def test_a_replaced_version_does_not_come_back_once_it_is_deleted(here):
    settings = (here.path / "params.yaml").read_text()
    here.retrain(**WEAK)
    versions.promote(here.project, "2")
    registry_of(here.folder).delete_model_version("visits", "1")
    (here.path / "params.yaml").write_text(settings)
    assert "Version 3 was not promoted. It answers as version 1 does" in here.stages("tune", "evaluate", "register")


def test_a_move_made_in_mlflow_itself_is_not_undone(here):
    client = registry_of(here.folder)
    client.set_registered_model_alias("visits", "champion", client.create_model_version("visits", "elsewhere").version)
    assert "The champion is version 2" in here.stages("register")
    assert "Version 1 is now the champion" in versions.rollback(here.project)


def test_a_version_leads_to_its_data_its_commit_and_its_validation(here):
    with here.registry() as registry:
        validation = log_assessment(registry, "1", "validation", {}, {"score": 0.5, "metric": "text"}, "<p>")
        version, files = registry.version("1"), registry.files("1")
    client = registry_of(here.folder)
    [used] = client.get_run(version.run_id).inputs.dataset_inputs
    assert (used.dataset.name, used.dataset.digest) == ("visits.csv", version.tags["data_id"])
    assert json.loads(client.get_logged_model(files.logged_id).tags["mlflow.modelVersions"]) == [
        {"name": "visits", "version": 1}
    ]
    assert f"[Validation](#/experiments/1/runs/{validation}/" in version.description

    assert version.tags["commit"].endswith("-dirty")  # the tests' settings were never committed
    here.folder.call("git", "add", "--all")
    here.folder.call("git", "-c", "user.name=test", "-c", "user.email=test", "commit", "-m", "Results")
    (here.path / "dvc.lock").write_text("A run changes this.")
    assert commit_of(git_tags(here.path)) == here.folder.call("git", "rev-parse", "HEAD").strip()


def test_sites_that_differ_widely_still_get_a_champion_and_a_contest_by_site(here):
    table = made_table(patients=120).assign(hospital=np.repeat(["north", "east", "south"], 200))
    table.loc[400:, "pulse"] += 500  # so that the third is not assessed
    table.to_csv(here.path / "data/raw/visits.csv", index=False)
    with (here.path / "pipelines/contracts/visits.yaml").open("a") as contract:
        contract.write("site: {column: hospital}\n")
    settings = {"split__scheme": "by_site", "tune__metric": "roc_auc", "register__name": "sites"}
    said = here.retrain(**settings, tune__families=["extra_trees"])
    assert here.folder.json("reports/metrics.json")["balanced_accuracy_low"] < 1 / 3
    assert "Version 1 was promoted" in said and "At each site: " in said
    assert "On the same 600 rows its ROC area is" in here.retrain(tune__families=["lightgbm"])
    assert versions.models(here.project)[1][1]["scores"].startswith("ROC area at new sites")
