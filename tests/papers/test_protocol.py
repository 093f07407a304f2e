import pytest

from evenfold.errors import SettingsError
from evenfold.papers.protocol import Paper, load_papers


def paper(model=None, **table):
    content = {
        "title": "Study",
        "common": {"seeds": 2, "params": {"a": 1, "b": 1}},
        "models": {"quick": {"family": "knn"} | (model or {}), "costly": {"family": "svm", "params": {"b": 2}}},
        "slow": ["costly"],
        "tables": [{"title": "Table", "columns": {"one": {}}} | table],
    }
    return Paper.parse(content, "study.yaml")


def test_layers_stack_and_slow_models_get_one_more():
    columns = {"one": {"params": {"c": 3}, "if_slow": {"seeds": [0]}}}
    quick, costly = (cell.setup for cell in paper(columns=columns, protocols=["honest"]).cells())
    assert (quick.params, quick.seeds) == ({"a": 1, "b": 1, "c": 3}, (0, 1))
    assert (costly.params, costly.seeds) == ({"a": 1, "b": 2, "c": 3}, (0,))


def test_published_figures_go_by_column_and_then_by_metric():
    table = {"columns": {"one": {}, "two": {}}, "metrics": ["accuracy", "f1_macro"], "protocols": ["honest"]}
    cells = paper(published={"quick": [1, 2, None, 4]}, **table).cells()
    assert [cell.published for cell in cells] == [{"accuracy": 1, "f1_macro": 2}, {"f1_macro": 4}, {}, {}]


def test_mistakes_in_a_protocol_are_named():
    with pytest.raises(SettingsError, match=r"published\.quick needs one figure"):
        paper(published={"quick": [1, 2]})
    with pytest.raises(SettingsError, match=r"quick, one: imbalanse: .* 'imbalance'"):
        list(paper({"imbalanse": "smote"}).cells())


def test_studies_are_found_by_name_in_any_case():
    assert list(load_papers(None)) == ["A", "B", "C", "D", "E", "best"]
    assert list(load_papers("d")) == ["D"]
    with pytest.raises(SettingsError, match=r"no study 'dvc'\. Name one of A, B"):
        load_papers("dvc")


@pytest.mark.parametrize("study", load_papers(None))
def test_every_published_figure_is_run_both_ways(study):
    own = load_papers(study)[study]
    cells = list(own.cells())
    stated = sum(figure is not None for table in own.tables for line in table.published.values() for figure in line)
    for protocol in ("reproduced", "honest"):
        assert sum(len(cell.published) for cell in cells if cell.protocol == protocol) == stated
    assert all(len(cell.setup.seeds) > 1 and cell.setup.missing_libraries <= {"torch"} for cell in cells)
