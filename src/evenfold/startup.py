"""For Evenfold's own processes, never for a program that imports it."""

import atexit
import gc


def collect_rarely() -> None:
    """Scanning the libraries' million objects for cycles is a fifth of a short command, at its start and its end."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
