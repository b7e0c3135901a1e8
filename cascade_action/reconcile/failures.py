"""Turns whatever stopped a piece of work into a reason that `status` can show."""

import logging

from cascade_action.errors import CascadeError, JournalDown

logger = logging.getLogger("datahub_actions.cascade")


def explain(error: Exception) -> CascadeError:
    """A bug that one incident or repository sets off is logged in full, and must not stop the others."""
    if isinstance(error, JournalDown):
        raise error
    if isinstance(error, CascadeError):
        return error
    if isinstance(error, OSError):
        return CascadeError(str(error))
    logger.error("An unexpected error; please report it", exc_info=error)
    return CascadeError(f"an unexpected {type(error).__name__} in Cascade; the log has the traceback")
