"""Times are milliseconds since the epoch, as in DataHub."""

import time
from datetime import UTC, datetime

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def now() -> int:
    return time.time_ns() // 1_000_000


def iso_time(moment: int) -> str:
    return datetime.fromtimestamp(moment // SECOND, UTC).isoformat()
