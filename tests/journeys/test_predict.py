import os
import shutil
import stat

import pandas as pd
import pytest
from support import made_table

from evenfold.commands.output import check_output, writing
from evenfold.errors import SettingsError
from evenfold.project import Project


def test_every_row_is_answered_or_accounted_for_beside_its_own_columns(trained, tmp_path):
    rows = made_table(patients=1).drop(columns="state").astype({"pulse": object})
    rows.insert(0, "Hospital number", [f"00{i}" for i in range(5)])
    rows.loc[1:2, "pulse"] = ["fast", 9000]
    rows.assign(Bed=7).to_csv(tmp_path / "ward.csv", index=False)
    said = trained.evenfold("predict", tmp_path / "ward.csv", "-o", tmp_path / "answers.csv")
    answers = pd.read_csv(tmp_path / "answers.csv", dtype=str)
    assert answers.status.tolist() == ["assessed", "not_assessed", "not_assessed", "assessed", "assessed"]
    assert answers.prediction.isna().tolist() == [False, True, True, False, False]
    assert (answers["Hospital number"][4], answers.Bed[4]) == ("004", "7")
    assert all(part in said for part in ("Scored 3 rows", "Not assessed: 1 row", "Not readable: 1 row"))


def test_no_output_harms_a_training_table_or_joins_them(tmp_path):
    (tmp_path / "months").mkdir()
    (tmp_path / "params.yaml").write_text("data: {source: [months, 'more-*.csv'], test_source: test.csv}")
    for name in ("months/a.csv", "test.csv", "new.csv", "earlier.csv"):
        (tmp_path / name).write_text(name)
    shutil.copy(tmp_path / "months/a.csv", tmp_path / "original.csv")
    (tmp_path / "link.csv").symlink_to("test.csv")
    new, project = tmp_path / "new.csv", Project(tmp_path, tmp_path)
    harmful = "months/a.csv months/b.csv more-1.csv test.csv link.csv original.csv new.csv params.yaml mlflow.db"
    for name in harmful.split():
        with pytest.raises(SettingsError):
            check_output(new, tmp_path / name, project)
    check_output(new, tmp_path / "earlier.csv", project)


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_an_output_keeps_its_links_and_permissions_and_outlasts_a_failure(tmp_path, link):
    (private := tmp_path / "private.csv").write_text("old")
    private.chmod(0o600)
    output = tmp_path / "link.csv" if link else private
    if link:
        link(private, output)
    with pytest.raises(KeyboardInterrupt), writing(output) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert private.read_text() == "old"
    with writing(output) as scratch:
        scratch.write_text("new")
    assert (private.read_text(), stat.S_IMODE(private.stat().st_mode)) == ("new", 0o600)
    assert output.samefile(private)
