"""The few lines with which a run ends."""

import os
import shlex
import sys
from pathlib import Path

from .challenger import Challenger


def print_summary(challenger: Challenger, name: str, verdict: str, champion: str | None, by_hand: bool) -> None:
    metrics, experiment = challenger.metrics, challenger.project.experiment
    interval = f"{metrics['balanced_accuracy_low']:.3f} to {metrics['balanced_accuracy_high']:.3f}"
    lines = [
        challenger.demo,
        f"Balanced accuracy on unseen groups: {metrics['balanced_accuracy']:.3f} (95% interval {interval})",
        "Recall of " + ", ".join(f"{label}: {recall:.3f}" for label, recall in metrics["recall"].items()),
        "holdout" in metrics and f"On the holdout or test file: {metrics['holdout']['balanced_accuracy']:.3f}",
        verdict,
        champion and f"The champion is version {champion}{', chosen by hand' * by_hand}.",
        f"Report: in the run {experiment}, under `evenfold ui`" if experiment else "Report: reports/report.html",
    ]
    if champion:
        serve = f"mlflow models serve -m models:/{name}@champion --env-manager local"
        lines.append(f"Serve the champion:\n  {_activation()}export MLFLOW_DISABLE_TELEMETRY=true\n  {serve}")
    print("", *filter(None, lines), sep="\n")


def _activation() -> str:
    """MLflow starts its server from PATH, so the environment must be active."""
    script = Path(sys.executable).with_name("activate")
    if os.environ.get("VIRTUAL_ENV") == sys.prefix or not script.exists():
        return ""
    return f". {shlex.quote(str(script.relative_to(Path.cwd()) if script.is_relative_to(Path.cwd()) else script))}\n  "
