"""The variables of SQL clients and of Python's string formatting, and the statements with which a script sets them."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from cascade_action.repair.placeholders.context import BEFORE_NAME, SqlContext, ends_operand
from cascade_action.repair.placeholders.rendering import Replacement, Values, within_limit

# Those that a client replaces anywhere, also within a string.
_TEXTUAL = (
    r"\$\{(?:\w+:(?=\w))?(?P<braced>[\w.-]+)(?::?-(?<=:-)(?P<default>[^{}\n]*))?\}"  # Hive, Spark, Flyway, a shell
    r"|\$\((?P<sqlcmd>\w+)\)"
    r"|<%\s*(?P<snowflake>[\w.]+)\s*%>"
    r"|&\{(?P<snowsql>\w+)\}"
)
_PLACEHOLDER = (
    rf"{_TEXTUAL}"
    r"|&&?(?P<ampersand>[a-z_]\w*)(?:\.(?=\.))?"  # SnowSQL; SQL*Plus ends a name with a dot of its own
    r"|\{(?P<python>[a-z_][\w.]*|\d*)(?:![rs]|:Identifier)?\}"
    r"|%(?:\((?P<percent>\w+)\))?[sd]\b"
    r"""|(?<![\w:)\]\['"`]):(?P<quote>['"]?)(?P<colon>[a-z_]\w*)(?P=quote)"""  # psql, and bound parameters
    r"|(?<![\w$])\$(?P<dollar>[a-z_]\w*+)(?!\$)"
)
_NAME_IN_STRING = r"\b(?:identifier|(?<=from\s)table|(?<=join\s)table)\s*\((?P<parts>(?:[^()]|\([^()]*\)){1,500})\)"
_STATEMENT_VALUE = r"""(?:'[^']*'|"[^"]*"|[^;'"]){0,2000}+(?=;|\Z)"""
_ASSIGNMENT = (
    r"^[ \t]*(?:\\set|:setvar|!?define)[ \t]+(?P<line_name>\w+)[ \t]*=?(?P<line_value>[^\r\n]*)"
    r"""|\bcreate\s+widget\s+\w+\s+(?P<widget>\w+)\s+default\s+(?P<widget_value>'[^']*'|"[^"]*")[^;\n]*"""
    r"|\b(?:set|let|declare)\s+(?:or\s+replace\s+)?(?:var(?:iable)?\s+)?(?:hive\w+:|var:)?(?P<name>[\w.]+)"
    rf"(?:\s+(?!default\b)\w+(?:\(\d+\))?)?\s*(?::?=|\bdefault\b)(?P<value>{_STATEMENT_VALUE})"
)
_DIRECTIVE = r"^[ \t]*(?P<directive>\\(?:if|elif|else|endif)\b|!set\b|:on\s+error\b|\\unset\b)[^\r\n]*"
TABLE_BY_VARIABLE = re.compile(r"\b(?:identifier|table)\s*\(\s*[$:](\w+)\s*\)", re.IGNORECASE)
_FLAGS = re.IGNORECASE | re.MULTILINE
_ANY_PLACEHOLDER = re.compile(_PLACEHOLDER, _FLAGS)
_ANYTHING = re.compile("|".join((_DIRECTIVE, _ASSIGNMENT, _NAME_IN_STRING, _PLACEHOLDER)), _FLAGS)
_CONDITIONAL = re.compile(r"(?:\\if\b|(?:;|\A|\bbegin\b)\s*(?:if|while|for|loop)\b)", re.IGNORECASE)
_END_CONDITIONAL = re.compile(r"\\endif\b|\bend\s+(?:if|while|for|loop)\b", re.IGNORECASE)
_TERM = re.compile(r"""\s*(?:'([^']*)'|"([^"]*)"|(?:getArgument\(['"]|[$:@])?([\w.]+)(?:['"]\))?)\s*(?:\|\||,|$)""")
_CONCAT = re.compile(r"\s*(?:concat)?\((.*)\)\s*", re.IGNORECASE | re.DOTALL)
_ALWAYS = ("braced", "sqlcmd", "snowflake", "snowsql")
_SOMETIMES = ("ampersand", "python", "percent", "colon", "dollar")


@dataclass
class _Variable:
    text: str  # as a client pastes it
    string: str  # as the warehouse evaluates it
    statement: Replacement | None = None  # what takes its assignment out, once the value is used


class Substitution:
    """One pass through a script, in order."""

    def __init__(self, context: SqlContext, values: Values) -> None:
        self._context, self._values = context, values
        self._variables: dict[str, _Variable] = {}
        self._replacements: set[Replacement] = set()
        first = _CONDITIONAL.search(context.code)
        ends = [each.end() for each in _END_CONDITIONAL.finditer(context.code)]
        self._conditional = range(first.start(), ends[-1]) if first and ends else range(0)

    def replacements(self, used_later: Collection[str] = ()) -> list[Replacement]:
        position = 0
        while found := _ANYTHING.search(self._context.sql, position):
            position = self._take(found) or found.start() + 1
        for name in self._variables.keys() & used_later:
            self._variable(name)
        kept: list[Replacement] = []
        for each in sorted(self._replacements, key=lambda each: (each.start, -each.end)):
            if not kept or each.start >= kept[-1].end:
                kept.append(each)
        return kept

    def _take(self, found: re.Match[str]) -> int | None:
        """Where to go on; None if it is not what it looks like."""
        start = found.end() - len(found[0].lstrip())
        if self._context.is_comment(start) or not (self._context.is_code(start) or _first(found, _ALWAYS)):
            return None
        if found["name"]:
            return self._assign_by_statement(found)
        text: str | None
        if found["widget"]:
            value = self._values.text(found["widget"], found["widget_value"][1:-1])
            self._variables[found["widget"].lower()] = _Variable(value, value)
            text = " "
        elif found["line_name"]:
            text = self._assign_by_command(found)
        elif found["parts"]:
            text = self._string(found["parts"]) if _has_variable(found["parts"]) else None
        else:
            text = " " if found["directive"] else self._placeholder(found)
        if text is None:
            return None
        self._replacements.add(Replacement(*found.span(), text))
        return found.end()

    def _assign_by_statement(self, found: re.Match[str]) -> int | None:
        context, name = self._context, found["name"]
        if context.before(found.start()) not in (";", "begin", "then", "else", "do"):
            return None  # the SET of an UPDATE
        text = self._pasted(found["value"].strip())
        is_query = re.search(r"\bselect\b", text, re.IGNORECASE) is not None
        statement = None if is_query else Replacement(*found.span(), " ")
        self._assign(found, name, _Variable(text, self._string(text) or self._values.hole(name), statement))
        return found.start("value")

    def _assign_by_command(self, found: re.Match[str]) -> str | None:
        """psql joins the words of a value and drops their single quotes; sqlcmd drops double ones."""
        name, value = found["line_name"], re.sub(r"\s--.*|;\s*$", "", found["line_value"]).strip()
        is_psql = found[0].lstrip().startswith("\\")
        if not (is_psql or found[0].lstrip()[0] in ":!" or "=" in found[0]) or re.match(r"as\b", value, re.IGNORECASE):
            return None  # DEFINE of MATCH_RECOGNIZE
        words = re.findall(r"'((?:[^']|'')*)'|(:?[^\s':]+)", value) if is_psql else [("", value.strip("\"'"))]
        text = "".join(quoted.replace("''", "'") or self._pasted(bare, is_psql) for quoted, bare in words)
        text = self._values.text(name) if "`" in value else text  # the output of a shell
        self._assign(found, name, _Variable(text, text))
        return " "

    def _assign(self, found: re.Match[str], name: str, variable: _Variable) -> None:
        within_limit(len(variable.text) + len(variable.string))
        if found.start() in self._conditional:
            value = self._values.text(name) if found["line_name"] else self._values.hole(name)
            variable = _Variable(value, value, variable.statement)
        self._variables[name.lower()] = variable

    def _placeholder(self, found: re.Match[str]) -> str | None:
        context, start = self._context, found.start()
        if name := _first(found, _ALWAYS):
            return self._text(name, found["default"])
        name = _first(found, _SOMETIMES) or f"parameter {len(self._values.holes)}"
        before, previous = context.before(start), context.code[start - 1 : start]
        is_joined = previous in (".", "_") or context.code.startswith(".", found.end())
        is_name = is_joined or before in BEFORE_NAME
        if found["quote"] == "'" or (found[0].startswith("%") and not is_name and not ends_operand(before)):
            return f"'{self._values.hole(name)}'"
        if found["quote"]:
            return f'"{self._text(name)}"'
        if found["dollar"]:
            return self._text(name) if is_name else None
        if found["colon"]:
            is_set = name.lower() in self._variables
            return self._text(name) if is_name or (is_set and not ends_operand(before)) else None
        is_operator = found[0][0] in "&%" and (previous.isalnum() or ends_operand(before))
        return self._text(name) if is_joined or not is_operator or name.lower() in self._variables else None

    def _pasted(self, text: str, is_psql: bool = False) -> str:
        """A value, with the values of the placeholders in it."""
        size = 0

        def value(found: re.Match[str]) -> str:
            nonlocal size
            name = _first(found, (*_ALWAYS, "ampersand", "python")) or (found["colon"] if is_psql else "")
            result = self._text(name, found["default"]) if name else found[0]
            size = within_limit(size + len(result))
            return result

        return _ANY_PLACEHOLDER.sub(value, text)

    def _string(self, expression: str) -> str:
        """The value of `'raw.' || :name` and the like; a hole for anything else."""
        expression = self._pasted(expression)
        expression = joined[1] if (joined := _CONCAT.fullmatch(expression)) else expression
        terms = list(_TERM.finditer(expression))
        if "".join(term[0] for term in terms) != expression:
            return self._values.hole(expression.strip())
        parts = (term[1] or term[2] or (self._variable(term[3]).string if term[3] else "") for term in terms)
        return "".join(parts)

    def _text(self, name: str, default: str | None = None) -> str:
        return self._variable(name, default).text

    def _variable(self, name: str, default: str | None = None) -> _Variable:
        if variable := self._variables.get(name.lower()):
            self._replacements.update([variable.statement] if variable.statement else [])
            return variable
        value = name if name in self._values.holes else self._values.text(name, default)
        return _Variable(value, value)


def _first(found: re.Match[str], groups: tuple[str, ...]) -> str:
    return next(filter(None, found.group(*groups)), "")


def _has_variable(expression: str) -> bool:
    """`table(flatten(…))` is a function, and the parser itself follows `identifier('orders')`."""
    is_plain = re.fullmatch(r"\s*'[\w.\"`]*'\s*", expression) is not None
    return not is_plain and not re.match(r"\s*(?!concat\b|getArgument\b)[\w.]+\s*\(", expression, re.IGNORECASE)
