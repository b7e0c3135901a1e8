"""Gives a `sql_table_name` to a view that has none, when the table of its own name moves."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from cascade_action.repair.lookml.insertions import with_parameters
from cascade_action.repair.lookml.model import LookmlModel
from cascade_action.repair.lookml.resolution import Resolved
from cascade_action.repair.lookml.snippets import IMPLIED, has_own_table
from cascade_action.sql.analysis.name_resolver import Fit
from cascade_action.sql.analysis.project_binder import BEFORE
from cascade_action.sql.editing.splices import Splice, applied, spliced
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.moves.binder import Move, MoveBinder
from cascade_action.sql.moves.editor import move_proposals
from cascade_action.sql.moves.proof import prove_move
from cascade_action.sql.moves.references import references_in
from cascade_action.sql.proof import Disproved
from cascade_action.sql.schema_diff import causes_of


def named_table(
    binder: MoveBinder, model: LookmlModel, heirs: list[LookmlModel], held: Collection[Move]
) -> Repair | None:
    """The repair that writes out a view's implied table; None if it needs none, or none is proved.

    The engine then goes on to the view's SQL, and reports what is left.
    """
    with suppress(CannotTell):
        references = [(b, each) for b in binder.bind(model, BEFORE) for each in references_in(binder, b) if each.found]
        is_sure = all(each.found and each.found.fit is Fit.YES and each.move not in held for _, each in references)
        if not (references and is_sure and any(not has_own_table(each.owner) for each in model.variants)):
            return None
        maps = model.source_maps(binder.warehouse_on(BEFORE), ()).for_editor(model.path)
        name = model.variants[0].substituter.spelled(model.name)
        for splices in move_proposals(references, maps, binder.dialect):
            new = spliced(name, [each for each in splices if each.path == IMPLIED + name])
            named = [_naming(model.variants[0].owner, new, maps.texts), *_kept_by(heirs, maps.texts)]
            patched = applied(maps.texts, [*named, *(each for each in splices if not each.path.startswith(IMPLIED))])
            with suppress(Disproved):
                for each in (model, *heirs):
                    prove_move(binder, binder, each, patched)
                causes = causes_of(each.move.old for _, each in references)
                return Repair(causes, splices=tuple(named)) if new != name else None
    return None


def _kept_by(heirs: list[LookmlModel], texts: dict[str, str]) -> Iterator[Splice]:
    """A `sql_table_name` for each heir that reads the table of its own name, and would now inherit its parent's."""
    for variant in (each.variants[0] for each in heirs if each.variants):
        if not (has_own_table(variant.owner) or variant.owner.is_abstract):
            yield _naming(variant.owner, variant.substituter.spelled(variant.owner.name), texts)


def _naming(view: Resolved, table: str, texts: dict[str, str]) -> Splice:
    home = view.layers[0]
    return with_parameters(home, [f"sql_table_name: {table} ;;"], texts[home.span.path], first=True)
