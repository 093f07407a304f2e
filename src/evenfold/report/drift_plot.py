"""The plot that `evenfold drift` writes."""

from pathlib import Path

from matplotlib.figure import Figure

from ..monitoring.drift import Change

MOST_COLUMNS = 30


def plot_changes(changes: list[Change], path: Path) -> None:
    """The first of `changes` is drawn at the top."""
    shown = changes[:MOST_COLUMNS][::-1]
    figure = Figure(figsize=(8, 1.4 + 0.28 * len(shown)), layout="constrained")
    axes = figure.subplots()
    colours = ["#b3261e" if change.drifted else "#1f5f8b" for change in shown]
    before, now, places = [change.before for change in shown], [change.now for change in shown], range(len(shown))
    axes.hlines(places, before, now, colors=colours)
    axes.scatter(before, places, facecolors="white", edgecolors="grey", zorder=2, label="training")
    axes.scatter(now, places, c=colours, zorder=3, label="new rows")
    names = [f"{'DRIFT  ' * change.drifted}{change.column[:40]}: {change.event[:30]}" for change in shown]
    axes.set_yticks(places, names, parse_math=False)
    axes.set(xlim=(-0.02, 1.02), xlabel="Share of rows", title="The largest change in each column")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower right", ncols=2, frameon=False)
    figure.savefig(path, dpi=110)
