"""`validate` and `monitor` on a trained project. They run in this process, to spare the imports."""

from contextlib import closing
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score, roc_auc_score
from support import CLASSES, made_table, registry_of

from evenfold.commands.champion import champion
from evenfold.commands.drift import drift
from evenfold.commands.monitor import monitor
from evenfold.commands.outcomes import outcomes
from evenfold.commands.source import Source
from evenfold.commands.validate import validate
from evenfold.errors import DataError, SettingsError
from evenfold.monitoring.log import CASES, DAY, Log, LogError
from evenfold.monitoring.recorder import Recorder
from evenfold.project import Project

NEW = made_table(3, patients=60, first=500)


@pytest.fixture
def here(project, monkeypatch):
    monkeypatch.chdir(project.set({"evaluate.subgroups": ["ward"]}).path)
    return Project.here()


def saved(here, table):
    table.to_csv(here.root / "new.csv", index=False)
    return Source(here.root / "new.csv")


def validated(here, table, new_subjects=False):
    result = validate(here, saved(here, table), None, new_subjects)
    return result.alarm, "\n".join(result.lines)


def test_validation_scores_only_unseen_subjects_and_counts_abstentions_as_misses(here, project):
    new = NEW.assign(pulse=NEW["pulse"].mask(NEW.index % 60 == 0, 9000))
    returning = made_table(4, patients=4, first=50)
    alarm, said = validated(here, pd.concat([made_table().head(50), returning, new]))
    assert not alarm and "Left out 50 rows: the model trained on them" in said and "Left out 20 rows" in said

    answer, metrics = pd.DataFrame(champion(here).ask(new)), project.json("reports/validation/metrics.json")
    assessed = answer["prediction"].notna()
    recalls = recall_score(new["state"], answer["prediction"].fillna("none"), labels=CLASSES, average=None)
    area = roc_auc_score(new["state"][assessed] == "critical", answer["probability_critical"][assessed])
    assert list(metrics["recall"].values()) == pytest.approx(recalls) and metrics["rows"] == 300
    assert metrics["roc_auc"]["critical"] == pytest.approx(area)
    assert metrics["not_assessed"] == pytest.approx(1 - assessed.mean()) and not assessed.all()
    stated = project.json("reports/metrics.json")["balanced_accuracy"]
    assert metrics["gap"]["balanced_accuracy"] == pytest.approx(recalls.mean() - stated)

    report, client = (here.root / "reports/validation/report.html").read_text(), registry_of(project)
    assert "acute" in report and "P05" not in report
    [run] = client.search_runs([client.get_experiment_by_name("visits").experiment_id], "tags.kind = 'validation'")
    assert run.data.metrics["balanced_accuracy"] == pytest.approx(recalls.mean())
    assert run.info.run_id in client.get_model_version("visits", "1").description


def test_validation_fails_a_worse_model_even_on_one_class(here):
    alarm, said = validated(here, NEW[NEW["state"] == "well"].assign(state="critical"))
    assert alarm and "WORSE Recall of critical" in said


def test_validation_says_why_it_has_nothing_to_score(here):
    with pytest.raises(DataError, match="needs the true classes in state"):
        validated(here, NEW.drop(columns="state"))
    with pytest.raises(DataError, match="--new-subjects"):
        validated(here, namesakes := made_table(3, patients=40))
    assert "On 200 rows" in validated(here, namesakes, new_subjects=True)[1]


def test_drift_finds_worse_answers_and_no_answers_and_scores_training_rows_out_of_fold(here, project):
    def drifted(table):
        return "\n".join(drift(here, saved(here, table), here.report("drift.png")).lines)

    assert "DRIFT Balanced accuracy" in drifted(NEW.assign(state=np.roll(NEW["state"], 5)))
    assert "DRIFT Not assessed: 100% of the rows" in drifted(NEW.assign(pulse=9000))
    stated = project.json("reports/metrics.json")["balanced_accuracy"]
    assert f"Balanced accuracy: {stated:.3f}" in drifted(made_table())


@pytest.mark.parametrize("name", ["drift", "drift.csv"])
def test_a_plot_must_be_named_as_a_picture(tmp_path, name):
    with pytest.raises(SettingsError, match=r"ends in \.png"):
        drift(Project(tmp_path, tmp_path), Source(tmp_path / "new.csv"), tmp_path / name)


def serve(here, table, days_ago):
    """Log the table's answers, and move them into the past."""
    model, ids = champion(here), [f"{days_ago}-{row}" for row in range(len(table))]
    with closing(Recorder(here)) as recorder:
        recorder.add(model.name, "1", model.card.contract, "rest", table.to_dict("list"), model.ask(table), ids)
    with closing(Log(here)) as log, log.transaction() as connection:
        connection.execute(CASES.update().where(CASES.c.case_id.in_(ids)).values(time=CASES.c.time - days_ago * DAY))
    return pd.DataFrame({"case_id": ids, "state": table["state"]})


def monitored(here, since=None, replay=None):
    result = monitor(here, "month", since, replay)
    return result.alarm, "\n".join(result.lines)


def test_the_monitor_judges_the_latest_cases_and_outcomes_that_come_late(here, project):
    with pytest.raises(LogError, match="serve --log"):
        monitored(here)
    serve(here, NEW.assign(lactate=np.nan), days_ago=140)
    alarm, said = monitored(here)
    assert alarm and "FINDING lactate: missing in 100%" in said

    earlier = serve(here, made_table(5, 60, 600), days_ago=70)
    serve(here, made_table(6, 60, 700), days_ago=0)
    alarm, said = monitored(here)
    assert not alarm and "No finding in 300 cases" in said and "lactate" in said and "was not checked" in said
    assert monitored(here, since=datetime(2000, 1, 1))[0]

    outcomes(here, saved(here, earlier.assign(state=np.roll(earlier["state"], 5))))
    alarm, said = monitored(here)
    assert alarm and "Earlier cases with new outcomes. Recall of critical" in said
    serve(here, made_table(7, 60, 800).assign(lactate=np.nan), days_ago=1)
    assert (said := monitored(here)[1]).index("Earlier cases") < said.index("FINDING lactate")
    assert "Recall (thin" in (here.root / "reports/monitoring/report.html").read_text()


def test_the_terminal_hides_no_old_period_that_has_a_finding(here):
    serve(here, NEW.assign(lactate=np.nan), days_ago=600)
    for month in range(14):
        serve(here, NEW.head(1), days_ago=35 * month)
    header, oldest, *others = monitored(here)[1].splitlines()
    assert header.endswith("findings") and "lactate" in oldest
    assert others[12] == "The report also has 2 earlier periods without a finding."


def test_a_replay_gives_training_rows_their_out_of_fold_predictions(here, project):
    outcomes(here, saved(here, serve(here, made_table(), days_ago=0)))
    assert "It trained on 450 cases" in monitored(here, replay="1")[1]
    replayed, stated = (project.json(f"reports/{at}metrics.json")["balanced_accuracy"] for at in ("monitoring/", ""))
    gap = project.json("reports/monitoring/metrics.json")["against_served"]["value"]
    monitored(here)
    served = project.json("reports/monitoring/metrics.json")["balanced_accuracy"]
    assert replayed == pytest.approx(stated) and gap == pytest.approx(replayed - served)
