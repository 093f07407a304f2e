"""`init` and `check` as a user calls them, in this process."""

import subprocess
from pathlib import Path

import pandas as pd
import pytest
import yaml
from support import SMALL_SEARCH, Folder, made_table
from typer.testing import CliRunner

from evenfold.cli import app
from evenfold.errors import DataError, SettingsError


@pytest.fixture
def evenfold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, list(arguments), catch_exceptions=False).output


@pytest.fixture
def init(evenfold):
    def init(table, *options):
        table.to_csv("visits.csv", index=False)
        return evenfold("init", "p", "--data", "visits.csv", "--target", "state", *options)

    return init


def written(name):
    return yaml.safe_load(Path("p", name).read_text())


def test_the_summary_is_short_and_check_repeats_its_table(init, evenfold, monkeypatch):
    table = made_table().assign(seen=pd.date_range("2024-01-01", periods=450), hospital=["north", "south"] * 225)
    said = init(table.assign(**{f"lab{n}": table.lactate.sample(frac=1, random_state=n).values for n in range(30)}))
    roles = [line for line in said.splitlines() if line.startswith("  ") and line[2].isalpha()]
    assert [" ".join(line.split()) for line in roles[:4]] == [
        "label state: well (315), unwell (90), critical (45); least urgent first",
        "group patient: 90 patients",
        "time seen: 2024-01-01 to 2025-03-25",
        "site hospital: north (225), south (225)",
    ]
    assert len(said.splitlines()) < 25 and "seen is when" in said.partition("Please confirm:")[2]
    monkeypatch.chdir("p")
    assert "\n".join(roles) in evenfold("check", "data/raw/visits.csv")


def test_an_unknown_order_is_asked_for_and_can_be_given(init, evenfold):
    table = made_table().replace({"state": {"well": "A", "unwell": "B, or so", "critical": "C"}})
    assert "Which class is the most urgent?" not in init(table, "--order", 'C, "B, or so",A')
    assert list(written("pipelines/contracts/visits.yaml")["label"]["classes"]) == ["C", "B, or so", "A"]
    assert "Which class is the most urgent?" in evenfold("init", "q", "--data", "visits.csv", "--target", "state")
    with pytest.raises(SettingsError, match="--contract alone"):
        evenfold("init", "r", "--data", "visits.csv", "--contract", "ctg", "--time", "Date")


def with_unsure(patients):
    table = made_table()
    return table.assign(state=table.state.mask(table.index < 5 * patients, "not sure"))


def test_a_class_of_four_gets_four_folds_and_check_says_when_it_has_not(init, evenfold, monkeypatch, tmp_path):
    assert "--leave-out 'not sure'" in init(with_unsure(4))
    assert written("params.yaml")["split"]["outer_folds"] == 4
    monkeypatch.chdir("p")
    assert "too few" not in evenfold("check", "../visits.csv")
    Folder(tmp_path / "p").set({"split.outer_folds": 5})
    assert "not sure has only 4 groups, too few to train with 5 folds" in evenfold("check", "../visits.csv")


def test_a_class_of_two_is_refused_until_it_is_left_out(init, tmp_path):
    with pytest.raises(DataError, match="--leave-out 'not sure'"):
        init(with_unsure(2))
    assert not (tmp_path / "p").exists()
    assert "440 rows in 88 groups" in init(with_unsure(2), "--leave-out", "Not sure")
    assert list(written("pipelines/contracts/visits.yaml")["label"]["classes"]) == ["well", "unwell", "critical"]


def test_a_project_runs_in_a_folder_that_git_ignores(init, tmp_path):
    subprocess.run(["git", "init", "-q"], check=True)
    init(made_table())
    (tmp_path / ".gitignore").write_text("/p\n/q\n")
    assert "Git ignores dvc.yaml" in Folder(tmp_path / "p").set(SMALL_SEARCH).evenfold("run", "ingest")
    assert (tmp_path / "p" / "dvc.lock").exists()
    CliRunner().invoke(app, ["init", "q"])
    assert (tmp_path / "q" / ".git").is_dir()
