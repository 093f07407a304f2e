import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import made_table

from evenfold.data.letter_case import case_slips, in_known_case
from evenfold.profiling.draft import infer_contract
from evenfold.readers.table import read_table


@pytest.mark.parametrize(
    ("counts", "slips"),
    [
        ({"Male": 30, "male": 25, "MALE": 1}, {"male": "Male", "MALE": "Male"}),
        ({"F": 40, "f": 2}, {"f": "F"}),
        ({"No": 30, "no": 25, "NO": 9}, {"no": "No", "NO": "No"}),
        ({"AA": 64, "Aa": 32, "aa": 4}, {}),
        ({"AABB": 64, "AaBb": 32, "aabb": 4}, {}),
        ({"CcDee": 64, "ccDEe": 4}, {}),
        ({"D": 64, "d": 20}, {}),
    ],
)
def test_slips_are_told_from_codes(counts, slips):
    assert case_slips(pd.Categorical(pd.Series(counts).repeat(list(counts.values())).index)) == slips


@given(st.lists(st.text("aAbBß", max_size=3) | st.none()), st.lists(st.text("aAbBß", max_size=3) | st.none()))
def test_only_unknown_levels_are_respelt_and_only_in_case(levels, known):
    for level, spelling in in_known_case(levels, known).items():
        assert level not in known and spelling in known and level.casefold() == spelling.casefold()


def test_a_table_typed_in_mixed_case_trains_as_the_clean_one(tmp_path):
    clean = made_table().assign(ward=lambda table: table["ward"].mask(table.index % 11 == 0))
    typed = clean.assign(ward=clean["ward"].mask(clean.index % 7 == 0, clean["ward"].str.upper()))
    clean.to_csv(tmp_path / "clean.csv", index=False)
    typed.to_csv(tmp_path / "typed.csv", index=False)
    contract, _ = infer_contract(tmp_path / "typed.csv", "state")
    table = read_table(tmp_path / "typed.csv", contract)
    pd.testing.assert_frame_equal(table.features, read_table(tmp_path / "clean.csv", contract).features)
    assert any("'EAST' as 'east'" in note for note in table.account)
