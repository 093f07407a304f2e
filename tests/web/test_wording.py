import pytest

from evenfold.web.wording import NO_CAUSE, for_clinicians


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("LB is 1.5 times too high. Set `possible` for it. Save it again.", "LB is 1.5 times too high. Save it again."),
        ("It lacks one of the contract's columns. Add it to the contract.", "It lacks one of the model's columns."),
        ("LB = 'see `contract`' is not a number.", "LB = 'see `contract`' is not a number."),
        ("Run `evenfold init`.", NO_CAUSE),
    ],
)
def test_advice_for_engineers_is_left_out(message, shown):
    assert for_clinicians(message) == shown
