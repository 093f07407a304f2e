"""What a contract gains when its table points at traces: the measures, the rules, and records as groups."""

import numpy as np

from ..data.contract import Contract, Feature, Group, Label, Rule
from ..readers.columns.names import bare_key, key
from ..readers.examples.traces import CREDIT, OUTCOMES, READINGS
from ..readers.raw_table import RawTable
from ..readers.traces.windows import RECORD, WINDOW_COLUMNS, position_of, window_columns
from ..traces.catalogue import MEASURES, SECTIONS
from ..traces.measures import WINDOW_MINUTES

MEASURED = tuple(
    Feature(
        name=each.name,
        title=each.title,
        unit=each.unit,
        section=section,
        measured=True,
        required=each.name == "baseline",
    )
    for section, measures in SECTIONS.items()
    for each in measures
)
MOST_URGENT = {
    "longest_deceleration > 300": "A deceleration lasted over five minutes (FIGO 2015)",
    "baseline_lowest < 100": "The baseline has been under 100 bpm (FIGO 2015)",
    "reduced_variability > 50": "Variability was under 5 bpm for over 50 minutes (FIGO 2015)",
    "sinusoidal > 80": "The pattern is sinusoidal (FIGO 2015)",
}
NEVER_LEAST_URGENT = {
    "100 <= baseline < 110 or baseline > 160 or baseline_highest > 170 or (latest_rate > 160 and recent_rate > 160)": (
        "The baseline is, or has been, outside 110 to 160 bpm (FIGO 2015)"
    ),
    "baseline_change > 25": "The baseline has moved by over 25 bpm within the hour",
    "calm_swings > 25 and variability > 25 and deceleration_time < 20": "Variability is over 25 bpm (FIGO 2015)",
    "25 < sinusoidal <= 80": "Part of the trace is sinusoidal",
    "late_decelerations > contractions / 2 > 1": "Most contractions have a late deceleration (FIGO 2015)",
    "longest_unusual_rate > 180": "The heart rate left 100 to 180 bpm, and was not heard back for over three minutes",
    "rise_with_contractions > 0.7": "The heart rate rises with each contraction. It may be the mother's pulse",
    "contractions > 7": "There are over seven contractions in ten minutes, or the trace's speed is wrong",
    "variability < 5 or recent_variability < 3": "The trace is flat, or has been for the last five minutes",
    "recent_rate < 110 or recent_rate > 170": "The heart rate was outside 110 to 170 bpm in the last five minutes",
    "last_rate < 80": "The heart rate was under 80 bpm when it was last heard",
    "since_usual_rate > 90 or (since_usual_rate > 60 and not 100 <= last_rate <= 180)": (
        "For over a minute the signal has been lost, frozen, or outside 100 to 180 bpm"
    ),
    "recent_deceleration_time > 50": "Most of the last five minutes were spent in decelerations",
    "recent_signal_loss > 80 or current_signal_loss > 90": "The signal was lost in the last minutes",
    # Without a baseline the trace is not assessed at all.
    "signal_loss > 50 and baseline > 0": "Over half of the signal was lost",
}
_EXAMPLES = {
    "readings": (
        "Reading a CTG trace in labour",
        "reading",
        READINGS,
        "The last half hour of a trace, from labours at one hospital in Brno. The labels are the median reading of "
        "nine obstetricians; they are not birth outcomes.",
    ),
    "acidosis": (
        "Acidosis at birth from a CTG trace",
        "outcome",
        OUTCOMES,
        "The last hour of a trace before birth, from labours at one hospital in Brno. Acidosis is an umbilical "
        "artery pH under 7.05. Earlier in labour the model tells far less.",
    ),
}
_MEANINGS = {
    "readings": {
        "Normal": "Obstetricians would most likely read the trace as normal.",
        "Suspect": "Obstetricians would most likely read the trace as suspicious. It needs a closer look.",
        "Pathological": "Obstetricians would most likely read the trace as pathological. It needs attention at once.",
    },
    "acidosis": {
        "No acidosis": "The trace is not like those of births with an umbilical artery pH under 7.05.",
        "Acidosis": "Acidosis at birth cannot be ruled out. Most births with such a trace do not have it.",
    },
}


def reserved_columns(raw: RawTable) -> list[str]:
    """Those that say where a row's window lies, or bear a measure's name. None may be drafted as a feature."""
    places = [position_of(raw, name, required=name == RECORD) for name in WINDOW_COLUMNS]
    measures = set(map(key, MEASURES))
    return [raw.names[j] for j, header in enumerate(raw.headers) if j in places or bare_key(header) in measures]


def with_traces(contract: Contract, raw: RawTable) -> Contract:
    """`contract` is a draft whose features include MEASURED."""
    places = [raw.names[j] for name in WINDOW_COLUMNS if (j := position_of(raw, name, required=False)) >= 0]
    group = contract.group or Group(column=places[0], noun="record")
    starts, ends = window_columns(raw)
    lengths = (ends - starts)[ends > starts]
    changes = {
        "group": group,
        "ids": (*(name for name in places if name != group.column), *contract.ids),
        "rules": trace_rules(contract.classes) if contract.label.ordered else (),
        # A served model must look as far back as most of its training windows did.
        "trace_minutes": max(1, round(float(np.median(lengths)) / 60)) if len(lengths) else WINDOW_MINUTES,
    }
    return contract.model_copy(update=changes)


def trace_rules(classes: list[str]) -> tuple[Rule, ...]:
    levels = ((classes[-1], MOST_URGENT), (classes[1], NEVER_LEAST_URGENT))
    return tuple(Rule(when=when, at_least=name, reason=why) for name, rules in levels for when, why in rules.items())


def example_contract(name: str) -> Contract:
    """Of `readings` or `acidosis`."""
    title, column, classes, description = _EXAMPLES[name]
    return Contract(
        title=title,
        description=description,
        credit=CREDIT,
        label=Label(column=column, classes=dict.fromkeys(classes, ()), meanings=_MEANINGS[name]),
        group=Group(column=RECORD, noun="record"),
        features=MEASURED,
        rules=trace_rules(list(classes)),
        ids=WINDOW_COLUMNS[1:],
    )


def trace_families(contract: Contract) -> list[str]:
    """Graded readings gain from a model of their order. An outcome has too few cases for boosting."""
    return ["ordinal", "lightgbm"] if len(contract.classes) > 2 else ["ordinal", "extra_trees", "logistic_regression"]
