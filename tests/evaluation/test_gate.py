import numpy as np
import pandas as pd
import pytest

from evenfold.evaluation.gate import Entrant, Evidence, contest, fit_to_serve, keys_under, votes_of
from evenfold.profiling.draft import contract_of_frame

CLASSES = ["a", "b"]
# Twenty groups of four rows. The champion knows the first ten, but not the last row of each.
TABLE = pd.DataFrame({"x": np.arange(80.0), "kind": pd.Categorical(np.resize(["u", "v", None], 80))})
GROUPS = np.arange(80) // 4
LABELS = GROUPS % 2
OLD = np.flatnonzero((GROUPS < 10) & (np.arange(80) % 4 < 3))
ALL = np.arange(80)


def entrant(rows, right, table=TABLE, classes=CLASSES, groups=GROUPS, grouping="named"):
    contract = contract_of_frame(table, classes)
    predictions = np.where(right, LABELS[rows], 1 - LABELS[rows])
    votes = votes_of(np.arange(len(rows)), predictions, (len(rows), len(classes)))
    return Entrant(contract, Evidence(keys_under(contract, table.iloc[rows])[0], groups[rows], grouping, votes))


def oracle(asked):
    def ask(rows):
        asked.extend(rows["x"].astype(int))
        return [CLASSES[label] for label in LABELS[rows["x"].astype(int)]]

    return ask


def test_the_champion_is_asked_only_about_groups_that_it_never_saw():
    asked = []
    verdict = contest(entrant(ALL, True), entrant(OLD, False), TABLE, LABELS, oracle(asked), {})
    assert asked == list(range(40, 80))
    assert verdict.promote and verdict.comparison["rows"] == 70
    assert verdict.comparison["champion"]["balanced_accuracy"] == pytest.approx(40 / 70)


def test_a_higher_score_from_easier_rows_does_not_win():
    champion, challenger = entrant(OLD, GROUPS[OLD] < 6), entrant(ALL, (GROUPS < 4) | (GROUPS >= 10))
    verdict = contest(challenger, champion, TABLE, LABELS, oracle([]), {})  # 0.7 on its own rows, against 0.6
    assert not verdict.promote and "not above" in verdict.reason


def test_rows_are_found_in_any_order_and_a_tie_keeps_the_champion():
    order, right = np.random.default_rng(0).permutation(80), ALL % 3 > 0
    verdict = contest(entrant(order, right[order]), entrant(ALL, right), TABLE.iloc[order], LABELS[order], None, {})
    assert not verdict.promote and verdict.comparison["champion"] == verdict.comparison["challenger"]


def test_a_known_group_is_left_out_even_if_none_of_its_old_rows_is_still_there():
    rows, asked = np.setdiff1d(ALL, OLD), []
    contest(entrant(rows, True), entrant(OLD, True), TABLE.iloc[rows], LABELS[rows], oracle(asked), {})
    assert min(asked) == 40


def test_a_split_by_row_cannot_beat_a_grouped_champion_even_on_new_rows():
    rows = ALL[40:]
    challenger = entrant(rows, True, groups=ALL, grouping="independent")
    verdict = contest(challenger, entrant(OLD, True), TABLE.iloc[rows], LABELS[rows], oracle([]), {})
    assert not verdict.promote and "grouped differently" in verdict.reason


@pytest.mark.parametrize("rounded", [ALL >= 0, ALL >= 60])
def test_rows_that_come_back_rounded_do_not_count_for_the_champion(rounded):
    unnamed, table = {"groups": ALL, "grouping": "copies"}, TABLE.assign(x=TABLE["x"] + 0.25 * rounded)
    champion = entrant(ALL, ALL % 10 < 6, table, **unnamed)
    verdict = contest(entrant(ALL, ALL % 10 < 6, **unnamed), champion, TABLE, LABELS, oracle([]), {})
    if rounded.all():
        assert "Too few rows" in verdict.reason
    else:
        assert verdict.comparison["champion"] == verdict.comparison["challenger"]


@pytest.mark.parametrize(("floors", "said"), [({}, False), ({"b": 0.9}, True), ({"b": 0.7}, False)])
def test_a_weaker_model_that_alone_meets_a_floor_is_left_to_a_person(floors, said):
    cautious, champion = entrant(ALL, (LABELS == 1) | (ALL % 4 < 2)), entrant(ALL, (LABELS == 0) | (ALL % 4 < 3))
    verdict = contest(cautious, champion, TABLE, LABELS, None, floors)
    assert not verdict.promote and ("meets the floor for b" in verdict.reason) == said


def test_a_handful_of_shared_rows_decides_nothing():
    champion = entrant(ALL, False)
    champion.evidence.votes[8:] = 0
    verdict = contest(entrant(ALL, True), champion, TABLE, LABELS, None, {})
    assert not verdict.promote and "Too few rows" in verdict.reason


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"table": TABLE.assign(extra=1.0)}, "new or changed inputs (extra)"),
        ({"table": TABLE.assign(kind=1.0)}, "new or changed inputs (kind)"),
        ({"table": TABLE[["x"]]}, "lacks inputs of the champion (kind)"),
        ({"classes": ["a", "c"]}, "classes differ"),
        ({"groups": ALL, "grouping": "independent"}, "grouped differently"),
        ({"groups": ALL // 2}, "grouped differently"),
    ],
)
def test_what_cannot_be_compared_needs_a_person(change, said):
    verdict = contest(entrant(ALL, True, **change), entrant(ALL, False), change.get("table", TABLE), LABELS, None, {})
    assert not verdict.promote and said in verdict.reason and "evenfold promote" in verdict.reason


@pytest.mark.parametrize(
    ("low", "floors", "said"), [(0.55, {"b": 0.6}, None), (0.49, {}, "chance"), (0.55, {"b": 0.61}, "recall of b")]
)
def test_any_model_must_beat_chance_and_the_floors(low, floors, said):
    metrics = {"balanced_accuracy": 0.7, "balanced_accuracy_low": low, "recall": {"a": 0.8, "b": 0.6}}
    verdict = fit_to_serve(metrics, floors)
    assert verdict.promote == (said is None) and (said or "") in verdict.reason
