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
    """Such as 'a>b', 'a>b?' for a suggestion, '-a', '+a' and 'a:bigint'."""
    forms = {Kind.RENAME: "{}>{}", Kind.DROP: "-{}", Kind.ADD: "+{}", Kind.DROP_TABLE: "-*"}
    return " ".join(forms.get(c.kind, "{}:{}").format(c.column, c.to) + "?" * (not c.certain) for c in changes)
