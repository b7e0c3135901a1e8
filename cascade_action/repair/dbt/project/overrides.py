"""Where a project's own `source` or `ref` macro sends the SQL that calls it.

Models are rendered with dbt's own two functions, so the macro is run here, once for each table that it may tell apart.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

from cascade_action.repair.dbt.project.macros import Macro
from cascade_action.repair.dbt.template.adapter import DbtRelation
from cascade_action.repair.dbt.template.segments import STRING, code_tags
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.editing.splices import SQL_COMMENT
from cascade_action.sql.names import UNKNOWN, UNKNOWN_VALUE, Name, Table, is_known
from cascade_action.util.lazy import cached_property

# From a template and further vars to its outputs, production's first, and whether that is a guess.
Outputs = Callable[[str, Mapping[str, Any]], tuple[Sequence[str], bool]]

_GIVEN = "cascade__given"  # the var in which the stand-ins are passed
_ANY_NAME = Name(*(f"{UNKNOWN}given_{part}" for part in Name._fields))
_BUILTINS = ("builtins", "dbt_unit_testing", "upstream_prod")  # in production, these packages' functions are dbt's
_BUILTIN_CALL = re.compile(rf"\b(?:{'|'.join(_BUILTINS)})\.\w+\([^()]*\)")
_CALLER = re.compile(r"(?<![\w.])(?:this|model|config)[.\[]")
_OTHER_CALL = re.compile(r"(?<![\w.])(?!return|macro_(?:ref|source))\w+\(")
_PART_OF_NAME = re.compile(r"(?<!target)\.(?:database|schema|identifier|name|table)\b|\b(?:graph|varargs)\b")
_PART = r"""(?:[\w$]+|"[^"]+"|`[^`]+`|\[[^]]+\])"""
_ALL_OF_TABLE = re.compile(rf"(?:\(\s*select\s+\*\s+from\s+)?({_PART}(?:\.{_PART})*)(?:\s+limit\s+\d+)?\s*\)?")


class _BuiltinRelation(DbtRelation):
    def replace_path(self, **parts: str) -> DbtRelation:
        return self.incorporate(parts)


class Override:
    """One such macro, as the models of one package call it."""

    def __init__(self, macro: Macro, dialect: Dialect, outputs: Outputs) -> None:
        self._macro = macro
        self._dialect = dialect
        self._outputs = outputs

    def of_source(self, table: Table, source: str, name: str) -> Table:
        """The table that `source(source, name)` reads, given the declared one."""
        names, is_guess = self._read_for(table.name, [source, name], {})
        if not names:
            return _anywhere(table)
        read = {own: self._read_for(own, [source, name], {})[0] for own in (*table.other_names, *table.possible_names)}
        return replace(
            table,
            name=names[0],
            other_names=tuple(each for own in table.other_names for each in read[own][:1]),
            possible_names=(*names[1:], *(each for own in table.possible_names for each in read[own])),
            is_guess=table.is_guess or (is_guess and any(_differs(each, names[0]) for each in names)),
            is_redirected=_differs(names[0], table.name),
            declared=table,
        )

    def of_model(self, table: Table, node: Mapping[str, Any]) -> Table:
        """It is still built where it was, so if its readers are sent elsewhere, neither place is certain."""
        names, is_guess = self._read_for(table.name, [node["name"]], node)
        if not names:
            return _anywhere(table)
        others = [each for each in (names if is_guess else names[:1]) if _differs(each, table.name)]
        return _redirected(table, others) if others else table

    @cached_property
    def keeps_last_part(self) -> bool:
        tables = {_parts_in(output)[-1] for output in self._for_any_table[0]}
        return not self._looks_at_names and tables <= {_ANY_NAME.table, ""}

    def _read_for(self, name: Name, arguments: list[str], node: Mapping[str, Any]) -> tuple[list[Name], bool]:
        """No names if the macro cannot be followed."""
        if self._depends_on_caller:
            return [], False
        is_special = self._looks_at_names and self._may_tell_apart([*name, *arguments, *node.values()])
        outputs, is_guess = self._run(name, arguments, node) if is_special else self._for_any_table
        names = [_name_in(output, name) for output in outputs]
        return list(dict.fromkeys(filter(None, names))) if names[0] else [], is_guess

    @cached_property
    def _code(self) -> str:
        """Its tags, without the calls of dbt's function."""
        text = self._macro.definition.source
        return _BUILTIN_CALL.sub("", "".join(text[tag.start : tag.end] for tag in code_tags(text)))

    @cached_property
    def _depends_on_caller(self) -> bool:
        return _CALLER.search(STRING.sub("", self._code)) is not None

    @cached_property
    def _looks_at_names(self) -> bool:
        signature, _, body = self._code.partition("%}")
        parameters = set(re.findall(r"[(,]\s*(\w+)\s*(?=[,)])", signature))
        return bool(_PART_OF_NAME.search(body) or parameters.intersection(re.findall(r"\w+", body)))

    def _may_tell_apart(self, facts: Sequence[object]) -> bool:
        """Not if it leaves any table where it is, takes no var or macro's result, and has no string that fits these."""
        outputs, is_guess = self._for_any_table
        if is_guess or _name_in(outputs[0], _ANY_NAME) != _ANY_NAME or _OTHER_CALL.search(self._code):
            return True
        strings, texts = [each[1:-1].lower() for each in STRING.findall(self._code)], [str(x).lower() for x in facts]
        return any(len(string) > 1 and string in text for string in strings for text in texts)

    @cached_property
    def _for_any_table(self) -> tuple[Sequence[str], bool]:
        node = {"resource_type": "model", "package_name": self._macro.file.package.name, "name": UNKNOWN_VALUE}
        return self._run(_ANY_NAME, [UNKNOWN_VALUE] * (2 if self._macro.name == "source" else 1), node)

    def _run(self, name: Name, arguments: list[str], node: Mapping[str, Any]) -> tuple[Sequence[str], bool]:
        def builtin(*given: object, **_: object) -> DbtRelation:
            """What dbt gives for another table's names is not known here."""
            is_same = list(given[-len(arguments) :]) == arguments
            return _BuiltinRelation(*(name if is_same else ("", "", f"{UNKNOWN}another")), self._dialect)

        builtins = SimpleNamespace(ref=builtin, source=builtin)
        key = ".".join(str(node.get(each)) for each in ("resource_type", "package_name", "name"))
        place = dict(zip(("database", "schema", "alias"), name, strict=True))
        given = {
            **dict.fromkeys(_BUILTINS, builtins),
            "graph": {"nodes": {key: {**node, **place, "config": {}}} if node else {}},
            "project_name": self._macro.file.package.name,
            "arguments": arguments,
        }
        opening = f"{{% set {', '.join(given)} = var('{_GIVEN}') %}}"
        text = f"{opening}{self._macro.definition.source}{{{{ macro_{self._macro.name}(*arguments) }}}}"
        return self._outputs(text, {_GIVEN: list(given.values())})


def _name_in(output: str, given: Name) -> Name | None:
    """A part that is left out is taken to stay."""
    database, schema, table = (
        part.replace(_ANY_NAME.database, given.database)
        .replace(_ANY_NAME.schema, given.schema)
        .replace(_ANY_NAME.table, given.table)
        for part in _parts_in(output)
    )
    is_named = is_known(table) or table == given.table != UNKNOWN_VALUE
    return Name(database or given.database, schema or given.schema, table) if is_named else None


@lru_cache
def _parts_in(output: str) -> list[str]:
    """Of a name, or of a subquery that is the whole of one table. All three are empty for anything else."""
    found = _ALL_OF_TABLE.fullmatch(re.sub(SQL_COMMENT, " ", output, flags=re.DOTALL).strip())
    return ["", "", "", *(part.strip('"`[]') for part in re.findall(_PART, found[1] if found else ""))][-3:]


def _differs(one: Name, other: Name) -> bool:
    """A database that the checkout does not show may well be the one that the macro names."""
    return one[1:] != other[1:] or not one.agrees_with(other)


def _anywhere(table: Table) -> Table:
    return _redirected(table, [Name(UNKNOWN_VALUE, UNKNOWN_VALUE, table.name.table)])


def _redirected(table: Table, names: Sequence[Name]) -> Table:
    return replace(table, possible_names=(*table.possible_names, *names), is_guess=True, is_redirected=True)
