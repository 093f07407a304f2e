import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import made_table

from evenfold.data.contract import Contract
from evenfold.readers import pieces
from evenfold.readers.notes import sentences
from evenfold.readers.table import read_table

CONTRACT = Contract(
    label={"column": "state", "classes": {"well": [], "ill": []}},
    features=[{"name": "pulse"}, {"name": "lactate"}, {"name": "ward", "kind": "category"}],
)
FRAME = made_table(patients=30).drop(columns="state").assign(remark='two\n"lines"').astype({"pulse": str})
FRAME.loc[[3, 77], "pulse"] = "fast"


def assert_pieces_make_the_whole(path, size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "PIECE_BYTES", size)
        tables, shares = zip(*pieces.read_pieces(path, CONTRACT), strict=True)
    whole = read_table(path, CONTRACT, purpose="predict")
    assert (len(tables) > 1, shares[-1]) == (True, 1)
    assert np.concatenate([table.rows for table in tables]).tolist() == whole.rows.tolist()
    joined = pd.concat([table.features.astype(str) for table in tables], ignore_index=True)
    pd.testing.assert_frame_equal(joined, whole.features.astype(str))
    notes = pieces.merged(note for table in tables for note in table.notes)
    assert sorted(sentences(n for n in notes if n.kind != "kept")) == sorted(whole.account[:-1])


@settings(max_examples=settings().max_examples // 4)
@given(
    size=st.integers(1200, 2500),
    title=st.sampled_from(["", 'Ward export\n"of\nMay"\n\n']),
    blanks=st.sets(st.integers(2, 150), max_size=5),
    pack=st.sampled_from([bytes, lambda content: gzip.compress(content, 0)]),
)
def test_a_text_file_in_pieces_reads_as_it_does_whole(tmp_path_factory, size, title, blanks, pack):
    lines = FRAME.to_csv(index=False, lineterminator="\r\n").split("\r\n")
    for position in blanks:
        lines.insert(position, "")
    (path := tmp_path_factory.mktemp("pieces") / "table").write_bytes(pack((title + "\r\n".join(lines)).encode()))
    assert_pieces_make_the_whole(path, size)


def test_parquet_in_pieces(tmp_path):
    FRAME.to_parquet(path := tmp_path / "table")
    assert_pieces_make_the_whole(path, 2000)
