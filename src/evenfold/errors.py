"""Faults that a user can mend. Each message names the cause and what to do next."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class EvenfoldError(Exception):
    """The root of all errors that are shown without a traceback."""


class SettingsError(EvenfoldError, ValueError):
    """The settings or a contract hold a typo or an impossible value."""


class DataError(EvenfoldError, ValueError):
    """A table or a request cannot be used as it is."""


class SearchError(EvenfoldError):
    """The search could not produce a model."""


class RegistryError(EvenfoldError):
    """The registry cannot be reached, or does not hold what was asked for."""


@contextmanager
def exit_on_error() -> Iterator[None]:
    """End a command with one clear message, for faults that are not the program's."""
    try:
        yield
    except EvenfoldError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        advice = " Free some space and run again; finished work is kept." if error.errno == errno.ENOSPC else ""
        sys.exit(f"Error: {error.strerror or error}{place}.{advice}")
    except KeyboardInterrupt:
        print("Stopped. Finished work is kept for the next run.", file=sys.stderr)
        sys.exit(130)
