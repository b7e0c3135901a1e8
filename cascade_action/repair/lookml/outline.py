"""What a LookML file declares and includes, found by text so that no file is parsed before it matters."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, starmap

from cascade_action.util.lazy import cached_property

_MARK = re.compile(
    r"""\#[^\n]* | "(?:[^"\\]|\\.)*+"
    | \b(?:(?:sql\w*|html|expression\w*):.*?(?:;;|\Z)
         | include\s*:\s*"(?P<include>[^"]*)"
         | project_name\s*:\s*"(?P<project>[^"]*)"
         | (?P<kind>view|explore|datagroup|constant)\s*:\s*"?(?P<plus>\+?)(?P<name>\w+)"?(?:\s|\#[^\n]*)*+\{)
    """,
    re.VERBOSE | re.DOTALL,
)
_EXTENDS = re.compile(r"\bextends\s*:\s*\[([^\]]*)")
_TABLE_OR_CONSTANT = re.compile(r"\$\{\s*(\w+)\.sql_table_name\s*\}|@\{(\w+)\}")
_MEMBER = re.compile(r'\b(?:explore|join|from|view_name)\s*:\s*"?\+?(\w+)')
_CONSTANT = re.compile(r'constant\s*:\s*\w+\s*\{[^"}]*"(?:[^"\\]|\\.)*+"', re.DOTALL)
_QUALIFIER = re.compile(r"""(?<![\w.{])(\w++)["`\]]?\.(?![\w.]*\s*\})""")

Named = tuple[str, str]  # a declaration's kind, and its name in lower case


@dataclass(frozen=True, eq=False)
class LookmlDeclaration:
    """A view, explore, datagroup or constant at the top of a file, or a refinement of one."""

    path: str
    kind: str
    name: str
    is_refinement: bool
    text: str  # in lower case and without comments, as far as the next declaration

    @property
    def named(self) -> Named:
        return self.kind, self.name.lower()

    @property
    def key(self) -> str:
        return f"{self.path}#{self.kind}:{self.name}"

    @cached_property
    def parents(self) -> set[Named]:
        """The declarations that it may extend."""
        return {(self.kind, name) for names in _EXTENDS.findall(self.text) for name in re.findall(r"\w+", names)}

    @cached_property
    def qualifiers(self) -> set[Named]:
        """The other views of an explore that its SQL may name by their aliases."""
        return {("view", name) for name in qualifiers_in(self.text)} - {self.named}

    @cached_property
    def inputs(self) -> set[Named]:
        """The declarations whose SQL may become a part of its own."""
        written = _TABLE_OR_CONSTANT.findall(self.text)
        members = _MEMBER.findall(self.text) if self.kind == "explore" else ()
        named = {("view", view) if view else ("constant", constant) for view, constant in written}
        return self.parents | named | {("view", name) for name in members}


@dataclass(frozen=True)
class FileOutline:
    declarations: tuple[LookmlDeclaration, ...]
    includes: tuple[str, ...]
    project_name: str  # in a manifest


def qualifiers_in(sql: str) -> set[str]:
    """`orders` for `orders.id`, but not for the field `${orders.id}`. They are in lower case."""
    return set(_QUALIFIER.findall(sql.lower()))


def outside_sql(text: str) -> str:
    """A file in lower case, without its comments, its SQL and the values of its constants."""
    return _CONSTANT.sub("", _MARK.sub(lambda mark: "" if mark[0].startswith(("#", "sql")) else mark[0], text)).lower()


@lru_cache(maxsize=64)
def stretches_of(text: str) -> list[tuple[str, range]]:
    """The file cut before each declaration, such as `view:+orders`, so that only what a patch alters is parsed."""
    heads = [found for found in _MARK.finditer(text) if found["kind"]]
    names = ["", *(f"{head['kind']}:{head['plus']}{head['name']}" for head in heads)]
    return list(zip(names, starmap(range, pairwise([0, *(head.start() for head in heads), len(text)])), strict=True))


def _plain(text: str) -> str:
    return (_MARK.sub(lambda mark: "" if mark[0][0] == "#" else mark[0], text) if "#" in text else text).lower()


def outline_of(path: str, text: str) -> FileOutline:
    marks = [found for found in _MARK.finditer(text) if found.lastgroup]
    heads = [found for found in marks if found["kind"]]
    stretches = pairwise([*(head.start() for head in heads), len(text)])
    return FileOutline(
        tuple(
            LookmlDeclaration(path, head["kind"], head["name"], bool(head["plus"]), _plain(text[start:end]))
            for head, (start, end) in zip(heads, stretches, strict=True)
        ),
        tuple(found["include"] for found in marks if found["include"]),
        next((found["project"] for found in marks if found["project"]), ""),
    )
