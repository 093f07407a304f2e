"""What a contract gains when its table points at traces: the measures, the rules, and records as groups."""

import numpy as np

from ..data.contract import Contract, Feature, Group, Label, Rule
from ..readers.column_names import bare_key, key
from ..readers.raw_table import RawTable
from ..readers.trace_examples import CREDIT, OUTCOMES, READINGS
from ..readers.trace_windows import RECORD, WINDOW_COLUMNS, position_of, window_columns
from ..traces.measures import MEASURES, SECTIONS, WINDOW_MINUTES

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
    "baseline < 100": "The baseline is under 100 bpm (FIGO 2015)",
}
NEVER_LEAST_URGENT = {
    "recent_rate < 100": "The heart rate was under 100 bpm for most of the last five minutes",
    "recent_rate > 180": "The heart rate was over 180 bpm for most of the last five minutes",
    "variability < 3 or recent_variability < 2": "The trace is flat",
    "recent_signal_loss > 80": "The signal was lost for nearly all of the last five minutes",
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
        label=Label(column=column, classes=dict.fromkeys(classes, ())),
        group=Group(column=RECORD, noun="record"),
        features=MEASURED,
        rules=trace_rules(list(classes)),
        ids=WINDOW_COLUMNS[1:],
    )
