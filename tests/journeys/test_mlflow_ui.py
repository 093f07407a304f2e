"""The MLflow UI in real Chromium, through the links that `evenfold ui` prints."""

import re
import shutil

import pytest
from support import free_port, registry_of


@pytest.mark.installs
def test_the_links_open_on_versions_a_sorted_leaderboard_and_finished_trials(project):
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import expect, sync_playwright

    project.evenfold("models")
    client, url = registry_of(project), f"http://127.0.0.1:{(port := free_port())}"
    [pruned, *finished] = client.search_runs(["1"], "tags.kind = 'trial' AND tags.training_set = 'final'")
    client.set_tag(pruned.info.run_id, "state", "pruned")
    leaderboard = project.json("reports/metrics.json")["leaderboard"]
    with project.running("evenfold", "ui", "--port", port, ready=url), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page(viewport={"width": 1900, "height": 900})
        page.route(lambda address: not address.startswith(url), lambda route: route.abort())

        def shows(address, words):
            page.goto("about:blank")
            page.goto(address)
            expect(page.get_by_text(words).first).to_be_visible(timeout=120_000)
            return page.inner_text("body")

        versions, families, trials = re.findall(
            r"http\S+viewState\S+", (project.path.parent / "evenfold.log").read_text()
        )
        assert "champion" in shows(versions, "There was no champion")
        text = shows(families, "logistic_regression")
        scores = [leaderboard[name] for name in sorted(leaderboard, key=text.index)]
        assert scores == sorted(scores, reverse=True)
        assert pruned.info.run_name not in shows(trials, f"{len(finished)} matching runs")
        assert "history." not in shows(f"{url}/#/models/visits", "The champion is version 1")
        [logged] = client.search_logged_models(["1"])
        assert "Not registered" not in shows(f"{url}/#/experiments/1/models/{logged.model_id}", "v1")
