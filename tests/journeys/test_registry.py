"""The life of a model: the gate, promotion, rollback, experiments and export."""

import shutil
import sys

import pandas as pd
from support import Folder, champion_of, made_table, registry_of

import evenfold

WEAK = {"tune.families": ["decision_tree"], "tune.space": {"decision_tree": {"max_depth": [1]}}}
STRONG = {"tune.families": ["lightgbm", "logistic_regression"], "tune.space": {}}


def test_a_week_of_retraining(project):
    said = project.set(WEAK).evenfold("run")
    assert "Version 2 was not promoted. On the same 450 rows" in said and champion_of(project) == 1
    assert "no earlier champion" in project.evenfold("rollback", status=1)
    assert "no version 9" in project.evenfold("promote", 9, status=1)

    project.evenfold("promote", 2)
    project.set(STRONG).evenfold("run")  # back to the first settings: nothing is new, and nothing is undone
    assert len(registry_of(project).search_model_versions()) == 2 and champion_of(project) == 2

    grown = pd.concat([made_table(), made_table(1, patients=30, first=85)])  # five known patients come back
    grown.sample(frac=1, random_state=0).to_csv(project.path / "data/raw/visits.csv", index=False)
    assert "Version 3 was promoted to champion. On the same 575 rows" in project.evenfold("run")

    assert "Version 2 is now the champion" in project.evenfold("rollback")
    assert "The champion is version 2, chosen by hand" in project.evenfold("run")
    assert "It answers as version 3 does" in project.set({"tune.coverage": 0.8}).evenfold("run")
    assert "Version 1 is now the champion" in project.evenfold("rollback")
    listing = project.evenfold("models")
    assert "Version 2 is no longer the champion" in listing
    assert [line.split()[0] for line in listing.splitlines()[-5:]] == ["gate:", "promote:", "gate:", *["rollback:"] * 2]


def test_experiments_are_logged_at_home_and_leave_the_champion(project):
    project.env = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    project.call("git", "add", "--all")
    project.call("git", "commit", "-m", "First results")
    project.call("dvc", "exp", "run", "--temp", "--name", "one-trial", "-S", "tune.trials=1")
    client = registry_of(project)
    searches = client.search_runs([client.get_experiment_by_name("visits").experiment_id], "tags.kind = 'search'")
    assert "one-trial" in [run.info.run_name for run in searches] and len(searches) == 2
    assert len(client.search_model_versions()) == 1


def test_an_export_needs_no_evenfold_dvc_or_optuna(project, tmp_path):
    project.evenfold("export", tmp_path / "exported")
    assert "not empty" in project.evenfold("export", tmp_path / "exported", status=1)
    shutil.rmtree(project.path)
    code = (
        "import sys; sys.modules.update(evenfold=None, dvc=None, optuna=None); import mlflow;"
        "model = mlflow.pyfunc.load_model('exported'); print(model.predict(model.input_example).to_csv())"
    )
    said = Folder(tmp_path).call(sys.executable, "-c", code)
    assert list(pd.read_csv(pd.io.common.StringIO(said))["prediction"]) == ["well", "unwell", "critical"]
    requirements = (tmp_path / "exported/requirements.txt").read_text().split()
    assert all("==" in line and not line.startswith(("evenfold", "dvc", "optuna")) for line in requirements)


def test_an_old_version_keeps_its_answers_when_the_code_changes(project, tmp_path):
    before = project.evenfold("predict", "data/raw/visits.csv")
    changed = shutil.copytree(evenfold.__path__[0], tmp_path / "later" / "evenfold")
    with (changed / "models/predictor.py").open("a") as file:
        file.write("\nPredictor.answer = Predictor.risks = at_prevalence = None\n")
    project.env = {"PYTHONPATH": str(changed.parent)}
    assert str(changed) in project.call("python", "-c", "import evenfold; print(evenfold.__file__)")
    assert project.evenfold("predict", "data/raw/visits.csv") == before
