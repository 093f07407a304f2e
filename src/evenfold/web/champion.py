"""Following the champion: a new one is loaded and tried on the side, and only then takes over."""

import os
import threading
import time

from ..errors import EvenfoldError
from ..project import Project
from ..tracking.registry import Registry
from ..tracking.store import open_store
from ..tracking.stored_model import StoredModel
from .limits import Refusal
from .metrics import FOLLOWING, MODEL, log

SECONDS_BETWEEN_LOOKS = 1
SECONDS_BETWEEN_LOADS = 15
"""Of a version that has failed to load."""
SECONDS_TO_START = 20


class Champion:
    def __init__(self, project: Project) -> None:
        self.model: StoredModel | None = None
        self._project = project
        self._served: tuple[object, ...] = ()
        self._tried: tuple[tuple[object, ...], float] = ((), 0)
        self._trouble = ""
        self._looked = threading.Event()

    def require(self) -> StoredModel:
        """A request takes the model once, so that one version gives the whole of its answer."""
        if model := self.model:
            return model
        raise Refusal(503, "No model is being served yet. The registry needs a champion, which `evenfold run` trains.")

    def follow(self) -> None:
        """Start following, and return after the first look at the registry."""
        # A pooled connection would go on reading a store that has been deleted and made anew.
        os.environ.setdefault("MLFLOW_SQLALCHEMYSTORE_POOLCLASS", "NullPool")
        threading.Thread(target=self._follow, daemon=True).start()
        self._looked.wait(SECONDS_TO_START)

    def _follow(self) -> None:
        while True:
            try:
                self._look()
            except Exception as error:  # whatever is wrong with the registry, the model in memory still answers
                self._report(str(error) if isinstance(error, EvenfoldError) else f"{type(error).__name__}: {error}")
            self._looked.set()
            time.sleep(SECONDS_BETWEEN_LOOKS)

    def _look(self) -> None:
        with open_store(self._project.home) as store:
            registry = Registry.of(self._project, store)
            number = registry.require_champion()
            # A new store counts from 1 again, and a version's scores can be restated, so the number is not enough.
            version = store.client.get_model_version(registry.name, number)
            wanted = (registry.name, number, version.source, version.tags.get("scores"))
            if wanted != self._served:
                last, when = self._tried
                if wanted == last and time.monotonic() < when + SECONDS_BETWEEN_LOADS:
                    return
                self._tried = wanted, time.monotonic()
                self.model, self._served = registry.load(number), wanted
                MODEL.info({"name": registry.name, "version": number})
            elif not self._trouble:
                return
        self._trouble = ""
        FOLLOWING.set(1)
        demo = " It is the SYNTHETIC DEMO model." if self.require().card.demo else ""
        log.info("Serving version %s of %s.%s", number, registry.name, demo)
        if not self.require().guarded:
            log.warning("It has no clinical rules and never abstains. `evenfold run` trains a version with both.")

    def _report(self, trouble: str) -> None:
        FOLLOWING.set(0)
        if trouble != self._trouble:
            state = f"Still serving version {self.model.version}." if self.model else "Waiting for a champion."
            log.warning("%s %s", state, trouble)
        self._trouble = trouble
