"""A soak test: SIGKILL at random moments of runs that each bring a new version."""

import os
import random
import signal
import subprocess
import time

import pytest
from support import champion_of, registry_of

KILLS = 30


@pytest.mark.soak
def test_kills_at_random_moments_lose_nothing(project):
    dice, kills, seed, champion = random.Random(0), 0, 1, 1
    started = time.monotonic()
    project.set({"seed": seed}).evenfold("run")
    whole_run = time.monotonic() - started
    project.set({"seed": (seed := seed + 1)})
    while kills < KILLS:
        with project.running("evenfold", "run") as process:
            try:
                # Each run continues the last, so it is shorter, and later stages get their share of the kills.
                assert process.wait(dice.uniform(0.03, 0.7) * whole_run) == 0
                project.set({"seed": (seed := seed + 1)})
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                kills += 1
        assert champion <= (champion := champion_of(project))
    project.evenfold("run")
    versions = registry_of(project).search_model_versions()
    assert len(versions) == seed + 1 and all("verdict" in version.tags for version in versions)
    for version in versions:
        project.evenfold("promote", version.version)
    print(f"{kills} kills, {len(versions)} versions")
