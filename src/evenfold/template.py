"""Where Evenfold's own files are: its code, and the template from which a project starts."""

import tomllib
from pathlib import Path

PACKAGE = Path(__file__).parent
# The template is the checkout's own files, of which a wheel carries a copy.
TEMPLATE = PACKAGE / "_template" if (PACKAGE / "_template").is_dir() else PACKAGE.parents[1]


def package_files(*patterns: str) -> list[Path]:
    return sorted(path for pattern in patterns for path in PACKAGE.glob(pattern))


def shipped_files() -> list[Path]:
    """The code that is copied into every stored model: the import rule's layers, from `models` down."""
    [rule, *_] = tomllib.loads((TEMPLATE / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]["contracts"]
    names = " | ".join(rule["layers"][rule["layers"].index("models") :]).split(" | ")
    return package_files("__init__.py", *(f"{name}{end}.py" for name in names for end in ("", "/**/*")))
