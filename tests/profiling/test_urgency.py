import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenfold.data.contract import Label
from evenfold.errors import DataError
from evenfold.profiling.audit import audit
from evenfold.profiling.draft import contract_of_frame
from evenfold.profiling.urgency import by_urgency
from evenfold.readers.table import read_table


@pytest.mark.parametrize(
    ("column", "classes"),
    [
        ("state", "notsick,sick"),
        ("state", "well,unwell,critical"),
        ("NSP", "Normal,Suspect,Pathological"),
        ("y", "No Disease,Heart Disease"),
        ("y", "reassuring,non-reassuring"),
        ("y", "Survived,Not survived"),
        ("y", "negative,sick"),
        ("y", "healthy,pneumonia"),
        ("y", "benign,malignant"),
        ("y", "mild,moderate,severe"),
        ("y", "low risk,mid risk,high risk"),
        ("RiskLevel", "low,medium,high"),
        ("DEATH_EVENT", "0,1"),
        ("died_within_30d", "false,true"),
        ("Survived", "1,0"),
        ("disease_free", "yes,no"),
    ],
)
def test_names_that_tell_the_order(column, classes):
    classes = classes.split(",")
    assert by_urgency(classes, column) == by_urgency(classes[::-1], column) == classes


@pytest.mark.parametrize(
    ("column", "classes"),
    [
        ("y", "0,1"),
        ("subscribed", "no,yes"),
        ("outcome", "negative,positive"),
        ("quality", "low,high"),
        ("death", "1,2"),
        ("survived_sepsis", "0,1"),
        ("stroke_prevented", "0,1"),
        ("absence_of_disease", "0,1"),
        ("ruled_out_sepsis", "no,yes"),
        ("case_control", "0,1"),
        ("y", "normal,improved"),
        ("y", "normal,hyperthyroid,hypothyroid"),
        ("y", "stroke,sepsis"),
        ("y", "well,ill,unsure"),
    ],
)
def test_names_that_do_not(column, classes):
    assert by_urgency(classes.split(","), column) is None


@given(st.lists(st.text(max_size=6) | st.sampled_from(["well", "ill", "no", "1"]), min_size=2, unique=True), st.text())
def test_an_order_has_each_class_and_owes_nothing_to_the_one_given(classes, column):
    order = by_urgency(classes, column)
    assert order == by_urgency(classes[::-1], column)
    assert order is None or sorted(order) == sorted(classes)


def test_how_common_a_class_is_says_nothing(drafted, tmp_path):
    frame = pd.DataFrame({"x": [row / 7 for row in range(30)], "y": ["sick", "sick", "notsick"] * 10})
    assert (drafted(frame).classes, drafted(frame).label.ordered) == (["notsick", "sick"], True)
    wrong = drafted(frame)
    wrong = wrong.model_copy(update={"label": Label(column="y", classes={"sick": (), "notsick": ()})})
    assert "the names suggest notsick, sick" in audit(read_table(tmp_path / "table.csv", wrong), wrong)[0]
    frame["y"] = ["a", "a", "b"] * 10
    assert not drafted(frame).label.ordered
    told = drafted(frame, order=["B", "a"])
    assert (told.classes, told.label.ordered) == (["b", "a"], True)
    for order, cause in ((["a"], "each class once"), (["a", "c"], "no class 'c'")):
        with pytest.raises(DataError, match=cause):
            drafted(frame, order=order)


def test_a_frames_classes_are_ordered_only_by_their_names():
    X = pd.DataFrame({"x": [1.0]})
    ordered = [
        contract_of_frame(X, classes).label.ordered for classes in (["well", "ill"], ["ill", "well"], ["a", "b"])
    ]
    assert ordered == [True, False, False]
