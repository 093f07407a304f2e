"""Opening the champion."""

from ..project import Project
from ..tracking.memo import Memo
from ..tracking.stored_model import StoredModel


def champion(project: Project) -> StoredModel:
    memo = Memo(project, "champion")
    stamp = memo.stamp()  # taken first, so that a promotion meanwhile makes the copy stale
    if model := memo.recall(stamp):
        return model

    from ..tracking.registry import open_registry

    with open_registry(project) as registry:
        model = registry.load(registry.require_champion())
    memo.keep(stamp, model)
    return model
