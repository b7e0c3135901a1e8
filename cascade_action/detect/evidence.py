"""The evidence that one column is another under a new name, apart from their positions."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from cascade_action.detect import names
from cascade_action.detect.hints import Hints, Samples
from cascade_action.detect.names import Likeness
from cascade_action.detect.nesting import Tree, leaf
from cascade_action.detect.types import convertible, retyping, same_family
from cascade_action.model import rename_evidence
from cascade_action.model.schema import Column


@dataclass(frozen=True)
class Link:
    """A column of one schema, matched with the same column in a later one."""

    old: str
    new: str
    certain: bool = True
    evidence: tuple[str, ...] = ()
    replaces: bool = False  # it is another column, which may have taken over from the old one; never certain


@dataclass(frozen=True, slots=True)
class Pair:
    """A candidate for a rename: a column that went and one that came."""

    old: Column
    new: Column
    labels: tuple[str, str]  # their names within their parents
    likeness: Likeness
    same_type: bool
    same_family: bool
    convertible: bool
    traits: tuple[str, ...]  # what both have and no other column does, in words
    other_origins: bool
    precedent: str  # a like rename in another table, in words

    @property
    def ends(self) -> tuple[str, str]:
        return self.old.name, self.new.name

    @property
    def alike(self) -> bool:
        """Whether their definitions differ in nothing but the name."""
        return self.same_type and (self.old.nullable, self.old.key) == (self.new.nullable, self.new.key)

    @property
    def identified(self) -> bool:
        """Whether the same words or a unique trait identify the new column as the old one, in any position."""
        return self.likeness is Likeness.SAME or bool(self.traits)

    @property
    def related(self) -> bool:
        return self.identified or self.likeness is Likeness.RELATED

    @property
    def contrasting(self) -> bool:
        return names.contrast(*self.labels)

    @property
    def weight(self) -> float:
        """Ranks competing pairs. Whether a pair is a rename is decided by rules, not by this number."""
        definition = self.same_family + self.same_type + self.alike / 2
        return (
            4 * self.identified + 3 * bool(self.precedent) + self.related + 2 * names.overlap(*self.labels) + definition
        )

    def link(self, certain: bool, *reasons: str) -> Link:
        """The pair as a rename. It is never certain if the meaning of the type or of the name changed."""
        sure = certain and (self.same_family or self.convertible) and not self.contrasting
        return Link(self.old.name, self.new.name, sure, (*reasons, *self.traits, *self._observations()))

    def _observations(self) -> Iterator[str]:
        if self.precedent:
            yield self.precedent
        if not self.same_type:
            yield rename_evidence.OTHER_TYPE.format(self.old.type, self.new.type)
        elif self.old.type and self.new.type:
            yield f"both have the type {self.new.type}"
        if self.old.nullable != self.new.nullable:
            yield rename_evidence.OTHER_NULLABILITY
        if self.old.key and self.new.key:
            yield "both are part of the key"
        if self.contrasting:
            yield rename_evidence.OTHER_MEANING
        elif self.likeness is Likeness.SAME:
            yield "the names have the same words"
        else:
            yield "the names are related" if self.likeness is Likeness.RELATED else rename_evidence.UNRELATED_NAMES
        if self.other_origins:
            yield rename_evidence.OTHER_ORIGINS


class SchemaComparison:
    """Makes the pairs between two schemas."""

    def __init__(self, before: Tree, after: Tree, hints: Hints) -> None:
        self.before, self.after, self.platform = before, after, hints.platform
        self.is_migrated, self._precedents = hints.is_migrated, hints.precedents
        origins_before = {name.casefold(): origins for name, origins in hints.origins_before.items()}
        origins_after = {name.casefold(): origins for name, origins in hints.origins_after.items()}
        self._origins = origins_before, origins_after
        self._traits = (
            _unique_traits(before, origins_before, hints.samples_before, hints),
            _unique_traits(after, origins_after, hints.samples_after, hints),
        )

    def pair(self, old: Column, new: Column) -> Pair:
        labels = leaf(old.name, self.before.parent(old.name)), leaf(new.name, self.after.parent(new.name))
        structs = bool(self.before.children(old.name) and self.after.children(new.name))
        same_type = structs or retyping(old.type, new.type, self.platform) is None
        ours, theirs = self._traits[0][old.name], self._traits[1][new.name]
        origins = self._origins[0].get(old.name.casefold()), self._origins[1].get(new.name.casefold())
        return Pair(
            old,
            new,
            labels,
            names.likeness(*labels),
            same_type,
            same_family=same_type or same_family(old.type, new.type, self.platform),
            convertible=convertible(old.type, new.type, self.platform),
            traits=tuple(wording for wording, value in ours.items() if theirs.get(wording) == value),
            other_origins=all(origins) and origins[0] != origins[1],
            precedent=self._precedents.like(*labels),
        )


def _unique_traits(
    tree: Tree, origins: dict[str, frozenset[str]], samples: Samples, hints: Hints
) -> dict[str, dict[str, object]]:
    """The traits that each column shares with no other. A description that several have is boilerplate."""
    traits: dict[str, dict[str, object]] = {
        name: {
            "both have the same description": column.description.strip(),
            "both come from the same upstream columns": origins.get(name.casefold()),
            "their profiles have the same sample values": samples.get(name.casefold()),
            "both are in the same foreign key": _constraint(column, hints),
            "both have the same fields": frozenset(leaf(child.name, name) for child in tree.children(name)),
        }
        for name, column in tree.columns.items()
    }
    seen = Counter(trait for found in traits.values() for trait in found.items())
    return {
        name: {wording: value for wording, value in found.items() if value and seen[wording, value] == 1}
        for name, found in traits.items()
    }


def _constraint(column: Column, hints: Hints) -> str:
    """Its foreign key, if that identifies it: a constraint keeps its name through a rename, and goes with a drop.

    MySQL's own names, such as `orders_ibfk_2`, are used again. BigQuery's connector gives the other table's name.
    """
    return column.foreign_key if hints.is_migrated and "_ibfk_" not in column.foreign_key else ""
