"""What `cascade doctor` says."""

from dataclasses import dataclass
from enum import StrEnum


class Health(StrEnum):
    OK = "ok"
    UNKNOWN = "unknown"  # it could not be found out
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Diagnosis:
    outcome: Health
    message: str  # for a warning or a failure, with the mend


def ok(message: str) -> Diagnosis:
    return Diagnosis(Health.OK, message)


def unknown(message: str) -> Diagnosis:
    return Diagnosis(Health.UNKNOWN, message)


def warning(message: str) -> Diagnosis:
    return Diagnosis(Health.WARNING, message)


def failed(message: str) -> Diagnosis:
    return Diagnosis(Health.FAILED, message)
