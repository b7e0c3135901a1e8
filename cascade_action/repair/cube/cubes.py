"""The cubes of a folder, and where each has SQL. A file is parsed only when a question needs it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from yaml import ScalarNode

from cascade_action.repair.documents import Cursor, Document
from cascade_action.repair.word_index import WordIndex
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import line_at, text_of, words_of
from cascade_action.util.graphs import reached
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

JINJA_OUTPUT = re.compile(r"\{\{(?:(?!\{\{).)*?\}\}")
ONE_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)  # Cube puts its alias before an expression that is only that
SQL_KEYS = ("sql", "sql_table", "sqlTable")
_JINJA_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
_OF_MEMBERS = ("dimensions", "measures", "segments", "joins")
_IN_CODE = re.compile(rb"\bcube\(\s*[`'\"]")


@dataclass(frozen=True, eq=False)
class Cube:
    entry: Cursor
    text: str  # of its file, with the Jinja that the entry's document lacks

    @cached_property
    def name(self) -> str:
        return self.entry.child("name").text

    @property
    def alias(self) -> str:
        """The alias of its rows in the SQL that Cube writes."""
        return self.entry.child("sql_alias").text or self.name

    @property
    def indexes_columns(self) -> bool:
        """Whether a pre-aggregation that copies its rows has an index. That names columns, and a rollup's members."""
        copies = self.entry.child("pre_aggregations").items()
        return any(each.child("type").text.startswith("original") and each.child("indexes") for each in copies)

    @property
    def path(self) -> str:
        return self.entry.document.path

    @property
    def source(self) -> Cursor | None:
        """Its own `sql` or `sql_table`."""
        return next((value for value in map(self.entry.child, SQL_KEYS) if value.text), None)

    @property
    def member_sql(self) -> list[Cursor]:
        """The expressions over its rows."""
        return [each for each in self._sql if each.keys[len(self.entry.keys)] in _OF_MEMBERS]

    @property
    def queries(self) -> list[Cursor]:
        """The whole statements beside its source, such as a refresh key."""
        return [
            each
            for each in self._sql
            if each.keys[len(self.entry.keys)] not in (*_OF_MEMBERS, *SQL_KEYS, "access_policy")
        ]

    @cached_property
    def all_sql(self) -> str:
        return "\n".join(each.text for each in (*self._sql, self.source) if each)

    @property
    def parent(self) -> str:
        """The name of the cube that it extends, or empty."""
        return re.sub(r"\W", "", self.entry.child("extends").text)

    @property
    def joins(self) -> list[str]:
        """The names of the cubes that it joins."""
        return [each.child("name").text for each in self.entry.child("joins").items()]

    def member_of(self, value: Cursor) -> tuple[str, str]:
        """The kind and the name of the member that has this SQL, such as `("dimensions", "buyer")`."""
        depth = len(self.entry.keys)
        while value.parent is not None and len(value.keys) > depth + 2:
            value = value.parent
        return str(value.keys[depth]), value.child("name").text

    def joined_by(self, value: Cursor) -> str:
        """The name of the other cube, if this is the SQL of a join; else empty."""
        kind, name = self.member_of(value)
        return name if kind == "joins" else ""

    @cached_property
    def _sql(self) -> list[Cursor]:
        values = self.entry.walk(lambda value: value.keys[-1] != "meta")
        found = (each for each in values if each.keys[-1] == "sql" and isinstance(each.node, ScalarNode))
        return sorted((each for each in found if each.text.strip() not in ("", "*")), key=lambda each: each.line)


def cubes_in(path: str, text: str) -> list[Cube]:
    """The cubes of a file. A tag of Jinja that only gives a value is read as a word. Raises `CannotTell`."""
    masked = _JINJA_COMMENT.sub(lambda found: re.sub(r"[^\r\n]", " ", found[0]), text)
    if "{%" in masked:
        raise CannotTell("Cascade does not follow its Jinja statements", line_at(text, masked.index("{%")))
    document = Document(JINJA_OUTPUT.sub(lambda found: "_" * len(found[0]), masked), path)
    return [Cube(entry, text) for entry in document.top.child("cubes").items()]


class CubeIndex:
    def __init__(self, files: Mapping[str, bytes], paths: Sequence[str]) -> None:
        self._files, self._paths = files, paths
        self.in_file = cache(self._in_file)
        self.naming = cache(self._naming)
        self.joinable = cache(self._joinable)
        self._by_word = cache(self._by_word_in)

    @cached_property
    def words(self) -> WordIndex:
        return WordIndex(self._files, self._paths)

    def called(self, name: str) -> list[Cube]:
        return [each for each in self.naming(name) if each.name == name]

    def having(self, words: Iterable[str]) -> list[Cube]:
        """The cubes with any of these words in their SQL, and those that inherit their rows."""
        found = [each for word in sorted(filter(None, words)) for each in self.naming(word)]
        heirs = (each for cube in found for each, is_same in self.descendants(cube) if is_same)
        return list(dict.fromkeys((*found, *heirs)))

    def _joinable(self, cube: Cube) -> set[Cube]:
        """Those that can be in one query with it: joins lead from some cube to both."""
        roots = reached([cube], lambda one: (each for each in self.naming(one.name) if one.name in each.joins))
        return set(reached(roots, lambda one: (each for name in one.joins for each in self.called(name))))

    def lineage(self, cube: Cube) -> list[Cube]:
        """It, the cube that it extends, and so on."""
        found = [cube]
        while parent := found[-1].parent:
            called = self.called(parent)
            if len(called) != 1 or called[0] in found:
                line = cube.entry.child("extends").line
                raise CannotTell(f"Cascade cannot tell which cube {parent} is, which {cube.name} extends", line)
            found += called
        return found

    def descendants(self, cube: Cube) -> Iterator[tuple[Cube, bool]]:
        """The cubes that extend it, directly or not, each with whether it reads the same rows."""
        pending, seen = [(cube, True)], {cube.name}
        for parent, is_same in pending:
            for each in self.naming(parent.name):
                if each.parent == parent.name and each.name not in seen:
                    seen.add(each.name)
                    pending.append((each, is_same and not each.source))
                    yield pending[-1]

    def unreadable_naming(self, name: str) -> Iterator[str]:
        """The lower-case text of each file with the name that does not parse, or makes cubes by Jinja or JavaScript."""
        yield from map(self.scripts.texts.__getitem__, self.scripts.having([name.lower()]))
        for path in self.words.having([name.lower()]):
            try:
                self.in_file(path)
            except CannotTell:
                yield self.words.texts[path]

    def _in_file(self, path: str) -> list[Cube]:
        return cubes_in(path, text_of(self._files[path]))

    def _naming(self, name: str) -> list[Cube]:
        """Those that are called so, extend or join it, or have it in their SQL."""
        found = []
        for path in sorted(self.words.having([name.lower()])):
            with suppress(CannotTell):  # see `unreadable_naming`
                found += self._by_word(path).get(name.lower(), [])
        return found

    def _by_word_in(self, path: str) -> dict[str, list[Cube]]:
        texts = {each: " ".join((each.name, each.parent, *each.joins, each.all_sql)) for each in self.in_file(path)}
        return grouped((word, each) for each, text in texts.items() for word in words_of(text))

    @cached_property
    def scripts(self) -> WordIndex:
        """An index of the files of JavaScript that make a cube."""
        scripts = (path for path in self._files if path.endswith(".js") and "node_modules/" not in path)
        return WordIndex(self._files, (path for path in scripts if _IN_CODE.search(self._files[path])))
