import numpy as np
import pandas as pd
import pytest
from support import made_table

from evenfold.monitoring.drift import baseline_of, shifts


def parts(seed, patients):
    table = made_table(seed, patients)
    return table.drop(columns=["patient", "state"]), table["state"], pd.factorize(table["patient"])[0]


@pytest.fixture(scope="module")
def baseline():
    return baseline_of(*parts(0, 200))


def drifted(*arguments):
    return {shift.column for shift in shifts(*arguments) if shift.drifted}


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("patients", [1, 5, 40])
def test_new_patients_from_the_same_source_are_quiet(baseline, patients, named):
    features, predictions, groups = parts(1, 2000)
    alarms = 0
    for seed in range(50):
        rows = np.isin(groups, np.random.default_rng(seed).choice(2000, patients, replace=False))
        codes = pd.factorize(groups[rows])[0] if named else None
        alarms += bool(drifted(baseline, features[rows], predictions[rows], codes))
    assert alarms <= 2


@pytest.mark.parametrize(
    ("column", "change"),
    [
        ("pulse", lambda pulse: pulse + 15),
        ("pressure", lambda pressure: pressure * 0.1333),
        ("lactate", lambda lactate: lactate * np.nan),
        ("ward", lambda ward: ward + " wing"),
    ],
)
def test_a_changed_column_is_named(baseline, column, change):
    features, predictions, groups = parts(1, 40)
    assert drifted(baseline, features.assign(**{column: change(features[column])}), predictions, groups) == {column}


def test_a_changed_mix_of_predictions_is_named(baseline):
    features, predictions, groups = parts(1, 40)
    assert drifted(baseline, features, predictions.replace("well", "critical"), groups) == {"predicted class"}
