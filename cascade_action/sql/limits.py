"""How much the engine will read, and the way in which it says that it cannot tell."""

from collections.abc import Collection

from cascade_action.sql.names import Table, without_internal_names

FILE_BYTES = 2 * 1024 * 1024  # one SQL file
YAML_BYTES = 32 * 1024 * 1024  # the largest file of any format
RENDERED_CHARACTERS = 4 * 1024 * 1024  # the SQL of one branch, and any string or list on the way to it
BRANCHES = 512  # of one model
COMBINED_BRANCHES = 32  # up to here every combination of its tests is rendered; beyond, every pair
FORCED_ENTRIES = 32  # of a dict from which a var or the like picks one
LOOP_STEPS = 200_000  # loop iterations and calls in one branch
RENDER_SECONDS = 10.0  # processor time for all branches of one model
PYTHON_BYTES = 1024 * 1024
NOTEBOOK_BYTES = 5 * 1024 * 1024  # with its outputs
NOTEBOOK_QUERIES = 100  # in one notebook's Python that may read one table; each edit is proved in the whole file
PYTHON_STEPS = 200_000  # expressions that are worked out for one module; past half of them, no call is followed
PYTHON_FOLDER_STEPS = 3_000_000  # and for all modules together
PYTHON_CALL_DEPTH = 6
PYTHON_CALLERS = 12  # modules that name one function, for their calls to be followed
TEMPLATE_CALLERS = 32  # sets of values that Python gives one file of SQL
PYTHON_USERS = 100  # modules that may import one name
UPSTREAM_DEPTH = 12  # models whose SQL is followed to learn a table's columns, before the catalog is asked


class CannotTell(Exception):
    """A file is beyond the engine. The reason is written for the person who gets the leftover."""

    def __init__(self, reason: str, line: int = 1) -> None:
        self.reason = without_internal_names(reason)
        super().__init__(self.reason)
        self.line = line
        self.tables: Collection[Table] = ()  # those that its template resolved, if it was binding that failed
        self.fruitless_listings = ""  # the queries that it ran before it stopped, if none found a changed table
