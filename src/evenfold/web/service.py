"""What all routes share: the champion, the workers, and the account of what was answered."""

from starlette.responses import Response

from ..monitoring.recorder import Channel, Recorder
from ..tracking.stored_model import StoredModel
from .champion import Champion
from .metrics import PREDICTIONS
from .replies import Reply
from .workers import Lane


class Service:
    def __init__(self, champion: Champion, recorder: Recorder | None) -> None:
        self.champion, self.recorder = champion, recorder
        # Two lanes, so that a clinician's one case never waits behind somebody's file.
        self.quick, self.slow = self.new_lane(), self.new_lane()

    def new_lane(self) -> Lane:
        return Lane(with_cases=self.recorder is not None)

    def context_columns(self, model: StoredModel) -> list[str]:
        """The columns beside the features that the log keeps, such as the subject, in all their spellings."""
        context = self.recorder.context(model.card.contract) if self.recorder else {}
        return [name for spellings in context.values() for name in spellings]

    def record(self, model: StoredModel, source: Channel, reply: Reply) -> None:
        for (status, prediction), rows in reply.counts.items():
            PREDICTIONS.labels(model.version, status, prediction or "").inc(rows)
        if self.recorder and (cases := reply.cases):
            contract = model.card.contract
            self.recorder.add(model.name, model.version, contract, source, cases.cells, cases.answer, cases.ids)

    def respond(self, model: StoredModel, source: Channel, reply: Reply) -> Response:
        self.record(model, source, reply)
        return Response(reply.content, media_type="application/json")
