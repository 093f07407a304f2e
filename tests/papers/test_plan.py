import numpy as np
import pytest

from evenfold.papers.protocol import load_papers
from evenfold.papers.scores import compare
from evenfold.search.workers import Workers

MEMBERS = {"tree": {"family": "decision_tree"}, "bayes": {"family": "naive_bayes"}, "near": {"family": "knn"}}


def accuracies(plan):
    """Reproduced, then honest."""
    return [result.figures["accuracy"].value for result in plan.run(Workers(1))]


@pytest.mark.parametrize("study", ["B", "D"])
def test_no_honest_fit_shares_a_patient_or_sees_a_changed_table(plan_of, study):
    [plain] = {fit.rows.fingerprint for fit in list(plan_of().fits.values())[5:]}
    honest = [own for cell, own in plan_of(load_papers(study)[study]).cells if cell.protocol == "honest"]
    assert honest
    for split in (split for own in honest for split in own):
        outer_test = split.members[0].test
        for fit in split.fits():
            assert fit.rows.fingerprint == plain and fit.rows.groups.max() + 1 == 100
            assert not set(fit.rows.groups[fit.train]) & set(fit.rows.groups[fit.test | outer_test])


def test_oversampling_first_puts_copies_on_both_sides_and_lifts_the_score(plan_of):
    leaky = plan_of(imbalance="oversample", before_split=["resampling"])
    fit, *_, honest = leaky.fits.values()
    assert set(fit.rows.origins[fit.train]) & set(fit.rows.origins[fit.test])
    assert (fit.method.imbalance, honest.method.imbalance) == ("none", "oversample")
    first, inside = accuracies(leaky), accuracies(plan_of(imbalance="oversample"))
    assert first[0] > inside[0] + 0.1 and first[1] == inside[1]


def test_pattern_columns_reach_the_reproduced_figure_alone(plan_of):
    assert accuracies(plan_of(pattern_columns=True)) == [1, accuracies(plan_of())[1]]


def test_scaling_first_uses_every_row_and_is_not_done_twice(plan_of):
    fit, *_, honest = plan_of(preparation={"scaling": "standard"}, before_split=["scaling"]).fits.values()
    assert fit.rows.X.mean(axis=0) == pytest.approx(0, abs=1e-5)
    assert (fit.method.preparation.scaling, honest.method.preparation.scaling) == ("none", "standard")


def test_thinning_first_leaves_that_many_rows_of_each_class(plan_of):
    fit, *_, honest = plan_of(rows_per_class=20, before_split=["resampling"]).fits.values()
    assert np.bincount(fit.rows.y).tolist() == [20, 20, 20]
    assert len(honest.rows.y) > 500 and honest.method.rows_per_class == 20


def test_leave_p_out_counts_rows_and_can_be_sampled(plan_of):
    plan = plan_of(split={"scheme": "leave_p_out", "leave_out": 120}, most_splits=2)
    sizes = [fit.test.sum() for fit in plan.fits.values()]
    assert sizes[:2] == [120, 120] and sizes[2:] == pytest.approx([120, 120], rel=0.3)


def test_a_vote_costs_no_fits_beyond_its_members(plan_of):
    alone = {key for member in MEMBERS.values() for key in plan_of(**member).fits}
    assert set(plan_of(ensemble="soft", members=MEMBERS).fits) == alone


@pytest.mark.parametrize("ensemble", ["weighted", "stacking"])
def test_a_learnt_ensemble_follows_the_member_that_knows(plan_of, ensemble):
    blind = {"family": "decision_tree", "params": {"min_impurity_decrease": 1}}
    members = {"one": blind, "other": blind, "knowing": {"family": "decision_tree"}}
    assert accuracies(plan_of(ensemble=ensemble, members=members, pattern_columns=True))[0] == 1


def test_a_comparison_finds_a_real_gap_and_no_other(plan_of):
    leaky, plain = (plan_of(pattern_columns=on, seeds=[0, 1]).run(Workers(1))[0] for on in (True, False))
    found, same = compare(leaky, plain, "accuracy"), compare(plain, plain, "accuracy")
    assert found.gap == pytest.approx(1 - plain.figures["accuracy"].value)
    assert max(found.mcnemar, found.paired_t) < 0.001
    assert (same.gap, same.mcnemar, same.paired_t) == (0, 1, 1)
