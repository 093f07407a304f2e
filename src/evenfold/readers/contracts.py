"""Finding a contract's file."""

from pathlib import Path

from ..data.contract import Contract
from ..errors import SettingsError
from ..template import TEMPLATE


def load_contract(name_or_path: str | Path) -> Contract:
    return Contract.from_yaml(contract_path(name_or_path))


def contract_path(name_or_path: str | Path) -> Path:
    """A contract's file, or that of one that comes with Evenfold by its name, such as "ctg"."""
    shipped = {path.stem: path for path in (TEMPLATE / "pipelines" / "contracts").glob("*.yaml")}
    path = shipped.get(str(name_or_path), Path(name_or_path))
    if not path.is_file():
        raise SettingsError(
            f"There is no contract {name_or_path}. Give a YAML file, or one of: {', '.join(sorted(shipped))}."
        )
    return path
