import uuid

import numpy as np
import pandas as pd
import pytest

from evenfold.errors import DataError
from evenfold.profiling.audit import audit
from evenfold.profiling.draft import infer_contract
from evenfold.profiling.leaks import find_leaks
from evenfold.readers.table import read_table

SUBJECTS, ROWS = 120, 360
MEASURES = ["m0", "m1", "m2"]


@pytest.fixture
def random():
    return np.random.default_rng(0)


def visits(random, alike=0.0, own_label=False):
    """Shuffled rows, and the subject of each. `alike` is the intraclass correlation of the measures."""
    subject = random.permutation(ROWS) % SUBJECTS
    own, noise = random.normal(size=(SUBJECTS, 3))[subject], random.normal(size=(ROWS, 3))
    frame = pd.DataFrame(alike**0.5 * own + (1 - alike) ** 0.5 * noise, columns=MEASURES).round(3)
    ill = (random.random(SUBJECTS) < 0.3)[subject] if own_label else random.random(ROWS) < 0.3
    return frame.assign(y=np.where(ill, "ill", "well")), subject


@pytest.mark.parametrize("spell", [lambda n: n + 1, lambda n: 10_000 + n * 7919 % 80_000, "K-{}".format])
@pytest.mark.parametrize("shared_by_visits", ["measures", "label", "age"])
def test_a_subject_is_found_whatever_it_is_called(drafted, random, tmp_path, spell, shared_by_visits):
    frame, subject = visits(random, 0.6 * (shared_by_visits == "measures"), shared_by_visits == "label")
    age = random.integers(20, 90, ROWS)
    frame = frame.assign(zq=[spell(n) for n in subject], age=age[subject] if shared_by_visits == "age" else age)
    contract = drafted(frame)
    assert contract.group.column == "zq" and contract.feature_names == [*MEASURES, "age"]
    ungrouped = contract.model_copy(update={"group": None})
    assert "zq looks like a subject's id" in audit(read_table(tmp_path / "table.csv", ungrouped), ungrouped)[0]


def test_subjects_who_were_numbered_class_by_class_are_found(drafted, random):
    frame, subject = visits(random)
    assert drafted(frame.assign(zq=subject, y=subject < 40)).group.column == "zq"


def test_the_subject_goes_before_its_sessions_and_before_another_id(drafted, random):
    frame, session = visits(random, 0.8)
    frame[MEASURES] += 2 * random.normal(size=(SUBJECTS, 3))[session // 3]
    contract = drafted(frame.assign(za=session, zb=session // 3, device_id=random.integers(25, size=ROWS)))
    assert (contract.group.column, contract.ids) == ("zb", ("za", "device_id"))


def test_measurements_that_repeat_are_no_subjects(drafted, random):
    frame, _ = visits(random)
    pulse = (80 + 12 * frame.m0).round()
    dose = np.where(frame.y == "ill", random.integers(1, 30, ROWS), 0) * (random.random(ROWS) < 0.8)
    frame = frame.assign(
        a=pulse, b=pulse * 2, c=pulse // 10, d=dose, e=[f"J{n}" for n in random.integers(40, size=ROWS)]
    )
    for table in (frame, pd.concat([frame] * 3)):
        contract = drafted(table)
        assert contract.group is None and not contract.ids


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("SSN", lambda n: 100_000_000 + n * 7_654_321),
        ("zq", lambda n: 4_000_000_000 + n**3 * 37),
        ("zq", lambda n: 100_003 + n * 7_411),
        ("zq", lambda n: 301 + n + n // 10),
        ("policy no", lambda n: 2_001 + n * 13),
        ("zq", lambda n: f"Daughter tel 555-01{n:03}" if n % 5 == 0 else "none"),
        ("zq", lambda n: f"nurse{n % 6}@example.org"),
        ("zq", lambda n: f"Dr {'ABCD'[n % 4]}x"),
        ("PatientLastName", lambda n: "ABCDEFGH"[n % 8] + "son"),
        ("Surgeon", lambda n: "ABCDEFGH"[n % 8] + "son"),
        ("Vorname", lambda n: "ABCDEFGH"[n % 8] + "na"),
    ],
)
def test_what_identifies_people_is_no_feature(drafted, random, name, spell):
    frame, subject = visits(random)
    contract = drafted(frame.assign(patient=subject, **{name: [spell(n) for n in subject]}))
    assert (contract.group.column, contract.ids, contract.feature_names) == ("patient", (name,), MEASURES)


def test_large_measurements_and_names_of_things_stay_features(drafted, random):
    frame, _ = visits(random)
    honest = {
        "a": random.lognormal(12, 1, ROWS).round(),
        "b": random.integers(150, 450, ROWS) * 1000,
        "salary": random.integers(100_000, 200_000, ROWS),
        "drug_name": random.choice(list("ABCDEF"), ROWS),
        "guardian": random.choice(["mother", "father", "other"], ROWS),
        "tumour_site": random.choice(["lung", "skin", "bone"], ROWS),
        "ward": random.choice(["east", "west"], ROWS),
        "hospital": random.integers(2, size=ROWS),
        "birth_year": random.integers(1940, 2000, ROWS),
    }
    contract = drafted(frame.assign(**honest))
    assert contract.feature_names == [*MEASURES, *honest] and not (contract.site or contract.time)


@pytest.mark.parametrize(
    ("filled", "how"),
    [
        (lambda ill, chance: ill & (chance < 0.3), "filled in only for the class ill"),
        (lambda ill, chance: ~ill & (chance < 0.9), "filled in only for the class well"),
        (lambda ill, chance: ~ill | (chance < 0.5), "empty only for the class ill"),
        (lambda ill, chance: chance < np.where(ill, 0.9, 0.4), None),
        (lambda ill, chance: ill & (chance < 0.03), None),
    ],
)
def test_gaps_that_give_the_label_away(drafted, random, filled, how):
    frame, _ = visits(random)
    frame["m2"] = frame.m2.where(filled(frame.y == "ill", random.random(ROWS)))
    leaks = [str(leak) for leak in find_leaks(frame[MEASURES], frame.y)]
    assert leaks == ([f"m2 gives the label away: it is {how}"] if how else [])
    assert drafted(frame).never == (("m2",) if how else ())


def test_one_subjects_many_rows_are_no_evidence_of_a_leak(random):
    frame, _ = visits(random)
    own = (frame.y == "ill") & (frame.index < 100)
    features = frame[MEASURES].assign(m2=frame.m2.where(own))
    assert find_leaks(features, frame.y) and not find_leaks(features, frame.y, np.where(own, -1, frame.index))


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%Y%m%d", "%b %d, %Y"])
def test_the_time_is_neither_a_birth_nor_an_outcome(drafted, random, form):
    def dates(start, days):
        return (pd.Timestamp(start) + pd.to_timedelta(random.integers(days, size=ROWS), "D")).strftime(form)

    others = {"DOB": dates("2019", 900), "d1": dates("1930", 25_000), "discharge": dates("2020", 900)}
    frame = visits(random)[0].assign(**others, Centre_ID=random.integers(25, size=ROWS))
    assert drafted(frame).time is None
    contract = drafted(frame.assign(d2=dates("2020", 900)))
    assert (contract.time.column, contract.site.column, contract.group) == ("d2", "Centre_ID", None)
    assert (contract.ids, contract.feature_names) == (tuple(others), MEASURES)


def test_a_hospital_number_is_a_patients_even_with_many_rows_each(drafted, random):
    contract = drafted(visits(random)[0].assign(**{"Hospital number": random.integers(15, size=ROWS)}))
    assert (contract.group.column, contract.site) == ("Hospital number", None)


def test_a_time_and_site_that_are_named_are_no_features(drafted, random):
    frame = visits(random)[0].assign(wave=random.integers(9, size=ROWS), ward=random.choice(["e", "w"], ROWS))
    contract = drafted(frame, time="Wave", site="ward")
    assert (contract.time.column, contract.site.column, contract.feature_names) == ("wave", "ward", MEASURES)
    assert drafted(frame.assign(year=2015 + frame.wave)).time.column == "year"


@pytest.mark.parametrize("name", ["adult", "ann_thyroid", "maternal_health", "shuttle", "sick", "wine_quality_white"])
def test_real_features_stay_features(shared, name):
    contract, _ = infer_contract(shared / "suite" / f"{name}.csv.gz", "target")
    assert not any((contract.group, contract.time, contract.site, contract.ids, contract.never))


def test_real_times_and_sites(shared):
    bank, _ = infer_contract(shared / "shift" / "bank_calls.csv.gz", "subscribed")
    heart, _ = infer_contract(shared / "shift" / "heart_four_hospitals.csv", "disease")
    assert (bank.time.column, bank.group, len(bank.features)) == ("contact_date", None, 18)
    assert (heart.site.column, heart.ids, len(heart.features)) == ("hospital", ("id",), 13)


@pytest.mark.parametrize("spell", [lambda n: n + 1, "V{:02}".format, "ABCDEFGHIJKL".__getitem__])
def test_a_dozen_subjects_are_found(drafted, random, spell):
    frame, _ = visits(random)
    subject = np.arange(ROWS) % 12
    frame[MEASURES] += 2 * random.normal(size=(12, 3))[subject]
    assert drafted(frame.assign(zq=[spell(n) for n in subject], y=subject % 3 == 0)).group.column == "zq"


def test_a_dozen_months_or_kinds_are_no_subjects(drafted, random):
    frame, _ = visits(random)
    month, kind = np.arange(ROWS) % 12 + 1, random.integers(12, size=ROWS)
    frame[MEASURES] += 2 * np.sin(month / 2)[:, None] + 2 * random.normal(size=(12, 3))[kind]
    assert drafted(frame.assign(za=month, zb=np.array(list("ABCDEFGHIJKL"))[kind])).group is None


def test_subjects_whose_numbers_restart_at_each_site_are_found(drafted, random):
    subject = np.arange(1200) % 300
    frame = pd.DataFrame(random.normal(size=(300, 3))[subject] + random.normal(size=(1200, 3)), columns=MEASURES)
    frame = frame.assign(site=subject // 30, zq=subject % 30 + 1, y=random.integers(2, size=1200))
    assert drafted(frame).group.column == "zq"


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("NHS number (10 digits)", 4_000_000_007 + np.arange(ROWS) ** 3 * 37),
        ("Phone (home)", 4_000_000_007 + np.arange(ROWS) ** 3 * 37),
        ("ssn4", 1001 + np.arange(ROWS) * 13),
        ("Name (first)", ["Aas", "Bex", "Cru"]),
        ("gp_name", ["Aas", "Bex", "Cru"]),
        ("zq", ["Smith", "Patel", "Aas", "Bex", "GARCIA", "Cru"]),
    ],
)
def test_personal_data_under_other_headers_is_no_feature(drafted, random, name, cells):
    assert drafted(visits(random)[0].assign(**{name: np.resize(cells, ROWS)})).feature_names == MEASURES


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("zq", ["250.1", "250.10", "401.9"], {"250.1", "250.10", "401.9"}),
        ("diag_1", ["250.1", "401.9"], {"250.1", "401.9"}),
        ("zq", ["1", "2", "3", "7 H", "8*", "90 years or older"], {1, 2, 3, 7, 8, 90}),
        ("zq", ["70 kg", "80.5 kg"], {70, 80.5}),
    ],
)
def test_a_drafted_column_keeps_its_values(drafted, random, tmp_path, name, cells, values):
    contract = drafted(visits(random)[0].assign(**{name: np.resize(cells, ROWS)}))
    assert set(read_table(tmp_path / "table.csv", contract).features[name]) == values


def test_a_unit_under_the_header_binds_later_files(tmp_path):
    rows = "".join(f"{i % 7}.5,{i % 5}.5,{i % 2}\n" for i in range(60))
    (path := tmp_path / "table.csv").write_text(f"glucose,weight,y\nmg/dL,kg,\n{rows}")
    with pytest.raises(DataError, match="in mmol/L, but glucose must be in mg/dL"):
        read_table(f"glucose,weight,y\nmmol/L,kg,\n{rows}".encode(), infer_contract(path, "y")[0])


@pytest.mark.parametrize(("cause", "never"), [("heart", ("zq",)), ("+", ())])
def test_a_dash_is_a_gap_unless_it_is_a_result(drafted, random, cause, never):
    frame, _ = visits(random)
    assert drafted(frame.assign(zq=np.where((frame.y == "ill") & (frame.m0 > 0), cause, "-"))).never == never


@pytest.mark.parametrize(
    ("name", "spelling"), [("patient_id", "P{:03d}_{}"), ("patient", "{}.{}1"), ("file", "rec{:03d}-v{}.wav")]
)
def test_a_subject_is_found_inside_an_id_of_each_row(drafted, random, tmp_path, name, spelling):
    frame, subject = visits(random, 0.6)
    contract = drafted(frame.assign(**{name: [spelling.format(n + 1, row) for row, n in enumerate(subject)]}))
    groups = read_table(tmp_path / "table.csv", contract).group
    assert contract.feature_names == MEASURES and (pd.factorize(groups)[0] == pd.factorize(subject)[0]).all()


def test_the_first_digits_of_a_uuid_are_no_subject(drafted, random):
    frame = visits(random)[0]
    contract = drafted(frame.assign(patient_id=[str(uuid.UUID(bytes=random.bytes(16))) for _ in range(len(frame))]))
    assert not (contract.group and contract.group.patterns)


def test_a_subjects_id_may_have_a_fraction(drafted, random):
    frame, subject = visits(random)
    assert drafted(frame.assign(patient_id=100 + subject / 10)).group.column == "patient_id"


def test_a_visit_given_as_the_group_yields_to_its_patient(drafted, random):
    frame, visit = visits(random)
    contract = drafted(frame.assign(visit=visit, patient=visit // 2), group="visit")
    assert (contract.group.column, contract.ids) == ("patient", ("visit",))
    assert drafted(frame.assign(family=visit // 4, patient=visit), group="family").group.column == "family"


@pytest.mark.parametrize("otherwise", [0, 999])
def test_a_number_that_sits_on_one_value_for_a_whole_class_is_kept_out(drafted, random, otherwise):
    frame, _ = visits(random)
    dose = np.where(frame.y == "ill", random.gamma(3, 50, ROWS).round(1), otherwise)
    assert drafted(frame.assign(dose=dose)).never == ("dose",)


def test_row_numbers_with_gaps_are_no_feature(drafted, random):
    frame = visits(random)[0].sort_values("y").assign(accession=random.integers(1, 8, ROWS).cumsum())
    assert drafted(frame.sample(frac=1, random_state=0)).ids == ("accession",)


@pytest.mark.parametrize(("code", "missing"), [(999, ("999",)), (999.9, ("999.9",)), (99, ())])
def test_nines_far_above_the_rest_are_a_gap(drafted, random, code, missing):
    age = np.where(random.random(ROWS) < 0.1, code, random.integers(20, 95, ROWS))
    assert drafted(visits(random)[0].assign(age=age)).features[-1].missing == missing


def test_numbered_classes_are_listed_as_they_count(drafted, random):
    stages = random.choice([1, 2, 10], ROWS, p=[0.1, 0.3, 0.6])
    assert drafted(visits(random)[0].assign(y=stages)).classes == ["1", "2", "10"]


def test_an_order_with_the_most_urgent_class_first_is_refused(drafted, random):
    with pytest.raises(DataError, match="least urgent class first"):
        drafted(visits(random)[0], order=["ill", "well"])
