"""Where the files that start a new project are: the checkout's own, which a wheel carries inside it."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
TEMPLATE = _PACKAGE / "_template" if (_PACKAGE / "_template").is_dir() else _PACKAGE.parents[1]
