"""Where ingest finds a project's traces."""

from pathlib import Path

from ..config import TRACE_EXAMPLES
from ..project import Project
from ..readers.examples.traces import find_example
from ..readers.traces.windows import TraceFolder


def locate(project: Project) -> tuple[Path | None, TraceFolder]:
    """The table of labels, if the project is an example, and the traces."""
    data, table = project.settings.data, None
    if data.source in TRACE_EXAMPLES:
        name = data.source.removeprefix("example:")
        table, folder = find_example(name, project.home / "data" / "raw", project.work(f"{name}.csv"))
    else:
        folder = project.home / Path(data.traces or "").expanduser()
    return table, TraceFolder.at(folder, data.trace_rate, cache=project.home / "work" / "measures")
