import numpy as np
import pandas as pd
import pytest

from evenfold.evaluation.scored import Scored
from evenfold.models.calibration import softmax


def _scored(seed=0, groups=(60, 25, 12), decimals=None):
    """Predictions of uneven groups whose rows err together. `rival_twin` is as good, and `rival_poor` is not."""
    random, width = np.random.default_rng(seed), len(groups)
    of_group = np.repeat(np.arange(width), groups)
    group = np.repeat(np.arange(len(of_group)), np.ceil(random.lognormal(1.3, 0.8, len(of_group))).astype(int))
    labels = of_group[group]

    def noise(size):
        return size * (random.normal(size=(len(of_group), width))[group] + random.normal(size=(len(group), width)))

    shared = 2 * np.eye(width)[labels] + noise(0.55)
    evidence = shared + noise(0.3)
    risks = softmax(2.5 * evidence + np.log(groups))
    columns = {
        "position": np.arange(len(group)),
        "set": [f"repeat 0 fold {fold}" for fold in group % 5],
        **dict.fromkeys(["prediction", "balanced_prediction", "rival_winner"], evidence.argmax(axis=1)),
        "rival_twin": (shared + noise(0.3)).argmax(axis=1),
        "rival_poor": (shared + noise(2)).argmax(axis=1),
    }
    for label, own in enumerate((risks if decimals is None else risks.round(decimals)).T):
        columns |= {f"risk_{label}": own, f"plausible_{label}": own > 0.1}
    return Scored(pd.DataFrame(columns), labels, group, [f"class {label}" for label in range(width)], draws=300)


@pytest.fixture(scope="session")
def make_scored():
    return _scored
