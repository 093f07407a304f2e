import numpy as np
import pytest

from evenfold.config import TuneSettings
from evenfold.models.calibration import softmax
from evenfold.models.member import Recipe
from evenfold.search.results import Study, Trial
from evenfold.search.selection import candidates


def blend_weights(rare_rows, most_members=4):
    """A strong family and a weaker one that sees only part of what the strong one sees."""
    random, y = np.random.default_rng(0), np.repeat([0, 1], [2000, rare_rows])
    clues = random.normal((y - 0.5)[:, None], 1, (len(y), 3))
    views = {"strong": clues.sum(axis=1), "weak": clues[:, :2].sum(axis=1)}
    studies = [
        Study(name, [Trial(0, Recipe(name), 0, loss=0, held_out=softmax(margin))]) for name, margin in views.items()
    ]
    members = candidates(studies, y, y * 0, TuneSettings(), most_members)[-1].record()["members"]
    return {member["family"]: member["weight"] for member in members}


def test_a_lead_counts_for_more_as_the_rare_rows_grow():
    assert blend_weights(8)["strong"] == pytest.approx(0.5, abs=0.1)
    assert blend_weights(2000)["strong"] > 0.8


def test_the_members_are_capped():
    assert blend_weights(2000, most_members=1) == {"strong": 1}
