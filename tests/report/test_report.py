import html
import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, log_loss, recall_score
from support import CLASSES, made_table

from evenfold.files import read_json, write_json
from evenfold.project import Project
from evenfold.report.verdict import with_verdict
from evenfold.stages import evaluate

MARKUP = "<img src=x onerror=alert(1)><!--verdict-->{{ 7*7 }}"


def page_of(project):
    return project.report("report.html").read_text(encoding="utf-8")


def text_of(project):
    return " ".join(html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", page_of(project), flags=re.S)).split())


def results_of(project):
    metrics = json.loads(project.report("metrics.json").read_text(), parse_constant=pytest.fail)
    return metrics, pd.read_csv(project.report("predictions.csv"))


@pytest.fixture(scope="module")
def crowded(evaluated):
    """20 classes and 300 columns, with long names and markup in them."""
    random, labels = np.random.default_rng(0), np.arange(400) % 20
    classes = [f"{MARKUP} {'long' * 20} {label}" for label in range(20)]
    names = [f"{MARKUP} {'wide' * 20} {column}" for column in range(300)]
    table = pd.DataFrame(random.normal(size=(400, 300)) + random.normal(size=(20, 300))[labels] / 4, columns=names)
    label = {"column": "state", "classes": {name: [] for name in classes}}
    contract = {"title": MARKUP, "credit": MARKUP, "label": label, "features": [{"name": name} for name in names]}
    table = table.round(2).assign(state=np.array(classes)[labels], patient=np.arange(400) // 2)
    return evaluated(table, contract, evaluate={"subgroups": names[:1]})


def test_the_metrics_follow_from_the_predictions_file(full):
    (metrics, rows), table = results_of(full), made_table()
    assert (rows["label"].to_numpy() == table["state"][rows["row"]].to_numpy()).all()
    assert (rows["group"].to_numpy() == table["patient"][rows["row"]].to_numpy()).all()
    assert (rows["file_row"] == rows["row"] + 2).all()
    assert set(rows.groupby("row")["repeat"].agg(tuple)) == {(0, 1)}
    assert metrics["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(rows["label"], rows["prediction"]))
    assert metrics["balanced_accuracy_low"] < metrics["balanced_accuracy"] < metrics["balanced_accuracy_high"]
    recalls = recall_score(rows["label"], rows["prediction"], labels=CLASSES, average=None)
    assert metrics["recall"] == pytest.approx(dict(zip(CLASSES, recalls, strict=True)))
    risks = rows[[f"probability_{name}" for name in sorted(CLASSES)]]
    assert metrics["log_loss"] == pytest.approx(log_loss(rows["label"], risks))
    covered = rows.apply(lambda row: row["label"] in row["plausible"].split("; "), axis=1)
    assert metrics["coverage"] == pytest.approx(covered.groupby(rows["label"]).mean().to_dict())
    assert set(metrics["leaderboard"]) == {"lightgbm", "logistic_regression", "ensemble"}


def test_the_holdout_is_scored_apart(full):
    metrics, rows = results_of(full)
    held_out = pd.read_parquet(full.work("tune/predictions.parquet")).query("set == 'final'")
    assert len(held_out) + rows["row"].nunique() == len(made_table())
    labels = made_table()["state"][held_out["position"]].map(CLASSES.index)
    score = balanced_accuracy_score(labels, held_out["prediction"])
    assert metrics["holdout"]["balanced_accuracy"] == pytest.approx(score)
    assert f"kept out of everything, it scored {score:.1%}" in text_of(full)


def test_the_report_states_the_figures_and_names_no_patient(full):
    (metrics, _), text = results_of(full), text_of(full)
    assert f"{metrics['balanced_accuracy']:.1%} balanced accuracy" in text
    assert f"for “critical”. On unseen rows it was {metrics['recall']['critical']:.1%}" in text
    assert f"Its mean size was {metrics['set_size']:.2f}" in text
    assert re.search("Permutation (pulse|pressure) .*SHAP (pulse|pressure) .*trees' own (pulse|pressure) ", text)
    assert "Mean cost of a row" in text and "acute" in text
    assert not re.search(r"P\d{4}|\bnan\b|demo|near 100%", page_of(full))
    assert full.work("evaluate/report.html").read_bytes() == full.report("report.html").read_bytes()


def test_a_second_run_writes_the_same_bytes_but_for_a_demo_notice_and_the_notes(full, tmp_path):
    root = shutil.copytree(full.root, tmp_path / "copy")
    copy = Project(root, root)
    evaluate.run(copy)
    assert page_of(copy) == page_of(full)
    changes = {"demo": "SYNTHETIC DEMO: made up.", "notes": ["Read … in 'pulse' as missing."]}
    write_json(copy.work("account/account.json"), read_json(copy.work("account/account.json")) | changes)
    evaluate.run(copy)
    text = text_of(copy)
    assert text.index("SYNTHETIC DEMO") < text.index("How good it is")
    assert "Intended use None." in text
    assert "Read … in 'pulse' as missing." in text


@pytest.mark.parametrize(
    "split",
    [
        {"scheme": "kfold", "outer_folds": 6},
        {"scheme": "holdout"},
        {"scheme": "monte_carlo", "sampled_splits": 2},
        {"scheme": "leave_one_out", "sampled_splits": 20},
        {"scheme": "leave_p_out", "sampled_splits": 6, "leave_out": 5},
    ],
    ids=lambda split: split["scheme"],
)
def test_every_scheme_gets_a_report(evaluated, split):
    project = evaluated(made_table(patients=60 if split["scheme"] == "kfold" else 30), split=split)
    metrics, rows = results_of(project)
    recalls = (rows["label"] == rows["prediction"]).groupby(rows["label"]).mean()  # an empty prediction is a miss
    assert metrics["balanced_accuracy"] == pytest.approx(recalls.mean())
    assert metrics["not_assessed"] == pytest.approx((rows["status"] == "not_assessed").mean())
    assert f"on {rows['row'].nunique()} tested rows from {rows['group'].nunique()} patients" in text_of(project)
    assert not re.search(r"\b(nan|inf)\b", page_of(project))


def test_a_nearly_perfect_score_points_to_the_audit_and_the_column(evaluated):
    table = made_table()
    project = evaluated(table.assign(age=table["state"].map(CLASSES.index), ward=table["patient"]))
    assert 'href="#audit"' in page_of(project)
    assert "check that “age”" in text_of(project)
    assert not re.search(r"P\d{4}", page_of(project))


def test_one_category_and_a_class_of_five_rows_are_enough(evaluated):
    table = made_table(patients=20)[["ward", "state"]]
    table = table.drop(table.index[table["state"] == "critical"][5:])
    contract = {"group": None, "features": [{"name": "ward", "kind": "category"}]}
    text = text_of(evaluated(table, contract, split={"independent_rows": True, "outer_folds": 5}))
    assert "critical had few independent rows to test on" in text
    assert "There is nothing to compare" in text and "no trees" in text


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.mark.parametrize("name", ["full", "crowded"])
def test_in_a_browser_it_fits_any_width_asks_for_nothing_and_keeps_names_as_text(browser, request, tmp_path, name):
    project, events = request.getfixturevalue(name), []
    scores = {"balanced_accuracy": 0.9, "recall": results_of(project)[0]["recall"]}
    comparison = {"rows": 9, "champion_version": MARKUP, "challenger": scores, "champion": scores}
    path = tmp_path / "report.html"
    path.write_text(with_verdict(page_of(project), headline=MARKUP, reason=MARKUP, comparison=comparison), "utf-8")
    with browser.new_page(viewport={"width": 1280, "height": 800}) as page:
        for kind in ("request", "console", "pageerror"):
            page.on(kind, lambda event: events.append(getattr(event, "url", event)))
        page.goto(path.as_uri())
        assert page.locator("img, script").count() == 0
        assert MARKUP in page.locator(".first").inner_text()
        if name == "full":
            assert page.locator(".miss").last.bounding_box()["y"] < 800
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert events == [path.as_uri()]


def test_it_reads_in_grey_and_keeps_its_row_names_on_a_phone(browser, full):
    with browser.new_page(viewport={"width": 360, "height": 700}) as page:
        page.goto(full.report("report.html").as_uri())
        keys = page.locator("#probabilities .legend").first.locator("polyline")
        looks = keys.evaluate_all("lines => lines.map(line => getComputedStyle(line).strokeDasharray)")
        assert len(set(looks)) == len(CLASSES)
        shifts = page.locator(".scroll").evaluate_all(
            """boxes => boxes.filter(box => box.scrollWidth > box.clientWidth).map(box => {
                box.scrollLeft = box.scrollWidth;
                return box.querySelector("tbody th").getBoundingClientRect().left - box.getBoundingClientRect().left;
            })"""
        )
        assert shifts and min(shifts) > -1
