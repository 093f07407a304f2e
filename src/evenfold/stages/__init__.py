"""The five stages. Each reads its inputs, calls the packages below, and writes its outputs."""

import sys
from importlib import import_module
from pathlib import Path

from ..errors import exit_on_error
from ..project import Project
from ..startup import collect_rarely


def run(stage: str) -> None:
    collect_rarely()
    sys.path.append(str(Path.cwd()))  # a fitted model may hold classes from a module beside params.yaml
    with exit_on_error():
        import_module(f".{stage}", __name__).run(Project.here())
