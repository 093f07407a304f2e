"""Trying the store before a search. The project's own store needs no trial, and then MLflow is not imported."""

from ..files import read_json
from ..project import DEMO_SUFFIX, Project
from .locations import ARTIFACT_ROOT, TEAM_URIS


def model_name(project: Project) -> str:
    """Under which the ingested table's model is logged and registered."""
    demo = read_json(project.work("account/account.json"))["demo"]
    return project.settings.registry.name + (DEMO_SUFFIX if demo else "")


def check_store(project: Project) -> None:
    if TEAM_URIS or ARTIFACT_ROOT:
        from .store import open_store

        with open_store(project.home, create=True) as store:
            store.try_out(model_name(project))
