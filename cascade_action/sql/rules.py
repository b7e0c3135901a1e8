"""What a framework adds to the meaning of a model's SQL. A format overrides only what applies to it."""

from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto

from cascade_action.sql.branches import BoundBranch, Branch
from cascade_action.sql.text import Overlay


class RowHistory(Enum):
    """Whether a model's rows outlast a build. If so, a column that changes its name loses its past values."""

    NONE = auto()
    DOWNSTREAM = auto()  # another table stores them, with no SQL in between that could bridge
    KEPT = auto()
    KEPT_WITH_GAPS = auto()  # a build may leave out a column that the stored rows have


class ModelRules:
    template_language = "template"  # as reasons call it: "one of its template branches no longer renders"
    line_comment = "--"  # in its file
    is_csv = False  # the file holds the table's rows, and no SQL
    holds_rows = False  # its file may have results beside its SQL, so no language model is shown it
    counts_rows_only = False  # nothing reads its columns, as with a test
    adds_columns = False  # its table has more columns than its query
    has_name_patterns = False  # a table's name with a hole can only be what fits it: `temp.*` is not `raw.orders`
    has_callers = False  # its branches may be one text that is run on another table by each caller
    result_taker = ""  # code that takes its columns by name and position, so that none may go or change: "Python"
    read_only = ""  # why its file may not be edited, to follow "it needs an edit, but"

    def after_merge(self) -> str:
        """What the framework does about an edit to the model, if that may be costly: a sentence for its reviewer."""
        return ""

    def history(self, branches: Sequence[BoundBranch]) -> RowHistory:
        return RowHistory.NONE

    def pinned_columns(self) -> Mapping[str, str]:
        """The outputs that may not be renamed or dropped, in lower case, each with what names it."""
        return {}

    def objection_to_text(self, patched: Overlay) -> str:
        """What the patched files would do that their SQL does not show, such as other code around it; or empty."""
        return ""

    def objection_to_config(
        self, before: Branch, after: Branch, renamed: Mapping[str, str], dropped: Collection[str]
    ) -> str:
        """Why the patched config does not fit the model's renamed and dropped outputs; empty if it does."""
        return ""

    def picks_column(self, name: str, overlay: Overlay) -> bool:
        """Whether the template, having asked for a table's columns, looks for this one among them."""
        return False

    def included_code(self, overlay: Overlay) -> list[str]:
        """The text in other files that rendering may use."""
        return []

    def build_settings(self, config: Mapping[str, object]) -> dict[str, object]:
        """What decides the table's rows beside its query. A CSV file has a `delimiter` and `column_types`."""
        return {}
