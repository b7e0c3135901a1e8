"""Adds parameters and fields to a block of LookML, laid out like those that it has."""

from cascade_action.repair.lookml.syntax import LookmlNode
from cascade_action.sql.editing.splices import Splice, line_break, line_start, newline_of


def with_parameters(block: LookmlNode, parameters: list[str], text: str, first: bool = False) -> Splice:
    """The splice that adds parameters at the end of a block, or as the `first` lines in it."""
    path, closing = block.span.path, block.span.end - 1
    opening = text.index("{", block.value_span.end) + 1
    if "\n" not in text[opening:closing]:
        at = opening if first else len(text[:closing].rstrip())
        padding = "" if text[at].isspace() else " "
        return Splice(path, at, at, "".join(f" {each}" for each in parameters) + padding)
    lead = newline_of(text) + _indent_in(block, text)
    at = text.index("\n", opening) if first else len(text[:closing].rstrip())
    if first and block.children and block.children[0].span.start < at:
        at = opening
    at -= text[at - 1] == "\r"
    return Splice(path, at, at, "".join(lead + each for each in parameters))


def with_field(view: LookmlNode, field: LookmlNode, parameters: list[str], text: str) -> Splice:
    """Gives these parameters to a field of the view: in its own block for that, or else in a new one."""
    if own := next((each for each in view.all(field.key) if each.value == field.value), None):
        return with_parameters(own, parameters, text)
    opening, written = f"{field.key}: {field.value} {{", text[view.span.start : view.span.end]
    if "\n" not in written or _is_on_one_line(view, text):
        return with_parameters(view, [f"{opening} {' '.join(parameters)} }}"], text)
    indent, newline = _indent_in(view, text), newline_of(text)
    step = indent.removeprefix(line_break(text, view.span.start).lstrip("\r\n"))
    block = (newline + indent).join([opening, *(step + each for each in parameters), "}"])
    splice = with_parameters(view, [block], text)
    return splice._replace(text=newline + splice.text) if newline * 2 in written else splice


def _indent_in(block: LookmlNode, text: str) -> str:
    """The indent of the block's own lines."""
    starts = (child.span.start for child in block.children)
    own = next((start for start in starts if not text[line_start(text, start) : start].strip()), None)
    if own is not None:
        return text[line_start(text, own) : own]
    outer = line_break(text, block.span.start).lstrip("\r\n")
    return outer + ("\t" if "\t" in outer else "  ")


def _is_on_one_line(view: LookmlNode, text: str) -> bool:
    """Whether it has blocks, and each of them takes one line."""
    blocks = [child.span for child in view.children if child.is_block]
    return bool(blocks) and all("\n" not in text[span.start : span.end] for span in blocks)
