"""Datasets, schemas and changes in a few words each."""

from cascade_action.model.change import Kind
from cascade_action.model.schema import Column
from cascade_action.model.urns import DatasetKey


def dataset(name, platform="postgres", env="PROD"):
    return DatasetKey(platform, name, env).urn


def schema(text):
    """'id:int name' as columns. The type is text unless given."""
    return tuple(Column(name, type_ or "text") for name, _, type_ in (word.partition(":") for word in text.split()))


def brief(changes):
    """Such as 'a>b', 'a>b?' for a suggestion, '-a', '+a', 'a:bigint', 'a>b(begins)' and '-a(b + 1)'."""
    forms = {Kind.RENAME: "{}>{}", Kind.DROP: "-{}", Kind.ADD: "+{}", Kind.DROP_TABLE: "-*"}

    def one(change):
        how = change.overlap or change.expression
        text = forms.get(change.kind, "{}:{}").format(change.column, change.to)
        return text + (f"({how})" if how else "") + "?" * (not change.certain)

    return " ".join(map(one, changes))
