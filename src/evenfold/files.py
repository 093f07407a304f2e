"""Small file chores. Writes go so that a kill or a full disk leaves the old content whole."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The suffix stays last, because writers choose a format by it and git ignores data by it.
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: Path, content: Any) -> None:
    # Escaped to ASCII, or DVC takes a file with many other letters for a binary one.
    write_text(path, json.dumps(content, indent=2) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def digest(paths: Iterable[Path], salt: str = "") -> str:
    return hashlib.sha256(b"".join([salt.encode(), *(path.read_bytes() for path in paths)])).hexdigest()[:12]
