"""The failures that Cascade expects. Their messages are written for users and never hold a secret."""


class CascadeError(Exception):
    """Something that a user can understand and mend; shown without a traceback."""


class Unavailable(CascadeError):
    """A server cannot be reached or asks Cascade to wait. The same call may work later."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after  # seconds, where the server said how long


class JournalDown(Unavailable):
    """The journal cannot be read or written. All work stops, since none of it could be remembered."""


class Refused(CascadeError):
    """A server understood the call and said no, as for a missing privilege or an invalid value."""


class Conflict(CascadeError):
    """Someone else wrote first. Look again before deciding what to write."""


def system_fault(error: OSError) -> str:
    """Such as `state/work.lock: Permission denied`, without Python's error number and quotes."""
    return ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
