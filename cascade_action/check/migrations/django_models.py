"""Django's models as its migrations leave them, and the tables that they stand for."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from cascade_action.check.migrations.python_values import LibraryCall, NotReadable, Symbol

ModelKey = tuple[str, str]  # the app's label and the model's name, in lower case

_LONGEST_NAME = {"postgresql": 63, "mysql": 64, "mariadb": 64, "oracle": 30}
_LENGTHS = {"CharField": None, "EmailField": 254, "URLField": 200, "SlugField": 50}
_LENGTHS |= dict.fromkeys(("FileField", "ImageField", "FilePathField"), 100)
_TYPES = {
    **dict.fromkeys(("AutoField", "IntegerField", "PositiveIntegerField"), "integer"),
    **dict.fromkeys(("BigAutoField", "BigIntegerField", "PositiveBigIntegerField"), "bigint"),
    **dict.fromkeys(("SmallAutoField", "SmallIntegerField", "PositiveSmallIntegerField"), "smallint"),
    **dict.fromkeys(("BooleanField", "NullBooleanField"), "boolean"),
    "TextField": "text",
    "DateField": "date",
    "TimeField": "time",
    "DateTimeField": "timestamp with time zone",
    "FloatField": "double precision",
    "DurationField": "interval",
    "UUIDField": "uuid",
    "BinaryField": "bytea",
    "JSONField": "jsonb",
    "GenericIPAddressField": "inet",
}
_WITHOUT_COLUMN = ("ForeignObject", "CompositePrimaryKey", "GenericRelation", "GenericForeignKey")
NOT_SQL = "?"  # starts a type that is known only by its field's class


@dataclass(eq=False)
class DjangoField:
    """It stays the same object through renames and alterations."""

    name: str
    definition: LibraryCall
    target: "DjangoModel | str" = ""  # of a relation; the text of one that no migration here creates

    @property
    def is_many_to_many(self) -> bool:
        name = self.definition.name
        return "ManyToMany" in name or "M2M" in name or "through" in self.definition.keywords


@dataclass(eq=False)
class DjangoModel:
    app: str
    name: str
    options: dict[object, object]
    fields: dict[str, DjangoField] = field(default_factory=dict)


class DjangoColumn(NamedTuple):
    name: str
    type: str
    is_nullable: bool = False


class DjangoTable(NamedTuple):
    name: str
    columns: Mapping[object, DjangoColumn]  # by something that outlasts a rename


def tables_of(model: DjangoModel, database: str) -> Iterator[tuple[object, DjangoTable]]:
    """Its own table and those of its many-to-many fields, each with something that outlasts a rename."""
    if model.options.get("proxy") is True or model.options.get("managed") is False:
        return
    table = model.options.get("db_table") or _shortened(f"{model.app}_{model.name}", database)
    if not isinstance(table, str):
        raise NotReadable(f"changes {model.name}, whose `db_table` Cascade cannot work out")
    table = table.replace('"', "")  # `"sales"."orders"` is the usual way to give a schema
    own = [each for each in model.fields.values() if each.definition.name not in _WITHOUT_COLUMN]
    columns: dict[object, DjangoColumn] = {each: _column(each) for each in own if not each.is_many_to_many}
    if model.options.get("order_with_respect_to"):
        columns["_order"] = DjangoColumn("_order", "integer")
    yield model, DjangoTable(table, columns)
    for each in (each for each in own if each.is_many_to_many and not each.definition.keywords.get("through")):
        name = each.definition.text(None, "db_table", default=_shortened(f"{table}_{each.name}", database))
        other = each.target.name if isinstance(each.target, DjangoModel) else each.target.rpartition(".")[2]
        start, end = (f"from_{other}", f"to_{other}") if other == model.name else (model.name, other)
        ends = DjangoColumn(f"{start}_id", _key_type(model)), DjangoColumn(f"{end}_id", _key_type(each.target))
        yield each, DjangoTable(name.replace('"', ""), dict(enumerate([DjangoColumn("id", "integer"), *ends])))


def _column(field: DjangoField) -> DjangoColumn:
    name = field.definition.text(None, "db_column", default=f"{field.name}_id" if field.target else field.name)
    return DjangoColumn(name, _type(field), field.definition.argument(None, "null") is True)


def _type(field: DjangoField, depth: int = 0) -> str:
    if field.target:
        return _key_type(field.target, field.definition.keywords.get("to_field"), depth + 1)
    return _plain_type(field.definition)


def _key_type(model: DjangoModel | str, to_field: object = None, depth: int = 0) -> str:
    if isinstance(model, DjangoModel) and depth < len(_TYPES):  # keys may refer to each other in a circle
        for each in model.fields.values():
            if each.name == to_field or (not to_field and each.definition.keywords.get("primary_key") is True):
                return _type(each, depth)
    return f"{NOT_SQL}key of {model if isinstance(model, str) else model.name}"


def _plain_type(definition: object) -> str:
    """PostgreSQL's, on any database: only an old type and a new one are compared, and both come from here."""
    if not isinstance(definition, LibraryCall):
        return NOT_SQL
    name, keywords = definition.name, definition.keywords
    sizes = [keywords[key] for key in ("max_length", "max_digits", "decimal_places") if keywords.get(key) is not None]
    if definition.callee.package == "django" and all(isinstance(size, int) for size in sizes):
        if name in _LENGTHS:
            return f"varchar({length})" if (length := keywords.get("max_length", _LENGTHS[name])) else "varchar"
        if name == "DecimalField":
            return f"numeric({', '.join(map(str, sizes))})"
        if name == "ArrayField":
            return _plain_type(definition.argument(0, "base_field")) + "[]"
        if name in _TYPES:
            return _TYPES[name]
    return f"{NOT_SQL}{name}{sizes}"


def _shortened(name: str, database: str) -> str:
    longest = _LONGEST_NAME.get(database, len(name))
    digest = hashlib.md5(name.encode(), usedforsecurity=False).hexdigest()
    return name if len(name) <= longest else name[: longest - 4] + digest[:4]


def target_of(definition: LibraryCall) -> str:
    """A relation's model as it is written, in lower case; empty for any other field."""
    is_relation = any(word in definition.name for word in ("ForeignKey", "OneToOne", "ManyToMany"))
    to = definition.argument(0 if is_relation else None, "to")
    if isinstance(to, Symbol) and to.name == "AUTH_USER_MODEL":
        return "settings.user"
    return to.lower() if isinstance(to, str) else "" if to is None else NOT_SQL
