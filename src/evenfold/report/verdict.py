"""The one part of the report that the register stage writes: what changed against the champion."""

import re
from html import escape
from typing import Any

START, END = "<!--verdict-->", "<!--/verdict-->"
NOT_COMPARED = f"{START}<p>This model is not compared yet. The register stage does that.</p>{END}"


def with_verdict(html: str, *, headline: str, reason: str, comparison: dict[str, Any] | None) -> str:
    """Fill the report's slot, whether it is empty or already filled."""
    table = _table(comparison) if comparison else ""
    slot = f"{START}<p><strong>{escape(headline)}</strong></p><p>{escape(reason)}</p>{table}{END}"
    filled, found = re.subn(f"{START}.*?{END}", lambda _: slot, html, count=1, flags=re.DOTALL)
    if not found:
        raise ValueError("The report has no place for a verdict.")
    return filled


def _table(comparison: dict[str, Any]) -> str:
    new, old = comparison["challenger"], comparison["champion"]
    lines = [("Balanced accuracy", new["balanced_accuracy"], old["balanced_accuracy"])]
    lines += [
        (f"Recall of {name}", recall, old["recall"][name])
        for name, recall in new["recall"].items()
        if name in old["recall"]
    ]
    body = "".join(
        f"<tr><th>{escape(name)}</th><td>{before:.1%}</td><td>{after:.1%}</td>"
        f"<td>{round(100 * (after - before), 1) + 0:+.1f}</td></tr>"
        for name, after, before in lines
    )
    return (
        f'<div class="scroll"><table><thead><tr><th>On the same {comparison["rows"]:,} rows</th>'
        f"<th>Version {escape(str(comparison['champion_version']))}</th><th>This model</th><th>Points</th></tr>"
        f"</thead><tbody>{body}</tbody></table></div>"
    )
