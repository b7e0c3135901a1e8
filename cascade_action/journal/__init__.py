"""The journal: everything that Cascade must not forget, in SQLite or PostgreSQL."""

from cascade_action.journal.packing import Keys, key_of, pack, unpack
from cascade_action.journal.requests import RequestState
from cascade_action.journal.store import Journal, Reject
from cascade_action.journal.transaction import Transaction
