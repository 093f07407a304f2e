import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenfold.data.dates import read_dates


def dates(*cells, order=None):
    values, doubtful = read_dates(pd.Series(cells, dtype="str"), order)
    return [
        "?" if open_ else str(value).removesuffix("T00:00:00") for value, open_ in zip(values, doubtful, strict=True)
    ]


SPELLINGS = {
    "2021-03-14": "2021-03-14|2021/3/14|20210314|14.03.2021|3/14/21|14-Mar-21|14MAR2021|March 14th, 2021|44269"
    "|Sunday, 14 March 2021|14. März 2021|14 de marzo de 2021",
    "2021-03-14T15:30:00": "2021-03-14 15:30|2021-03-14T16:30:00+01:00|2021-03-14T15:30:00Z|3/14/2021 3:30 PM",
    "2021-03-01": "2021-03|Mar 2021|03/2021|Mar-21",
    "2021-01-01": "2021",
    "NaT": "|soon|31/02/2021|7|12:30|N-2021|14 Mmm 2021",
}


@pytest.mark.parametrize("expected", SPELLINGS)
def test_dates_are_read_as_people_write_them(expected):
    for cell in SPELLINGS[expected].split("|"):
        assert dates(cell) == [expected], cell


def test_day_and_month_follow_the_other_cells_or_the_contract_and_are_never_guessed():
    assert dates("3/4/2021", "13/4/2021")[0] == "2021-04-03"
    assert dates("3/4/2021", "4/13/2021")[0] == "2021-03-04"
    assert dates("3/4/2021", order="month-first") == ["2021-03-04"]
    assert dates("3/4/2021", "5/5/2021", None) == ["?", "2021-05-05", "NaT"]
    assert dates("3/4/2021", "13/4/2021", "4/13/2021")[0] == "?"


@given(
    st.lists(st.dates(datetime.date(1900, 1, 1), datetime.date(2099, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y%m%d"]),
)
def test_a_date_is_read_rightly_or_called_doubtful(days, form):
    values, doubtful = read_dates(pd.Series([day.strftime(form) for day in days]))
    assert ((values == np.array(days, "datetime64[s]")) != doubtful).all()
