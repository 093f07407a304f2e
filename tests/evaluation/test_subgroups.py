import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

from evenfold.evaluation.subgroups import break_down


def test_each_level_is_scored_on_its_own_rows(make_scored):
    scored = make_scored()
    ward = pd.Series(np.array(["east", "west", None])[scored.groups % 3], dtype="str")
    found = {level.name: level for level in break_down(scored, ward)}
    assert set(found) == {"east", "west", "(missing)"}
    east = (ward == "east").to_numpy()
    assert found["east"].rows == east.sum()
    assert found["east"].score.value == pytest.approx(
        balanced_accuracy_score(scored.labels[east], scored.predictions[east])
    )


def test_a_number_is_cut_into_quarters_that_hold_every_row(make_scored):
    scored = make_scored()
    levels = break_down(scored, pd.Series(np.random.default_rng(0).integers(20, 90, len(scored.rows))))
    assert len(levels) == 4
    assert sum(level.rows for level in levels) == len(scored.rows)


def test_a_level_of_a_few_people_is_not_named_however_many_rows_they_have(make_scored):
    scored = make_scored()
    largest = np.isin(scored.groups, np.argsort(-np.bincount(scored.groups))[:4])
    assert [level.name for level in break_down(scored, pd.Series(np.where(largest, "rare", "usual")))] == ["usual"]
    assert [level.name for level in break_down(scored, pd.Series(scored.groups).astype(str))] == ["(all others)"]


def test_long_codes_keep_all_their_digits(make_scored):
    scored = make_scored()
    levels = break_down(scored, pd.Series(10_000_001.0 + scored.groups % 2))
    assert {level.name for level in levels} == {"10000001", "10000002"}


def test_a_level_without_some_class_says_so(make_scored):
    scored = make_scored()
    found = {level.name: level for level in break_down(scored, pd.Series(scored.labels == 0))}
    assert found["True"].lacks_a_class
    assert list(found["True"].recall) == ["class 0"]
