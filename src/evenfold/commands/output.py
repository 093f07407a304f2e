"""Writing a file that the user named, without harm to what is there."""

import filecmp
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..config import PARAMS_FILE
from ..errors import SettingsError
from ..files import replacing
from ..project import Project
from ..readers.joining import TABLE_ENDINGS, files_at

_NOT_CSV = {*TABLE_ENDINGS, ".gz", ".yaml", ".yml", ".db", ".lock"} - {".csv", ".tsv"}


def check_picture(path: Path) -> None:
    from matplotlib.backend_bases import FigureCanvasBase

    if path.suffix.lower()[1:] not in FigureCanvasBase.get_supported_filetypes():
        raise SettingsError("--plot needs the name of a picture, one that ends in .png, .svg or .pdf.")


def check_output(file: Path, output: Path | None, project: Project | None = None) -> None:
    """Refuse to write over the input, or over or among a project's training tables."""
    if output is None:
        return
    if {output.suffix.lower(), output.resolve().suffix.lower()} & _NOT_CSV:
        raise SettingsError(f"{output.name} would not open, since tables are written as CSV. End the name in .csv.")
    if output.is_dir():
        raise SettingsError(f"{output} is a folder. Name a file in it.")
    if output.is_file() and file.exists() and output.samefile(file):
        raise SettingsError(f"The output would overwrite {file}. Choose another name.")
    project = project or Project.here()
    if not (project.root / PARAMS_FILE).is_file():
        return
    data, target = project.settings.data, output.resolve()
    for name in filter(None, (*data.sources, data.test_source)):
        # `init` trains on a copy, and the original is as precious.
        if output.is_file() and any(
            filecmp.cmp(output, table, shallow=False) for table in files_at(project.home, name)
        ):
            raise SettingsError(f"The output would overwrite {output}, which is a training table. Choose another name.")
        place = (project.home / Path(name).expanduser()).resolve()
        if target.suffix.lower() in TABLE_ENDINGS and (target.parent == place or target.match(str(place))):
            raise SettingsError(f"The next run would train on {output}, as part of {name}. Choose another place.")


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Yield a scratch path. Once the block ends well, `path` has its content, and its own links and permissions."""
    if not os.path.lexists(path):
        with replacing(path) as scratch:
            yield scratch
    elif _is_plain(path):
        with replacing(path) as scratch:
            scratch.touch(0o600)
            yield scratch
            shutil.copystat(path, scratch)
            scratch.touch()
    else:
        with tempfile.TemporaryDirectory() as folder:
            yield (scratch := Path(folder, path.name))
            with scratch.open("rb") as content, path.open("wb") as target:
                shutil.copyfileobj(content, target)


def _is_plain(path: Path) -> bool:
    """Whether a new file can take its place with nothing lost. Others are written through."""
    found = path.lstat()
    own = not hasattr(os, "geteuid") or (found.st_uid, found.st_gid) == (os.geteuid(), os.getegid())
    return stat.S_ISREG(found.st_mode) and found.st_nlink == 1 and own and os.access(path, os.W_OK)
