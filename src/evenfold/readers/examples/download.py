"""Fetching a public file."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ...errors import DataError
from ...files import replacing

TIMEOUT_SECONDS = 8


def download(urls: Sequence[str], path: Path, accept: Callable[[Path], object] = lambda _: None) -> None:
    """Keep at `path` the first download that `accept`, which may unpack it in place, does not refuse with a DataError.

    Otherwise the DataError says why each address failed.
    """
    import pooch

    faults = []
    for url in urls:
        try:
            with replacing(path) as scratch:
                pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(url, str(scratch), None)
                accept(scratch)
            return
        except (OSError, DataError) as error:  # the errors of requests are OSErrors
            faults.append(f"{url}: {_cause(error)}")
    raise DataError(f"{path.name} could not be downloaded. {'. '.join(faults)}.")


def _cause(error: BaseException) -> str:
    if (response := getattr(error, "response", None)) is not None:
        return f"{response.status_code} {response.reason}"
    # The innermost error has the system's own words, such as "Connection refused".
    while not isinstance(error, DataError) and (inner := error.__cause__ or error.__context__):
        error = inner
    return str(getattr(error, "strerror", None) or error).rstrip(".")
