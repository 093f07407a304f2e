"""The one part of the report that the registry writes: where the version stands against the champion."""

import re
from html import escape
from typing import Any

START, END = "<!--verdict-->", "<!--/verdict-->"
NOT_COMPARED = f"{START}<p>This model is not compared yet. The register stage does that.</p>{END}"
SLOT = re.compile(f"{START}.*?{END}", re.DOTALL)


def with_verdict(html: str, *, headline: str, reason: str, comparison: dict[str, Any] | None) -> str:
    """Fill the report's slot, whether it is empty or already filled."""
    table = _table(comparison) if comparison else ""
    slot = f"{START}<p><strong>{escape(headline)}</strong></p><p>{escape(reason)}</p>{table}{END}"
    return SLOT.sub(lambda _: slot, html, count=1)


def same_but_for_verdict(one: str, other: str) -> bool:
    return SLOT.sub("", one, count=1) == SLOT.sub("", other, count=1)


def version_in(html: str) -> str | None:
    """The version that a report's verdict speaks of."""
    found = re.search(f"{START}<p><strong>Version ([0-9]+)", html)
    return found[1] if found else None


def _table(comparison: dict[str, Any]) -> str:
    new, old = comparison["challenger"], comparison["champion"]
    titles = comparison.get("titles", {"balanced_accuracy": "balanced accuracy"})  # release 0.2.0 had just that
    lines = [_line(title, old[name], new[name], name == "balanced_accuracy") for name, title in titles.items()]
    lines += [_line(f"recall of {name}", old["recall"][name], recall, True) for name, recall in new["recall"].items()]
    return (
        f'<div class="scroll"><table><thead><tr><th>On the same {comparison["rows"]:,} rows</th>'
        f"<th>Version {escape(str(comparison['champion_version']))}</th><th>This model</th><th>Change</th></tr>"
        f"</thead><tbody>{''.join(lines)}</tbody></table></div>"
    )


def _line(title: str, before: float, after: float, share: bool) -> str:
    """The change in a share is in points."""
    cells = [f"{value:.1%}" if share else f"{value:.3f}" for value in (before, after)]
    cells.append(f"{round(100 * (after - before), 1) + 0:+.1f}" if share else f"{round(after - before, 3) + 0:+.3f}")
    return f"<tr><th>{escape(title[0].upper() + title[1:])}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
