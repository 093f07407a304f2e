"""The five stages. Each reads its inputs, calls the packages below, and writes its outputs."""

from importlib import import_module

from ..errors import exit_on_error
from ..project import Project


def run(stage: str) -> None:
    with exit_on_error():
        import_module(f".{stage}", __name__).run(Project.here())
