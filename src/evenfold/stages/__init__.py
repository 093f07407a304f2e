"""The five stages. Each reads its inputs, calls the packages below, and writes its outputs."""

from importlib import import_module

from ..errors import exit_on_error
from ..project import Project
from ..startup import collect_rarely


def run(stage: str) -> None:
    collect_rarely()
    with exit_on_error():
        import_module(f".{stage}", __name__).run(Project.here())
