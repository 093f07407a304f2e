import shutil
import threading
import zipfile
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import GroupKFold, cross_val_score
from support import free_port

from evenfold.errors import DataError
from evenfold.readers.examples import ctg as example


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The path of the file that a local server offers in UCI's place."""

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory=tmp_path)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        urls = [f"http://127.0.0.1:{server.server_port}/{name}" for name in ("offered.zip", "offered")]
        monkeypatch.setattr(example, "CTG_URLS", urls)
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


def test_the_archives_zip_is_unpacked(served, tmp_path, monkeypatch):
    made = example.synthetic_ctg(patients=10)
    sizes = dict(zip(example.CTG_CLASS_SIZES, made.NSP.value_counts().sort_index(), strict=True))
    monkeypatch.setattr(example, "CTG_CLASS_SIZES", sizes)
    monkeypatch.setattr(example, "CTG_PATIENTS", 10)
    with zipfile.ZipFile(served.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("CTG.xls", made.to_csv(index=False))
    assert example.find_ctg(tmp_path / "raw").read_text() == made.to_csv(index=False)


def test_a_failed_download_says_why_and_can_forbid_the_demo(served, tmp_path, monkeypatch, capsys):
    with zipfile.ZipFile(served.with_suffix(".zip"), "w") as archive:
        archive.writestr("other.txt", "")
    monkeypatch.setattr(example, "CTG_URLS", [*example.CTG_URLS, f"http://127.0.0.1:{free_port()}/closed"])
    assert example.find_ctg(tmp_path / "raw") is None
    said = capsys.readouterr().err
    assert all(cause in said for cause in ("no readable CTG.xls", "offered: 404", "closed: Connection refused"))
    monkeypatch.setenv("EVENFOLD_NO_DEMO", "1")
    with pytest.raises(DataError, match=r"404.*forbids the demo"):
        example.find_ctg(tmp_path / "raw")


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
