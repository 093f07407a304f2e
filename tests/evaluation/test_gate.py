from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenfold.data.contract import Contract
from evenfold.evaluation.evidence import Evidence, Predictions, keys_under, likely_roundings
from evenfold.evaluation.gate import Entrant, Rows, contest, contest_of_calibration, fit_to_serve, safeguards
from evenfold.evaluation.gate_pairing import Paired
from evenfold.search.scorers import SCORERS, balanced_accuracy
from evenfold.tracking.evidence import read_evidence, write_evidence

CLASSES = ["a", "b"]
# Twenty groups of four rows. The champion knows the first ten, but not the last row of each.
TABLE = pd.DataFrame({"x": np.arange(80.0), "kind": pd.Categorical(np.resize(["u", "v", None], 80))})
GROUPS = np.arange(80) // 4
LABELS = GROUPS % 2
OLD = np.flatnonzero((GROUPS < 10) & (np.arange(80) % 4 < 3))
ALL = np.arange(80)
RULE = {"when": "x < 0", "at_least": "b", "reason": "Low"}


def contract_of(table, classes=CLASSES, ordered=True, **more):
    features = [{"name": name, "kind": "number" if of.dtype == float else "category"} for name, of in table.items()]
    label = {"column": "label", "classes": dict.fromkeys(classes, ()), "ordered": ordered}
    return Contract.model_validate({"label": label, "features": features, **more})


def said(codes, sureness=0.8):
    risks = np.where(np.abs(codes)[:, None] == np.arange(2), sureness, 1 - sureness)
    return Predictions.averaged(np.arange(len(codes)), codes, risks, len(codes))


def entrant(rows, right, table=TABLE, contract=None, groups=GROUPS, grouping="named", sureness=0.8, **facts):
    contract, labels = contract or contract_of(table), LABELS[rows]
    hits = np.broadcast_to(right, len(rows)).astype(float)
    predictions = said(np.where(hits, labels, 1 - labels), sureness)
    keys, rounded = keys_under(contract, table.iloc[rows])[0], likely_roundings(table.iloc[rows])
    evidence = Evidence(keys, groups[rows], grouping, predictions, **{"leaks": [], "rounded": rounded} | facts)
    score, recall = balanced_accuracy(labels, hits), pd.Series(hits).groupby(labels).mean()
    stated = {"balanced_accuracy": score, "balanced_accuracy_low": score - 0.05}
    return Entrant(contract, evidence, stated | {"recall": dict(zip(contract.classes, recall, strict=True))})


def oracle(asked, right=True):
    def ask(cells):
        rows = cells["x"].index.to_numpy()
        asked.extend(rows)
        codes = LABELS[rows] if right else 1 - LABELS[rows]
        return {"prediction": [CLASSES[code] for code in codes], "probability_a": 1.0 - codes, "probability_b": codes}

    return ask


def judge(challenger, champion, rows=ALL, table=TABLE, ask=None, floors=None, labels=LABELS, by=None):
    return contest(challenger, champion, Rows(table.iloc[rows], labels[rows], by), ask or oracle([]), floors or {})


def test_the_champion_is_asked_only_about_groups_that_it_never_saw():
    asked = []
    verdict = judge(entrant(ALL, True), entrant(OLD, False), ask=oracle(asked))
    assert asked == list(range(40, 80))
    assert verdict.promote and verdict.comparison["rows"] == 70
    assert verdict.comparison["champion"]["balanced_accuracy"] == pytest.approx(40 / 70)


def test_a_higher_score_from_easier_rows_does_not_win():
    champion, challenger = entrant(OLD, GROUPS[OLD] < 6), entrant(ALL, (GROUPS < 4) | (GROUPS >= 10))
    verdict = judge(challenger, champion)  # 0.7 on its own rows, against 0.6
    assert not verdict.promote and "not above" in verdict.reason


def test_rows_are_found_in_any_order_and_a_tie_keeps_the_champion():
    order, right = np.random.default_rng(0).permutation(80), ALL % 3 > 0
    verdict = judge(entrant(order, right[order]), entrant(ALL, right), order)
    assert not verdict.promote and verdict.comparison["champion"] == verdict.comparison["challenger"]


def test_a_known_group_is_left_out_even_if_none_of_its_old_rows_is_still_there():
    rows, asked = np.setdiff1d(ALL, OLD), []
    judge(entrant(rows, True), entrant(OLD, True), rows, ask=oracle(asked))
    assert min(asked) == 40


def test_a_split_by_row_cannot_beat_a_grouped_champion_even_on_new_rows():
    verdict = judge(entrant(ALL[40:], True, groups=ALL, grouping="independent"), entrant(OLD, True), ALL[40:])
    assert not verdict.promote and "grouped differently" in verdict.reason


@given(
    st.integers(0, 1000),
    st.sampled_from([(2, 1), (2, 0), (3, 2), (6, 3), (12, 2)]),
    st.sampled_from([["x"], ["x", "y", "z"]]),
    st.sampled_from(["named", "copies"]),
)
def test_an_export_with_new_pseudonyms_and_fewer_decimals_is_recognised(seed, decimals, columns, grouping):
    old = pd.DataFrame(np.random.default_rng(seed).normal(0, 30, (80, 3)), columns=list("xyz")).round(decimals[0])
    new = old.assign(**{name: old[name].map(f"{{:.{decimals[1]}f}}".format).astype(float) for name in columns})
    groups = GROUPS if grouping == "named" else ALL
    champion = entrant(ALL, ALL % 4 > 1, old, groups=groups, grouping=grouping)
    verdict = judge(entrant(ALL, ALL % 4 > 0, new, groups=groups + 500, grouping=grouping), champion, table=new)
    assert verdict.promote and verdict.comparison["champion"]["balanced_accuracy"] < 0.7


@given(st.integers(0, 1000), st.sampled_from([1, 2, 4, 8, 30]))
def test_other_rows_are_not_taken_for_rounded_ones(seed, spread):
    old, new = (pd.DataFrame(part).round(3) for part in np.random.default_rng(seed).normal(0, spread, (2, 300, 2)))
    old, new = old.add_prefix("x"), new.add_prefix("x")
    keys = [keys_under(contract_of(old), table)[0] for table in (old, new)]
    evidence = Evidence(keys[0], np.arange(300), "copies", said(np.zeros(300, int)), rounded=likely_roundings(old))
    assert (evidence.recognise(keys[1], new) == keys[1]).all()


@pytest.mark.parametrize("changed", [ALL >= 0, ALL >= 60])
def test_rows_that_come_back_unrecognisable_do_not_count_for_the_champion(changed):
    right, table = ALL % 10 < 6, TABLE.assign(x=TABLE["x"] + 1000 * changed)
    verdict = judge(entrant(ALL, right, groups=GROUPS + 500), entrant(ALL, right, table))
    if changed.all():
        assert not verdict.promote and "by heart" in verdict.reason and "evenfold promote" in verdict.reason
    else:
        assert verdict.comparison["champion"] == verdict.comparison["challenger"]


@pytest.mark.parametrize(("floors", "named"), [({}, False), ({"b": 0.9}, True), ({"b": 0.7}, False)])
def test_a_weaker_model_that_alone_meets_a_floor_is_left_to_a_person(floors, named):
    cautious, champion = entrant(ALL, (LABELS == 1) | (ALL % 4 < 2)), entrant(ALL, (LABELS == 0) | (ALL % 4 < 3))
    verdict = judge(cautious, champion, floors=floors)
    assert not verdict.promote and ("meets the floor for b" in verdict.reason) == named


def test_a_handful_of_shared_rows_decides_nothing():
    champion = entrant(ALL, False)
    evidence = replace(champion.evidence, predictions=champion.evidence.predictions.only(ALL < 8))
    verdict = judge(entrant(ALL, True), replace(champion, evidence=evidence))
    assert not verdict.promote and "Too few rows" in verdict.reason


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"table": TABLE.assign(extra=1.0)}, "new or changed inputs (extra)"),
        ({"table": TABLE.assign(kind=1.0)}, "new or changed inputs (kind)"),
        ({"table": TABLE[["x"]]}, "lacks inputs of the champion (kind)"),
        ({"contract": contract_of(TABLE, ["a", "c"])}, "classes differ"),
        ({"groups": ALL, "grouping": "independent"}, "grouped differently"),
        ({"groups": ALL // 2}, "grouped differently"),
        ({"leaks": ["x"]}, "x now gives the label away"),
    ],
)
def test_what_cannot_be_compared_needs_a_person(change, words):
    verdict = judge(entrant(ALL, True, **change), entrant(ALL, False), table=change.get("table", TABLE))
    assert not verdict.promote and words in verdict.reason and "evenfold promote" in verdict.reason


def test_a_leak_that_the_champion_had_too_holds_nothing_back():
    assert judge(entrant(ALL, True, leaks=["x"]), entrant(ALL, False, leaks=["x"])).promote
    assert judge(entrant(ALL, True, leaks=["x"]), entrant(ALL, False, leaks=None)).promote


def test_swapped_labels_a_collapse_on_new_rows_and_a_shrunken_table_are_named():
    swapped = judge(entrant(ALL, False), entrant(ALL, True), labels=1 - LABELS)
    assert not swapped.promote and "falls from 1.000 to 0.000 on this table" in swapped.reason
    grown = judge(entrant(ALL, True), entrant(ALL[:56], True), ask=oracle([], right=False))
    assert not grown.promote and "on the new rows" in grown.reason
    shrunk = judge(entrant(ALL[:32], True), entrant(ALL, ALL % 4 > 0), ALL[:32])
    assert not shrunk.promote and "shrunk from 80 rows to 32" in shrunk.reason


@pytest.mark.parametrize("swapped", [False, True])
def test_a_collapse_on_logged_cases_is_a_reason_to_retrain_unless_it_is_below_chance(swapped):
    def all_well(cells):
        return oracle([])(cells) | {"prediction": ["a"] * len(cells["x"])}

    rows, ask = Rows(TABLE, LABELS, logged=pd.Series(ALL >= 40)), oracle([], right=False) if swapped else all_well
    verdict = contest(entrant(ALL, True), entrant(ALL[:40], True), rows, ask, {})
    assert verdict.promote != swapped and ("outcomes are swapped" in verdict.reason) == swapped


def test_gaps_that_give_the_label_away_in_the_new_rows_alone_are_named():
    table, rows = TABLE.assign(crp=np.where((ALL >= 40) & (LABELS == 1), np.nan, 1.0)), {"groups": ALL}
    table.loc[:39:2, "crp"] = np.nan  # among the old rows, gaps say nothing
    verdict = judge(entrant(ALL, True, table, **rows), entrant(ALL[:40], False, table, **rows), table=table)
    assert not verdict.promote and "crp now gives the label away" in verdict.reason


@pytest.mark.parametrize(("gained", "ordered", "promoted"), [(2, True, False), (2, False, True), (30, True, True)])
def test_a_gain_within_noise_buys_no_loss_in_the_most_urgent_class(gained, ordered, promoted):
    missed, contract = np.flatnonzero(LABELS == 0)[:gained], contract_of(TABLE, ordered=ordered)
    verdict = judge(entrant(ALL, ALL != 4, contract=contract), entrant(ALL, ~np.isin(ALL, missed), contract=contract))
    assert verdict.promote == promoted and ("recall of b falls from 1.000 to 0.975" in verdict.reason) != promoted


def test_a_row_that_is_not_assessed_is_a_miss_on_either_side():
    def silent(cells):
        return dict.fromkeys(["prediction", "probability_a", "probability_b"], [None] * len(cells["x"]))

    challenger = entrant(ALL, True)
    evidence = replace(challenger.evidence, predictions=said(np.where(ALL < 8, -1, LABELS)))
    verdict = judge(replace(challenger, evidence=evidence), entrant(ALL[:64], ALL[:64] % 2 > 0), ask=oracle([]))
    assert verdict.comparison["rows"] == 80 and verdict.comparison["challenger"]["balanced_accuracy"] == 0.9
    verdict = judge(challenger, entrant(ALL[:64], False), ask=silent)
    assert verdict.comparison["rows"] == 80 and verdict.comparison["champion"]["balanced_accuracy"] == 0


@pytest.mark.parametrize("addition", [{}, {"rules": [RULE]}, {"consistent": ["x < 100"]}])
def test_safeguards_may_cost_a_little_and_are_never_dropped_silently(addition):
    plain, contract = replace(entrant(ALL, True), guarded=bool(addition)), contract_of(TABLE, **addition)
    safer = entrant(ALL, ALL != 4, contract=contract)
    verdict = judge(safer, plain)
    assert verdict.promote and "not above" in verdict.reason and "adds safeguards" in verdict.reason
    assert "loses more than" in judge(entrant(ALL, ALL % 4 > 0, contract=contract), plain).reason
    verdict = judge(plain, safer)
    assert not verdict.promote and "drops safeguards" in verdict.reason


def test_a_rule_that_asks_for_more_urgency_drops_nothing():
    mild, strict = (
        Entrant(contract_of(TABLE, list("abc"), rules=[RULE | rule]), None, {})
        for rule in ({}, {"at_least": "c", "when": "x<0"})
    )
    assert safeguards(mild, but=strict) == [] and safeguards(strict, but=mild) == ["at least c when x<0"]


@pytest.mark.parametrize(("metric", "promoted"), [("balanced_accuracy", False), ("log_loss", True)])
def test_the_tuned_metric_decides(metric, promoted):
    challenger = entrant(ALL, ALL % 4 > 0, sureness=0.75)
    challenger = replace(challenger, metrics=challenger.metrics | {"metric": metric})
    verdict = judge(challenger, entrant(ALL, ALL % 4 > 0, sureness=0.999))
    assert verdict.promote == promoted and f"its {SCORERS[metric].title} is" in verdict.reason


def test_evidence_keeps_its_content_and_format_1_still_opens(tmp_path):
    evidence, path = entrant(ALL, ALL % 4 > 0, scheme="forward", leaks=["x"]).evidence, tmp_path / "evidence.npz"
    write_evidence(path, evidence)
    again = read_evidence(path)
    np.testing.assert_equal(vars(again) | vars(again.predictions), vars(again) | vars(evidence.predictions))
    np.testing.assert_equal([again.rounded, again.scheme, again.leaks], [evidence.rounded, "forward", ["x"]])

    np.savez(path, format=1, keys=evidence.keys, groups=GROUPS, grouping="named", votes=evidence.predictions.votes)
    champion, challenger = replace(entrant(ALL, ALL % 4 > 0), evidence=read_evidence(path)), entrant(ALL, True)
    verdict = judge(replace(challenger, metrics=challenger.metrics | {"metric": "roc_auc"}), champion)
    assert verdict.promote and "balanced accuracy is 1.0000, above the champion's 0.7500" in verdict.reason


@pytest.mark.parametrize(("scheme", "places"), [("by_site", GROUPS % 4 + 4 * (ALL >= 60)), ("forward", ALL % 41)])
def test_the_champion_is_not_asked_about_a_site_or_time_that_it_trained_on(scheme, places):
    asked, by = [], pd.Series(np.where(ALL >= 60, places + 100, places))
    judge(entrant(ALL, True, scheme=scheme), entrant(ALL[:44], True, scheme=scheme), ask=oracle(asked), by=by)
    assert asked == list(range(60, 80))


def test_an_easier_scheme_cannot_win_and_a_harder_one_is_not_blamed():
    easier = judge(entrant(ALL, True), entrant(ALL, False, scheme="forward"))
    assert not easier.promote and "do not compare" in easier.reason
    assert judge(entrant(ALL, True, scheme="forward"), entrant(ALL, ALL % 4 > 0)).promote
    assert "which is harder" in judge(entrant(ALL, ALL % 4 > 0, scheme="forward"), entrant(ALL, True)).reason


def test_retraining_does_not_undo_a_recalibration_silently():
    verdict = judge(entrant(ALL[:60], True), entrant(ALL, ALL % 4 > 0, adapted=20), ALL[:60])
    assert not verdict.promote and "adaptation would be lost" in verdict.reason


@pytest.mark.parametrize(("sureness", "wrong", "promoted"), [(0.75, 0, True), (0.9999, 0, False), (0.75, 8, False)])
def test_a_recalibration_wins_by_truer_risks_unless_the_classes_suffer(sureness, wrong, promoted):
    codes = np.where(ALL % 4 > 0, LABELS, 1 - LABELS)
    sides = said(np.where(wrong > ALL, 1 - LABELS, codes), sureness), said(codes, 0.999)
    paired = Paired.of(CLASSES, LABELS, GROUPS, *sides)
    assert contest_of_calibration(paired, contract_of(TABLE), SCORERS["balanced_accuracy"]).promote == promoted


@pytest.mark.parametrize(
    ("low", "floors", "words"), [(0.55, {"b": 0.6}, None), (0.49, {}, "chance"), (0.55, {"b": 0.61}, "recall of b")]
)
def test_any_model_must_beat_chance_and_the_floors(low, floors, words):
    metrics = {"balanced_accuracy": 0.7, "balanced_accuracy_low": low, "recall": {"a": 0.8, "b": 0.6}}
    verdict = fit_to_serve(metrics, floors)
    assert verdict.promote == (words is None) and (words or "") in verdict.reason
