"""What a notebook has chosen and set by the time that one of its queries runs."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from cascade_action.repair.placeholders.context import code_only
from cascade_action.repair.placeholders.variables import TABLE_BY_VARIABLE
from cascade_action.repair.python.code.flow import Fate, Invocation, Sink
from cascade_action.repair.python.code.pieces import Pieces, expanded
from cascade_action.repair.python.code.program import Program
from cascade_action.repair.python.code.values import StringValue, key_of
from cascade_action.repair.python.session import ModuleSession
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.names import Name, Table
from cascade_action.sql.text import words_of
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

_CHOICE = re.compile(r"(?:use\s+(?:(database|catalog|schema)\s+)?|set\s+search_path\s*(?:to|=)\s*)(?=\S)", re.I)
_VARIABLE = re.compile(
    r"(?:create\s+widget\s+\w+|set|declare)\s+(?:or\s+replace\s+)?(?:var(?:iable)?\s+)?(?:\w+:)?([\w.]+)", re.I
)
_MAY_SET = re.compile(r"\b(?:use|set|declare|widget)\s", re.IGNORECASE)
_TAKES_LAST_RESULT = re.compile(
    r"\b_sqldf\b|(?<![\w.])(?:_\d+\b|_{1,3}(?:[.\[):]|\s*$))|\.to_(?:pandas|df)\(\)|\bOut\[|\{\{", re.MULTILINE
)
_SQLITE = re.compile(r"%sql\s+sqlite:")
_CHOOSERS = {"setCurrentDatabase": "use schema ", "setCurrentCatalog": "use catalog "}


class _Setting(NamedTuple):
    subject: str  # a variable's name, or how a choice begins: `use catalog `
    statement: str
    position: int  # among the sinks
    is_certain: bool  # it runs whatever any condition says


class NotebookSettings:
    """The statements of a notebook, and of those that it runs, which bear on later ones."""

    def __init__(self, program: Program, paths: Sequence[str], dialect: Dialect) -> None:
        """The notebook itself is the first of `paths`. Raises `CannotTell`."""
        self._program, self._dialect = program, dialect
        modules, sinks = [program.module(path) for path in paths], program.flow(paths[0]).sinks
        self.code = "\n".join(each.code for each in modules)
        statements = ((each, node) for each in modules for node in each.tree.body)
        self._plain = {each.span(node.value) for each, node in statements if isinstance(node, ast.Expr | ast.Assign)}
        self._positions = {sink.call: index for index, sink in reversed(list(enumerate(sinks)))}
        self._settings = grouped((one.subject, one) for each in enumerate(sinks) for one in self._in_sink(*each))

    @cached_property
    def text_session(self) -> ModuleSession:
        """What holds for all its queries."""
        return _OrderedSession(self.code)

    @cached_property
    def takes_results(self) -> bool:
        """Whether some code may take the rows that a cell of SQL shows."""
        return bool(_TAKES_LAST_RESULT.search(self.code))

    @cached_property
    def table_variables(self) -> frozenset[str]:
        """The variables whose every use is as in `identifier($name)`."""
        code = self.code.lower()
        others = re.findall(r"[$:@]\{?(\w+)", TABLE_BY_VARIABLE.sub("", code))
        return frozenset(TABLE_BY_VARIABLE.findall(code)).difference(others)

    @cached_property
    def connects_to_sqlite(self) -> bool:
        return bool(_SQLITE.search(self.code))

    def opening(self, calls: Collection[Invocation | None], sql: str) -> str:
        """The statements in force when these calls run the SQL, such as `use schema raw;`.

        What is in doubt gets a placeholder.
        """
        positions = {self._positions.get(call) for call in calls}
        found = {subject: self._in_force(settings, positions) for subject, settings in self._settings.items()}
        choices = [_one_choice(*each) for each in sorted(found.items()) if each[0].endswith(" ") and each[1]]
        wanted, variables = set(words_of(" ".join((sql, *choices)))), list[str]()
        for subject, statements in reversed(found.items()):
            if not subject.endswith(" ") and len(statements) == 1 and words_of(subject) <= wanted:
                variables[:0] = statements
                wanted |= words_of(variables[0])
        return "".join(f"{each};\n" for each in (*variables, *choices))

    @staticmethod
    def _in_force(settings: list[_Setting], positions: set[int | None]) -> set[str]:
        found = set[str]()
        for position in positions:
            earlier = [each for each in settings if position is None or each.position < position]
            last = max((i for i, each in enumerate(earlier) if each.is_certain and position is not None), default=0)
            found.update(each.statement for each in earlier[last:])
        return found

    def _in_sink(self, position: int, sink: Sink) -> Iterator[_Setting]:
        call = sink.call
        if not (call and sink.fate in (Fate.PASSED, Fate.PROSE) and isinstance(sink.value, StringValue)):
            return
        if sink.value is not call.get(0) or (sink.fate is Fate.PROSE and ".widgets." not in call.name):
            return
        options = expanded(sink.value.parts)
        is_certain = call.span in self._plain and len(options) == 1
        for statement in (one for each in options for one in self._statements(_as_sql(call, each))):
            if choice := _CHOICE.match(statement):
                subject = f"use {choice[1].lower()} " if choice[1] else " ".join(choice[0].lower().split()) + " "
                yield _Setting(self._same_choice(subject), statement, position, is_certain)
            elif variable := _VARIABLE.match(statement):
                yield _Setting(variable[1].lower(), statement, position, is_certain)

    def _same_choice(self, subject: str) -> str:
        """One spelling for all statements that choose a schema, and one for those that choose a database."""
        is_database = {
            "use catalog ": True,
            "use database ": not self._dialect.databases_are_schemas,
            "use ": self._dialect.use_chooses_database,
        }
        return "use catalog " if is_database.get(subject) else "use schema "

    def _statements(self, sql: str) -> Iterator[str]:
        code = code_only(sql, self._dialect) if _MAY_SET.search(sql) else ""
        return (sql[slice(*each.span())] for each in re.finditer(r"[^;\s](?:[^;]*[^;\s])?", code))


class NotebookSession(ModuleSession):
    """The session as one query finds it."""

    def __init__(self, settings: NotebookSettings, calls: Collection[Invocation | None], sql: str) -> None:
        super().__init__(settings.code)
        self._settings = settings
        self._shared, self._opening = settings.text_session, settings.opening(calls, sql)

    @cached_property
    def tables(self) -> dict[Name, Table]:
        return self._shared.tables

    @cached_property
    def opening(self) -> str:
        return self._opening

    def later_tables(self, sql: str) -> frozenset[str]:
        return self._settings.table_variables if _MAY_SET.search(sql) else frozenset()

    def doubt(self, bare: Collection[str]) -> str:
        return self._shared.doubt(bare) if bare else ""


class _OrderedSession(ModuleSession):
    """Several choices of a schema leave no doubt, since cells have an order."""

    @property
    def _is_unsettled(self) -> bool:
        return False


def _one_choice(subject: str, statements: set[str]) -> str:
    return min(statements) if len(statements) == 1 else f"{subject}${{chosen_{subject.split()[1]}}}"


def _as_sql(call: Invocation, pieces: Pieces) -> str:
    """With a placeholder for each hole and default. A call of Python that sets something is restated."""
    text = "".join(
        f"${{{re.sub(r'[^A-Za-z0-9_]', '_', each.hole)}}}" if each.hole
        else f"${{default:-{each.text}}}" if each.is_default
        else each.text
        for each in pieces
    )  # fmt: skip
    given = call.get(1, "defaultValue", "value")
    value = key_of(given) if given else None
    if not (isinstance(value, str) and re.fullmatch(r"[\w.`-]+", value)):
        value = f"${{{text}}}"
    if ".widgets." in call.name:
        return f"create widget text {text} default '{value}'" if value != f"${{{text}}}" else ""
    return f"set {text} = {value}" if call.name.endswith("conf.set") else _CHOOSERS.get(call.last_name, "") + text
