"""From the summary to one HTML file that needs no script, font or network."""

from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ..evaluation import disclosure
from . import charts
from .verdict import NOT_COMPARED


def render(summary: Mapping[str, Any], template: str = "report.html") -> str:
    pages = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    pages.filters |= {"count": "{:,}".format, "percent": percent, "points": points, "p_value": p_value}
    pages.globals |= {"charts": charts, "disclosure": disclosure, "zip": zip, "points": points}
    pages.globals["ui"] = pages.get_template("parts.html").module
    return pages.get_template(template).render(summary, verdict=Markup(NOT_COMPARED))


def percent(share: float, decimals: int = 1) -> str:
    """Never 100% or 0% for a share that is not quite that."""
    last = 10.0 ** -(decimals + 2)
    return f"{share if share in (0, 1) else min(max(share, last), 1 - last):.{decimals}%}"


def points(gap: float) -> str:
    return f"{100 * gap:+.1f}".replace("-", "\N{MINUS SIGN}") if gap else "0.0"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"
