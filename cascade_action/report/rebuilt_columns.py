"""What a reviewer has to know of a patch that rebuilds a column: after a loader's rename, or from an expression."""

from collections.abc import Sequence

from cascade_action.model.change import Change, Overlap
from cascade_action.model.incident import Incident
from cascade_action.report import markdown, summary
from cascade_action.report.quoting import block, code


def explanations(incidents: Sequence[Incident], rows: int) -> str:
    rebuilt = (change for change in summary.actionable(incidents) if change.overlap or change.expression)
    texts = list(dict.fromkeys(map(_explanation, rebuilt)))
    return markdown.section("Why this patch", markdown.blocks(texts, str, rows))


def _explanation(change: Change) -> str:
    old, new = code(change.column), code(change.to or "")
    if change.overlap is Overlap.BEGINS:
        bridge = code(f"coalesce({change.to}, {change.column}) as {change.column}")
        return (
            f"**The build is green, but {old} is no longer filled.** The loader writes to {new} now, and leaves {old} "
            f"NULL in new rows. History may live only in {old}, so neither column is enough alone, and the patch reads "
            f"{bridge}. Cascade proposes the shorter form once {old} has gone."
        )
    if change.overlap is Overlap.ENDS:
        return (
            f"**The old column {old} has gone,** so the patch reads {new} alone. "
            f"Rows that were never backfilled into {new} are NULL now, and no patch brings their values back."
        )
    return markdown.paragraphs(
        f"**A person gave this expression for the dropped column {old}:**",
        block(change.expression, "sql"),
        f"The proof takes it on trust. It shows that the models give the same results if {old} always had this "
        "expression's value, NULLs included, and Cascade cannot see whether it did.",
    )
