"""The `cascade_replay` event source: recorded events from a file."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

from datahub_actions.event.event_envelope import EventEnvelope
from datahub_actions.pipeline.pipeline_context import PipelineContext
from datahub_actions.source.event_source import EventSource

from cascade_action.app.recording import RecordedEntry, read_recording
from cascade_action.app.startup import plain_refusal
from cascade_action.errors import CascadeError
from cascade_action.util.files import local_path

logger = logging.getLogger("datahub_actions.cascade")

ORIGIN = "cascade_origin"  # in an envelope's `meta`: the file and line


class ReplayListener(Protocol):
    """The framework tells an action neither of an unreadable line nor of the end, so the source does."""

    def unreadable(self, origin: str, problem: str, text: str) -> None: ...

    def finish(self) -> None: ...


class ReplaySource(EventSource):
    def __init__(self, path: Path) -> None:
        self._path = path
        self.listener: ReplayListener | None = None

    @classmethod
    def create(cls, config_dict: dict[str, Any], ctx: PipelineContext) -> "ReplaySource":
        with plain_refusal():
            if config_dict.keys() != {"path"}:
                raise CascadeError("source.config: `cascade_replay` takes one key, `path`")
            path = local_path(str(config_dict["path"]))
            if not path.is_file():
                raise CascadeError(f"source.config.path: {path} is not a file")
            return cls(path)

    def events(self) -> Iterator[EventEnvelope]:
        for entry in read_recording(self._path):
            if self.stop_requested():
                return
            if envelope := self._envelope(entry):
                yield envelope
        if self.listener:
            self.listener.finish()

    def ack(self, event: EventEnvelope, processed: bool = True) -> None:
        """A file has no offsets to commit."""

    def close(self) -> None:
        """The file is open only within `events`."""

    def _envelope(self, entry: RecordedEntry) -> EventEnvelope | None:
        problem = entry.problem
        if entry.envelope is not None:
            try:
                return EventEnvelope.from_json(json.dumps(entry.envelope | {"meta": {ORIGIN: entry.origin}}))
            except Exception as error:  # noqa: BLE001 (the SDK raises many kinds)
                problem = f"this is not an event that DataHub would send ({str(error)[:200]})"
        if self.listener:
            self.listener.unreadable(entry.origin, problem, entry.text)
        else:
            logger.warning("%s: %s", entry.origin, problem)
        return None
