"""Where Evenfold's own files are: its code, and the template from which a project starts."""

from pathlib import Path

PACKAGE = Path(__file__).parent
# The template is the checkout's own files, of which a wheel carries a copy.
TEMPLATE = PACKAGE / "_template" if (PACKAGE / "_template").is_dir() else PACKAGE.parents[1]


def package_files(*patterns: str) -> list[Path]:
    return sorted(path for pattern in patterns for path in PACKAGE.glob(pattern))
