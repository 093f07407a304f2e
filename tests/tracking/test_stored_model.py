"""Stored models, loaded side by side in one process."""

import sys

LOAD_ALL = """
import sys
from pathlib import Path
from evenfold.tracking.stored_model import StoredModel
for folder in sys.argv[1:]:
    print(StoredModel(Path(folder)).ask(dict(pulse=[90], pressure=[110], lactate=[2], age=[50], ward=["east"])))
"""
OWN_FAMILY = """
from sklearn.naive_bayes import GaussianNB
from evenfold.models.families import Family
class Own(GaussianNB):
    def predict_proba(self, X):
        return super().predict_proba(X * {factor})
OWN = Family(lambda seed: Own())
"""


def test_two_versions_of_a_family_of_ones_own_each_keep_their_code(project, tmp_path):
    project.set({"tune.families": ["mine:OWN"], "tune.trials": 1})
    for version, factor in [(2, 1), (3, 0.25)]:
        (project.path / "mine.py").write_text(OWN_FAMILY.format(factor=factor))
        project.stage("ingest", "tune", "evaluate", "register")
        project.evenfold("export", tmp_path / str(version), "--version", version)
    (project.path / "mine.py").unlink()
    alone = project.call(sys.executable, "-c", LOAD_ALL, tmp_path / "3")
    assert project.call(sys.executable, "-c", LOAD_ALL, tmp_path / "2", tmp_path / "3").endswith(alone)


def test_an_edit_to_a_module_that_a_family_imports_is_new_code(project):
    (project.path / "mine.py").write_text("from parts import OWN\n")
    digests = []
    for factor in (1, 0.25):
        (project.path / "parts.py").write_text(OWN_FAMILY.format(factor=factor))
        project.set({"tune.families": ["mine:OWN"]}).stage("ingest")
        digests.append(project.json("work/code.json")["digest"])
    assert len(set(digests)) == 2
