import multiprocessing
import os
import resource
import signal
import subprocess
import time
from contextlib import closing

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import free_port, wait_until

from evenfold.commands.outcomes import erase, outcomes
from evenfold.commands.source import Source
from evenfold.data.contract import Contract
from evenfold.errors import DataError
from evenfold.monitoring import recorder as recording
from evenfold.monitoring.cases import Cases, labelled_table
from evenfold.monitoring.log import CASES, DAY, FILE, URI_VARIABLE, Log, LogError, case_id_of
from evenfold.monitoring.recorder import Recorder
from evenfold.project import Project

CONTRACT = Contract.model_validate(
    {
        "label": {"column": "state", "classes": {"well": ["0"], "ill": ["1"]}},
        "group": {"column": "patient", "noun": "patient"},
        "time": "seen",
        "features": [{"name": "pulse"}, {"name": "ward", "kind": "category"}],
    }
)


def project_in(folder, name="visits"):
    folder.mkdir(exist_ok=True)
    (folder / "contract.yaml").write_text(CONTRACT.to_yaml())
    settings = (
        f"data: {{contract: {folder / 'contract.yaml'}}}\nregister: {{name: {name}}}\nlog: {{retention_days: 30}}"
    )
    (folder / "params.yaml").write_text(settings)
    return Project(folder, folder)


@pytest.fixture
def bare(tmp_path):
    return project_in(tmp_path)


def add(recorder, case_id, model="visits", **cells):
    answer = {"prediction": ["well"], "probability_well": [0.9], "probability_ill": [0.1], "plausible": [["well"]]}
    cells = {name: [cell] for name, cell in ({"pulse": 70, "ward": "east"} | cells).items()}
    recorder.add(model, "1", CONTRACT, "rest", cells, answer, [case_id])


def cases_of(project):
    with closing(Log(project)) as log:
        return Cases.read(log)


def ids_of(project):
    cases = cases_of(project)
    return cases.facts["case_id"].tolist() if cases else []


def attach(project, text):
    (project.root / "outcomes.csv").write_text(text)
    return "\n".join(outcomes(project, Source(project.root / "outcomes.csv")))


def whole_life_of_a_case(project):
    with closing(Recorder(project)) as recorder:
        add(recorder, "a", pulse="61.5", ward="Süd'); --", patient="P1", seen="2021-03-14")
        add(recorder, "b", pulse=999)
        add(recorder, "b", pulse=99, ward=None, patient={"nested": 1})
        add(recorder, "007")
        add(recorder, None)
    said = attach(project, "Case ID;State\na;0\nb;0\n7;1\n007;\n")
    assert "2 new, 0 corrected, 0 unchanged, 1 unmatched" in said and "matches 1 id: '7'" in said
    with closing(Recorder(project)) as recorder:
        add(recorder, "b", pulse=150)  # after its outcome
    assert "0 new, 1 corrected, 1 unchanged" in attach(project, "case_id,state\na,well\nb,ill\n")

    table = labelled_table(project, CONTRACT)
    assert table.features["pulse"].tolist() == [61.5, 99] and table.label.tolist() == ["well", "ill"]
    assert table.features["ward"][0] == "Süd'); --" and pd.isna(table.features["ward"][1])
    assert table.group[0] == "P1" and table.group[1].startswith("(logged on")
    assert table.time[0] == pd.Timestamp("2021-03-14") and table.time[1].year > 2021
    erase(project, ["b"])
    assert ids_of(project)[:2] == ["a", "007"] and len(ids_of(project)) == 3


def test_a_case_is_logged_labelled_corrected_trained_on_and_erased(bare):
    assert labelled_table(bare, CONTRACT) is None
    whole_life_of_a_case(bare)


def test_projects_share_a_log_in_postgresql_without_touching_each_other(bare, postgres, monkeypatch):
    monkeypatch.setenv(URI_VARIABLE, postgres.replace("+psycopg2", ""))
    other = project_in(bare.root / "other", "calls")
    with closing(Recorder(other)) as recorder:
        add(recorder, "b", model="calls")
    whole_life_of_a_case(bare)
    assert ids_of(other) == ["b"] and cases_of(other).facts["outcome"].isna().all()
    assert not (bare.root / FILE).exists()


@pytest.mark.parametrize("uri", ["postgresql://me:secret@127.0.0.1:{port}/log", "me:secret", "mysql://me:secret@/log"])
def test_a_log_that_cannot_be_opened_is_named_without_its_password(bare, monkeypatch, uri):
    monkeypatch.setenv(URI_VARIABLE, uri.format(port=free_port()))
    with pytest.raises(LogError, match=URI_VARIABLE) as caught:
        Recorder(bare)
    assert "secret" not in str(caught.value)


def test_the_log_is_private_and_out_of_git_and_an_erased_case_leaves_no_bytes(bare):
    subprocess.run(["git", "init", "-q"], cwd=bare.root, check=True)
    folder = (bare.root / FILE).parent
    with closing(Recorder(bare)) as recorder:
        add(recorder, "marked-id", ward="marked-ward")
        add(recorder, "stays")
        wait_until(lambda: not recorder.waiting)
        assert not any(path.stat().st_mode & 0o077 for path in (folder, *folder.glob("predictions.db*")))
        assert b"data/" not in subprocess.check_output(["git", "status", "--short", "-uall"], cwd=bare.root)
        erase(bare, ["marked-id"])
        stored = b"".join(path.read_bytes() for path in folder.iterdir())
    assert b"stays" in stored and b"marked" not in stored
    with pytest.raises(DataError, match="No logged case matches 'marked-id'"):
        erase(bare, ["marked-id"])


def test_cases_past_the_retention_period_go(bare):
    with closing(Recorder(bare)) as recorder:
        add(recorder, "old")
        add(recorder, "recent")
    with closing(Log(bare)) as log, log.transaction() as connection:
        for case, days in (("old", 31), ("recent", 29)):
            connection.execute(CASES.update().where(CASES.c.case_id == case).values(time=time.time() - days * DAY))
    assert ids_of(bare) == ["recent"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("case_id,state\na,0\na,1\n", "different outcomes for 'a'"),
        ("case_id,state\na,poorly\n", "not among the contract's labels"),
        ("id,state\na,0\n", "case_id is not there"),
        ("case_id,state\nA,0\n", "No logged case matches any"),
    ],
)
def test_a_file_of_outcomes_that_cannot_be_trusted_changes_nothing(bare, text, cause):
    with closing(Recorder(bare)) as recorder:
        add(recorder, "a")
    with pytest.raises(DataError, match=cause):
        attach(bare, text)
    assert cases_of(bare).facts["outcome"].isna().all()


def test_a_whole_number_is_one_id_however_it_travelled():
    assert {case_id_of(cell) for cell in (17, 17.0, "17", " 17.0")} == {"17"} and case_id_of("017") == "017"


@given(st.text() | st.integers() | st.floats() | st.booleans() | st.lists(st.integers()))
def test_an_id_is_refused_or_is_printable_text_that_reads_back_as_itself(cell):
    try:
        case = case_id_of(cell)
    except DataError:
        return
    assert case is None or (case.isprintable() and case_id_of(case) == case)


def in_a_process(work):
    """Forked, which spares the imports."""
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    process.join(120)
    return process.exitcode


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_killed_server_has_written_without_being_closed(bare):
    def serve():
        recorder = Recorder(bare)
        for case in range(50):
            add(recorder, str(case))
        wait_until(lambda: not recorder.waiting)
        os.kill(os.getpid(), signal.SIGKILL)

    assert in_a_process(serve) == -signal.SIGKILL and len(ids_of(bare)) == 50


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_cases_wait_while_the_disk_is_full_and_the_surplus_is_counted(bare, monkeypatch):
    monkeypatch.setattr(recording, "MOST_WAITING", 40)

    def serve():
        recorder, limits = Recorder(bare), resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
        for case in range(50):
            add(recorder, str(case))
        wait_until(lambda: "Answers go on" in recorder.trouble, 60)
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        recorder.close()
        os._exit(recorder.dropped)

    assert in_a_process(serve) == 10 and ids_of(bare) == list(map(str, range(40)))
