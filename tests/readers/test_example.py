import shutil
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import GroupKFold, cross_val_score

from evenfold.readers import example


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The path of the file that a local server offers in UCI's place."""

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory=tmp_path)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(example, "CTG_URL", f"http://127.0.0.1:{server.server_port}/offered")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("EVENFOLD_OFFLINE", raising=False)
        monkeypatch.delenv("EVENFOLD_DATA", raising=False)
        yield tmp_path / "offered"
        server.shutdown()


def test_only_the_right_table_is_kept(served, tmp_path, monkeypatch):
    raw, made = tmp_path / "raw", example.synthetic_ctg(patients=10)
    assert example.find_ctg(raw) is None
    made.to_csv(served, index=False)
    assert example.find_ctg(raw) is None
    assert not list(raw.iterdir())
    sizes = dict(zip(example.CTG_CLASS_SIZES, made.NSP.value_counts().sort_index(), strict=True))
    monkeypatch.setattr(example, "CTG_CLASS_SIZES", sizes)
    monkeypatch.setattr(example, "CTG_PATIENTS", 10)
    monkeypatch.setenv("EVENFOLD_OFFLINE", "1")
    assert example.find_ctg(raw) is None
    monkeypatch.delenv("EVENFOLD_OFFLINE")
    assert example.find_ctg(raw).read_bytes() == served.read_bytes()


def test_the_real_workbook_is_accepted(shared, served, tmp_path, monkeypatch):
    shutil.copy(shared / "ctg" / "CTG.xls", served)
    assert example.find_ctg(tmp_path / "raw") == tmp_path / "raw" / "CTG.xls"
    monkeypatch.setenv("EVENFOLD_DATA", str(shared))
    assert example.find_ctg(tmp_path / "other") == shared / "ctg" / "CTG.xls"


def test_the_made_table_is_learnable_but_not_perfectly():
    made = example.synthetic_ctg()
    assert made.equals(example.synthetic_ctg())
    model, X = ExtraTreesClassifier(20, random_state=0), made.drop(columns=["FileName", "NSP"])
    scores = cross_val_score(model, X, made.NSP, groups=made.FileName, cv=GroupKFold(3), scoring="balanced_accuracy")
    assert 0.55 < scores.mean() < 0.95
