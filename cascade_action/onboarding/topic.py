"""Reads the change log with the daemon's own connection settings, but apart from its group. It commits nothing."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from confluent_kafka import KafkaError, KafkaException, TopicPartition
from confluent_kafka.error import ConsumeError, ValueDeserializationError
from confluent_kafka.schema_registry.error import SchemaRegistryError
from confluent_kafka.serialization import SerializationError
from datahub_actions.event.event_envelope import EventEnvelope
from datahub_actions.pipeline.pipeline_context import PipelineContext
from datahub_actions.plugin.source.kafka import kafka_event_source

from cascade_action.app.recording import MCL
from cascade_action.config.pipeline_file import PipelineFile
from cascade_action.errors import CascadeError, Refused, Unavailable
from cascade_action.onboarding import framework

_UNKNOWN_SCHEMA = 40403  # the registry's own code, which a server at a wrong address would not send
_CLIENT_LOG = logging.getLogger("datahub_actions.cascade.kafka")


@dataclass(frozen=True)
class OffsetRange:
    """The offsets that a partition holds."""

    partition: int
    start: int
    end: int  # one after the last


@dataclass(frozen=True)
class Message:
    raw: Any  # the client's message
    problem: str = ""  # why it holds no event

    @property
    def origin(self) -> str:
        return f"partition {self.raw.partition()}, offset {self.raw.offset()}"

    @property
    def aspect_name(self) -> str | None:
        name: str | None = self.raw.value().get("aspectName")
        return name if self.raw.value().get("entityType") == "dataset" else None

    @property
    def time(self) -> int:
        """When the change was made, or else when it was sent."""
        created = None if self.problem else self.raw.value().get("created")
        stamp = created[1] if isinstance(created, tuple) else created  # a union's value comes with its type's name
        return int(stamp["time"] if stamp and stamp["time"] else self.raw.timestamp()[1])

    def envelope(self) -> EventEnvelope:
        event = kafka_event_source.build_metadata_change_log_event(self.raw)
        return EventEnvelope(MCL, event, kafka_event_source.build_kafka_meta(self.raw))


class Topic:
    def __init__(self, pipeline: PipelineFile, group: str, timeout: float) -> None:
        """`timeout` is how many seconds to wait for the broker at each step."""
        source = pipeline.block("source")
        if not isinstance(source, dict) or source.get("type") != "kafka":
            raise CascadeError(f"{pipeline.path}: source.type: only a `kafka` source can be read from a given time")
        config = framework.kafka_config(source.get("config"))
        routes = config.topic_routes or kafka_event_source.DEFAULT_TOPIC_ROUTES
        if "mcl" not in routes:
            raise CascadeError(f"{pipeline.path}: source.config.topic_routes: add the route `mcl`")
        self.name = routes["mcl"]
        self.bootstrap = config.connection.bootstrap
        self.daemon_group = config.connection.consumer_config.get("group.id")  # if it is not the pipeline's name
        self._timeout = timeout
        self._complaint = ""  # the client's latest, which says more than the timeout that follows it
        self._consumer = self._connect(config, group)

    def spans(self) -> list[OffsetRange]:
        """The offsets of each partition that holds any message."""
        with self._explained():
            topic = self._consumer.list_topics(self.name, timeout=self._timeout).topics[self.name]
            if topic.error:
                raise KafkaException(topic.error)
            spans = [OffsetRange(number, *self._watermarks(number)) for number in sorted(topic.partitions)]
        return [span for span in spans if span.start < span.end]

    def since(self, span: OffsetRange, moment: int) -> OffsetRange:
        """The range without what the broker knows to predate `moment`. The rest may still hold older events."""
        with self._explained():
            wanted = TopicPartition(self.name, span.partition, max(moment, 0))
            [found] = self._consumer.offsets_for_times([wanted], timeout=self._timeout)
        # A broker that keeps no times answers as one with nothing so new, so that answer is not trusted.
        return OffsetRange(span.partition, max(found.offset, span.start), span.end)

    def read(self, span: OffsetRange) -> Iterator[Message]:
        """The messages in the range. Raises when the registry is down, where the framework would skip them."""
        with self._explained():
            self._consumer.assign([TopicPartition(self.name, span.partition, span.start)])
            offset = span.start
            while offset < span.end and (message := self._next()):
                offset = message.raw.offset() + 1
                if offset <= span.end:
                    yield message

    def close(self) -> None:
        self._consumer.close()

    def _connect(self, config: kafka_event_source.KafkaEventSourceConfig, group: str) -> Any:
        config.async_commit_enabled = False
        config.connection.schema_registry_config.setdefault("timeout", self._timeout)
        config.connection.consumer_config |= {
            "group.id": group,
            "enable.auto.commit": False,
            "enable.partition.eof": True,
            "auto.offset.reset": "earliest",
            "allow.auto.create.topics": False,
            "fetch.wait.max.ms": 50,
            "error_cb": self._note,
            "logger": _CLIENT_LOG,
            "log_level": 2,  # what goes wrong comes through `error_cb`
        }
        try:
            return kafka_event_source.KafkaEventSource(config, PipelineContext(group, None)).consumer
        except (KafkaException, TypeError, ValueError) as error:
            reason = error.args[0].str() if isinstance(error, KafkaException) else error
            raise CascadeError(f"source.config.connection: {reason}; correct or remove that setting") from None

    def _watermarks(self, partition: int) -> tuple[int, int]:
        low, high = self._consumer.get_watermark_offsets(TopicPartition(self.name, partition), self._timeout)
        return low, high

    def _next(self) -> Message | None:
        """The next message, or None at the end of the partition."""
        deadline = time.monotonic() + self._timeout
        try:
            # In short waits, because the client holds back Ctrl-C until one ends.
            while (raw := self._consumer.poll(0.5)) is None:
                if time.monotonic() > deadline:
                    raise KafkaException(KafkaError(KafkaError._TIMED_OUT))
        except ValueDeserializationError as error:
            return Message(error.kafka_message, _unreadable(error.exception))
        except ConsumeError as error:
            if error.code == KafkaError._PARTITION_EOF:
                return None
            raise
        is_event = isinstance(raw.value(), dict) and "changeType" in raw.value()
        return Message(raw, "" if is_event else "it is not a MetadataChangeLog")

    def _note(self, error: KafkaError) -> None:
        if error.code() != KafkaError._ALL_BROKERS_DOWN:
            self._complaint = error.str()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except KafkaException as error:
            problem: KafkaError = error.args[0]
            if problem.code() == KafkaError.UNKNOWN_TOPIC_OR_PART:
                raise Refused(f"{self.bootstrap} has no topic {self.name}; correct `topic_routes.mcl`") from None
            if "AUTHORIZATION" in problem.name():
                raise Refused(f"{problem.str()}; let this Kafka user describe and read {self.name}") from None
            self._consumer.unassign()
            self._consumer.poll(0.1)  # delivers the complaints
            advice = "check `bootstrap`, and the security settings in `consumer_config`"
            said = self._complaint or problem.str()
            raise Unavailable(f"cannot read Kafka at {self.bootstrap} ({said}); {advice}") from None


def _unreadable(cause: BaseException | None) -> str:
    """Why a message is at fault. Raises if the fault is the registry's."""
    if isinstance(cause, SchemaRegistryError) and cause.error_code == _UNKNOWN_SCHEMA:
        return "the schema registry does not know its schema"
    if isinstance(cause, SerializationError | EOFError | IndexError | UnicodeError):
        return f"it is not Avro as DataHub writes it ({cause})"
    said = f"{cause.http_status_code}" if isinstance(cause, SchemaRegistryError) else type(cause).__name__
    raise Unavailable(f"cannot use the schema registry ({said}); check that `schema_registry_url` is right and up")
