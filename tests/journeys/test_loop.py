"""A year in service: serve, log, attach outcomes, see the monitor fire, retrain, and change over under load."""

import json
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pandas as pd
import pytest
import yaml
from support import SMALL_SEARCH, Folder, free_port, made_table, wait_until


def logged(project):
    with closing(sqlite3.connect(project.path / "data/log/predictions.db")) as database:
        return database.execute("SELECT count(*) FROM evenfold_cases").fetchone()[0]


def play(project, months, label):
    """Returns what the monitor said of the first champion."""
    url, year = f"http://127.0.0.1:{(port := free_port())}", pd.concat(months)
    with (
        project.running("evenfold", "serve", "--log", "--port", port, ready=f"{url}/ping"),
        httpx.Client(base_url=url, trust_env=False, timeout=120) as client,
        ThreadPoolExecutor(1) as pool,
    ):

        def ask(cases):
            records = json.loads(cases.drop(columns=label).to_json(orient="records"))
            response = client.post("/invocations", json={"dataframe_records": records})
            return response.raise_for_status().json()["predictions"]

        for month in months:
            assert [answer["case_id"] for answer in ask(month)] == month["case_id"].tolist()
        wait_until(lambda: logged(project) == len(year))
        year[["case_id", label]].to_csv(project.path / "outcomes.csv", index=False)
        assert f"{len(year):,} new" in project.evenfold("outcomes", "outcomes.csv")
        before = project.evenfold("monitor", status=3)

        versions, stop = [], threading.Event()

        def keep_asking():
            while not stop.wait(0.1):
                versions.append(ask(year.head(1).assign(case_id="passing"))[0]["model_version"])

        asking = pool.submit(keep_asking)
        try:
            source = yaml.safe_load((project.path / "params.yaml").read_text())["data"]["source"]
            said = project.set({"data.source": [source, "log:labelled"]}).evenfold("run")
            assert "Version 2 was promoted" in said, said
            wait_until(lambda: asking.done() or versions[-1] == "2")
        finally:
            stop.set()
        asking.result()  # raises if any request failed
        assert versions == sorted(versions) and set(versions) == {"1", "2"}
        wait_until(lambda: logged(project) == len(year) + len(versions))
    after = project.evenfold("monitor")
    assert "No finding in 1 case" in after and "for version 2" in after and "recall of" in after  # in earlier periods
    return before


def test_a_new_device_is_noticed_and_learnt(project):
    year = made_table(2, patients=240, first=500).rename_axis("case_id").reset_index()
    year["pulse"] -= 24
    said = play(project, [month for _, month in year.groupby(year.index // 100)], "state")
    assert "FINDING Recall of critical" in said and "FINDING pulse" in said


@pytest.mark.installs
def test_a_year_of_bank_calls(shared, tmp_path):
    calls = pd.read_csv(shared / "shift/bank_calls.csv.gz").rename_axis("case_id").reset_index()
    early = calls[calls["contact_date"] < "2009-06"].sample(6000, random_state=0)
    early.drop(columns="case_id").to_csv(tmp_path / "calls.csv", index=False)
    identity = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    options = ["--data", "calls.csv", "--target", "subscribed", "--time", "contact_date"]
    Folder(tmp_path, identity).evenfold("init", "bank", *options)
    project = Folder(tmp_path / "bank").set(SMALL_SEARCH)
    assert "Version 1 was promoted" in project.evenfold("run")

    year = calls[calls["contact_date"].between("2009-06", "2010-06")]
    said = play(project, [month for _, month in year.groupby("contact_date")], "subscribed")
    assert all(month[:7] in said for month in year["contact_date"].unique()) and "FINDING" in said
