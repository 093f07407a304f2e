"""What must never be called Normal, whatever a model has learnt."""

import numpy as np
import pytest
from made_traces import made_labour, made_trace

from evenfold.data.rules import rule_truths
from evenfold.profiling.traces import example_contract
from evenfold.traces.measures import measure
from evenfold.traces.trace import Trace

CONTRACT = example_contract("readings")
TIMES = np.arange(9600) / 4
PEAKS = range(140, 2400, 180)
SINE = 5 * np.sin(2 * np.pi * TIMES / 15)


def reasons(trace):
    fired = rule_truths(CONTRACT, {name: np.array([value]) for name, value in measure(trace).items()})[:, 0] == 1
    return " ".join(CONTRACT.rules[at].reason for at in np.flatnonzero(fired))


def changed(where, fhr):
    trace = made_trace(contractions=PEAKS)
    return Trace(np.where(where, fhr, trace.fhr), trace.uc, 4)


DANGERS = {
    "the mother's pulse": (made_trace(40, 118, 6, [(p - 40, 80, 25, 35) for p in PEAKS], PEAKS), "mother's pulse"),
    "a sine on a wandering baseline": (changed(True, 140 + 7 * np.sin(TIMES / 70) + SINE), "is sinusoidal"),
    "a sine with dropouts": (changed(True, np.where(np.arange(9600) % 12, 140 + SINE, 0)), "is sinusoidal"),
    "a sine that has just begun": (changed(TIMES > 1650, 140 + SINE), "Part of the trace is sinusoidal"),
    "a saltatory pattern": (made_trace(variability=40), "over 25 bpm (FIGO"),
    "a bradycardia behind a gap": (made_trace(events=[(1500, 600, -70, 1)], lost=[(1530, 540)]), "not heard back"),
    "a bradycardia in snatches": (changed(abs(TIMES - 1800) < 300, 70 * (TIMES % 40 < 10)), "not heard back"),
    "a bradycardia that has just begun": (made_trace(events=[(2310, 200, -52)]), "For over a minute"),
    "a fall, and then no signal": (made_trace(events=[(2310, 200, -52)], lost=[(2345, 60)]), "For over a minute"),
    "a frozen monitor": (changed(TIMES > 2280, 140), "frozen"),
    "a tachycardia that has passed": (made_trace(events=[(1500, 400, 55)]), "not heard back"),
    "ten minutes at 166": (made_trace(baseline=150, events=[(1790, 700, 16)]), "outside 110 to 160"),
    "a rising baseline": (changed(True, made_trace(baseline=115).fhr + TIMES / 60), "has moved"),
    "late decelerations": (
        made_trace(40, 140, 10, [(p - 10, 100, -25, 48) for p in PEAKS], PEAKS),
        "a late deceleration",
    ),
    "a snatch of signal at the end": (made_trace(lost=[(2160, 234)]), "lost in the last minutes"),
}


@pytest.mark.parametrize(("trace", "reason"), DANGERS.values(), ids=DANGERS)
def test_a_rule_forbids_normal(trace, reason):
    assert reason in reasons(trace)


def test_no_rule_holds_in_normal_labours():
    assert [found for seed in range(1, 30) if (found := reasons(made_labour("Normal", seed=seed)))] == []
