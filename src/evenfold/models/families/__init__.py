"""The model families. A family is one declaration: how to build it, what to search, and where to start."""

import importlib
import sys
from functools import cache
from pathlib import Path

from ...errors import SettingsError
from . import boosters, classical, kernel, networks, ordinal
from .family import Family, Range

__all__ = ["FAMILIES", "Family", "Range", "family_named"]

FAMILIES: dict[str, Family] = (
    boosters.FAMILIES | classical.FAMILIES | kernel.FAMILIES | networks.FAMILIES | ordinal.FAMILIES
)


@cache
def family_named(name: str) -> Family:
    """A built-in family, or a user's own as `module:NAME`, installed or in the project's folder."""
    if name in FAMILIES:
        return FAMILIES[name]
    module, _, attribute = name.partition(":")
    if not attribute:
        raise SettingsError(f"tune.families: '{name}' is unknown; use {', '.join(FAMILIES)}, or module:NAME")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        family = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError) as error:
        raise SettingsError(f"tune.families: cannot load '{name}': {error}") from None
    if not isinstance(family, Family):
        raise SettingsError(f"tune.families: '{name}' is not an evenfold.models.families.Family")
    return family
