import numpy as np
import pandas as pd
import pytest

from evenfold.data.cells import check_columns
from evenfold.errors import DataError
from evenfold.profiling.audit import audit
from evenfold.profiling.draft import contract_of_frame, infer_contract
from evenfold.readers.table import read_table

ROWS = 300
RNG = np.random.default_rng(0)
PLAIN = pd.DataFrame(
    {
        "weight": RNG.normal(70, 9, ROWS).round(4),
        "town": RNG.choice(["Oslo", "Bern", "None", "?"], ROWS),
        "y": RNG.choice(["ill", "well", "weak"], ROWS, p=[0.1, 0.7, 0.2]),
    }
)


@pytest.fixture
def save(tmp_path):
    def save(frame=PLAIN, **columns):
        frame.assign(**columns).to_csv(tmp_path / "table.csv", index=False)
        return tmp_path / "table.csv"

    return save


def test_a_plain_table_raises_no_alarm(save):
    contract, findings = infer_contract(save(), "Y")
    assert contract.classes == ["well", "weak", "ill"] and not contract.label.ordered
    assert [(f.name, f.kind, f.possible) for f in contract.features] == [
        ("weight", "number", None),
        ("town", "category", None),
    ]
    assert not findings


def test_safe_defaults(save):
    path = save(
        visit_id=RNG.permutation(ROWS) * 7,
        patient_nbr=RNG.integers(0, 80, ROWS),
        ward_id=RNG.integers(0, 4, ROWS),
        seen=pd.date_range("2024-01-01", periods=30).repeat(10),
        coded=PLAIN.y.map({"ill": 2, "weak": 1, "well": 0}),
        constant=1,
        empty=None,
        dose=["lost", *RNG.random(ROWS - 1)],
    )
    contract, findings = infer_contract(path, "y")
    assert (contract.group.column, contract.group.noun) == ("patient_nbr", "patient")
    assert (contract.ids, contract.time.column, contract.never) == (("visit_id",), "seen", ("coded",))
    assert [(f.name, f.kind) for f in contract.features[2:]] == [("ward_id", "category"), ("dose", "number")]
    assert read_table(path, contract).features.dose.isna().sum() == 1
    for name in ("`ids`", "patient_nbr", "seen", "coded", "lost"):
        assert name in " ".join(findings)


def test_parquet_gives_the_same_contract(save, tmp_path):
    frame = PLAIN.assign(flag=PLAIN.weight > 70, seen=pd.date_range("2024-01-01", periods=ROWS))
    frame.assign(tags=[["a"]] * ROWS).to_parquet(tmp_path / "table.parquet")
    assert infer_contract(tmp_path / "table.parquet", "y")[0] == infer_contract(save(frame), "y")[0]


def test_any_column_names(save):
    names = ["a", "A", "a b", "a_b", "x+", "x-", "NO", "1", "null", "[t]: {é}", "twice", "twice", "", "label"]
    numbers = pd.DataFrame(np.random.default_rng(1).random((ROWS, len(names))), columns=names)
    path = save(numbers, y=PLAIN.y)
    np.testing.assert_array_equal(read_table(path, infer_contract(path, "y")[0]).features, numbers)


def test_codes_that_give_the_label_away_are_kept_out(save):
    pattern = PLAIN.y + RNG.choice(["1", "2"], ROWS)
    for leak in ({"pattern": pattern}, {"number": pd.factorize(pattern)[0]}, pd.get_dummies(pattern, dtype=int)):
        contract, findings = infer_contract(save(**leak), "y")
        assert contract.feature_names == ["weight", "town"] and contract.never == tuple(leak)
        assert ", ".join(leak) in findings[-1]


def test_a_telling_measurement_is_named_but_kept(save):
    path = save(marker=pd.factorize(PLAIN.y)[0] + RNG.random(ROWS) / 2)
    contract, _ = infer_contract(path, "y")
    assert "marker" in contract.feature_names
    assert audit(read_table(path, contract), contract)[0].startswith("marker alone gives the label away")


def test_a_column_that_gives_one_class_away_is_named(save):
    path = save(days=(PLAIN.y == "ill") * RNG.integers(1, 4, ROWS))
    contract, _ = infer_contract(path, "y")
    assert audit(read_table(path, contract), contract)[0].startswith("days alone gives the class ill away")


def test_names_and_notes_are_no_features_even_where_they_repeat(save):
    mrn = np.arange(ROWS) // 4
    notes = np.where(RNG.random(ROWS) < 0.3, "stable", [f"seen by nurse {row}" for row in range(ROWS)])
    path = save(mrn=mrn, called=[f"Person {number}" for number in mrn], phone=5550000 + 37 * mrn, notes=notes)
    contract, _ = infer_contract(path, "y", "mrn")
    assert contract.feature_names == ["weight", "town"] and set(contract.ids) == {"called", "phone", "notes"}


def test_a_laboratorys_limits_and_gaps_leave_a_column_a_number(save):
    crp = pd.Series(RNG.gamma(2, 4, ROWS).round(1))
    written = crp.astype(str).mask(crp < 4, "<4").mask(crp > 20, "> 20.5")
    written[:3] = "-999", "not done", "7"
    path = save(crp=written)
    contract, _ = infer_contract(path, "y")
    expected = [np.nan, np.nan, 7, *crp.clip(4).mask(crp > 20, 20.5)[3:]]
    np.testing.assert_array_equal(read_table(path, contract).features.crp, expected)
    cells = PLAIN.assign(crp=written)
    np.testing.assert_array_equal(check_columns(contract, dict(cells.items())).or_refuse()["crp"], expected)


def test_limits_are_read_as_the_columns_numbers_are(save):
    counts = [f"{count:,}" for count in RNG.integers(2_000, 2_000_000, ROWS)]
    contract, _ = infer_contract(save(load=["<1,000", "n.d.", *counts[2:]]), "y")
    later = read_table(save(load=["< 1,500", "N.D.", ">=2,000,000", *counts[3:]]), contract)
    np.testing.assert_array_equal(later.features.load[:3], [1500, np.nan, 2_000_000])


def test_birth_dates_as_numbers_and_a_few_remarks_are_no_features(save):
    born = pd.date_range("1950-01-01", periods=ROWS, freq="47D").strftime("%Y%m%d")
    contract, _ = infer_contract(save(born=born, remark=["daughter of the doctor"] * 3 + [None] * (ROWS - 3)), "y")
    assert contract.feature_names == ["weight", "town"]


def test_a_patient_merged_over_visits_is_read_in_a_workbook_and_refused_in_text(save, tmp_path):
    frame = PLAIN.assign(patient=np.where(np.arange(ROWS) % 3, None, np.arange(ROWS) // 3))
    with pd.ExcelWriter(path := tmp_path / "table.xlsx") as book:
        frame.to_excel(book, sheet_name="visits", index=False, startrow=2, startcol=1)
        for row in range(4, ROWS + 4, 3):
            book.sheets["visits"].merge_cells(f"E{row}:E{row + 2}")
    assert read_table(path, infer_contract(path, "y")[0]).group.tolist() == [str(row // 3) for row in range(ROWS)]
    with pytest.raises(DataError, match="Fill it in"):
        read_table(save(frame), infer_contract(save(frame), "y")[0])


def test_remarks_among_numbers_are_missing_and_stay_out_of_the_contract(save):
    remarks = [f"see Smith, bed {bed}" for bed in range(9)]
    path = save(crp=[*remarks, "not done", *RNG.random(ROWS - 10)])
    contract, _ = infer_contract(path, "y")
    assert contract.features[-1].missing == ("not done",) and "Smith" not in contract.to_yaml()
    assert read_table(path, contract).features.crp.isna().sum() == 10


@pytest.mark.parametrize(("top", "word"), [(15, "15 or more"), (5, "5+")])
def test_a_top_coded_column_is_a_number(save, top, word):
    drinks = pd.Series(np.arange(ROWS) * 7 % 20).clip(upper=top)
    path = save(drinks=drinks.astype(str).replace(str(top), word))
    np.testing.assert_array_equal(read_table(path, infer_contract(path, "y")[0]).features.drinks, drinks)


def test_units_come_from_cells_headers_and_durations(save, tmp_path):
    seconds = np.random.default_rng(0).integers(100_000, 900_000, ROWS)
    frame = PLAIN.assign(wait=pd.to_timedelta(seconds, "s"), stenosis=[f"{n % 97}%" for n in seconds])
    frame = frame.assign(**{"glucose (mg/dL)": seconds % 89, "share (%)": seconds / 1e6, "pulse (left)": seconds % 83})
    frame.to_parquet(tmp_path / "table.parquet")
    for path in (save(frame), tmp_path / "table.parquet"):
        contract, _ = infer_contract(path, "y")
        assert [feature.unit for feature in contract.features[2:]] == ["s", "%", "mg/dL", None, None]
        np.testing.assert_array_equal(read_table(path, contract).features.wait, seconds)


def test_ordinary_columns_are_not_taken_for_slips_or_for_persons(save):
    titre = np.where(np.arange(ROWS) < 30, np.arange(ROWS) * 2, RNG.choice(["negative", "trace", "positive"], ROWS))
    columns = {"titre": titre, "phone": RNG.integers(45, size=ROWS), "diagnosis": RNG.choice(30, ROWS).astype(str)}
    columns["diagnosis"] = np.char.add("J", columns["diagnosis"])
    contract, _ = infer_contract(save(mrn=np.arange(ROWS) // 75, **columns), "y", "mrn")
    assert [feature.kind for feature in contract.features[2:]] == ["category", "number", "category"]


def test_a_renamed_group_column_is_not_replaced_by_a_guess(save):
    contract, _ = infer_contract(save(patient=np.arange(ROWS) // 5), "y")
    with pytest.raises(DataError, match=r"no column patient .* but there is Subject No"):
        read_table(path := save(**{"Subject No": np.arange(ROWS) // 5}), contract)
    assert read_table(path, contract.model_copy(update={"ids": ("subject_no",)})).group is None


def test_the_audit_names_ids_groups_copies_and_conflicts(save):
    frame = PLAIN.assign(number=range(ROWS), subject=np.arange(ROWS) // 5)
    frame = pd.concat([frame, frame.head(1).assign(y="other")])
    contract = contract_of_frame(frame.drop(columns="y"), [*PLAIN.y.unique(), "other"])
    path = save(frame.rename(columns={"y": "label"}).assign(visit_id=range(ROWS + 1)))
    said = " ".join(audit(read_table(path, contract), contract))
    assert "subject looks like a subject's id" in said
    assert "1 of 301 rows repeat" in said
    assert "conflicting label (rows 2, 302)" in said
    contract = contract_of_frame(frame[["weight", "number"]], list(frame.y.unique()))
    table = read_table(save(frame.head(ROWS).rename(columns={"y": "label"})), contract)
    assert any(finding.startswith("number looks like an id") for finding in audit(table, contract))


@pytest.mark.parametrize(
    ("target", "columns", "cause"),
    [
        ("weight", {}, "continuous"),
        ("wieght", {}, "Did you mean 'weight'"),
        ("y", {"y": "well"}, "only the class well"),
        ("y", {"y": [f"c{i % 150}" for i in range(ROWS)]}, "100 classes"),
        ("y", {"weight": 1, "town": "Oslo"}, "No column is left"),
    ],
)
def test_errors(save, target, columns, cause):
    with pytest.raises(DataError, match=cause):
        infer_contract(save(**columns), target)


def test_contract_of_frame():
    contract = contract_of_frame(pd.DataFrame({0: [1.5], "label": ["a"], "flag": [True]}), ["x", "y"])
    assert [(f.name, f.kind[0]) for f in contract.features] == [("0", "n"), ("label", "c"), ("flag", "c")]
    assert contract.label.column == "label_"


def test_a_spreadsheets_day_numbers_are_dates_and_salaries_are_not(save):
    contract, _ = infer_contract(
        save(seen=44206 + RNG.integers(0, 400, ROWS), pay=RNG.integers(30_000, 60_000, ROWS)), "y"
    )
    assert contract.time.column == "seen" and contract.feature_names == ["weight", "town", "pay"]
