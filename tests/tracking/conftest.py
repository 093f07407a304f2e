from importlib import import_module

import pytest

from evenfold.project import Project
from evenfold.tracking.registry import open_registry


class InProcess:
    """A project whose stages and commands run in the tests' own process, which spares each its imports."""

    def __init__(self, folder, capsys):
        self.folder, self.path, self._capsys = folder, folder.path, capsys

    @property
    def project(self):
        return Project(self.path, self.path)

    def stages(self, *names, **settings):
        """Returns what they printed."""
        self.folder.set({key.replace("__", "."): value for key, value in settings.items()})
        for name in names:
            import_module(f"evenfold.stages.{name}").run(self.project)
        return self._capsys.readouterr().out

    def retrain(self, **settings):
        quick = {"tune__families": ["logistic_regression"], "tune__trials": 1}
        return self.stages("ingest", "split", "tune", "evaluate", "register", **quick | settings)

    def registry(self):
        return open_registry(self.project)

    def report(self):
        return (self.path / "reports/report.html").read_text()


@pytest.fixture
def here(project, monkeypatch, capsys):
    import mlflow

    monkeypatch.chdir(project.path)
    yield InProcess(project, capsys)
    mlflow.set_tracking_uri(None)
