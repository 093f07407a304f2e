"""Starting the server."""

import gc
import logging
import socket
from contextlib import suppress
from pathlib import Path

import uvicorn

from ..errors import SettingsError
from ..monitoring.recorder import Recorder
from ..project import Project
from ..traces.trace import check_rate
from .access import Access
from .app import build_app
from .champion import Champion
from .metrics import UNLOGGED, log
from .service import Service
from .ward import Ward


def serve(project: Project, host: str, port: int, keep_log: bool, watch: Path | None, rate: float | None) -> None:
    """Serve until interrupted. Without a champion, wait for one."""
    access = Access.for_address(host, port)
    _ = project.settings  # outside a project, that is the error to give
    _log_to_terminal()
    with _listen(host, port) as listener, suppress(KeyboardInterrupt):
        service = Service(Champion(project), _open_log(project) if keep_log else None)
        service.champion.follow()
        config = uvicorn.Config(
            build_app(service, access, _open_ward(service, watch, rate) if watch else None),
            log_level="warning",
            access_log=False,  # an address can carry a patient's values too
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=10,
        )
        gc.freeze()  # or each full collection walks all that the libraries hold, while requests wait
        address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        log.info("The page is at %s, and the REST endpoint at %s/invocations. Ctrl+C stops.", address, address)
        uvicorn.Server(config).run([listener])


def _open_log(project: Project) -> Recorder:
    recorder = Recorder(project)
    UNLOGGED.labels("waiting").set_function(lambda: recorder.waiting)
    UNLOGGED.labels("dropped").set_function(lambda: recorder.dropped)
    period = f"for {recorder.retention_days} days" if recorder.retention_days else "until it is erased"
    log.info("Each case is kept in the prediction log (%s) %s.", recorder.place, period)
    return recorder


def _open_ward(service: Service, folder: Path, rate: float | None) -> Ward:
    if folder.is_file():
        raise SettingsError(f"--watch takes a folder with one file for each bed, but {folder} is a file.")
    if (model := service.champion.model) and not model.card.contract.measures:
        raise SettingsError(
            f"--watch needs a model that reads traces, but {model.name} was trained on a table. "
            "`evenfold init DIR --example readings` starts a project for one."
        )
    log.info("Following the recordings in %s.", folder)
    return Ward(service, folder.absolute(), None if rate is None else check_rate(rate))


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise SettingsError(
            f"Cannot serve on port {port} of {host}: {cause}. Choose another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _log_to_terminal() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s  %(message)s", "%Y-%m-%d %H:%M:%S"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
