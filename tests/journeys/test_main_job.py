"""From a table to a served champion, through the real DVC and MLflow."""

import io
import re

import httpx
import numpy as np
import pandas as pd
import pytest
from support import CLASSES, SMALL_SEARCH, Folder, free_port, made_table, registry_of

from evenfold import EvenfoldClassifier
from evenfold.models import storage
from evenfold.readers.contracts import load_contract

NEW = made_table(7, patients=10).drop(columns=["patient", "state"]).replace("None", "roof")


def test_the_results_are_where_the_design_says(trained):
    metrics, predictions = trained.json("reports/metrics.json"), pd.read_csv(trained.path / "reports/predictions.csv")
    assert 0.6 < metrics["balanced_accuracy_low"] < metrics["balanced_accuracy"] < metrics["balanced_accuracy_high"]
    recalls = (predictions["label"] == predictions["prediction"]).groupby(predictions["label"]).mean()
    assert metrics["recall"] == pytest.approx(recalls.to_dict(), abs=1e-4)
    assert sorted(predictions["row"]) == list(range(450))
    assert (predictions.groupby("group")["fold"].nunique() == 1).all()
    assert "Version 1 was promoted" in (trained.path / "reports/report.html").read_text()


def test_every_trial_study_and_fold_is_a_run_under_its_parent(trained):
    client, commit = registry_of(trained), trained.call("git", "rev-parse", "HEAD").strip()
    experiment = client.get_experiment_by_name("visits").experiment_id
    runs = {run.info.run_id: run.data for run in client.search_runs([experiment])}
    kinds = [
        (run.tags["kind"], parent and runs[parent].tags["kind"])
        for run in runs.values()
        for parent in [run.tags.get("mlflow.parentRunId")]
    ]
    expected = {
        ("search", None): 1,
        ("candidate", "search"): 3,
        ("training set", "search"): 4,
        ("study", "training set"): 8,
        ("trial", "study"): 16,
    }
    assert {kind: kinds.count(kind) for kind in kinds} == expected
    for run in runs.values():
        assert run.params and run.metrics and run.tags["data_id"] and run.tags["mlflow.source.git.commit"] == commit


def test_the_estimator_is_the_same_procedure(trained):
    X = made_table()
    tune = {key.removeprefix("tune."): value for key, value in SMALL_SEARCH.items() if key.startswith("tune.")}
    contract = load_contract(trained.path / "pipelines/contracts/visits.yaml")
    model = EvenfoldClassifier(contract, n_jobs=1, tune=tune).fit(X, X["state"], X["patient"])
    assert model.answer(NEW).equals(pd.DataFrame(storage.load(trained.path / "work/tune/model.pkl").answer(NEW)))


def test_the_served_model_answers_as_the_fitted_one_and_refuses_bad_rows(project):
    project.evenfold("models")
    fitted = pd.DataFrame(storage.load(project.path / "work/tune/model.pkl").answer(NEW)).assign(model_version="1")
    cells = NEW.astype(object).where(NEW.notna(), None)
    records = cells.to_dict("records")
    with project.mlflow_serving() as url, httpx.Client(base_url=url, trust_env=False) as client:
        for request in [
            {"json": {"dataframe_records": records}},
            {"json": {"dataframe_split": cells.iloc[:, ::-1].to_dict("split", index=False)}},
            {"content": NEW.to_csv(index=False), "headers": {"Content-Type": "text/csv"}},
        ]:
            pd.testing.assert_frame_equal(
                pd.DataFrame(client.post("/invocations", **request).json()["predictions"]), fitted
            )
        explained = client.post("/invocations", json={"dataframe_records": records[:1], "params": {"explain": "shap"}})
        assert list(explained.json()["predictions"][0]["explanation"]["contributions"]) == list(NEW)
        for row, said in [(cells.drop(columns="age"), "missing: age"), (cells.assign(pulse=1e300), "pulse = 1e+300")]:
            refused = client.post("/invocations", json={"dataframe_records": row.to_dict("records")[:1]})
            assert refused.status_code == 400 and said in refused.json()["message"]


def test_a_second_run_searches_nothing_and_adds_nothing_and_dvc_shows_the_results(project):
    said = project.call("dvc", "repro")
    assert "Stage 'tune' didn't change" in said and "models:/visits@champion" in said
    client = registry_of(project)
    assert len(client.search_model_versions()) == 1
    assert len(client.search_runs([client.get_experiment_by_name("visits").experiment_id])) == 32
    assert "recall.critical" in project.call("dvc", "metrics", "show", "--md")
    project.call("dvc", "plots", "show")
    assert "critical" in (project.path / "dvc_plots/index.html").read_text()


def test_git_would_pick_up_no_rows_or_identifiers(project):
    project.evenfold("export", "exported")
    project.call("git", "add", "--all")
    for name in project.call("git", "ls-files").splitlines():
        assert not re.search(rb"P00\d\d", (project.path / name).read_bytes()), name
        assert not name.startswith(("data", "work", "ml", "exported")), name
    for path in (project.path / "mlruns").rglob("*.*"):
        assert path.is_dir() or path.suffix == ".npz" or not re.search(rb"\bP00\d\d\b", path.read_bytes()), path


def test_without_the_workbook_the_demo_runs_under_its_own_name(tmp_path):
    Folder(tmp_path).evenfold("init", "example")
    example = Folder(tmp_path / "example", {"EVENFOLD_DATA": ""}).set(SMALL_SEARCH)
    said = example.evenfold("run")
    assert "SYNTHETIC DEMO" in said and "data/raw/CTG.xls" in said
    assert [model.name for model in registry_of(example).search_registered_models()] == ["fetal-health-demo"]
    assert "synthetic" in (example.path / "reports/report.html").read_text().lower()
    assert "fetal-health-demo" in example.evenfold("models")
    assert "no file" in example.set({"data.source": "mine.csv"}).evenfold("run", status="fails")


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda table: table.head(0), "no rows"),
        (lambda table: table[table["state"] == "well"], "class"),
        (lambda table: table.head(40), "too few"),
    ],
)
def test_an_unusable_table_leaves_the_earlier_results(project, spoil, said):
    before = {path: path.read_bytes() for path in (project.path / "reports").iterdir()}
    spoil(made_table()).to_csv(project.path / "data/raw/visits.csv", index=False)
    assert said in project.evenfold("run", status="fails")
    assert before == {path: path.read_bytes() for path in before}
    assert registry_of(project).get_registered_model("visits").aliases == {"champion": 1}


def test_predict_keeps_order_and_ids_and_a_bad_row_costs_only_itself(project):
    table = made_table(3, patients=4).drop(columns="state").astype({"pulse": object})
    table.loc[0, "patient"], table.loc[2, "pulse"], table.loc[3, "ward"] = "=cmd()", "inf", "roof"
    table.to_csv(project.path / "new.csv", index=False, sep=";")
    assert "Not readable: 1 row" in project.evenfold("predict", "new.csv", "-o", "out.csv", "--explain")
    scored = pd.read_csv(project.path / "out.csv")
    assert list(scored["patient"]) == ["'=cmd()", *table["patient"][1:]]
    assert list(scored.index[scored["prediction"].isna()]) == list(scored.index[scored["error"].notna()]) == [2]
    assert "roof" in scored["warnings"][3]
    good = scored.drop(2)
    risks = [row[f"probability_{row['prediction']}"] for _, row in good.iterrows()]
    np.testing.assert_allclose(good["base"] + good.filter(like="contribution_").sum(axis=1), risks, atol=1e-5)
    assert "would overwrite" in project.evenfold("predict", "new.csv", "-o", "new.csv", status=1)
    assert "End the name in .csv" in project.evenfold("predict", "new.csv", "-o", "out.xlsx", status=1)


def test_check_writes_the_table_as_it_was_read(project):
    assert "450 rows in 90 groups" in project.evenfold("check", "data/raw/visits.csv", "-o", "clean.csv")
    clean = pd.read_csv(io.BytesIO((project.path / "clean.csv").read_bytes()))
    assert list(clean) == [*NEW, "label", "group"] and set(clean["label"]) == set(CLASSES)


def test_drift_has_an_exit_status_and_a_plot(project):
    new = made_table(11, patients=40)
    new.assign(ward=new["ward"].str.upper()).to_csv(project.path / "same.csv", index=False)
    new.assign(pressure=new["pressure"] / 7.5).to_csv(project.path / "kpa.csv", index=False)
    assert "No drift" in project.evenfold("drift", "same.csv")
    assert "DRIFT pressure" in project.evenfold("drift", "kpa.csv", status=3)
    assert (project.path / "reports/drift.png").read_bytes().startswith(b"\x89PNG")


def test_the_ui_shows_this_projects_runs(project):
    url = f"http://127.0.0.1:{(port := free_port())}"
    with project.running("evenfold", "ui", "--port", port, ready=url):
        found = httpx.get(f"{url}/api/2.0/mlflow/registered-models/get?name=visits", trust_env=False).json()
    assert found["registered_model"]["aliases"] == [{"alias": "champion", "version": "1"}]
    assert "/#/experiments/1/runs" in (project.path.parent / "evenfold.log").read_text()


def test_shuffled_rows_without_their_patient_are_clustered_and_a_test_file_takes_none_away(project):
    table = made_table(patients=300).drop(columns="patient").sample(frac=1, random_state=0)
    table[:1200].to_csv(project.path / "data/raw/visits.csv", index=False)
    table[1200:].to_csv(project.path / "test.csv", index=False)
    said = project.set({"data.test_source": "test.csv"}).stage("ingest", "split")
    assert "stays with those most like it" in said and "a holdout of 300 rows" in said


def test_a_family_of_ones_own_is_tuned_registered_and_served_with_a_test_file(project, tmp_path):
    (project.path / "mine.py").write_text(
        "from sklearn.discriminant_analysis import LinearDiscriminantAnalysis\n"
        "from evenfold.models.families import Family, Range\n"
        "class Own(LinearDiscriminantAnalysis): pass\n"
        "LDA = Family(lambda seed, pull: Own('lsqr', pull), {'pull': Range(0.01, 0.9)})\n"
    )
    made_table(4, patients=30, first=88).to_csv(project.path / "test.csv", index=False)
    settings = {"tune.families": ["mine:LDA"], "register.name": "own", "data.test_source": "test.csv"}
    assert "10 training rows share a group with the test file" in project.set(settings).evenfold("run")
    assert project.json("reports/metrics.json")["holdout"]["balanced_accuracy"] > 0.6
    (project.path / "mine.py").unlink()
    assert "Scored 150 rows with version 1 of own" in project.evenfold("predict", "test.csv")
