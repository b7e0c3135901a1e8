"""The journal: everything that Cascade must not forget, in SQLite or PostgreSQL."""

from cascade_action.journal.store import Journal, Reject, Transaction
