"""The LookML files of a folder: their declarations, and which of those may depend on which."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from cascade_action.repair.lookml.includes import Includes
from cascade_action.repair.lookml.outline import (
    LookmlDeclaration,
    Named,
    outline_of,
    outside_sql,
    qualifiers_in,
    stretches_of,
)
from cascade_action.repair.lookml.syntax import LookmlNode, parse
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import Overlay, has_word, text_of, words_of
from cascade_action.util.graphs import reached
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property
from cascade_action.util.text import lossy_text

# A table whose name is filled in, or is another declaration's.
_COMPUTED_TABLE = re.compile(r"sql_table_name:[^;]*\}[^.;]*;;|\b(?:from|join)\s+[\w.`\"]*(?:\{[{%]|@\{)")
_JOINED = re.compile(r'\b(?:join|from)\s*:\s*"?(\w+)')
_JOINS_ITS_OWN_WAY = re.compile(r"\bsql(?:_table_name)?:")


class LookmlLayout:
    def __init__(self, files: Mapping[str, bytes], paths: Sequence[str]) -> None:
        self.files = files
        self.outlines = {path: outline_of(path, lossy_text(files[path])) for path in paths}
        self.includes = Includes(self.outlines)
        self.declarations = [each for outline in self.outlines.values() for each in outline.declarations]
        self.by_name = grouped((each.named, each) for each in self.declarations)
        self._trees: dict[str, LookmlNode] = {}
        self._has_joins = cache(lambda explore: any("join" in each.text for each in self.family([explore])))

    def blocks(self, declaration: LookmlDeclaration, overlay: Overlay) -> list[LookmlNode]:
        """The blocks in its file that have its kind and name. Raises `CannotTell`, with the line in that file."""
        path, name = declaration.path, "+" * declaration.is_refinement + declaration.name
        if path in overlay:
            own = (at for head, at in stretches_of(overlay[path]) if head == f"{declaration.kind}:{name}")
            trees = [parse(path, overlay[path], at) for at in own]
        else:
            trees = [self.tree(path)]
        return [node for tree in trees for node in tree.all(declaration.kind) if node.value == name]

    def tree(self, path: str) -> LookmlNode:
        if path not in self._trees:
            self._trees[path] = parse(path, text_of(self.files[path]))
        return self._trees[path]

    def is_home(self, declaration: LookmlDeclaration) -> bool:
        """Whether it stands for its view or explore. A refinement does only if what it refines is not at hand."""
        return not declaration.is_refinement or all(each.is_refinement for each in self.by_name[declaration.named])

    def keys(self, names: Iterable[Named]) -> list[str]:
        """The keys of the models with these names."""
        declared = (each for name in sorted(names) if name[0] != "constant" for each in self.by_name.get(name, ()))
        return list(dict.fromkeys(each.key for each in declared if self.is_home(each)))

    def having(self, words: Iterable[str]) -> set[Named]:
        """The declarations whose text has any of these words, or a table's shards by such a name."""
        starts = list(filter(None, words))
        near = (each for each in self.declarations if any(word in each.text for word in starts))
        shards = re.compile("|".join(rf"\b{re.escape(word)}_?(?:\d*\*|20\d{{6}})" for word in starts))
        return {each.named for each in near if any(has_word(each.text, w) for w in starts) or shards.search(each.text)}

    @cached_property
    def with_unwritten_table(self) -> set[Named]:
        """The declarations that may read a table whose name is nowhere in their text."""
        known = self.by_name.keys()
        return {
            each.named
            for each in self.declarations
            if _COMPUTED_TABLE.search(each.text) or (each.is_refinement and self.is_home(each)) or each.parents - known
        }

    def descendants(self, names: Iterable[Named]) -> set[Named]:
        """These, and all that may extend them, directly or not."""
        return set(reached(names, lambda name: self.children.get(name, ())))

    def dependants(self, names: Iterable[Named]) -> set[Named]:
        """These, and all whose SQL may have a part of theirs."""
        return set(reached(names, lambda name: self._readers.get(name, ())))

    def readers(self, names: Iterable[Named]) -> set[Named]:
        """Their dependants, and the views whose fields may name one of those as a table of the same explore."""
        found = self.dependants(names)
        for explore in [name for name in found if name[0] == "explore"]:
            members = {name for each in self.family([explore]) for name in each.inputs if name[0] == "view"}
            views = (view for view in members - found for each in self.family([view]) if each.qualifiers & members)
            found.update(list(views))
        return found

    def explores_with(self, view: Named) -> set[Named]:
        return self.descendants(each for each in self._readers.get(view, ()) if each[0] == "explore")

    def stands_beside_others(self, view: Named) -> bool:
        """Whether an explore may have it in one query with another view."""
        return any(map(self._has_joins, self.explores_with(view)))

    def may_be_outer_joined(self, view: Named) -> bool:
        """Whether a query may have rows that it has no row for. A join is a left one unless it says otherwise."""
        explores = self.family(filter(self._has_joins, self.explores_with(view)))
        return any(view[1] in _JOINED.findall(each.text) or "full_outer" in each.text for each in explores)

    def words_of_readers(self, view: Named) -> set[str]:
        """The words in the other declarations that may read a view's table."""
        readers = self.family(self.dependants([view]) - {view})
        return {word for each in readers if each.named != view for word in words_of(each.text)}

    def is_read_by_own_name(self, view: Named) -> bool:
        """Whether SQL may read a derived table by its view's name.

        Looker puts one that is not persistent into a CTE of that name.
        """
        name = view[1]
        tag = rf"\$\{{\s*{name}\.sql_table_name\s*\}}"
        texts = (each.text for reader in self._readers.get(view, ()) for each in self.by_name[reader])
        return any(
            re.search(rf"\b(?:from|join)\s+{name}\b(?!\.)", text)
            or (name in qualifiers_in(text) and not re.search(rf"{tag}\s+(?:as\s+)?{name}\b", text))
            for text in texts
            if re.search(tag, text)
        )

    def is_used_outside_sql(self, constant: str) -> bool:
        """Whether a label, a link or the like uses a constant, itself or within another constant."""
        names = (name for kind, name in self.dependants([("constant", constant.lower())]) if kind == "constant")
        tags = [f"@{{{name}}}" for name in names]
        return any(tag in text for text in self._outside_sql for tag in tags)

    def joins_its_own_way(self, explore: Named) -> bool:
        """Whether an explore may give a view another table, or join it by SQL of its own."""
        return any(_JOINS_ITS_OWN_WAY.search(each.text) for each in self.family([explore]))

    def family(self, names: Iterable[Named]) -> list[LookmlDeclaration]:
        """The declarations with these names, and all that they may extend."""
        family = reached(names, lambda name: (p for each in self.by_name.get(name, ()) for p in each.parents))
        return [each for name in family for each in self.by_name.get(name, ())]

    @cached_property
    def _outside_sql(self) -> list[str]:
        """The text outside SQL of each file that uses a constant, dashboards among them."""
        texts = (lossy_text(self.files[path]) for path in self.files if path.lower().endswith((".lkml", ".lookml")))
        return [outside_sql(text) for text in texts if "@{" in text]

    @cached_property
    def children(self) -> dict[Named, list[Named]]:
        return grouped((parent, each.named) for each in self.declarations for parent in each.parents)

    @cached_property
    def _readers(self) -> dict[Named, list[Named]]:
        """For each declaration, those that use it.

        An explore takes the tables of its views, and may give them others.
        """
        pairs = [(name, each.named) for each in self.declarations for name in each.inputs]
        giving = (each for each in self.declarations if each.kind == "explore" and _JOINS_ITS_OWN_WAY.search(each.text))
        return grouped([*pairs, *((each.named, name) for each in giving for name in each.inputs if name[0] == "view")])


def in_other_file(path: str, problem: CannotTell) -> CannotTell:
    return CannotTell(f"it depends on {path}:{problem.line}, and {problem.reason}")
