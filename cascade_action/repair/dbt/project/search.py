"""Narrows thousands of files down to those that may use a name, by their text and the macros and vars that they use."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache

from cascade_action.repair.dbt.project.macros import Macro
from cascade_action.repair.dbt.project.outside_values import may_name_table
from cascade_action.repair.word_index import WordIndex, longest_words
from cascade_action.sql.text import words_of
from cascade_action.util.graphs import reached
from cascade_action.util.lazy import cached_property

_LITERALS = r"""(?:\s*(?:\w+\s*=\s*)?(?:'[^'{]*'|"[^"{]*"|\d+)\s*,?)*+\s*\)"""
_WRITTEN_TABLE = r"""[^(),=]*,\s*(?:'[^'{]*'|"[^"{]*")\s*\)"""  # as in `source(region, 'orders')`
_BUILT_NAME = r"""\s+(?:[\w."`]+\{\{|\{\{[^}]*(?:~|\}\}\w))"""
_COMPUTED_TABLE = [
    re.compile(pattern)
    for pattern in (
        rf"ref\s*\((?!{_LITERALS})",
        rf"source\s*\((?!{_LITERALS}|{_WRITTEN_TABLE})",
        rf"from{_BUILT_NAME}",
        rf"join{_BUILT_NAME}",
        r"get_relation",
        r"information_schema",
        r"relation\.create",
    )
]
_TABLE_IN_VARIABLE = re.compile(r"(?:from|join)\s+\{\{-?\s*+(?!(?:ref|source|this)\b)")
_OTHER_PROJECT = re.compile(r"""ref\s*\(\s*["'][^"']*["']\s*,\s*["']""")
_BUILDS_TEXT = re.compile(r"""~|["']\s*[+%]\s*["'(\w]|\+\s*["']|[|.]\s*(?:join|replace|format)\b|endset""")
_LISTS_TABLES = re.compile(r"get_relations_by|get_tables_by|list_relations|information_schema|\bgraph\b|show\s+tables")
_DBTS_OWN = ("ref", "source", "is_incremental", "should_full_refresh")  # rendering uses no project's version of them
_PIECES = 3  # the longest of a name, which are enough to rule out most files


def pieces_of(name: str) -> list[str]:
    """A name's runs of letters: `eu` and `orders` for `eu_orders_2`."""
    return re.findall(r"[^\W\d_]+", name.lower())


class Search:
    def __init__(
        self,
        index: WordIndex,
        macros: list[Macro],
        variables: list[tuple[str, object]],
        packages: Collection[str],
        is_written: Callable[[str, str], bool],
    ) -> None:
        """`is_written` is as for `may_name_table`."""
        self._index = index
        self._is_written = cache(is_written)
        macros = [macro for macro in macros if macro.name not in _DBTS_OWN]
        # A package's block of vars has all its tables' names, and the package's name is a word in most of its files.
        blocks = {name for name, value in variables if name in packages and isinstance(value, dict)}
        texts = [*index.texts.values(), *(macro.definition.source.lower() for macro in macros)] if blocks else []
        unused = {name for name in blocks if not any(map(_var_call(name).search, texts))}
        variables = [(name, value) for name, value in variables if name not in unused]
        self._indirect = [(macro.called_as, macro.words) for macro in macros]
        self._indirect += [({name.lower()}, words_of(str(value)[:100_000])) for name, value in variables]
        self._macros = macros
        self._variables = [(name, f"'{value}'"[:100_000].lower()) for name, value in variables]
        self._with_piece: dict[str, set[str]] = {}

    def text(self, path: str) -> str:
        """A model's, in lower case; empty for any other file."""
        return self._index.texts.get(path, "")

    def using(self, names: Iterable[str]) -> set[str]:
        """The files that have one of these names, or use a macro or var that does."""
        return self._index.having(self.leading_to(names))

    def leading_to(self, names: Iterable[str]) -> list[str]:
        """These names, and those of the macros and vars that use them."""
        return reached(longest_words(names), lambda word: sorted(self._users.get(word, ())))

    @cached_property
    def _users(self) -> dict[str, set[str]]:
        """For each word, the names of the macros and vars that have it."""
        found: dict[str, set[str]] = defaultdict(set)
        for called_as, body in self._indirect:
            for word in body:
                found[word] |= called_as
        return found

    def able_to_spell(self, name: str) -> set[str]:
        """The files that may put this table's name together, having each piece in their text, macros or vars."""
        found = set(self._spelling_names)
        for piece in sorted(pieces_of(name), key=len, reverse=True)[:_PIECES]:
            if piece not in self._with_piece:
                self._with_piece[piece] = self._find_piece(piece)
            found &= self._with_piece[piece]
        return found

    def _find_piece(self, piece: str) -> set[str]:
        """A piece may itself be put together, as in `'order' ~ 's'`, so a string that it starts with counts too."""
        starts = "|".join(piece[:length] for length in range(2, len(piece)))
        pattern = re.compile(rf"""{piece}|["'_ .](?:{starts or piece})(?:["']|\{{)""")
        sign = piece[:2]
        variables = [name for name, value in self._variables if sign in value and pattern.search(value)]
        found = self._where(lambda text: piece in text or (sign in text and pattern.search(text)), self._spelling_names)
        return found | self.using(variables)

    @cached_property
    def _spelling_names(self) -> set[str]:
        """The files that may put a table's name together."""
        return self.computing_tables | self.reading_variables

    @cached_property
    def listing_tables(self) -> set[str]:
        """The files that ask the warehouse or dbt which tables there are."""
        return self._where(_LISTS_TABLES.search)

    @cached_property
    def taking_values(self) -> set[str]:
        """The files that may get a table's name from a query, a var or the environment."""
        return self._where(lambda text: may_name_table(text, self._is_written))

    @cached_property
    def computing_tables(self) -> set[str]:
        """The files that may read a table whose name is nowhere in their text."""
        return self._where(_computes_a_table)

    @cached_property
    def assembling_tables(self) -> set[str]:
        """The files that read a table out of a variable and also put strings together. Only rendering tells more."""
        return self.reading_variables and self.reading_variables & self._where(_BUILDS_TEXT.search)

    @cached_property
    def reading_variables(self) -> set[str]:
        """The files that read a table out of a variable, as in `from {{ orders }}`."""
        return self._where(_TABLE_IN_VARIABLE.search)

    @cached_property
    def reading_any_table(self) -> set[str]:
        """The files that may read a table of any name: one in a var, or a model of another project under an alias."""
        unwritten = self.reading_variables | self.computing_tables
        return (unwritten and unwritten & self.taking_values) | self._where(_OTHER_PROJECT.search)

    def _where(self, holds: Callable[[str], object], paths: Iterable[str] | None = None) -> set[str]:
        """The files of whose text, or of whose macros' text, this holds."""
        own = {path for path in (self._index.texts if paths is None else paths) if holds(self.text(path))}
        macros = [macro for macro in self._macros if holds(macro.definition.source.lower())]
        return own | self.using(name for macro in macros for name in macro.called_as)


def _var_call(name: str) -> re.Pattern[str]:
    return re.compile(rf"""var\s*\(\s*["']{re.escape(name.lower())}["']""")


def _computes_a_table(text: str) -> bool:
    return "{" in text and any(pattern.search(text) for pattern in _COMPUTED_TABLE)
