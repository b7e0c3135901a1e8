"""What well-known functions and methods do with their arguments. Any other is given them, and gives an unknown."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeGuard

from cascade_action.repair.placeholders.rendering import Values
from cascade_action.repair.python.code import strings
from cascade_action.repair.python.code.command_line import options_in
from cascade_action.repair.python.code.flow import Fate, Flow, Invocation
from cascade_action.repair.python.code.pieces import Fork, TextPiece, leaves, text_in
from cascade_action.repair.python.code.values import (
    NONE,
    DictValue,
    ListValue,
    Opaque,
    StringValue,
    Value,
    any_of,
    key_of,
)
from cascade_action.sql.source_map import Span

SQL_FILE = re.compile(r"""\.[hs]ql(?:\.j2|\.jinja2?)?(?:["']\s*-?%\}\s*)?\Z""", re.IGNORECASE)  # or its `include`

_LOGS = re.compile(
    r"(?:^|\.)(?:p?print|debug|info|warn|warning|error|exception|critical|fatal|log|s?echo|exit|gettext|_|len|isinstance"
    r"|path\.(?:exists|isfile)|\w*(?:Error|Exception|Warning))\Z|^streamlit\.(?!connection)\w+\Z"
)
_LABELS = re.compile(
    r"doc(?:_\w+)?|help|description|title|label|message|msg|subject|comment|tags|owner|(?:task|dag|group|\w*conn)_id"
)
_SAME_TEXT = frozenset(
    ("dedent", "cleandoc", "text", "SQL", "Template", "from_string", "str", "Param", "Path", "resolve_table")
)
_NAMES_OPTION = re.compile(r"(?:\.add_argument|click\.(?:argument|option))\Z")  # of a command line
_SAME_ITEMS = frozenset(("list", "tuple", "set", "frozenset", "sorted", "reversed", "copy", "deepcopy", "tqdm"))
_KEEPS_TEXT = frozenset(("encode", "decode", "as_string", "as_posix", "resolve", "bindparams", "execution_options"))
_QUERY = re.compile(r"[\s(]*(?:select|with|insert|update|delete|merge|create)\s", re.IGNORECASE)
_LAYOUT = re.compile(r"(?:\\[snrt]|[\s\[\]+*^$,]|\{\d,\})+|--.*|/\\\*.*")  # a pattern of spaces or comments
_SETTING = re.compile(r"(?:^|\.)(?:getenv|environ\.get|Variable\.get)\Z")


def known_function(call: Invocation, flow: Flow) -> Value | None:
    """The result of a well-known function such as `textwrap.dedent`; None for any other."""
    name, first = call.last_name, call.get(0)
    if _SETTING.search(call.name) and first:
        return setting(first, call.get(1, "default", "default_var"), call.span, flow)
    if first and (".widgets." in call.name or name == "getArgument"):
        return _widget(first, call, flow)
    if name in ("DAG", "dag"):
        flow.dag = call.named
        unknown_function(call, flow)
        return Opaque(name, arguments=call.named)
    if call.name == "re.sub" and first and (query := call.get(2, "string")) and is_query(query):
        unknown_function(call, flow)
        return Opaque(name) if _LAYOUT.fullmatch(str(key_of(first))) else strings.altered(query, call.span)
    if name in ("parse_args", "vars"):
        return _command_line(call, flow)
    if name == "dict":
        return DictValue().updated(first or DictValue()).updated(call.named) if _is_dict(first) else None
    if name in ("render_template", "render_string") and isinstance(first, StringValue):
        return _rendered(first, DictValue().updated(call.get(1, "context") or NONE), call, flow)
    if isinstance(first, ListValue | DictValue) and len(call.arguments) == 1 and name in _SAME_ITEMS:
        flow.sink(first, Fate.KEY if name == "sorted" else Fate.PART)  # an edit could change the order
        return (
            ListValue(tuple(items_of(first))) if isinstance(first, DictValue) and "copy" not in name else replace(first)
        )
    if name == "enumerate" and isinstance(first, ListValue):
        return ListValue(tuple(ListValue((Opaque("index"), each)) for each in first.items))
    if first and (call.name.endswith("path.join") or (name == "Path" and len(call.arguments) > 1)):
        return strings.joined(strings.made("/", call.span), ListValue(tuple(call.arguments)), call.span)
    if call.name.endswith("sql.Identifier"):
        quote, gap = strings.made('"', call.span), strings.made('"."', call.span)
        return strings.concatenated((quote, strings.joined(gap, ListValue(tuple(call.arguments)), call.span), quote))
    return _same_text(first, call, flow) if isinstance(first, StringValue) and not _LOGS.search(call.name) else None


def unknown_function(call: Invocation, flow: Flow) -> Value:
    is_log = _LOGS.search(call.name) is not None
    named = ((str(name), value) for name, value in call.named.entries.items())
    for name, value in (*(("", each) for each in call.arguments), *named):
        is_label = _LABELS.fullmatch(name) if name else _NAMES_OPTION.search(call.name)
        flow.sink(value, Fate.PROSE if is_log or is_label else Fate.PASSED, call, name)
    return Opaque(call.name)


def setting(name: Value, default: Value | None, span: Span, flow: Flow) -> Value:
    """An environment variable, or one of Airflow: production's value, else its default, else a hole."""
    key = str(key_of(name) or "setting")
    flow.sink(name, Fate.KEY)
    if (given := Values(flow.modules.production).given(key)) is not None:
        flow.sink(default or NONE, Fate.KEY)
        return strings.made(str(given), span)
    if isinstance(default, StringValue) and default.known:
        return strings.with_pieces(default, lambda piece: piece._replace(is_verbatim=False, is_default=True))
    flow.sink(default or NONE, Fate.PASSED)
    return Opaque(key)


def string_method(string: StringValue, call: Invocation, member: strings.Member, flow: Flow) -> Value | None:
    """The result of a string's method; None if it is not known. A path to a file of SQL stands for its text too."""
    name, first = call.last_name, call.get(0)
    given = DictValue().updated(first or DictValue()).updated(call.named)
    is_file = names_sql_file(string) and not any("{" in piece.text for piece in leaves(string.parts))
    if name == "render" or (is_file and name in ("format", "substitute", "safe_substitute")):
        return _rendered(string, given, call, flow)
    if name in _KEEPS_TEXT or (is_file and name in ("read", "read_text", "open", "split", "replace")):
        unknown_function(call, flow)
        return ListValue((string,)) if name == "split" else string
    result = _derived(string, call, given, member)
    if result:
        for each in (string, *call.arguments, *call.named.entries.values()):
            flow.sink(each, Fate.PART)
    return result


def container_method(container: ListValue | DictValue, call: Invocation, flow: Flow) -> tuple[Value, Value] | None:
    """The result of a list's or a dict's method, and the container afterwards; None if it is not known."""
    name, first = call.last_name, call.get(0) or DictValue()
    if name == "copy":
        return replace(container), container
    if isinstance(container, ListValue):
        if name in ("append", "add", "extend"):
            return NONE, extended(container, first if name == "extend" else ListValue((first,)))
        return None
    if name == "get":
        found, default = item_of(container, first, flow), call.get(1) or NONE
        if key_of(first) in container.entries:
            return found, container
        is_absent = key_of(first) is not None and not container.is_open
        return default if is_absent else any_of((found, default)), container
    if name == "update":
        return NONE, container.stored(DictValue().updated(first).updated(call.named))
    rows: dict[str, Callable[[Value, Value], Value]] = {
        "keys": lambda key, _: key,
        "values": lambda _, value: value,
        "items": lambda key, value: ListValue((key, value)),
    }
    if name not in rows:
        return None
    pairs = ((container.keys.get(key, Opaque("key")), value) for key, value in container.entries.items())
    return ListValue(tuple(rows[name](*pair) for pair in pairs), container.is_open), container


def extended(items: ListValue, more: Value) -> ListValue:
    if isinstance(more, ListValue):
        return ListValue(items.parts + more.parts, items.is_open or more.is_open)
    return ListValue((*items.parts, *items_of(more)), items.is_open)


def items_of(value: Value) -> list[Value]:
    """What a loop over it may meet."""
    if isinstance(value, DictValue):
        return [*value.keys.values(), *[Opaque("key")] * value.is_open]
    if isinstance(value, ListValue):
        return value.items
    options = getattr(value, "options", ())
    return [item for each in options for item in items_of(each)] or [Opaque(getattr(value, "name", "item"))]


def item_of(container: ListValue | DictValue, index: Value, flow: Flow) -> Value:
    """`container[index]`. With an index that is not known, it may be any item."""
    key = key_of(index)
    flow.sink(index, Fate.KEY)
    if isinstance(container, ListValue):
        items = container.items
        is_known = isinstance(key, int) and container.is_fixed and -len(items) <= key < len(items)
        return items[key] if isinstance(key, int) and is_known else any_of(items or [Opaque("item")])
    if key is not None:
        return container.entries.get(key, Opaque(str(key)))
    return any_of([*container.entries.values(), *[Opaque("item")] * (container.is_open or not container.entries)])


def is_query(value: Value) -> TypeGuard[StringValue]:
    return isinstance(value, StringValue) and _QUERY.match(text_in(leaves(value.parts))) is not None


def names_sql_file(string: StringValue) -> bool:
    last = [piece.text for piece in leaves(string.parts)][-1:]
    return bool(last and SQL_FILE.search(last[0]))


def _same_text(string: StringValue, call: Invocation, flow: Flow) -> StringValue | None:
    if call.last_name == "Param" and call.get(None, "enum", "const", "pattern", "oneOf"):
        flow.sink(string, Fate.KEY)  # Airflow compares it with those
    return string if call.last_name in _SAME_TEXT or (call.last_name == "open" and names_sql_file(string)) else None


def _command_line(call: Invocation, flow: Flow) -> Value | None:
    if call.last_name == "parse_args":
        unknown_function(call, flow)
        return Opaque(call.name, arguments=options_in(flow.modules.module(call.span.path)))
    parsed = call.get(0)
    return DictValue().updated(parsed.arguments) if isinstance(parsed, Opaque) and parsed.arguments else None


def _widget(name: Value, call: Invocation, flow: Flow) -> Value:
    if call.last_name in ("get", "getArgument"):
        return setting(name, flow.widgets.get(key_of(name)), call.span, flow)
    flow.widgets[key_of(name)] = call.get(1, "defaultValue")
    flow.sink(name, Fate.PROSE, call)
    flow.sink(ListValue((*call.arguments[1:], call.named)), Fate.LOCAL)
    return NONE


def _derived(string: StringValue, call: Invocation, given: DictValue, member: strings.Member) -> Value | None:
    name, first, second = call.last_name, call.get(0), call.get(1)
    argument = first.known if isinstance(first, StringValue) else None
    if name in ("format", "format_map"):
        return strings.formatted(string, call.arguments, call.named if name == "format" else given, member)
    if name in ("substitute", "safe_substitute"):
        return strings.substituted(string, given)
    if name == "join" and first and not isinstance(first, StringValue):
        items = first if isinstance(first, ListValue) else ListValue(tuple(items_of(first)))
        return strings.joined(string, items, call.span)
    if name == "replace" and argument and second:
        return strings.replaced(string, argument, second)
    if name in ("strip", "lstrip", "rstrip", "removeprefix", "removesuffix") and (argument or name.endswith("p")):
        return strings.stripped(string, lambda text: getattr(text, name)(argument))
    if name == "split" and argument == ";":  # its statements are still one script
        return ListValue((string,))
    if name == "split" and argument and not second and not any(isinstance(part, Fork) for part in string.parts):
        return strings.split(string, argument)
    return strings.with_pieces(string, partial(_in_case, name)) if name in ("lower", "upper") else None


def _in_case(method: str, piece: TextPiece) -> TextPiece:
    text = piece.text if piece.hole else getattr(piece.text, method)()
    return piece._replace(text=text, is_verbatim=piece.is_verbatim and len(text) == len(piece.text))


def _rendered(template: StringValue, values: DictValue, call: Invocation, flow: Flow) -> Value:
    """Jinja's tags are filled in later, by the code that does so for a script."""
    rendering = Invocation("render", call.span, (template,), DictValue({"context": values}))
    unknown_function(rendering, flow)
    return Opaque(call.name)


def _is_dict(value: Value | None) -> bool:
    return value is None or isinstance(value, DictValue | Opaque)
