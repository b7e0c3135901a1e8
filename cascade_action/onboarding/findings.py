"""What `cascade doctor` says."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    OK = "ok"
    UNKNOWN = "unknown"  # it could not be found out
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    message: str  # for a warning or a failure, with the mend


def ok(message: str) -> Finding:
    return Finding(Outcome.OK, message)


def unknown(message: str) -> Finding:
    return Finding(Outcome.UNKNOWN, message)


def warning(message: str) -> Finding:
    return Finding(Outcome.WARNING, message)


def failed(message: str) -> Finding:
    return Finding(Outcome.FAILED, message)
