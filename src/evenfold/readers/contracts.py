"""Finding a contract's file."""

import hashlib
from pathlib import Path

from ..data.contract import Contract
from ..errors import SettingsError
from ..template import TEMPLATE

_CTG_OF_0_2 = "033ed54dfacef019e744718453fa178b2a25bc5fff6da99f0723f2c9f3c562c8"


def load_contract(name_or_path: str | Path) -> Contract:
    """An unedited copy of release 0.2.0's CTG contract stands for the present one, which has the clinical rules."""
    path = contract_path(name_or_path)
    return Contract.from_yaml(contract_path("ctg") if _is_old_ctg(path) else path)


def upgrade_advice(name_or_path: str | Path) -> str | None:
    """For a project whose copy of the CTG contract is from before the clinical rules."""
    path, present = contract_path(name_or_path), contract_path("ctg")
    if _is_old_ctg(path):
        return (
            f"{path.name} is an unedited copy of release 0.2.0's CTG contract, so the present one is used, with its "
            "clinical rules. Set `data.contract: ctg` in params.yaml, or copy the present one over yours before "
            "you edit it."
        )
    own, ctg = Contract.from_yaml(path), Contract.from_yaml(present)
    if own.rules or (own.feature_names, own.classes) != (ctg.feature_names, ctg.classes):
        return None
    return (
        "This project's copy of the CTG contract has no clinical rules. Set `data.contract: ctg` in params.yaml to "
        f"use the present one, or copy `rules` and `consistent` from {present} into yours, and run again."
    )


def _is_old_ctg(path: Path) -> bool:
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest() == _CTG_OF_0_2


def contract_path(name_or_path: str | Path) -> Path:
    """A contract's file, or that of one that comes with Evenfold by its name, such as "ctg"."""
    shipped = {path.stem: path for path in (TEMPLATE / "pipelines" / "contracts").glob("*.yaml")}
    path = shipped.get(str(name_or_path), Path(name_or_path))
    if not path.is_file():
        raise SettingsError(
            f"There is no contract {name_or_path}. Give a YAML file, or one of: {', '.join(sorted(shipped))}."
        )
    return path
