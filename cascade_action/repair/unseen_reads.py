"""Whether a model can be reading a changed column in a way that the engine does not see, such as through a synonym."""

from contextlib import suppress

from cascade_action.model.change import Change, Kind, TableChange
from cascade_action.repair.codebase import Codebase
from cascade_action.repair.text_search import SearchTerms
from cascade_action.sql.analysis.project_binder import BEFORE, ProjectBinder
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model
from cascade_action.sql.text import line_at, looks_repaired
from cascade_action.util.text import lossy_text

_RENDERED = "rendered.sql"  # the search tells SQL by its path


def unseen_read(codebase: Codebase, key: str, table: TableChange, change: Change) -> int | None:
    """The line to look at. None if the model is seen to get the table, has followed, or cannot take the column."""
    model, wanted = codebase.models_at(key)[0], SearchTerms(table, change)
    binder = codebase.binder(diffs=[codebase.binder().diff_for(table)])
    if _gets_table(binder, model):
        return None
    sql = text = lossy_text(codebase.files[model.path])
    takes_all = True
    with suppress(CannotTell):
        branches = binder.bind(model, BEFORE)
        sql = "\n;\n".join(branch.rendered.sql for branch in branches)
        takes_all = any(branch.notes.expansions or branch.bound.unparsed for branch in branches)
    if change.kind is Kind.RENAME and looks_repaired(sql.lower(), wanted.column_name, wanted.new_name, change.overlap):
        return None
    is_only_an_output = wanted.hits(_RENDERED, sql)[1] and change.kind is Kind.DROP  # as in `null as coupon`
    if not (wanted.may_be_used(_RENDERED, sql) or (takes_all and not is_only_an_output)):
        return None
    return line_at(text, min(wanted.hits(model.path, text)[1], default=0))


def _gets_table(binder: ProjectBinder, model: Model) -> bool:
    """Whether it reads the table, directly or through other models, which lineage from a query log may pass over."""
    pending = [model.key]
    for key in pending:
        with suppress(CannotTell):
            branches = binder.bind(binder.project.models[key], BEFORE)
            if binder.diffs_read_by(branches):
                return True
            pending += {table.model for each in branches for table in each.tables.values()} - {"", *pending}
    return False
