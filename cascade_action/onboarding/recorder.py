"""Saves events from Kafka as a recording: in order of time, whole or not at all."""

import heapq
import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from cascade_action.errors import CascadeError
from cascade_action.model.event import KEY, SCHEMA, STATUS
from cascade_action.onboarding.topic import Message, OffsetRange, Topic
from cascade_action.util.files import file_errors

logger = logging.getLogger("datahub_actions.cascade")

_PROGRESS_EVERY = 1000  # messages


@dataclass
class Tally:
    read: int = 0
    saved: int = 0
    unreadable: int = 0
    whole_since: int = 0  # Kafka may have discarded events from before this time


class Recorder:
    def __init__(self, topic: Topic, since: int, all_aspects: bool) -> None:
        self._topic = topic
        self._since = since
        self._all_aspects = all_aspects
        self._tally = Tally()

    def record(self, path: Path) -> Tally:
        """Saves the events up to the topic's present end. With nothing to save, it leaves no file."""
        with file_errors("write", path), ExitStack() as stack:
            if path.exists() or path.is_symlink():
                raise CascadeError(f"{path} exists already; move it away, or name another file")
            spools = []
            for span in self._topic.spans():
                spool = stack.enter_context(TemporaryFile("w+", encoding="utf-8", dir=path.parent))
                spool.writelines(self._lines(span))
                spool.seek(0)
                spools.append(spool)
            if self._tally.unreadable and self._tally.unreadable == self._tally.read:
                raise CascadeError(f"no message in {self._topic.name} can be read; check the topic and the registry")
            if self._tally.saved:
                _merge(spools, path)
        return self._tally

    def _lines(self, held: OffsetRange) -> Iterator[str]:
        """A line for each wanted event of a partition: its time, a space and its JSON."""
        for message in self._topic.read(self._topic.since(held, self._since)):
            self._count(message, held)
            if message.problem:
                self._skip(message, message.problem)
            elif message.time >= self._since and (self._all_aspects or message.aspect_name in (SCHEMA, STATUS, KEY)):
                try:
                    text = message.envelope().as_json()
                except UnicodeDecodeError:
                    self._skip(message, "its aspect is not UTF-8 text")
                else:
                    self._tally.saved += 1
                    yield f"{message.time} {text}\n"

    def _count(self, message: Message, held: OffsetRange) -> None:
        self._tally.read += 1
        if self._tally.read % _PROGRESS_EVERY == 0:
            logger.info("Read %d messages, and kept %d", self._tally.read, self._tally.saved)
        if message.raw.offset() == held.start > 0:
            self._tally.whole_since = max(self._tally.whole_since, message.time)

    def _skip(self, message: Message, problem: str) -> None:
        self._tally.unreadable += 1
        logger.warning("Skipped %s: %s", message.origin, problem)


def _merge(spools: Sequence[IO[str]], path: Path) -> None:
    """Writes the events by time. Unlike a sort, a merge keeps each partition's order, and so each dataset's."""
    file = path.open("x", encoding="utf-8")
    try:
        with file:
            lines = heapq.merge(*spools, key=lambda line: int(line[: line.index(" ")]))
            file.writelines(line.partition(" ")[2] for line in lines)
    except BaseException:
        path.unlink()
        raise
