from contextlib import chdir

import pytest
import yaml
from support import CLASSES, made_table

from evenfold.project import Project
from evenfold.stages import evaluate, ingest, split, tune

CONTRACT = {
    "label": {"column": "state", "classes": {name: [] for name in CLASSES}},
    "group": {"column": "patient", "noun": "patient"},
    "features": [*({"name": n} for n in ("pulse", "pressure", "lactate", "age")), {"name": "ward", "kind": "category"}],
}
SETTINGS = {
    "data": {"source": "table.csv", "contract": "contract.yaml"},
    "split": {"outer_folds": 2, "inner_folds": 2},
    "tune": {"trials": 1, "families": ["logistic_regression"], "workers": 1},
    "evaluate": {"bootstrap": 200},
}


@pytest.fixture(scope="session")
def evaluated(tmp_path_factory):
    """Run the first four stages on a table, with the smallest of searches."""

    def run(table=None, contract=None, **sections):
        root = tmp_path_factory.mktemp("report")
        (made_table() if table is None else table).to_csv(root / "table.csv", index=False)
        (root / "contract.yaml").write_text(yaml.safe_dump(CONTRACT | (contract or {}), sort_keys=False))
        settings = {name: keys | sections.get(name, {}) for name, keys in SETTINGS.items()}
        (root / "params.yaml").write_text(yaml.safe_dump(settings))
        project = Project(root, root)
        with chdir(root):
            for stage in (ingest, split, tune, evaluate):
                stage.run(project)
        return project

    return run


@pytest.fixture(scope="session")
def full(evaluated):
    """A run that fills every optional part of the report."""
    return evaluated(
        split={"scheme": "repeated", "holdout": 0.25},
        tune={
            "families": ["lightgbm", "logistic_regression"],
            "recall_floor": {"critical": 0.9},
            "costs": {"unwell": {"well": 5}},
        },
        evaluate={"subgroups": ["ward", "age"]},
    )
