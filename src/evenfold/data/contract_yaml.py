"""The YAML that contracts are written in."""

import re
from typing import Any

import yaml


def load(content: bytes) -> Any:
    return yaml.load(content, _Loader)


def dump(content: Any) -> str:
    return yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110)


class _Loader(yaml.SafeLoader):
    """Names and codes stay as they are written, be they yes, 08 or 250.10. Each key's type converts the rest."""

    yaml_implicit_resolvers = {}


for _tag, _pattern in {"null": "~|null|Null|NULL|", "int": "0|-?[1-9][0-9]*", "merge": "<<"}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


class _Dumper(yaml.SafeDumper):
    def analyze_scalar(self, scalar: str) -> yaml.emitter.ScalarAnalysis:
        # Only double quotes bring back every line break as it was.
        analysis = super().analyze_scalar(scalar)
        analysis.allow_single_quoted &= scalar.isprintable()
        return analysis
