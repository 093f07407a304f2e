"""One server, run as in a container: with a token, a store elsewhere, and no champion at first."""

import json
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import httpx
import pytest
from playwright.sync_api import expect
from support import Folder, registry_of, wait_until

TOKEN = "a long and random text"
MARKUP = "<img src=x onerror=alert(1)>"
ROW = {"pulse": 80.5, "pressure": 110, "lactate": 2.5, "age": 50, "ward": "east"}


@pytest.fixture(scope="module")
def team(trained, tmp_path_factory, add_versions):
    """A project with version 1, a version 2 that calls itself the demo, and a damaged version 3."""

    def demo(folder):
        card = json.loads((folder / "card.json").read_text())
        card["contract"]["title"] = card["contract"]["features"][0]["title"] = MARKUP
        (folder / "card.json").write_text(json.dumps(card | {"demo": True}))
        (folder / "report.html").write_text("The second report")

    project = trained.copy_to(tmp_path_factory.mktemp("team") / "project")
    return add_versions(project, demo, lambda folder: (folder / "model.pkl").write_bytes(b"cut short"))


@pytest.fixture(scope="module")
def guarded(team, serving):
    registry_of(team).delete_registered_model_alias("visits", "champion")
    settings = {"EVENFOLD_TOKEN": TOKEN, "MLFLOW_TRACKING_URI": f"sqlite:///{team.path / 'mlflow.db'}"}
    bare = Folder(team.path.parent / "bare", settings)
    bare.path.mkdir()
    shutil.copy(team.path / "params.yaml", bare.path)
    with serving(bare, ready="/health") as server:
        server.client.headers["authorization"] = f"Bearer {TOKEN}"
        yield server


def version_of(server, rows=1):
    response = server.client.post("/invocations", json={"instances": [ROW] * rows}).raise_for_status()
    (version,) = {row["model_version"] for row in response.json()["predictions"]}
    return version


def following(server):
    return "evenfold_following_champion 1.0" in server.client.get("/metrics").text


@contextmanager
def steady_requests(server):
    """Small and large requests run meanwhile, and none may fail. Yields the last version that each kind got."""
    done, last = threading.Event(), {}

    def ask(rows):
        while not done.wait(0.06):
            last[rows] = version_of(server, rows)

    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(ask, rows) for rows in (1, 300)]
        try:
            yield lambda version: any(job.done() for job in jobs) or last == {1: version, 300: version}
        finally:
            done.set()
    for job in jobs:
        job.result()


def test_it_waits_for_a_champion(team, guarded):
    assert [guarded.client.get(path).status_code for path in ("/health", "/", "/ping")] == [200, 200, 503]
    assert "champion" in guarded.client.post("/invocations", json={"inputs": ROW}).json()["message"]
    guarded.crown("1", team)
    assert guarded.client.get("/ping").status_code == 200 and version_of(guarded) == "1"


def test_only_the_probes_and_the_empty_page_need_no_token(team, guarded):
    guarded.crown("1", team)
    for headers in ({}, {"authorization": "Bearer wrong"}, {"authorization": b"Bearer \xe9"}, {"cookie": "x=y"}):
        with httpx.Client(base_url=guarded.url, headers=headers, trust_env=False) as stranger:
            assert all(stranger.get(path).is_success for path in ("/ping", "/health", "/", "/static/main.js"))
            for path in ("/report", "/metrics", "/openapi.json", "/page/model", "/page/ward"):
                assert stranger.get(path).status_code == 401
            for path in ("/invocations", "/page/case", "/page/file", "/page/pasted", "/page/session", "/page/bed"):
                assert stranger.post(path, json={"inputs": ROW}).status_code == 401
    assert TOKEN not in guarded.log()


def test_a_promotion_and_a_rollback_fail_no_request(team, guarded):
    guarded.crown("1", team)
    with steady_requests(guarded) as all_get:
        team.evenfold("promote", "2")
        wait_until(lambda: all_get("2"))
        assert guarded.client.get("/report").text == "The second report"
        team.evenfold("rollback")
        wait_until(lambda: all_get("1"))


def test_a_damaged_version_or_a_failing_store_leaves_the_old_one_serving(team, guarded):
    guarded.crown("1", team)
    with steady_requests(guarded) as all_get, closing(sqlite3.connect(team.path / "mlflow.db", timeout=30)) as store:
        registry_of(team).set_registered_model_alias("visits", "champion", "3")
        wait_until(lambda: "damaged model.pkl" in guarded.log())
        assert version_of(guarded) == "1" and not following(guarded)
        guarded.crown("2", team)
        store.execute("ALTER TABLE registered_models RENAME TO away")
        wait_until(lambda: "Still serving version 2" in guarded.log())
        assert version_of(guarded) == "2" and not following(guarded)
        store.execute("ALTER TABLE away RENAME TO registered_models")
        guarded.crown("1", team)
        wait_until(lambda: all_get("1") and following(guarded))


def test_a_clinician_signs_in_and_sees_the_next_version_take_over(team, guarded, tab):
    guarded.crown("1", team)
    tab.goto(guarded.url)
    tab.get_by_label("Access token").fill("wrong")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("That is not the token")).to_be_visible()
    tab.get_by_label("Access token").fill(TOKEN)
    tab.keyboard.press("Enter")
    tab.get_by_label("pulse").fill("99")
    expect(tab.locator("#demo")).to_be_hidden()
    assert tab.context.request.get(f"{guarded.url}/report").ok
    assert TOKEN not in str(tab.context.cookies())

    guarded.crown("2", team)
    tab.get_by_role("button", name="Assess").click()
    expect(tab.locator("#result .answered-by")).to_contain_text("version 2")
    expect(tab.locator("#notice")).to_contain_text("has taken over")
    expect(tab.locator("#demo")).to_be_visible()
    expect(tab.locator(".verdict")).to_contain_text("Synthetic demo")
    expect(tab.get_by_label(MARKUP)).to_have_value("99")
    expect(tab.locator("h1")).to_have_text(MARKUP)

    cookies = {cookie["name"]: cookie["value"] for cookie in tab.context.cookies()}
    tab.get_by_role("button", name="Sign out").click()
    expect(tab.get_by_label("Access token")).to_be_visible()
    expect(tab.locator(".verdict")).to_have_count(0)
    with httpx.Client(cookies=cookies, trust_env=False) as copied:
        assert copied.get(f"{guarded.url}/page/model").status_code == 401
