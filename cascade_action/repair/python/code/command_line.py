"""The options of a script, so that `main(**vars(parser.parse_args()))` leaves the other parameters their defaults."""

import ast
from collections.abc import Iterator

from cascade_action.repair.python.code.module import PythonModule
from cascade_action.repair.python.code.values import DictValue, Opaque

_PARSERS = ("ArgumentParser", "add_argument_group", "add_mutually_exclusive_group", "add_subparsers", "add_parser")
_METHODS = (*_PARSERS, "add_argument", "set_defaults", "parse_args", "error", "print_help")


def options_in(module: PythonModule) -> DictValue | None:
    """Each name that a module's parsers may give, with an unknown value. None if other code may add to them."""
    calls = [node for node in module.nodes if isinstance(node, ast.Call) and _last_name(node) in _METHODS]
    made = {node for node in calls if _last_name(node) in _PARSERS}
    assignments = (node for node in module.nodes if isinstance(node, ast.Assign) and node.value in made)
    targets = {target for node in assignments for target in node.targets}
    parsers = {each.id for each in targets if isinstance(each, ast.Name)}
    receivers = {node.func.value for node in calls if isinstance(node.func, ast.Attribute)}
    mentions = {node for node in module.nodes if isinstance(node, ast.Name) and node.id in parsers}
    parsed = {ast.unparse(node.func).rpartition(".")[0] for node in calls if _last_name(node) == "parse_args"}
    names = [name for node in calls for name in _names_from(node)]
    if not (parsed and parsed <= parsers and mentions <= targets | receivers) or "" in names:
        return None
    names += (node.attr for node in module.nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))
    return DictValue({name: Opaque(name) for name in names})


def _names_from(call: ast.Call) -> Iterator[str]:
    """An empty one for names that are not written there."""
    method = _last_name(call)
    given = [*(call.args if method == "add_argument" else ()), *(k.value for k in call.keywords if k.arg == "dest")]
    for each in given:
        yield str(each.value).lstrip("-").replace("-", "_") if isinstance(each, ast.Constant) else ""
    for keyword in call.keywords:
        if keyword.arg in (None, "parents", "namespace"):
            yield ""
        elif method == "set_defaults":
            yield keyword.arg or ""


def _last_name(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")
