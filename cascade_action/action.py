"""The `cascade` action. `act` only journals: a slow `act` would livelock the Kafka source."""

import logging
import os
from contextlib import suppress
from typing import Any

from datahub_actions.action.action import Action
from datahub_actions.event.event_envelope import EventEnvelope
from datahub_actions.pipeline.pipeline_context import PipelineContext
from datahub_actions.plugin.source.acryl.datahub_cloud_event_source import DataHubEventSource

from cascade_action.app import wiring
from cascade_action.app.recording import MCL
from cascade_action.app.startup import plain_refusal
from cascade_action.catalog.protocol import Catalog
from cascade_action.config.pipeline_file import parse_config
from cascade_action.config.secrets import remember_kafka_secrets
from cascade_action.config.settings import Config
from cascade_action.errors import CascadeError
from cascade_action.git.process import BUILDS, stop_programs
from cascade_action.journal import Reject
from cascade_action.model.event import Event
from cascade_action.reconcile.intake import Intake, reject
from cascade_action.reconcile.replay import Replay
from cascade_action.reconcile.worker import Reconciler, Worker
from cascade_action.replay_source import ORIGIN, ReplaySource
from cascade_action.util import clock, garbage, metrics

logger = logging.getLogger("datahub_actions.cascade")


class CascadeAction(Action):
    def __init__(self, config: Config, ctx: PipelineContext) -> None:
        embedded = wiring.open_embedded(config, has_server=ctx.graph is not None)
        self._journal = wiring.open_journal(config)
        reconciler = Reconciler(config, self._journal, wiring.in_mode(embedded or _server(ctx), config))
        self._replay = self._worker = None
        if connection := getattr(getattr(ctx.event_source, "source_config", None), "connection", None):  # Kafka's
            remember_kafka_secrets(connection.consumer_config, connection.schema_registry_config)
        self._encoded_twice = isinstance(ctx.event_source, DataHubEventSource)
        if isinstance(ctx.event_source, ReplaySource):
            self._intake = Intake(config, self._journal, embedded, since=0)
            self._replay = ctx.event_source.listener = Replay(reconciler)
            return
        garbage.collect_for_daemon()
        since = round(config.since.timestamp() * 1000) if config.since else self._journal.first_start(clock.now())
        self._intake = Intake(config, self._journal, embedded, since)
        self._worker = Worker(reconciler, on_death=_exit)
        if config.metrics_port:
            metrics.serve(config.metrics_host, config.metrics_port, self._worker.problem)
        self._worker.start()
        logger.info("Cascade is watching, in %s mode, with %d repositories", config.mode, len(config.repos))

    @classmethod
    def create(cls, config_dict: dict[str, Any], ctx: PipelineContext) -> "CascadeAction":
        with plain_refusal():
            return cls(parse_config(config_dict), ctx)

    def act(self, event: EventEnvelope) -> None:
        if event.event_type != MCL:
            return
        now = self._replay.now if self._replay else clock.now()
        try:
            change = _read(event, now, self._encoded_twice)
        except CascadeError as error:
            reject(self._journal, Reject(now, _origin(event), str(error), repr(event.event)))
            return
        self._intake.receive(change, self._replay.advance(change.time) if self._replay else now)

    def close(self) -> None:
        BUILDS.stop()  # a build may take longer than any supervisor waits
        if self._worker is None or self._worker.stop():
            self._journal.close()
            BUILDS.resume()  # for another pipeline in this process


def _server(ctx: PipelineContext) -> Catalog:
    from cascade_action.catalog.gms import GmsCatalog

    assert ctx.graph is not None
    return GmsCatalog(ctx.graph.graph)


def _read(envelope: EventEnvelope, now: int, encoded_twice: bool) -> Event:
    log: Any = envelope.event
    system = log.systemMetadata
    if not log.entityUrn:
        raise CascadeError("the event has no `entityUrn`")
    event = Event(
        urn=log.entityUrn,
        aspect_name=log.aspectName or "",
        change_type=log.changeType,
        time=(log.created and log.created.time) or (system and system.lastObserved) or now,
        aspect=_text(log.aspect, encoded_twice),
        previous=_text(log.previousAspectValue, encoded_twice),
        run_id=(system and system.runId) or "",
        origin=_origin(envelope),
    )
    event.check()
    return event


def _text(aspect: Any, encoded_twice: bool) -> str | None:
    """The aspect's JSON. DataHub Cloud's source encodes it as UTF-8 twice, so that `ö` arrives as `Ã¶`."""
    if aspect is None:
        return None
    try:
        text = bytes(aspect.value).decode()
    except UnicodeDecodeError:
        raise CascadeError("the aspect is not UTF-8 text") from None
    with suppress(UnicodeError):  # then it was encoded once, as a corrected source would
        return text.encode("latin-1").decode() if encoded_twice else text
    return text


def _origin(event: EventEnvelope) -> str:
    meta = event.meta or {}
    if kafka := meta.get("kafka"):
        return f"{kafka.get('topic')}, partition {kafka.get('partition')}, offset {kafka.get('offset')}"
    return str(meta.get(ORIGIN, "an event"))


def _exit() -> None:
    """Ends the process with 1. The framework does that only when `act` fails, and it may not call `act` for days."""
    stop_programs()
    logging.shutdown()
    os._exit(1)
