"""The SQL that a literal is part of, or that takes it as a template's value. It is edited only if that is all of it."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from cascade_action.repair.placeholders.source_maps import ScriptSourceMaps
from cascade_action.repair.python import airflow
from cascade_action.repair.python.code.flow import Fate, Flow, Invocation, Sink
from cascade_action.repair.python.code.library import SQL_FILE
from cascade_action.repair.python.code.pieces import LiteralId, expanded, leaves, text_in
from cascade_action.repair.python.code.program import StringUse
from cascade_action.repair.python.code.values import DictValue, Opaque, Value, options_of, strings_in
from cascade_action.repair.python.queries import Queries, head_of
from cascade_action.repair.python.sql_files import SqlFileCallers
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.source_map import Span
from cascade_action.sql.text import text_of

_TAG = re.compile(r"\{[^{}]*\}|\$\w+")
_JINJA = re.compile(r"\{[{%].*?[%}]\}")
_ASSIGNED = re.compile(r"%[-+\s]*(?:set|for)\s+(\w+)")
_PLAIN_TAG = re.compile(  # whose value the proof sees
    r"""\$\w+|\{[-+%\s]*(?:set\s+\w+\s*=|for\s+\w+\s+in\s)?\s*[\w:]+(?:\.get\(["']\w+["'](?:,[^()]*)?\)|[\w.\[\]"'])*"""
    r"(?:\s*\|\s*(?:lower|upper|trim|safe|string))*[-+%\s]*\}"
)
_MAY_TAKE_ANY = r"""\bparams\b(?!\.\w+\b(?!\()|\.get\(["']|\[["'])|%[-+\s]*(?:include|import|extends|from)\b"""
_OTHER_TEMPLATE = re.compile(r"\.(?:sh|bash|json|ya?ml|html|j2)\Z")
_ASKS_CONTEXT = re.compile(r"""["']params["']\s*[\])]|\w\.params\b""")
_TAKES_PARAMS = re.compile(r"\bparams(?:\[|\.get\()")  # as an argument of a task's function
_MAKES_TASKS = re.compile(r"(?:Operator|Sensor)\w*[.(]|@task\b")


def key_for(head: LiteralId) -> str:
    return f"{head.path}#{head.number}"


def fills_template(use: StringUse) -> bool:
    return use.sink.fate is Fate.PASSED and use.sink.call is not None and use.sink.name in airflow.TEMPLATE_VALUES


class LiteralUsers:
    def __init__(self, queries: Queries, scripts: SqlFileCallers, is_claimed: Callable[[str], bool]) -> None:
        self._queries, self._program = queries, queries.program
        self._scripts, self._is_claimed = scripts, is_claimed

    def share(self, maps: ScriptSourceMaps, literals: Iterable[LiteralId] = ()) -> None:
        """Lets edits reach these literals, and those that the maps' callers give."""
        modules = ((self._program.module(span.path), span) for span in maps.given_spans)
        given = (module.literals[node] for module, span in modules if (node := module.literal_at(span.start)))
        for literal in {*literals, *given}:
            maps.texts.setdefault(literal.path, self._program.text(literal.path))
            maps.shared[self.extent(literal)] = partial(self.keys, literal)

    def extent(self, literal: LiteralId) -> Span:
        module = self._program.module(literal.path)
        return Span(*module.span(module.strings[literal.number])[:3])

    def keys(self, literal: LiteralId) -> list[str]:
        """The keys of the models that depend on a literal. Raises `CannotTell` if anything else may."""
        role = self._queries.role(literal)
        if role.doubt:
            raise CannotTell(role.doubt)
        for use in (use for use in role.having(Fate.PROSE) if use.sink.name.endswith("_id")):
            raise CannotTell(f"a {use.sink.name} is made from that string too")
        is_other = not all(map(fills_template, role.having(Fate.PASSED, Fate.EXPOSED, Fate.KEY)))
        if is_other or not all(self._is_claimed(each.path) for each in (literal, *role.queries)):
            raise CannotTell("other code than SQL uses that string too")
        sinks = dict.fromkeys(use.sink for use in role.others if fills_template(use))
        return sorted({*map(key_for, role.queries), *(key for each in sinks for key in self._templates(each, literal))})

    def _templates(self, given: Sink, literal: LiteralId) -> Iterator[str]:
        assert given.call
        names = "|".join(map(re.escape, _names_of(given.value, literal))) or r"\w+"
        mention = re.compile(rf"\b(?:{names})\b|{_MAY_TAKE_ANY}")
        is_dag = given.call.last_name.lower() == "dag"
        if not (is_dag or airflow.is_task(given.call) or given.call.name == "render"):
            raise CannotTell("other code than SQL uses that string too")
        for flow in self._flows_with(given) if is_dag else [self._program.flow(given.path)]:
            self._check_python(flow, {given.call.span.path, flow.path} if is_dag else None)
            for sink in _of_dag(flow, given.call) if is_dag else (s for s in flow.sinks if _is_at(s, given.call)):
                if sink.call and any(isinstance(e, Opaque) for e in options_of(airflow.template_of(sink.call))):
                    raise CannotTell("a task whose template is not known gets that value too")
                if sink.fate in (Fate.PASSED, Fate.EXPOSED) and sink.name not in airflow.TEMPLATE_VALUES:
                    yield from self._in_argument(sink, mention)

    def _in_argument(self, sink: Sink, mention: re.Pattern[str]) -> Iterator[str]:
        is_rendered = sink.call is not None and (airflow.is_task(sink.call) or sink.call.name == "render")
        for pieces in (each for string in strings_in(sink.value) for each in expanded(string.parts)):
            text, head = text_in(pieces), head_of(pieces)
            if sink.call and is_rendered and SQL_FILE.search(text):
                for path in self._scripts.run_by(sink.call):
                    if _takes_plainly(text_of(self._program.sources.files[path]), mention, path):
                        yield path
            elif head and is_rendered and self._is_claimed(head.path):
                if _takes_plainly(text, mention, head.path):
                    yield key_for(head)
            elif any(map(mention.search, _TAG.findall(text))) or (is_rendered and _OTHER_TEMPLATE.search(text)):
                raise CannotTell(f"{sink.name or 'text'} in {sink.path}, which is not SQL, may use that value too")

    def _check_python(self, flow: Flow, of_dag: set[str] | None) -> None:
        """`of_dag` are the modules whose tasks were all seen, if the value is a DAG's."""
        for path in sorted(flow.paths):
            code = self._program.module(path).code
            if _ASKS_CONTEXT.search(code) or (of_dag and _TAKES_PARAMS.search(_JINJA.sub("", code))):
                raise CannotTell(f"the Python in {path} may read that value too")
            if of_dag and path not in of_dag and _MAKES_TASKS.search(code):
                raise CannotTell(f"tasks that {path} makes may get that value too")

    def _flows_with(self, dag: Sink) -> list[Flow]:
        """Its own, and those of the modules that import the DAG."""
        assert dag.call
        flow = self._program.flow(dag.path)
        names = (name for name, value in flow.globals_of(dag.path).names.items() if getattr(value, "arguments", None))
        paths = {path for name in names for path in self._program.sources.importers(dag.path, name)}
        return [flow, *(each for each in map(self._program.flow, sorted(paths)) if dag.path in each.paths)]


def _is_at(sink: Sink, call: Invocation) -> bool:
    return sink.call is not None and sink.call.span == call.span and sink.call.named is call.named


def _of_dag(flow: Flow, dag: Invocation) -> Iterator[Sink]:
    """All but those of another DAG's tasks."""
    others = [each.call.named for each in flow.sinks if each.call and each.call.span != dag.span]
    known = set(map(id, others))
    return (each for each in flow.sinks if id(airflow.dag_of(each.call)) not in known)


def _names_of(value: Value, literal: LiteralId) -> Iterator[str]:
    """The outermost keys under which a template may find it."""
    for name, entry in (
        item for each in options_of(value) if isinstance(each, DictValue) for item in each.entries.items()
    ):
        if name == "params":  # of `default_args`
            yield from _names_of(entry, literal)
        elif any(piece.literal == literal for string in strings_in(entry) for piece in leaves(string.parts)):
            yield name if isinstance(name, str) else ""


def _takes_plainly(template: str, mention: re.Pattern[str], path: str) -> bool:
    """Whether it takes the value at all. Raises `CannotTell` if a condition, a call or another template does."""
    tags = []
    for tag in (tag for tag in _TAG.findall(template) if not tag.startswith("{#")):
        if mention.search(tag):
            if re.search(_MAY_TAKE_ANY, tag) or not _PLAIN_TAG.fullmatch(tag):
                raise CannotTell(f"`{tag.strip('{%-+ }')[:80]}` in {path} may depend on that value too")
            tags.append(tag)
            mention = re.compile("|".join((mention.pattern, *(rf"\b{name}\b" for name in _ASSIGNED.findall(tag)))))
    return bool(tags)
