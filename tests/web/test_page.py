"""The page in real Chromium."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect
from support import CLASSES, made_table

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def page(tab, server):
    tab.goto(server.url)
    expect(tab.get_by_label("pulse")).to_be_visible()
    return tab


def answers_for(server, rows):
    return server.client.post("/invocations", json={"instances": rows}).json()["predictions"]


def paste(page, text):
    page.get_by_text("Paste from a spreadsheet").click()
    page.get_by_label("A row, with or without").fill(text)
    page.get_by_role("button", name="Fill the form").click()


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_case_by_keyboard_alone(page, server):
    for _ in range(15):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.id") == "field-0":
            break
    for value in ("fast", "100", "", "50"):
        page.keyboard.type(value)
        page.keyboard.press("Tab")
    page.keyboard.type("acute")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    pulse = page.get_by_label("pulse")
    expect(pulse).to_have_accessible_description(re.compile("usually .* 'fast' is not a number"))
    expect(pulse).to_be_focused()

    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type("128,5")
    page.keyboard.press("Enter")
    (answer,) = answers_for(server, [{"pulse": 128.5, "pressure": 100, "lactate": None, "age": 50, "ward": "acute"}])
    expect(page.locator("#result .prediction")).to_have_text(answer["prediction"])
    expect(page.locator("#result")).to_be_focused()
    expect(page.locator("#result .warnings li")).to_contain_text(
        ["No value for lactate", "128.5 is outside what the model has seen"]
    )
    expect(page.locator("#result .risks li")).to_contain_text(CLASSES)
    expect(page.locator("#result .drivers li")).to_have_count(5)
    expect(page.locator("#result .drivers li").first).to_contain_text("pulse: 128.5")

    pulse.fill("70")
    expect(page.locator("#result .prediction")).to_have_count(0)  # a result never stands beside other values


def test_a_flag_on_a_less_probable_class_is_explained(page, server):
    rows = [{"pulse": pulse, "pressure": 115, "lactate": 2, "age": 50, "ward": "east"} for pulse in range(60, 110)]
    pulse, answer = next(
        (row["pulse"], answer)
        for row, answer in zip(rows, answers_for(server, rows), strict=True)
        if answer["prediction"] == "unwell" and answer["probability_well"] > 0.5
    )
    paste(page, f"{pulse}\t115\t2\t50\teast")
    chance = f"{answer['probability_well']:.0%}"
    expect(page.locator("#result .why")).to_contain_text(
        f"well is more likely ({chance}), but this case is flagged unwell"
    )
    expect(page.locator("#result .plausible strong")).to_contain_text(re.compile(r"\bwell"))
    expect(page.locator("#result .risks li").first).to_contain_text(chance)
    page.get_by_role("button", name="critical").click()
    expect(page.locator("#result .prediction")).to_have_text("critical")
    expect(page.locator("#result .why")).to_have_count(0)


def test_a_workbook_with_two_tables_asks_which_sheet(page, tmp_path):
    with pd.ExcelWriter(tmp_path / "week.xlsx") as workbook:
        for name, rows in (("Monday", 3), ("Tuesday", 4)):
            made_table(6).head(rows).to_excel(workbook, sheet_name=name, index=False)
    page.get_by_role("link", name="A file of cases").click()
    page.get_by_label("Choose a file").set_input_files(tmp_path / "week.xlsx")
    page.get_by_label("Or choose the sheet").select_option("Tuesday")
    page.get_by_role("button", name="Read this sheet").click()
    expect(page.locator("#list-title")).to_have_text("week.xlsx · 4 rows")


def test_a_file_from_upload_to_download_at_phone_width(page, tmp_path):
    page.set_viewport_size({"width": 340, "height": 700})
    table = made_table(6, patients=600).astype({"pulse": object})
    table.loc[0, "pulse"], table.loc[1, ["patient", "ward"]] = "fast", MARKUP
    table.to_csv(tmp_path / "monday.csv", index=False)
    page.get_by_role("link", name="A file of cases").click()
    page.get_by_label("Choose a file").set_input_files({"name": "x.csv", "mimeType": "text/csv", "buffer": b"a\n1"})
    expect(page.locator("#file-error")).to_contain_text("pulse")
    page.get_by_label("Choose a file").set_input_files(tmp_path / "monday.csv")
    expect(page.locator("#range")).to_have_text("1 to 50 of 3,000 rows")
    assert fits_the_screen(page)

    with page.expect_download() as download:
        page.get_by_role("button", name="Download 3,000 rows").click()
    saved = pd.read_csv(download.value.path())
    assert download.value.suggested_filename == "monday-results.csv" and len(saved) == 3000
    first = page.locator("#rows tbody button").first
    worst = saved.set_index("file_row").loc[int(first.inner_text().removeprefix("Row "))]
    assert worst["probability_critical"] == pytest.approx(saved["probability_critical"].max())
    first.click()
    expect(page.locator("#result .prediction")).to_have_text("critical")
    expect(page.locator("#result .prediction")).to_be_in_viewport()
    assert fits_the_screen(page)
    page.locator("#result").get_by_role("link", name="Back to the list").click()
    expect(first).to_be_focused()

    page.get_by_role("button", name="Next").click()
    expect(page.locator("#range")).to_contain_text("51 to 100")
    page.get_by_label("Find a row").fill("onerror")
    page.get_by_role("button", name="Row 3", exact=True).click()
    expect(page.locator("#result")).to_contain_text(MARKUP)
    expect(page.get_by_label("ward", exact=True)).to_have_value(MARKUP)
    expect(page.locator("img")).to_have_count(0)

    page.go_back()
    page.get_by_label("Find a row").clear()
    page.get_by_role("button", name="Not assessed").click()
    page.get_by_role("button", name="Row 2", exact=True).click()
    expect(page.get_by_label("pulse")).to_have_value("fast")
    expect(page.get_by_label("pulse")).to_have_accessible_description(re.compile("'fast' is not a number"))
    expect(page.locator("#result .prediction")).to_have_count(0)


def test_no_result_outlives_its_case(page):
    result = page.locator("#result")
    paste(page, "70\t120\t2\t50\teast")
    expect(result.locator(".prediction")).to_have_text("well")
    paste(page, "1\t70\t120\t2\t50\teast")
    expect(page.locator("#paste-error")).to_contain_text("6 values")
    expect(result.locator(".prediction")).to_have_count(0)
    expect(page.get_by_label("pulse")).to_have_value("")

    page.get_by_label("A row, with or without").fill("70\t120\thigh\t50\teast")
    page.get_by_role("button", name="Fill the form").click()
    expect(page.get_by_label("lactate")).to_have_value("high")
    page.get_by_role("button", name="Assess").click()
    expect(result).to_contain_text("no result until")
    expect(page.get_by_role("button", name="Print")).to_be_disabled()


def test_a_files_identifying_columns_are_listed_searched_and_saved_as_shown(page):
    table = made_table(7, patients=20).drop(columns=["patient", "state"])
    table["Hospital number"], table["Bed"] = [f"H{8000 + at}" for at in table.index], 'Row 8, "by the\nwindow"'
    page.get_by_role("link", name="A file of cases").click()
    file = {"name": "ward.csv", "mimeType": "text/csv", "buffer": table.to_csv(index=False).encode()}
    page.get_by_label("Choose a file").set_input_files(file)
    expect(page.locator("#rows thead")).to_contain_text("Hospital numberBed")
    rows = page.locator("#rows tbody button")

    page.get_by_role("button", name=re.compile("^unwell")).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    saved = pd.read_csv(download.value.path())
    assert [f"Row {number}" for number in saved["file_row"]] == rows.all_inner_texts()
    assert set(saved["prediction"]) == {"unwell"} and set(saved["Bed"]) == set(table["Bed"])

    page.get_by_role("button", name="All (100)").click()
    page.get_by_label("Find a row").fill("Row 8")
    expect(rows.first).to_have_text("Row 8")
    page.get_by_label("Find a row").fill("h8041")
    expect(rows).to_have_text(["Row 43"])
    rows.click()
    expect(page.locator(".verdict")).to_contain_text("H8041")
    page.get_by_label("age").fill("33")
    page.get_by_role("button", name="Assess").click()
    expect(page.locator("#result .prediction")).to_be_visible()
    expect(page.locator("#case")).not_to_contain_text("H8041")


def test_one_case_prints_on_one_page(page):
    page.get_by_role("button", name="critical").click()
    expect(page.get_by_role("button", name="Print")).to_be_enabled()
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1
    page.emulate_media(media="print")
    printed = page.locator("body").inner_text()
    assert all(text in printed for text in ("Patient", "Assessed", "Version 1 of visits", "not a medical device"))


def test_the_score_the_report_and_the_docs_are_at_hand(page, server):
    score = f"{server.project.json('reports/metrics.json')['balanced_accuracy']:.1%}"
    expect(page.get_by_text("not a medical device")).to_be_visible()
    page.get_by_role("link", name=f"Version 1 · balanced accuracy {score} on unseen patients").click()
    expect(page.locator("#about")).to_contain_text("95% interval")
    with page.expect_popup() as report:
        page.get_by_role("link", name="Report", exact=True).click()
    expect(report.value.locator("body")).to_contain_text("Version 1 was promoted")
    page.goto(f"{server.url}/docs")
    page.get_by_text("Score rows").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("model_version")
