from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_traces import made_labour, made_trace

from evenfold.errors import DataError
from evenfold.traces.catalogue import MEASURES
from evenfold.traces.measures import measure, moments
from evenfold.traces.trace import Trace

RATES = st.sampled_from([0.25, 1, 2, 4, 7.3, 10])
STRETCHES = st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1), st.sampled_from([0, 30, 70, 140, 240])), max_size=5)


def odd_trace(minutes, rate, stretches, seed):
    trace = made_trace(minutes, events=[(500, 400, -60)], contractions=[200, 450, 700], rate=rate, seed=seed)
    for start, share, bpm in stretches:
        trace.fhr[int(start * len(trace.fhr)) :][: int(share * len(trace.fhr))] = bpm
    return trace


@given(RATES, STRETCHES, st.floats(0.1, 4200), st.integers(0, 99))
def test_no_later_sample_changes_a_moment(rate, stretches, moment, seed):
    trace = odd_trace(70, rate, stretches, seed)
    past = np.arange(len(trace.fhr)) / rate < moment
    noise = np.random.default_rng(seed).uniform(0, 240, len(past))
    other_future = Trace(np.where(past, trace.fhr, noise), np.where(past, trace.uc, noise), rate)
    no_future = Trace(trace.fhr[past], trace.uc[past], rate)
    for other in (other_future, no_future):
        np.testing.assert_equal(measure(other, end=moment), measure(trace, end=moment))


@given(st.floats(0.1, 70), RATES, STRETCHES, st.floats(0, 0.999))
def test_any_window_gives_finite_numbers_or_gaps(minutes, rate, stretches, start):
    trace = odd_trace(minutes, rate, stretches, 0)
    found = measure(trace, start * trace.seconds)
    assert list(found) == list(MEASURES)
    assert 0 <= found["signal_loss"] <= 100
    assert not np.isinf(list(found.values())).any()


def test_the_last_hour_is_all_that_counts():
    trace = made_labour("Suspect", minutes=100)
    assert measure(Trace(trace.fhr[-14400:], trace.uc[-14400:], 4)) == pytest.approx(measure(trace), abs=0.011)


@pytest.mark.parametrize("rate", [1, 2, 4, 10])
def test_known_events_give_the_same_measures_at_any_rate(rate):
    peaks = range(700, 2300, 300)
    late = [(peak, 90, -40, 45) for peak in peaks[::2]]
    found = measure(made_trace(40, 150, 8, late, peaks, lost=[(850, 45)], rate=rate))
    assert found["baseline"] == pytest.approx(150, abs=1)
    assert found["variability"] == pytest.approx(8, abs=2)
    assert found["deepest_deceleration"] == pytest.approx(40, abs=4)
    counted = ("decelerations", "late_decelerations", "accelerations", "contractions", "repetitive_decelerations")
    assert [found[name] for name in (*counted, "signal_loss")] == [1, 1, 0, 2, 50, 2.5]


def test_without_contractions_only_their_measures_are_missing():
    found = measure(Trace(made_labour("Suspect").fhr, None, 4))
    missing = [name for name, value in found.items() if np.isnan(value)]
    assert missing == ["contractions", "repetitive_decelerations", "fall_with_contractions"]


@pytest.mark.parametrize("trace", [made_trace(4), made_trace(lost=[(0, 2400)]), made_trace(60, lost=[(1800, 1800)])])
def test_too_little_signal_gives_no_measure_but_the_loss(trace):
    assert [name for name, value in measure(trace).items() if not np.isnan(value)] == ["signal_loss"]


@pytest.mark.parametrize("cycles", [3, 4, 5])
def test_a_sinusoidal_pattern_is_told_from_ordinary_variability(cycles):
    wave = 6 * np.sin(2 * np.pi * cycles * np.arange(9600) / 240)
    assert measure(Trace(made_trace(variability=2).fhr + wave, None, 4))["sinusoidal"] == 100
    assert measure(made_trace(variability=15, seed=cycles))["sinusoidal"] < 50


def test_moments_are_the_whole_minutes_and_the_end():
    assert (moments(730.5), moments(660), moments(90)) == ([600, 660, 720, 730.5], [600, 660], [90])


@pytest.mark.parametrize(
    ("fhr", "uc", "rate", "cause"),
    [
        ([14000] * 9, None, 4, "hundredths"),
        ([2.3] * 9, None, 4, "cannot be bpm"),
        ([140] * 9, [1], 4, "uc has 1"),
        ([], None, 4, "no samples"),
        (140, None, 4, "list of numbers"),
        (["fast"], None, 4, "list of numbers"),
        ([140], None, 0, "rate must be"),
        ([140] * 70_000, None, 0.25, "past the limit"),
    ],
)
def test_samples_that_cannot_be_a_trace_are_refused(fhr, uc, rate, cause):
    with pytest.raises(DataError, match=cause):
        Trace.checked(fhr, uc, rate)


def test_the_manual_explains_every_measure():
    manual = (Path(__file__).parents[2] / "docs" / "traces.md").read_text(encoding="utf-8")
    assert [name for name in MEASURES if f"`{name}`" not in manual] == []


def test_dropouts_do_not_hide_a_flat_line():
    trace = made_trace(variability=0)
    trace.fhr[::12] = 0
    found = measure(trace)
    assert found["variability"] == found["recent_variability"] == 0
