"""Marked values are planted in a table, and sought in all that leaves the project's own rows."""

import re
import zipfile

import httpx
import numpy as np
from support import SMALL_SEARCH, Folder, free_port, made_table

MARK = re.compile(rb"(?i)zqxv|73737\d{4}\b")
ROWS_OF_THE_TABLE = ("data", "work", ".dvc/cache", "reports/predictions.csv")


def planted_table():
    table = made_table().astype({"pulse": object})
    patient = table.index // 5
    table.loc[[7, 90], "pulse"] = "see Zqxv Smith", "Zqxv refused, MRN 737370001"
    return table.assign(
        patient=[f"ZQXV{n:03}" for n in patient],
        first_name=[f"Zqxv{'abcdefgh'[n % 8]}" for n in patient],
        ref=737_370_000 + patient * 107,
        kin=np.where(patient % 5, "none", [f"Daughter Zqxv{n}" for n in patient]),
        # An honest feature, in which one patient has a level of her own on all five rows.
        job=np.where(patient == 3, "Mayor of Zqxv", np.where(patient % 2, "clerk", "cook")),
    )


def contents(path):
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist())).replace(b"\0", b"")  # numpy's text is UTF-32


def test_no_planted_value_is_committed_stored_or_served(tmp_path):
    planted_table().to_csv(tmp_path / "visits.csv", index=False)
    Folder(tmp_path).evenfold("init", "p", "--data", "visits.csv", "--target", "state")
    project = Folder(tmp_path / "p", {"EVENFOLD_TOKEN": ""}).set(SMALL_SEARCH | {"tune.families": ["lightgbm"]})
    project.evenfold("run")
    files = {str(path.relative_to(project.path)): path for path in project.path.rglob("*") if path.is_file()}
    found = {name: contents(path) for name, path in files.items() if not name.startswith(ROWS_OF_THE_TABLE)}
    url = f"http://127.0.0.1:{(port := free_port())}"
    with project.running("evenfold", "serve", "--port", port, ready=f"{url}/ping"):
        for route in ("/", "/page/model", "/report", "/openapi.json", "/metrics"):
            found[route] = httpx.get(url + route, trust_env=False).raise_for_status().content
    assert MARK.search(contents(files["data/raw/visits.csv"]))
    # The search does see a model's levels.
    assert b"clerk" in found["/page/model"] and any(b"clerk" in found[name] for name in found if name.endswith(".pkl"))
    assert {name: mark[0] for name, content in found.items() if (mark := MARK.search(content))} == {}
