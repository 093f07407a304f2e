"""The plot that `evenfold drift` writes."""

from pathlib import Path

from matplotlib.figure import Figure

from ..monitoring.drift import Shift

MOST_COLUMNS = 30


def plot_shifts(shifts: list[Shift], path: Path) -> None:
    """The first of `shifts` is drawn at the top."""
    shown = shifts[:MOST_COLUMNS][::-1]
    figure = Figure(figsize=(8, 1.4 + 0.28 * len(shown)), layout="constrained")
    axes = figure.subplots()
    colours = ["#b3261e" if shift.drifted else "#1f5f8b" for shift in shown]
    before, now, places = [shift.before for shift in shown], [shift.now for shift in shown], range(len(shown))
    axes.hlines(places, before, now, colors=colours)
    axes.scatter(before, places, facecolors="white", edgecolors="grey", zorder=2, label="training")
    axes.scatter(now, places, c=colours, zorder=3, label="new rows")
    names = [f"{'DRIFT  ' * shift.drifted}{shift.column[:40]}: {shift.event[:30]}" for shift in shown]
    axes.set_yticks(places, names, parse_math=False)
    axes.set(xlim=(-0.02, 1.02), xlabel="Share of rows", title="The largest change in each column")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower right", ncols=2, frameon=False)
    figure.savefig(path, dpi=110)
