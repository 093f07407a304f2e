import numpy as np
import pandas as pd
import pytest
from support import made_table

from evenfold.commands import versions
from evenfold.commands.champion import champion
from evenfold.commands.recalibrate import recalibrate
from evenfold.commands.source import Source
from evenfold.errors import DataError


def elsewhere(seed, first):
    """A site whose device reads every pulse low."""
    table = made_table(seed, patients=100, first=first)
    return table.assign(pulse=table["pulse"] - 16)


def recalibrated(here, table):
    table.to_csv(here.path / "new.csv", index=False)
    return "\n".join(recalibrate(here.project, Source(here.path / "new.csv"), new_subjects=False))


def score(model, table):
    hits = np.array(model.ask(dict(table.items()))["prediction"]) == table["state"]
    return hits.groupby(table["state"]).mean().mean()


def test_a_recalibrated_version_recovers_states_what_holds_and_is_not_undone(here):
    before, fresh, table = champion(here.project), elsewhere(2, 900), elsewhere(1, 500)
    table = pd.concat([table, made_table().head(10)], ignore_index=True).astype({"age": object})
    table.loc[0, "age"], table.loc[1, "state"] = "old", None
    said = recalibrated(here, table)
    assert "Left out 10 rows: the model trained on them" in said
    assert "Version 2 was promoted to champion. On the same 498 rows" in said
    after = champion(here.project)
    assert after.version == "2" and score(after, fresh) > score(before, fresh) + 0.1
    assert after.card.metrics["score_low"] < score(after, fresh) < after.card.metrics["score_high"]
    assert "Version 2 was promoted" in (here.path / "reports/recalibration/report.html").read_text()
    assert "Version 1 is no longer the champion" in here.report()

    assert "adaptation would be lost" in here.retrain(seed=1)
    versions.rollback(here.project)
    here.folder.set({"seed": 0})
    assert "The model is not new. Version 2 is no longer the champion" in recalibrated(here, table)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (elsewhere(1, 500).drop(columns="state"), "needs the true classes"),
        (elsewhere(1, 500).head(100), "'unwell' has 4"),
        (made_table(), "No row is left"),
    ],
)
def test_a_file_that_cannot_serve_is_refused(here, table, words):
    with pytest.raises(DataError, match=words):
        recalibrated(here, table)


def test_labels_that_say_nothing_are_not_promoted(here):
    table = made_table(1, patients=100, first=500)
    table["state"] = np.repeat(np.random.default_rng(0).permutation(table["state"][::5]), 5)
    assert "Version 2 was not promoted" in recalibrated(here, table)
    assert "No finding" not in (here.path / "reports/recalibration/report.html").read_text()
