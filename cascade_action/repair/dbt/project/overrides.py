"""Where a project's own `source` or `ref` macro sends the SQL that calls it.

Models are rendered with dbt's own two functions, so the macro is run here, once for each table that it may tell apart.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from cascade_action.repair.dbt.project.macros import Macro
from cascade_action.repair.dbt.template.segments import STRING, code_tags
from cascade_action.sql.editing.splices import SQL_COMMENT
from cascade_action.sql.names import UNKNOWN, UNKNOWN_VALUE, Name, Table
from cascade_action.util.lazy import cached_property

GIVEN_TABLE = "cascade__given_table"  # the var with the call for which the macro is run, and dbt's own answer to it
_GIVEN = "cascade__given"  # the var in which the stand-ins are passed
_ANY_NAME = Name(*(f"{UNKNOWN}given_{part}" for part in Name._fields))
_PACKAGES = ("dbt_unit_testing", "upstream_prod")  # in production, their functions are dbt's
_PLAIN_ARGUMENTS = r"(?:[\s,*=]|[a-z_]\w*+)*"
_BUILTIN_CALL = re.compile(rf"\b(?:builtins|{'|'.join(_PACKAGES)})\.\w+\({_PLAIN_ARGUMENTS}\)")
_CALLER = re.compile(r"(?<![\w.])(?:this|model|config)[.\[]")
_OTHER_CALL = re.compile(r"(?<![\w.])(?!return|macro_(?:ref|source))\w+\(")
_PART_OF_NAME = re.compile(r"(?<!target)\.(?:database|schema|identifier|name|table)\b|\b(?:graph|varargs)\b")
_PART = r"""(?:[\w$]+|"[^"]+"|`[^`]+`|\[[^]]+\])"""
_ALL_OF_TABLE = re.compile(rf"(?:\(\s*select\s+\*\s+from\s+)?({_PART}(?:\.{_PART})*)(?:\s+limit\s+\d+)?\s*\)?")
_READ_TABLE = re.compile(rf"(?:^|\b(?:from|join)\s+)({_PART}(?:\.{_PART})*+)(?![\w(])")


class TableCall(NamedTuple):
    """`source('shop', 'orders')` is `("source", "shop", "orders")`. The owner of a `ref` is a package, or empty."""

    function: str
    owner: str
    name: str
    version: str = ""


class MacroOutputs(Protocol):
    def __call__(self, text: str, more: Mapping[str, Any], *, with_forced: bool) -> tuple[Sequence[str], bool]:
        """From a template and further vars to its outputs, production's first, and whether that is a guess."""


class Override:
    """One such macro, as the models of one package call it. `helpers` are the macros that it may call."""

    def __init__(self, macro: Macro, helpers: Sequence[Macro], outputs: MacroOutputs) -> None:
        self._macro = macro
        self._outputs = outputs
        self.text = "\n".join(each.definition.source for each in (macro, *helpers))

    def of_source(self, table: Table, source: str, name: str) -> Table:
        """The table that `source(source, name)` reads, given the declared one."""
        call = TableCall("source", source, name)
        names, is_guess = self._read_for(table.name, call, {})
        if not names:
            return self._anywhere(table, call, {})
        read = {own: self._read_for(own, call, {})[0] for own in (*table.other_names, *table.possible_names)}
        return replace(
            table,
            name=names[0],
            other_names=tuple(each for own in table.other_names for each in read[own][:1]),
            possible_names=(*names[1:], *(each for own in table.possible_names for each in read[own])),
            is_guess=table.is_guess or (is_guess and any(_differs(each, names[0]) for each in names)),
            is_redirected=_differs(names[0], table.name),
            declared=table,
        )

    def of_model(self, table: Table, call: TableCall, node: Mapping[str, Any]) -> Table:
        """The table that `ref` gives for a model.

        That is still built where it was, so if its readers are sent elsewhere, neither place is certain.
        """
        names, is_guess = self._read_for(table.name, call, node)
        if not names:
            return self._anywhere(table, call, node)
        others = [each for each in (names if is_guess else names[:1]) if _differs(each, table.name)]
        renamed = [each for each in names if each.table != table.name.table]  # under other settings
        table = replace(table, possible_names=(*table.possible_names, *renamed))
        return _redirected(table, others) if others else table

    @cached_property
    def keeps_last_part(self) -> bool:
        if self._looks_at_names:
            return False
        outputs, _ = self._run(_ANY_NAME, *self._any_call, with_forced=True)
        return {parts[-1] for output in outputs for parts in _tables_in(output)} <= {_ANY_NAME.table}

    def _anywhere(self, table: Table, call: TableCall, node: Mapping[str, Any]) -> Table:
        """If the macro cannot be followed: any table of the same name, and those that a branch of the macro names."""
        outputs, _ = self._run(table.name, call, node, with_forced=True)
        named = (Name(*parts) for output in outputs for parts in _tables_in(output))
        others = (each for each in named if each.table != table.name.table and _has_text(each.table))
        return _redirected(table, [Name(UNKNOWN_VALUE, UNKNOWN_VALUE, table.name.table), *dict.fromkeys(others)])

    def _read_for(self, name: Name, call: TableCall, node: Mapping[str, Any]) -> tuple[list[Name], bool]:
        """No names if the macro cannot be followed."""
        if self._depends_on_caller:
            return [], False
        facts = [*name, call.owner, call.name, *node.values()]
        is_special = call.version or (self._looks_at_names and self._may_tell_apart(facts))
        outputs, is_guess = self._run(name, call, node) if is_special else self._for_any_table
        names = [_name_in(output, name) for output in outputs]
        return list(dict.fromkeys(filter(None, names))) if names[0] else [], is_guess

    @cached_property
    def _code(self) -> str:
        """Its tags, without the calls that only hand variables on to dbt's function."""
        return _BUILTIN_CALL.sub("", _tags_of(self._macro.definition.source))

    @cached_property
    def _depends_on_caller(self) -> bool:
        return _CALLER.search(STRING.sub("", _tags_of(self.text))) is not None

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
        return self._run(_ANY_NAME, *self._any_call)

    @property
    def _any_call(self) -> tuple[TableCall, Mapping[str, Any]]:
        node = {"resource_type": "model", "package_name": self._macro.file.package.name, "name": UNKNOWN_VALUE}
        return TableCall(self._macro.name, UNKNOWN_VALUE if self._macro.name == "source" else "", UNKNOWN_VALUE), node

    def _run(
        self, name: Name, call: TableCall, node: Mapping[str, Any], *, with_forced: bool = False
    ) -> tuple[Sequence[str], bool]:
        key = ".".join(str(node.get(each)) for each in ("resource_type", "package_name", "name"))
        place = dict(zip(("database", "schema", "alias"), name, strict=True))
        keywords = [each for each in ("v", "version") if each in self._macro.words] or ["v"]
        given = {
            "graph": {"nodes": {key: {**node, **place, "config": {}}} if node else {}},
            "project_name": self._macro.file.package.name,
            "arguments": [each for each in (call.owner, call.name) if each],
            "options": dict.fromkeys(keywords, call.version) if call.version else {},
        }
        opening = "".join(f"{{% set {package} = builtins %}}" for package in _PACKAGES)
        opening += f"{{% set {', '.join(given)} = var('{_GIVEN}') %}}"
        text = f"{opening}{self._macro.definition.source}{{{{ macro_{self._macro.name}(*arguments, **options) }}}}"
        return self._outputs(text, {_GIVEN: list(given.values()), GIVEN_TABLE: (call, name)}, with_forced=with_forced)


def _tags_of(template: str) -> str:
    return "".join(template[tag.start : tag.end] for tag in code_tags(template))


def _name_in(output: str, given: Name) -> Name | None:
    """A part that is left out is taken to stay."""
    database, schema, table = (
        part.replace(_ANY_NAME.database, given.database)
        .replace(_ANY_NAME.schema, given.schema)
        .replace(_ANY_NAME.table, given.table)
        for part in _parts_in(output)
    )
    is_named = _has_text(table) or table == given.table != UNKNOWN_VALUE
    return Name(database or given.database, schema or given.schema, table) if is_named else None


def _has_text(part: str) -> bool:
    """So have `orders` and `orders_*`, but not a mere hole."""
    pattern = Name("", "", part).pattern
    return bool(pattern.strip("*_")) and UNKNOWN not in pattern


@lru_cache
def _parts_in(output: str) -> list[str]:
    """Of a name, or of a subquery that is the whole of one table. All three are empty for anything else."""
    found = _ALL_OF_TABLE.fullmatch(_without_comments(output))
    return _split(found[1] if found else "")


def _tables_in(output: str) -> list[list[str]]:
    """The parts of each name that stands where a table's does."""
    return [_split(name) for name in _READ_TABLE.findall(_without_comments(output))]


def _without_comments(sql: str) -> str:
    return re.sub(SQL_COMMENT, " ", sql, flags=re.DOTALL).strip()


def _split(dotted: str) -> list[str]:
    return ["", "", "", *(part.strip('"`[]') for part in re.findall(_PART, dotted))][-3:]


def _differs(one: Name, other: Name) -> bool:
    """A database that the checkout does not show may well be the one that the macro names."""
    return one[1:] != other[1:] or not one.agrees_with(other)


def _redirected(table: Table, names: Sequence[Name]) -> Table:
    return replace(
        table, possible_names=tuple(dict.fromkeys((*table.possible_names, *names))), is_guess=True, is_redirected=True
    )
