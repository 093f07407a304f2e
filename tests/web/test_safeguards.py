"""One server with a log, and a version for each kind of model: with rules, without an order, without safeguards."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from evenfold.data.contract import Contract
from evenfold.models import storage
from evenfold.models.decision import DecisionRule

WELL = {"pulse": 68, "pressure": 120, "lactate": 2, "age": 50, "ward": "east"}
ROWS = pd.DataFrame([WELL, WELL | {"pulse": 900}, WELL | {"age": 85}, WELL | {"pulse": 103, "pressure": 101}])
RULE = {"when": "age > 80", "at_least": "unwell", "reason": "Older than 80"}
RULED, UNORDERED, UNGUARDED, LENIENT = "2345"


@pytest.fixture(scope="module")
def logging(trained, tmp_path_factory, serving, add_versions):
    def version(label, rules=(), **changes):
        def change(folder):
            card = json.loads((folder / "card.json").read_text())
            contract = card["contract"] | {"label": card["contract"]["label"] | label, "rules": rules}
            (folder / "card.json").write_text(json.dumps(card | {"contract": contract}))
            predictor = replace(storage.load(folder / "model.pkl"), contract=Contract(**contract), **changes)
            storage.save(predictor, folder / "model.pkl")

        return change

    project = add_versions(
        trained.copy_to(tmp_path_factory.mktemp("logging") / "project"),
        version({"meanings": {"unwell": "Not critical."}}, [RULE]),
        version({"ordered": False}),
        version({}, domain=None),
        version({}, rule=DecisionRule(np.tile([0.0, 1, 1], (3, 1)), "costs")),  # always picks the least urgent class
    )
    with serving(project, "--log") as server:
        yield server


def list_rows(tab, server, version, rows=ROWS):
    server.crown(version)
    tab.goto(f"{server.url}#file")
    file = {"name": "rows.csv", "mimeType": "text/csv", "buffer": rows.to_csv(index=False).encode()}
    expect(tab.get_by_text("Choose a file")).to_be_visible()
    tab.get_by_label("Choose a file").set_input_files(file)
    expect(tab.locator("#rows td.class")).to_have_count(len(rows))


def test_a_rule_is_named_without_risks_and_not_assessed_says_what_it_needs(logging, tab):
    list_rows(tab, logging, RULED)
    expect(tab.locator("#rows td.class")).to_have_text(["critical", "unwell", "Not assessed", "well"])
    ruled, result = tab.locator("#rows tbody tr").nth(1), tab.locator("#result")
    expect(ruled).to_contain_text("Clinical rule: Older than 80. critical cannot be ruled out.")
    expect(ruled).not_to_contain_text("%")
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download").click()
    saved = pd.read_csv(download.value.path())
    assert list(saved.filter(like="probability_").count(axis=1)) == [3, 0, 0, 3]
    assert saved["plausible"][1] == "unwell; critical"
    ruled.get_by_role("button").click()
    expect(result.locator(".verdict")).to_contain_text(
        "at least unwell, and may be worse.Clinical rule: Older than 80."
    )
    expect(result.locator(".plausible")).to_contain_text("critical")
    expect(result).not_to_contain_text("%")

    tab.get_by_label("age").fill("50")
    for name in ("pulse", "pressure"):
        tab.get_by_label(name).clear()
    tab.get_by_role("button", name="Assess").click()
    expect(result.locator(".verdict.none .prediction")).to_have_text("Not assessed")
    expect(result.locator(".obstacles")).to_contain_text("It needs a value for pulse and pressure.")
    expect(result.locator(".low, .risks")).to_have_count(0)


def test_a_line_of_the_list_spells_out_a_warning_and_names_no_milder_class(logging, tab):
    rows = pd.DataFrame([WELL | {"ward": "north pole"}, *(WELL | {"pulse": pulse} for pulse in range(70, 105))])
    list_rows(tab, logging, RULED, rows)
    expect(tab.locator("#rows tr", has_text="is new to the model").locator("td.class")).to_have_text("well")
    answers = logging.client.post("/invocations", json={"instances": rows.to_dict("records")}).json()["predictions"]
    assert any(each["prediction"] == "unwell" and "well" in each["plausible"] for each in answers)
    expect(tab.locator("#rows td.notes", has_text=re.compile(r"\bwell\b"))).to_have_count(0)
    tab.locator("#rows tr", has=tab.get_by_text("unwell", exact=True)).first.get_by_role("button").click()
    expect(tab.locator("#result .meaning")).to_have_text("Not critical.")


def test_without_an_order_nothing_is_urgent_or_safe(logging, tab):
    list_rows(tab, logging, UNORDERED)
    expect(tab.locator("#rows tbody button")).to_have_text(["Row 3", "Row 2", "Row 4", "Row 5"])
    tab.get_by_role("button", name="Row 5").click()
    expect(tab.locator("#result .prediction")).to_have_text("critical")
    expect(tab.locator(".low, .middle, .high")).to_have_count(0)


def test_a_model_without_safeguards_is_served_but_never_looks_safe(logging, tab):
    list_rows(tab, logging, UNGUARDED)
    tab.get_by_role("button", name="Row 2").click()
    expect(tab.locator("#result .prediction")).to_have_text("well")
    expect(tab.get_by_text("no safety checks")).to_be_visible()
    expect(tab.locator(".low")).to_have_count(0)
    (answer,) = logging.client.post("/invocations", json={"inputs": WELL}).json()["predictions"]
    assert answer["prediction"] == "well" and "status" not in answer
    assert 'status="unguarded"' in logging.client.get("/metrics").text


def test_the_least_urgent_class_is_green_only_where_it_is_likelier_than_not(logging, tab):
    list_rows(tab, logging, LENIENT, ROWS.iloc[[0, 3]])
    expect(tab.locator("#rows td.class")).to_have_text(["well", "well"])
    expect(tab.locator("#rows .badge")).to_have_class(["badge plain", "badge low"])
    tab.get_by_role("button", name="Row 3").click()
    expect(tab.locator(".verdict.plain")).to_contain_text("More likely than not in a more urgent class")


def test_cases_are_logged_once_from_every_route_and_the_page_says_so(logging, tab):
    logging.crown(RULED)
    many = [WELL | {"case_id": f"rest-{at}", "patient": "P1"} for at in range(300)]
    for records in (many[:1], many[1:]):
        logging.client.post("/invocations", json={"instances": records}).raise_for_status()
    upload = ROWS.assign(**{"Case ID": [f"file-{at}" for at in ROWS.index], "Patient": "P2"})
    logging.client.post("/page/file", content=upload.to_csv(index=False)).raise_for_status()

    tab.goto(logging.url)
    expect(tab.locator("#keeping")).to_contain_text("The server keeps each case's values")
    tab.get_by_role("button", name="critical").click()
    tab.get_by_label("Case number", exact=True).fill("page-1")
    tab.get_by_role("button", name="Assess").click()
    expect(tab.locator(".verdict")).to_contain_text("Case page-1")
    tab.get_by_label("pulse").fill("70")
    expect(tab.get_by_label("Case number", exact=True)).to_have_value("")

    assert list(logging.logged("page-")["source"]) == ["page"]
    rest, file = logging.logged("rest-"), logging.logged("file-").sort_values("case_id")
    assert len(rest) == 300 and set(rest["version"]) == {RULED}
    assert json.loads(rest["inputs"][0]) == WELL | {"patient": "P1"}
    assert {json.loads(inputs)["patient"] for inputs in file["inputs"]} == {"P2"}
    assert [json.loads(each)["status"] for each in file["answer"]] == ["assessed", "not_assessed", "rule", "assessed"]
