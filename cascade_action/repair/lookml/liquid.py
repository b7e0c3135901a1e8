"""Takes one branch through the Liquid in some SQL. Nothing is run: a test is chosen, and a value is a hole."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from cascade_action.repair.lookml.choices import LiquidChoices
from cascade_action.repair.lookml.syntax import LookmlNode
from cascade_action.repair.placeholders.rendering import Replacement, Values
from cascade_action.sql.text import words_of

_TAG = re.compile(
    r"\{%-?\s*(?P<tag>\w+)(?P<rest>(?:(?!\{%).)*?)-?%\}|\{\{-?(?P<output>(?:(?!\{\{).)*?)-?\}\}"
    r"|--[ \t]*if (?P<mode>prod|dev)[ \t]*--|(?P<newline>\n)",
    re.DOTALL,
)
_STRING = r"""(?:"([^"]*)"|'([^']*)')"""
_LITERAL = re.compile(rf"{_STRING}|(-?[\d.]+)")
_COMPARISON = re.compile(rf"([\w.\[\]'\"]+)\s*(==|!=)\s*{_STRING}")
_PARAMETER = re.compile(r"([\w.]+)\._parameter_value")
_ATTRIBUTE = re.compile(r"""_user_attributes\[['"](\w+)['"]\]""")
_KEY = re.compile(rf"\[{_STRING}\]")  # of a filter or a user attribute
_OPENING = ("if", "unless", "case", "for", "comment", "capture", "raw")


class LiquidError(Exception):
    """Tags that do not nest. Its arguments are the reason and the offset."""


@dataclass
class _Block:
    tag: str
    start: int
    is_reached: bool
    subject: str = ""  # of a `case`, or the variable of a `capture`
    is_on: bool = False
    was_on: bool = False


class LiquidBranch:
    """The replacements that make one branch of Liquid plain SQL. A loop is gone through once. Raises `LiquidError`."""

    def __init__(
        self, sql: str, choices: LiquidChoices, values: Values, parameters: Callable[[str], LookmlNode | None]
    ) -> None:
        self._sql, self._choices, self._values, self._parameters = sql, choices, values, parameters
        self._blocks: list[_Block] = []
        self._variables: dict[str, str] = {}  # each with its expression
        self._is_line_on = True  # after `-- if prod --`
        self.replacements: list[Replacement] = []
        self.taken: set[object] = set()  # the stretches of text, and the values of parameters
        self.free: set[str] = set()  # the holes that a user fills with any word
        self.words: set[str] = set()  # those in the strings from which a variable may be computed
        self._go_through()

    def _go_through(self) -> None:
        position = 0
        for found in _TAG.finditer(self._sql):
            if found["newline"] and self._is_line_on:
                continue
            self._pass(position, found.start())
            position = found.end()
            self.replacements.append(Replacement(*found.span(), self._take(found)))
        self._pass(position, len(self._sql))
        if self._blocks:
            raise LiquidError(f"its Liquid has no end{self._blocks[-1].tag}", self._blocks[-1].start)

    @property
    def _is_on(self) -> bool:
        return self._is_line_on and (not self._blocks or self._blocks[-1].is_on)

    def _pass(self, start: int, end: int) -> None:
        if self._is_on:
            self.taken.add(start)
        elif start < end:
            self.replacements.append(Replacement(start, end, ""))

    def _take(self, found: re.Match[str]) -> str:
        tag, rest, offset = found["tag"], " ".join((found["rest"] or found["output"] or "").split()), found.start()
        if found["newline"] or found["mode"]:
            self._is_line_on = not found["mode"] or self._choices.holds("prod", offset) == (found["mode"] == "prod")
            return found["newline"] or ""
        if self._blocks and self._blocks[-1].tag in ("raw", "comment") and tag != f"end{self._blocks[-1].tag}":
            return found[0] if self._is_on else ""
        if tag in _OPENING:
            self._blocks.append(_Block(tag, found.end(), self._is_on, rest))
        if tag in (*_OPENING, "elsif", "when", "else") or (tag and tag.removeprefix("end") in _OPENING):
            self._turn(tag, rest, offset)
            return ""
        return self._output(tag, rest, offset) if self._is_on else ""

    def _turn(self, tag: str, rest: str, offset: int) -> None:
        if not self._blocks or (tag.startswith("end") and tag != f"end{self._blocks[-1].tag}"):
            raise LiquidError(f"its Liquid has a stray {tag}", offset)
        block = self._blocks[-1]
        if tag in ("for", "capture"):
            self._variables.pop(rest.partition(" ")[0], None)
        if tag == "endcapture":
            self.words |= words_of(self._sql[block.start : offset])
        if tag.startswith("end"):
            self._blocks.pop()
        else:
            block.is_on = block.is_reached and not block.was_on and self._is_taken(tag, rest, block, offset)
            block.was_on |= block.is_on

    def _is_taken(self, tag: str, rest: str, block: _Block, offset: int) -> bool:
        if tag in ("if", "elsif", "unless", "when"):
            return self._holds(f"{block.subject} == {rest}" if tag == "when" else rest, offset) != (tag == "unless")
        return self._choices.holds(rest, offset) if tag == "for" else tag in ("else", "raw")

    def _holds(self, test: str, offset: int) -> bool:
        """A variable may change, so a test on one is tied to no other test."""
        compared = _COMPARISON.fullmatch(test)
        subject = self._variables.get(compared[1], compared[1]) if compared else ""
        if compared and (given := _PARAMETER.fullmatch(subject) or _ATTRIBUTE.fullmatch(subject)):
            return self._choices.equals(given[1], compared[3] or compared[4] or "", offset) == (compared[2] == "==")
        is_variable = not words_of(test).isdisjoint(map(str.lower, self._variables))
        return self._choices.holds(f"{test} at {offset}" if is_variable else test, offset)

    def _output(self, tag: str | None, rest: str, offset: int) -> str:
        if tag in ("condition", "incrementcondition"):
            return "("
        if tag in ("endcondition", "endincrementcondition"):
            return " is not null)"
        if tag == "parameter":
            return self._parameter(rest, offset)
        self.words.update(
            word for string in re.findall(_STRING, _KEY.sub("", rest)) for word in words_of("".join(string))
        )
        if tag == "assign":
            name, _, expression = (part.strip() for part in rest.partition("="))
            self._variables[name] = self._variables.get(expression, expression)
            for parameter in filter(None, map(self._parameters, _PARAMETER.findall(expression))):
                self.words.update(word for value in _allowed(parameter) for word in words_of(value))
        if tag in ("assign", "break", "continue"):
            return ""
        return self._values.hole(f"{tag} {rest}") if tag else self._value(self._variables.get(rest, rest), offset)

    def _value(self, expression: str, offset: int) -> str:
        if literal := _LITERAL.fullmatch(expression):
            return "".join(literal.groups(""))
        if parameter := _PARAMETER.fullmatch(expression):
            return self._parameter(parameter[1], offset)
        attribute = _ATTRIBUTE.fullmatch(expression)
        return self._values.text(attribute[1]) if attribute else self._values.hole(expression)

    def _parameter(self, name: str, offset: int) -> str:
        """Looker quotes a parameter's value, or sees that it is a number, unless its type is `unquoted`."""
        parameter = self._parameters(name)
        if parameter and parameter.text("type") != "unquoted":
            return self._values.hole(f"value of {name}")
        if allowed := _allowed(parameter) if parameter else []:
            value = next((each for each in allowed[:-1] if self._choices.equals(name, each, offset)), allowed[-1])
            self.taken.add((offset, value))
            return value
        hole = self._values.text(name)
        self.free.add(hole)
        return hole


def _allowed(parameter: LookmlNode) -> list[str]:
    """Looker does not require the default to be among those that are listed."""
    listed = [each.text("value") for each in parameter.all("allowed_value")]
    defaults = [each.value for each in parameter.all("default_value") if listed and each.value]
    return list(dict.fromkeys(listed + defaults))
