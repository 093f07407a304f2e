import pytest

from evenfold.papers.plan import Plan
from evenfold.papers.protocol import Paper
from evenfold.readers.contracts import load_contract
from evenfold.readers.examples.ctg import synthetic_ctg
from evenfold.readers.table import read_table


@pytest.fixture(scope="session")
def made_file(tmp_path_factory):
    """A made table with pattern columns that, like the workbook's, give the label away."""
    frame, path = synthetic_ctg(patients=100), tmp_path_factory.mktemp("papers") / "made.csv"
    patterns = dict.fromkeys(load_contract("ctg").never, 0) | {"CLASS": frame["NSP"], "SUSP": frame["NSP"] == 2}
    frame.assign(**{name: values * 1 for name, values in patterns.items()}).to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def plan_of(made_file):
    """Plan a whole study, or one model in one column, on the made table."""
    contract = load_contract("ctg")
    table = read_table(made_file, contract)

    def plan(paper=None, members=None, **setup):
        own = {"members": list(members)} if members else {"family": "decision_tree"}
        models = {"model": own | {"seeds": [0]} | setup} | (members or {})
        tables = [{"title": "table", "models": ["model"], "columns": {"column": {}}}]
        paper = paper or Paper.parse({"title": "study", "models": models, "tables": tables}, "test")
        return Plan(table, contract, list(paper.cells()))

    return plan
