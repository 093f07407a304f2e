import numpy as np
import pytest
from made_traces import made_trace

from evenfold.traces.analysis import analyse
from evenfold.traces.trace import Trace


@pytest.mark.parametrize("level", [70, 95, 140, 185])
def test_the_baseline_ignores_frequent_deep_decelerations(level):
    dips = [(start, 70, -35) for start in range(60, 2300, 170)]
    assert analyse(made_trace(baseline=level, events=dips)).baseline == pytest.approx(level, abs=2.5)


def test_the_baseline_follows_a_drift():
    trace = made_trace(60)
    drift = np.linspace(0, 30, len(trace.fhr))
    found = analyse(Trace(trace.fhr + drift, None, 4))
    assert found.baseline == pytest.approx(140 + drift, abs=3)
    assert not found.accelerations + found.decelerations


def test_events_are_found_where_they_were_made_and_small_ones_are_not():
    events = [(300, 40, 25), (600, 60, -40), (900, 60, -9), (1200, 10, 25), (1500, 10, -40)]
    found = analyse(made_trace(variability=6, events=events, contractions=[500, 800]))
    [rise], [fall] = found.accelerations, found.decelerations
    assert (rise.start, rise.end, rise.size) == pytest.approx((300, 340, 25), abs=5)
    assert (fall.start, fall.end, fall.size) == pytest.approx((600, 660, 40), abs=5)
    assert fall.area == pytest.approx(40 * 50 / 60, rel=0.1)
    assert [each.peak for each in found.contractions] == pytest.approx([500, 800], abs=2)


@pytest.mark.parametrize(
    ("kind", "event"),
    [
        ("early", (955, 90, -30, 45)),
        ("late", (995, 90, -30, 45)),
        ("variable", (980, 50, -50, 10)),
        ("prolonged", (980, 200, -50)),
        ("gradual", (1500, 90, -30, 45)),
    ],
)
def test_a_deceleration_gets_its_kind(kind, event):
    found = analyse(made_trace(variability=5, events=[event], contractions=[1000]))
    assert [each.kind for each in found.decelerations] == [kind]


@pytest.mark.parametrize("minutes", [6, 9, 14])
@pytest.mark.parametrize("start", [1200, None])
def test_a_long_fall_is_a_deceleration_even_while_it_lasts(minutes, start):
    event = (start, 60 * minutes, -35) if start else (3600 - 60 * minutes, 3600, -35)
    [fall] = analyse(made_trace(60, events=[event])).decelerations
    assert fall.seconds == pytest.approx(60 * minutes, abs=15)


@pytest.mark.parametrize(("seconds", "factor"), [(0.5, 1.4), (15, 0.6), (90, 0.5), (90, 2)])
def test_spikes_the_mothers_pulse_and_miscounted_beats_are_lost_signal(seconds, factor):
    trace = made_trace(baseline=112, variability=5)
    trace.fhr[4000 : 4000 + int(4 * seconds)] *= factor
    found = analyse(trace)
    assert found.lost() == [(1000, 1000 + seconds)]
    assert not found.accelerations + found.decelerations


def test_a_long_stretch_at_half_the_rate_is_kept():
    trace = made_trace()
    trace.fhr[4000:5600] /= 2
    assert [each.kind for each in analyse(trace).decelerations] == ["prolonged"]


def test_lost_signal_is_no_deceleration_and_does_not_part_one():
    found = analyse(made_trace(events=[(1500, 400, -50)], lost=[(300, 400), (1600, 40)]))
    assert found.lost() == [(300, 700), (1600, 1640)]
    assert [each.seconds for each in found.decelerations] == pytest.approx([400], abs=10)


def test_a_touch_of_the_baseline_does_not_halve_a_deceleration():
    found = analyse(made_trace(events=[(1000, 170, -50), (1171, 170, -50)]))
    assert [each.seconds for each in found.decelerations] == pytest.approx([340], abs=10)
