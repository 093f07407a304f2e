"""No reassurance without evidence, on patients that the model never saw."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import made_table

from evenfold import EvenfoldClassifier
from evenfold.readers.contracts import load_contract
from evenfold.readers.examples.ctg import synthetic_ctg
from evenfold.readers.table import read_table

CTG = load_contract("ctg")
NAMES = CTG.feature_names
HEART_RATES = ["LB", "Min", "Max", "Mode", "Mean", "Median"]
SMALL = {"n_jobs": 1, "tune": {"families": ["lightgbm"], "trials": 1}}


class HeldOut:
    def __init__(self, table, groups):
        train = pd.factorize(groups)[0] % 3 > 0
        self.model = EvenfoldClassifier("ctg", **SMALL).fit(table[train], table["NSP"][train], groups[train])
        self.rows, self.labels = table.loc[~train, NAMES].astype(float), table["NSP"][~train]

    def of(self, label):
        return self.rows[self.labels == label]

    def falsely_normal(self, emptied):
        answers = self.model.answer(self.of(3).assign(**dict.fromkeys(emptied, np.nan)))
        return (answers["prediction"] == "Normal").mean()


@pytest.fixture(scope="module")
def made():
    table = synthetic_ctg(patients=300)
    return HeldOut(table, table["FileName"])


@pytest.fixture(scope="module")
def real(shared):
    table = read_table(shared / "ctg" / "CTG.xls", CTG)
    return HeldOut(table.features.assign(NSP=table.label.cat.codes + 1), table.group)


@pytest.fixture(scope="module", params=["made", "real"])
def ctg(request):
    return request.getfixturevalue(request.param)


@given(
    baseline=st.integers(50, 230), severe=st.sampled_from([0, 0.0003, 0.002]), emptied=st.sets(st.sampled_from(NAMES))
)
def test_a_rule_holds_whatever_else_is_known(ctg, baseline, severe, emptied):
    rows = ctg.of(1).head(15)
    rows = rows.assign(**rows[HEART_RATES].add(baseline - rows["LB"], axis=0).clip(30, 300), DS=severe)
    answers = ctg.model.answer(rows.assign(**dict.fromkeys(emptied - {"LB", "DS"}, np.nan)))
    if baseline < 100 or severe:
        assert (answers["prediction"] == "Pathological").all()
    if severe or not 110 <= baseline <= 160:
        assert (answers["status"] == "rule").all() and answers["prediction"].isin(["Suspect", "Pathological"]).all()
        assert all("Pathological" in plausible for plausible in answers["plausible"])
        assert all(warnings[0].startswith("Rule: ") for warnings in answers["warnings"])


@pytest.mark.parametrize(("classes", "ordered"), [(["well", "ill"], True), (["a", "b"], False)])
def test_the_least_urgent_class_at_a_low_probability_is_no_reassurance(classes, ordered):
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"x": random.normal(size=400)})
    labels = np.where(rows["x"] + random.normal(size=400) < -1.2, *classes)
    answers = EvenfoldClassifier(**SMALL).fit(rows, labels).answer(rows)
    doubtful = (answers["prediction"] == classes[0]) & (answers[f"probability_{classes[0]}"] < 0.5)
    warned = answers["warnings"].map(
        lambda said: f"More likely than not in a more urgent class than {classes[0]}" in said
    )
    assert doubtful.any() and (warned == (doubtful & ordered)).all()


def test_a_fraction_given_for_a_percentage_is_not_assessed():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"share": random.uniform(12, 87, 200), "dose": random.uniform(0.1, 87, 200)})
    model = EvenfoldClassifier(**SMALL).fit(rows, rows["share"] > 60)
    asked = pd.DataFrame({"share": [0.7, 8, 40], "dose": [40, 40, 0]})
    assert model.answer(asked)["status"].tolist() == ["not_assessed", "assessed", "assessed"]


@pytest.mark.parametrize(
    "change",
    [
        {"LB": 158, "Min": 140, "Max": 210, "Width": 70, "Mode": 185, "Mean": 182, "Median": 185},
        {"LB": 135, "Min": 134, "Max": 136, "Width": 2, "Mode": 135, "Mean": 135, "Median": 135},
    ],
    ids=["racing", "flat"],
)
def test_the_histogram_alone_can_rule_out_normal(ctg, change):
    assert ctg.model.answer(ctg.of(1).head(15).assign(**change))["prediction"].isin(CTG.classes[1:]).all()


@given(emptied=st.sets(st.sampled_from(NAMES), max_size=len(NAMES) - 1))
def test_gaps_do_not_turn_pathological_rows_into_normal_ones(ctg, emptied):
    assert ctg.falsely_normal(emptied) <= ctg.falsely_normal([]) + 0.03


def test_real_rows_and_minor_gaps_are_assessed(ctg):
    def withheld(rows):
        return (ctg.model.answer(rows)["status"] == "not_assessed").mean()

    assert withheld(ctg.rows) <= 0.01 and withheld(ctg.rows.assign(Nzeros=np.nan)) <= 0.1
    assert withheld(ctg.of(1).assign(**dict.fromkeys(NAMES[1:], np.nan)).query("110 <= LB <= 160")) == 1


def test_a_class_with_a_risk_of_one_in_ten_is_never_ruled_out(ctg):
    answers = ctg.model.answer(ctg.rows)
    for name in CTG.classes:
        assert all(name in plausible for plausible in answers["plausible"][answers[f"probability_{name}"] >= 0.095])


def test_the_made_up_examples_are_possible_rows_of_their_classes(ctg):
    examples = pd.DataFrame(ctg.model.predictor_.profile.examples).T
    assert ctg.model.answer(examples)["prediction"].tolist() == CTG.classes


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"Min": 160, "Max": 120}, "Not possible together: Min = 160, Max = 120"),
        ({"Tendency": 0.5}, "Tendency: 0.5 is not a whole number"),
        ({"MSTV": 45}, "MSTV: 45 is far outside the training range"),
        ({"ASTV": None, "ALTV": None}, "ASTV: missing, and needed for an answer"),
        ({"DS": None}, "DS: missing, and needed for an answer"),
    ],
)
def test_an_answer_without_ground_holds_no_class_and_says_why(made, change, why):
    row = made.model.predictor_.profile.examples["Normal"] | change
    answer = {key: value for key, [value] in made.model.predictor_.answer(pd.DataFrame([row]), "shap").items()}
    assert (answer.pop("status"), answer.pop("plausible")) == ("not_assessed", CTG.classes)
    assert any(warning.startswith(why) for warning in answer.pop("warnings"))
    assert set(answer.values()) == {None}


@given(st.integers(0, 10_000))
def test_a_row_is_answered_alike_alone_and_among_others(made, seed):
    rows = made.rows.sample(6, random_state=seed).mask(np.random.default_rng(seed).random((6, len(NAMES))) < 0.1)
    fields = ["status", "plausible", "warnings"]
    assert made.model.answer(rows[:1])[fields].equals(made.model.answer(rows)[fields][:1])


def test_the_dangerous_cases_are_not_normal(real, shared):
    answers = real.model.answer(pd.read_csv(shared / "cases" / "ctg_dangerous.csv"))
    assert answers["prediction"].tolist() == ["Pathological", "Suspect", "Pathological", "Pathological"]


def test_without_a_contract_known_gaps_are_assessed_and_strange_rows_are_not():
    X = made_table(patients=200).assign(echo=lambda rows: rows["pulse"] + np.random.default_rng(0).normal(size=1000))
    y, groups = X.pop("state"), X.pop("patient")
    model, well = (
        EvenfoldClassifier(**SMALL).fit(X, y, groups),
        X[y == "well"].query("pulse < 72 and pressure < 120").head(50),
    )

    def statuses(**change):
        return set(model.answer(well.assign(**change))["status"])

    assert statuses(lactate=np.nan) == statuses(age=95) == {"assessed"}
    assert statuses(pulse=np.nan, echo=np.nan) == statuses(age=200) == {"not_assessed"}
    assert statuses(echo=120) == {"not_assessed"}  # within its range, but never seen beside so low a pulse
