"""A study's results as Markdown."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from ..evaluation.intervals import Estimate
from .protocol import Metric, Paper, StudyTable
from .scores import Result, compare, scores_by

METRIC_NAMES: dict[Metric, str] = {"accuracy": "accuracy", "balanced_accuracy": "balanced", "f1_macro": "macro F1"}


def study_text(paper: Paper, results: Sequence[Result], skipped: str) -> str:
    blocks = ["Assumed:", "\n".join(f"- {line}" for line in paper.assumed)] if paper.assumed else []
    blocks.append(skipped)
    for table in paper.tables:
        if own := [one for one in results if one.cell.table == table.title]:
            blocks += [f"### {table.title}", _figures(table, own), f"{_effort(own)} {table.note}".strip()]
            blocks.append(_comparisons(table, own) if table.paired else "")
    return "\n\n".join(filter(None, blocks)) + "\n"


def heading(table: StudyTable, column: str, metric: Metric) -> str:
    return f"{column}, {METRIC_NAMES[metric]}" if len(table.metrics) > 1 else column


def _figures(table: StudyTable, results: Sequence[Result]) -> str:
    found = {(one.cell.model, one.cell.protocol, one.cell.column): one for one in results}
    places, lines = list(product(table.columns, table.metrics)), []
    for model in dict.fromkeys(one.cell.model for one in results):
        own = []
        if model in table.published:
            own.append(["published", *("" if figure is None else f"{figure:g}" for figure in table.published[model])])
        for protocol in table.protocols:
            cells = [(found[model, protocol, column], metric) for column, metric in places]
            own.append([protocol, *(_percent(one.figures[metric]) for one, metric in cells)])
            if table.spread:
                by_seed = [scores_by(one, "seed", metric) for one, metric in cells]
                own.append(["single seeds", *(f"{100 * min(one):.1f} to {100 * max(one):.1f}" for one in by_seed)])
        lines += [["" if index else model, *line] for index, line in enumerate(own)]
    corner = METRIC_NAMES[table.metrics[0]] if len(table.metrics) == 1 else "model"
    return _markdown([corner, "figure", *(heading(table, *place) for place in places)], lines)


def _comparisons(table: StudyTable, results: Sequence[Result]) -> str:
    def name(one: Result) -> str:
        return one.cell.model if table.paired == "models" else one.cell.column

    def lines() -> Iterator[list[str]]:
        for protocol in table.protocols:
            first, *others = [one for one in results if one.cell.protocol == protocol]
            for other in others:
                test = compare(first, other, table.metrics[0])
                yield [name(other), protocol, f"{100 * test.gap:+.1f}", _p(test.paired_t), _p(test.mcnemar)]

    metric = METRIC_NAMES[table.metrics[0]]
    tests = [f"gain, {metric}", f"p of paired t, {metric}", "p of McNemar, accuracy"]
    return _markdown([f"{name(results[0])}, against", "figure", *tests], lines())


def _effort(results: Sequence[Result]) -> str:
    """How many splits stand behind each column, and for which models that differs."""
    columns: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for one in results:
        if one.cell.protocol == results[0].cell.protocol:
            setup, splits = one.cell.setup, one.predictions["split"].nunique()
            effort = f"{len(setup.seeds)} x {splits // len(setup.seeds)}" + " sampled" * bool(setup.most_splits)
            columns[one.cell.column][effort].append(one.cell.model)
    said = defaultdict(list)
    for column, efforts in columns.items():
        usual, *others = sorted(efforts, key=lambda effort: -len(efforts[effort]))
        said[usual + "".join(f" ({', '.join(efforts[other])}: {other})" for other in others)].append(column)
    parts = [f"{', '.join(names)}: {effort}" if len(said) > 1 else effort for effort, names in said.items()]
    return f"Seeds x splits: {'; '.join(parts)}."


def _percent(estimate: Estimate) -> str:
    return f"{100 * estimate.value:.1f} ±{50 * (estimate.high - estimate.low):.1f}"


def _p(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def _markdown(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, ["---"] * len(header), *lines])
