import pandas as pd
import pytest

from evenfold.errors import DataError
from evenfold.profiling.draft import infer_contract
from evenfold.readers.contracts import load_contract
from evenfold.readers.table import read_table

CTG = load_contract("ctg")


@pytest.fixture(scope="module")
def workbook(shared):
    return read_table(shared / "ctg" / "CTG.xls", CTG)


def test_the_workbook(shared, workbook):
    assert workbook.label.value_counts().tolist() == [1655, 295, 176]
    patients = pd.read_csv(shared / "ctg" / "folds.csv").patient
    assert workbook.group.nunique() == len(set(zip(workbook.group, patients, strict=True))) == 176


@pytest.mark.parametrize(
    ("name", "other_cells"),
    [
        ("kaggle_fetal_health.csv", 0),
        ("kaggle_text_labels.csv", 0),
        ("raw_sheet_blank_row_footer.csv", 0),
        ("raw_sheet_semicolon_decimal_comma.csv", 0),
        ("raw_sheet_two_row_header.csv", 1),
        ("data_sheet_duplicate_names.xlsx", 0),
        ("rates_class_cr_line_ends.csv", 0),
        ("rates_unrounded_max_min_swapped.csv", 0),
        ("course_messed_workbook.xls", 50),
    ],
)
def test_copies_equal_the_workbook(shared, workbook, name, other_cells):
    table = read_table(shared / "ctg" / "forms" / name, CTG, purpose="predict")
    assert (table.features != workbook.features).sum().sum() == other_cells
    assert table.label.equals(workbook.label)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("kaggle_unlabelled_16.csv", "NSP"),
        ("standardized_train.csv", "impossible"),
        ("counts_no_duration_id_column.csv", "counts"),
        ("binary_label_footer_mean.csv", "label.classes"),
        ("rebalanced_11_features.csv", "lacks 10"),
        ("course_noisy_13_features.csv", "lacks 8"),
        ("openml_v1_v35_nsp.csv", "none of"),
        ("stock_ticker_named_CTG.csv", "none of"),
    ],
)
def test_unfit_copies_are_refused(shared, name, cause):
    with pytest.raises(DataError, match=cause):
        read_table(shared / "ctg" / "forms" / name, CTG)


def test_the_pattern_columns_are_found_without_their_names(shared):
    contract, _ = infer_contract(shared / "ctg" / "forms" / "openml_v1_v35_nsp.csv", "Class")
    assert contract.never == tuple(f"V{number}" for number in range(26, 36))


def test_a_workbook_as_a_plain_table(shared):
    contract, _ = infer_contract(shared / "ctg" / "CTG.xls", "NSP", sheet="Raw Data")
    assert contract.group.column == "FileName"
    assert set(contract.never) == set(CTG.never)


def test_hospital_records(shared):
    contract, _ = infer_contract(shared / "suite" / "diabetes_readmission.csv.gz", "target")
    assert (contract.group.column, contract.ids) == ("patient_nbr", ("encounter_id",))
    kinds = {feature.name: feature.kind for feature in contract.features}
    assert (kinds["diag_1"], kinds["time_in_hospital"]) == ("category", "number")


@pytest.mark.parametrize("form", ["blank_row_footer", "semicolon_decimal_comma", "two_row_header"])
def test_dates_agree_with_the_workbooks_whether_day_or_month_comes_first(shared, form):
    contract = load_contract("ctg")
    times = read_table(shared / "ctg" / "forms" / f"raw_sheet_{form}.csv", contract).time
    assert times.equals(read_table(shared / "ctg" / "CTG.xls", contract).time)
    assert str(times[0]) == "1996-12-01 00:00:00"
