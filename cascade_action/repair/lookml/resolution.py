"""Merges a view or an explore with its refinements and its parents, as one Looker model sees them."""

from dataclasses import dataclass, replace
from functools import reduce
from os.path import commonprefix

from cascade_action.repair.lookml.includes import IncludedFiles
from cascade_action.repair.lookml.layout import LookmlLayout, in_other_file
from cascade_action.repair.lookml.outline import LookmlDeclaration
from cascade_action.repair.lookml.syntax import DEPTH, LookmlNode
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import Overlay
from cascade_action.util.graphs import reached

FIELDS = ("dimension", "dimension_group", "measure", "filter", "parameter")
_ADDITIVE = ("extends", "filters", "link", "action", "allowed_value", "access_filter", "bind_filters", "sql_step")
_RIVALS = {"sql_table_name": "derived_table", "derived_table": "sql_table_name"}


@dataclass(frozen=True, eq=False)
class Resolved:
    """A view, an explore or a datagroup."""

    home: LookmlDeclaration
    node: LookmlNode  # with all that it inherits
    layers: tuple[LookmlNode, ...]  # its own block, then its refinements
    parents: tuple["Resolved", ...]
    missing: tuple[str, ...]  # what it refines or extends, directly or not, that is not at hand

    @property
    def name(self) -> str:
        return self.home.name

    @property
    def is_abstract(self) -> bool:
        return any(layer.text("extension") == "required" for layer in self.layers)

    def lineage(self) -> list["Resolved"]:
        """Itself and its ancestors, each once."""
        return reached([self], lambda each: each.parents)


class Resolution:
    """Merges declarations for one Looker model.

    Its methods raise `CannotTell` for a file that does not parse. Only a line in `path` is given as the line.
    """

    def __init__(
        self, layout: LookmlLayout, files: IncludedFiles, path: str = "", overlay: Overlay | None = None
    ) -> None:
        self.layout, self.files = layout, files
        self._path, self._overlay = path, overlay or {}
        self._resolved: dict[LookmlDeclaration, Resolved] = {}
        self._open: list[LookmlDeclaration] = []

    def has(self, home: LookmlDeclaration) -> bool:
        """Whether this model has a say in what the declaration means."""
        refinements = self._refinements(home)
        if home.path not in self.files.order and not (refinements and self._home(*home.named) is home):
            return False
        if home.is_refinement and home is not refinements[0]:
            return False
        return self.files.loose is None or any(each.path in self.files.loose for each in (home, *refinements))

    def named(self, kind: str, name: str) -> Resolved | None:
        home = self._home(kind, name.lower())
        return self.of(home) if home else None

    def of(self, home: LookmlDeclaration) -> Resolved:
        if home in self._open:
            raise CannotTell(f"the {home.kind} {home.name} extends itself")
        if len(self._open) > DEPTH:
            raise CannotTell(f"it has more than the limit of {DEPTH} generations of parents")
        if home not in self._resolved:
            self._open.append(home)
            try:
                self._resolved[home] = self._resolve(home)
            finally:
                self._open.pop()
        return self._resolved[home]

    def constant(self, name: str, path: str) -> LookmlNode | None:
        """The one that the file at `path` means. The project that imports that file may have given it a new value."""
        root_of = self.layout.includes.root_of
        found = [each for each in self.layout.by_name.get(("constant", name.lower()), ()) if each.name == name]
        own = [each for each in found if root_of(each.path) == root_of(path)] or found
        manifest = f"{root_of(self.files.name)}manifest.lkml"
        if root_of(self.files.name) != root_of(path) and manifest in self.layout.outlines:
            given = (node for node in self.layout.tree(manifest).walk() if node.key == "override_constant")
            if override := next((node for node in given if node.value == name), None):
                return override
        return self._blocks(own[0])[-1] if own else None

    def _resolve(self, home: LookmlDeclaration) -> Resolved:
        layers = [] if home.is_refinement else self._blocks(home)[-1:]
        by_file = {each.path: each for each in self._refinements(home) or [home] if each.is_refinement}
        for refinement in by_file.values():
            layers += self._blocks(refinement)
        final = next((index for index, layer in enumerate(layers) if layer.text("final") == "yes"), len(layers))
        layers = layers[: final + 1]
        own = reduce(merged, layers)
        names = [item.value for each in own.all("extends") for item in each.children]
        parents = {name: self.named(home.kind, name) for name in names}
        found = tuple(filter(None, parents.values()))
        missing = [home.name] if home.is_refinement else []
        missing += [each for name, parent in parents.items() for each in (parent.missing if parent else [name])]
        inherited = [_without(parent.node, "extends", "extension", "final") for parent in found]
        return Resolved(home, reduce(merged, [*inherited, own]), tuple(layers), found, tuple(dict.fromkeys(missing)))

    def _home(self, kind: str, name: str) -> LookmlDeclaration | None:
        """If the model includes none, and can import none, the nearest of that name is meant."""
        homes = list(filter(self.layout.is_home, self.layout.by_name.get((kind, name), ())))
        included = [each for each in homes if each.path in self.files.order]
        if included or self.files.lacks_imports:
            return min(included, key=lambda each: self.files.order[each.path], default=None)
        return max(homes, key=lambda each: len(commonprefix([each.path, self.files.name])), default=None)  # noqa: RUF071

    def _refinements(self, home: LookmlDeclaration) -> list[LookmlDeclaration]:
        order = self.files.order
        found = (each for each in self.layout.by_name[home.named] if each.is_refinement and each.path in order)
        return sorted(found, key=lambda each: order[each.path])

    def _blocks(self, declaration: LookmlDeclaration) -> list[LookmlNode]:
        try:
            if blocks := self.layout.blocks(declaration, self._overlay):
                return blocks
            raise CannotTell(f"it is not valid LookML: the {declaration.kind} {declaration.name} is within a block")
        except CannotTell as problem:
            raise problem if declaration.path == self._path else in_other_file(declaration.path, problem) from None


def merged(base: LookmlNode, upper: LookmlNode) -> LookmlNode:
    """One block from two, in which `upper` wins parameter by parameter. A block keeps its first place."""
    rivals = {_RIVALS[child.key] for child in upper.children if child.key in _RIVALS}
    children = {_identity(child): child for child in base.children if child.key not in rivals}
    for child in upper.children:
        identity = _identity(child)
        earlier = children.get(identity)
        if earlier and child.is_block and (child.value or child.key == "derived_table"):
            child = merged(earlier, child)
        elif earlier and earlier.span != child.span:
            child = replace(child, replaced=child.replaced or earlier)
        children[identity] = child
    return replace(base, key=upper.key, children=tuple(children.values()))


def _identity(node: LookmlNode) -> object:
    if node.key in _ADDITIVE:
        return node.span
    if node.key in FIELDS:  # a dimension group `created` and a dimension `created` may stand side by side
        return node.key == "dimension_group", node.value
    return node.key, node.value if node.is_block else ""


def _without(node: LookmlNode, *keys: str) -> LookmlNode:
    return replace(node, children=tuple(child for child in node.children if child.key not in keys))
