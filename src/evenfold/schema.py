"""Strict, frozen records, read from YAML with errors that name the key."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from .errors import SettingsError


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, Mapping) else ():
            if key not in known:
                close = difflib.get_close_matches(str(key), known, n=1)
                hint = f"did you mean '{close[0]}'?" if close else f"the keys are {', '.join(known)}"
                raise _UnknownKey(str(key), f"unknown key; {hint}")
        return given

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A record that was pickled before a key existed gets that key's default."""
        super().__setstate__(state | {"__dict__": vars(self.model_construct(**state["__dict__"]))})

    @classmethod
    def parse(cls, given: Any, source: str) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise SettingsError(f"{source}: {_first_fault(error)}") from None

    @staticmethod
    def _load(content: bytes) -> Any:
        """As YAML 1.2, which DVC reads and writes: `yes` is text there, and `1e-3` a number."""
        from ruamel.yaml import YAML

        return YAML(typ="safe", pure=True).load(content)

    @classmethod
    def from_yaml(cls, path: Path) -> Self:
        import ruamel.yaml  # late, since a stored model has this module and reads no YAML
        import yaml

        try:
            given = cls._load(path.read_bytes())
        except OSError as error:
            raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
        except (yaml.YAMLError, ruamel.yaml.YAMLError) as error:
            raise SettingsError(f"{path.name} is not valid YAML: {' '.join(str(error).split())}") from None
        return cls.parse(given or {}, path.name)


class _UnknownKey(ValueError):
    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def _first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    cause = fault.get("ctx", {}).get("error")
    key = ".".join(map(str, (*fault["loc"], *([cause.key] if isinstance(cause, _UnknownKey) else []))))
    got = "" if fault["type"] == "missing" else f" (got {fault['input']!r})"
    message = str(cause) if cause else fault["msg"] + got
    return f"{key}: {message}" if key else message
