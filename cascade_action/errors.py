"""The failures that Cascade expects. Their messages are written for users and never hold a secret."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from cascade_action.masking import mask_whole

logger = logging.getLogger("datahub_actions.cascade")

T = TypeVar("T")


class CascadeError(Exception):
    """Something that a user can understand and fix; shown without a traceback."""

    def __str__(self) -> str:
        return mask_whole(super().__str__())


class Unavailable(CascadeError):
    """A server cannot be reached or asks Cascade to wait. The same call may work later."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after  # seconds, where the server said how long


class JournalDown(Unavailable):
    """The journal cannot be read or written. All work stops, since none of it could be remembered."""


class Stopping(Unavailable):
    """The process is shutting down. The work in hand has not failed, and nothing is recorded of it."""


class Refused(CascadeError):
    """A server understood the call and said no, as for a missing privilege or an invalid value."""


class BadToken(Refused):
    """The server does not accept the token, so no other call will fare better."""


class Conflict(CascadeError):
    """Someone else wrote first. Look again before deciding what to write."""


class Busy(CascadeError):
    """Work that takes long goes on elsewhere, and its result will come later."""


class Interrupted(CascadeError):
    """Work was given up halfway, through no fault of its own. It is neither a result nor an outage."""


class Contradiction(CascadeError):
    """A requested change that no table could have, such as two columns renamed to one name."""


class Failures(dict[str, CascadeError]):
    """What stopped each of several pieces of work, such as incidents or repositories, by its name."""

    @contextmanager
    def boundary(self, *names: str) -> Iterator[None]:
        """A failure inside is noted for these names, and stops nothing else. A bug is also logged in full."""
        try:
            yield
        except (JournalDown, Stopping):
            raise
        except CascadeError as error:
            self.update(dict.fromkeys(names, error))
        except OSError as error:
            self.update(dict.fromkeys(names, CascadeError(system_fault(error))))
        except Exception as error:
            logger.exception("An unexpected error; please report it")
            bug = CascadeError(f"an unexpected {type(error).__name__} in Cascade; the log has the traceback")
            self.update(dict.fromkeys(names, bug))

    def in_batch(self, names: Sequence[str], work: Callable[[Sequence[str]], dict[str, T]]) -> dict[str, T]:
        """Works on all at once. One name can fail a whole call, so after a failure each is tried alone."""
        batch = Failures()
        with batch.boundary(*names):
            return work(names) if names else {}
        if len(names) == 1 or isinstance(batch[names[0]], Unavailable | BadToken):
            self.update(batch)
            return {}
        return {key: value for name in names for key, value in self.in_batch([name], work).items()}


def system_fault(error: OSError) -> str:
    """Such as `state/work.lock: Permission denied`, without Python's error number and quotes."""
    return ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
