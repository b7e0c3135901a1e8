"""The constants and functions that a piece of JavaScript declares, and the text that each may depend on."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from cascade_action.repair.frameworks.tokens import BracketedTokens
from cascade_action.util.groups import grouped

_DECLARES = ("const", "let", "var", "function")
_ALTERS = r"(?:(?:\.\w+|\[[^\]\n]*\])*\s*(?:[-+|&?]*=(?![=>])|\.(?:push|pop|shift|unshift|splice|sort|reverse|fill)\b))"
_SET = re.compile(rf"(?<![\w$.])([\w$]++)(?={_ALTERS})")
_CONTINUES = re.compile(r"[-+*/.,?:=|&<>]|=>|[=!]==?|\?[.?]|const|let|var|return")


class JsBlock:
    """A file, a `js` block or a function's body."""

    def __init__(self, tokens: BracketedTokens, part: range) -> None:
        self.tokens = tokens
        self.values: dict[str, range] = {}  # the expression of each that is set once and never altered
        self.declarations: dict[str, range] = {}  # the statement of each, whether or not it is altered
        self.exports: dict[str, range] = {}
        self.returned: range | None = None
        self.others: list[range] = []  # the statements that are none of these
        self.texts: dict[str, str] = defaultdict(str)  # by each name in lower case, the statements that affect it
        for statement in _statements(tokens, part):
            self._read(statement)
        settings = Counter(_SET.findall(tokens.written(part)))
        naming = grouped((word, each) for each in self.others for word in {tokens[index] for index in each})
        for name in self.declarations:
            altering = naming.get(name, [])
            self.texts[name.lower()] += "\n".join(["", *map(tokens.written, altering)])
            is_object = name in self.values and tokens[self.values[name].start] in ("[", "{")  # a call may alter it
            if settings[name] > 1 or (altering and is_object):
                self.values.pop(name, None)

    def _read(self, statement: range) -> None:
        tokens, first = self.tokens, self.tokens[statement.start]
        name, written = tokens[statement.start + 1], tokens.written(statement)
        export = re.match(r"(?:module\.)?exports(?:\.(\w+))?\s*=", written)
        value = range((tokens.find(statement, "=") or statement.stop) + 1, statement.stop)
        if first in _DECLARES:
            pattern = range(statement.start + 1, tokens.after(statement.start + 1))
            for declared in re.findall(r"[\w$]+", tokens.written(pattern)):
                self.declarations[declared] = statement
                self.texts[declared.lower()] += written
            if first == "function" or (tokens[statement.start + 2] == "=" and name not in ("{", "[")):
                self.values[name] = statement if first == "function" else value
        elif export and (export[1] or tokens.is_group(value, "{")):
            for key, part in ({export[1]: value} if export[1] else entries_of(tokens, value.start)).items():
                self.exports[key] = part
                self.texts[key.lower()] += f"\n{tokens.written(part)}"
        elif first == "return" and self.returned is None:
            self.returned = statement[1:]
        else:
            self.others.append(statement)


def entries_of(tokens: BracketedTokens, brace: int) -> dict[str, range]:
    """The expression of each key of an object. One that spreads another is under `...`."""
    items = tokens.split(tokens.inside(brace))
    return {tokens[each.start].strip("\"'"): each[2:] if tokens[each.start + 1] == ":" else each for each in items}


def local_names(tokens: BracketedTokens) -> set[str]:
    """The parameters of a file's functions, and what it declares within brackets. Each may hide a constant."""
    outermost, groups = set(tokens.outermost(tokens.whole)), []
    for index in tokens.whole:
        is_parameters = tokens[index] == "(" and tokens[tokens.after(index)] == "{"
        is_declared = tokens[index - 1] in _DECLARES and index not in outermost
        if is_parameters or is_declared or tokens[tokens.after(index)] == "=>":
            groups.append(range(index, tokens.after(index)))
    return {tokens[index] for group in groups for index in group}


def _statements(tokens: BracketedTokens, part: range) -> Iterator[range]:
    """JavaScript ends one at a line break too, unless the expression goes on."""
    for between in tokens.split(part, ";"):
        start = between.start
        for index in list(tokens.outermost(between))[1:]:
            is_new_line = "\n" in tokens.text[tokens.spans[index - 1][1] : tokens.spans[index][0]]
            is_open = _CONTINUES.fullmatch(tokens[index - 1]) or not re.match(r"[\w$]", tokens[index])
            if (is_new_line or tokens[index - 1] == "}") and not is_open:
                yield range(start, index)
                start = index
        yield range(start, between.stop)
