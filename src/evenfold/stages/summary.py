"""The few lines with which a run ends."""

import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..evaluation.headline import stated_scores
from ..tracking.stored_model import UNGUARDED
from .challenger import Challenger

MOST_SITES = 8


def summary(challenger: Challenger, name: str, standing: str, reign: str | None, guarded: bool) -> str:
    """`reign` says which version is the champion, and `guarded` whether that one has safeguards."""
    metrics, experiment = challenger.metrics, challenger.project.experiment
    holdout = metrics.get("holdout", {}).get("balanced_accuracy")
    lines = [
        challenger.account["demo"],
        *score_lines(metrics),
        holdout is not None and f"Balanced accuracy on the holdout or test file: {holdout:.3f}",
        standing,
        reign if guarded else f"{reign} {UNGUARDED}",
        f"Report: in the run {experiment}, under `evenfold ui`" if experiment else "Report: reports/report.html",
    ]
    if reign:
        lines += [
            "Serve the champion, with its page:",
            f"  {_activation()}evenfold serve",
            "Or with MLflow's server:",
            "  export MLFLOW_DISABLE_TELEMETRY=true",
            f"  mlflow models serve -m models:/{name}@champion --env-manager local",
        ]
    return "".join(f"\n{line}" for line in [*lines, challenger.account.get("advice")] if line)


def score_lines(metrics: Mapping[str, Any]) -> list[str]:
    """The stated scores, and then each class's recall under the leading one."""
    scores = stated_scores(metrics)
    where = f" {scores[0].where}" * (len(scores) > 1)
    recalls = ", ".join(f"{label}: {recall:.3f}" for label, recall in scores[0].metrics["recall"].items())
    lines = [*map(str, scores), f"Recall{where} of {recalls}"]
    if 0 < len(sites := metrics.get("by_site", {}).get("parts", {})) <= MOST_SITES:
        lines.append("At each site: " + ", ".join(f"{site}: {score:.3f}" for site, score in sites.items()))
    return lines


def _activation() -> str:
    """Both commands are looked for on PATH, and `make run` does not activate the environment."""
    script = Path(sys.executable).with_name("activate")
    if os.environ.get("VIRTUAL_ENV") == sys.prefix or not script.exists():
        return ""
    return f". {shlex.quote(str(script.relative_to(Path.cwd()) if script.is_relative_to(Path.cwd()) else script))}\n  "
