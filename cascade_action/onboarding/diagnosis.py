"""What `cascade doctor` says."""

from dataclasses import dataclass
from enum import StrEnum
from functools import partial


class Health(StrEnum):
    OK = "ok"
    UNKNOWN = "unknown"  # it could not be found out
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Diagnosis:
    outcome: Health
    message: str  # for a warning or a failure, with what to do


ok = partial(Diagnosis, Health.OK)
unknown = partial(Diagnosis, Health.UNKNOWN)
warning = partial(Diagnosis, Health.WARNING)
failed = partial(Diagnosis, Health.FAILED)
