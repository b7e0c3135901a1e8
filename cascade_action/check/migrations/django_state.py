"""Applies Django's operations to its models. What an operation does to the database is how their tables differ."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from cascade_action.check.migrations import operations as ops
from cascade_action.check.migrations.django_models import (
    NOT_SQL,
    DjangoColumn,
    DjangoField,
    DjangoModel,
    DjangoTable,
    ModelKey,
    tables_of,
    target_of,
)
from cascade_action.check.migrations.python_values import UNKNOWN, LibraryCall, NotReadable, items_of
from cascade_action.model.schema import Column

OF_MODELS = frozenset(
    {"CreateModel", "DeleteModel", "RenameModel", "AlterModelTable", "AlterModelOptions", "AlterOrderWithRespectTo"}
    | {"AddField", "RemoveField", "AlterField", "RenameField"}
)


class DjangoState:
    def __init__(self, database: str) -> None:
        self._database = database
        self._models: dict[ModelKey, DjangoModel] = {}

    def copy(self) -> "DjangoState":
        twins = {model: replace(model, options=dict(model.options)) for model in self._models.values()}
        for twin in twins.values():
            twin.fields = {name: replace(field) for name, field in twin.fields.items()}
            for field in twin.fields.values():
                field.target = field.target if isinstance(field.target, str) else twins.get(field.target, field.target)
        other = DjangoState(self._database)
        other._models = {key: twins[model] for key, model in self._models.items()}
        return other

    def change(self, app: str, call: LibraryCall) -> None:
        """Applies one of `OF_MODELS`."""
        if call.name == "CreateModel":
            self._create(app, call)
            return
        model = self._model(app, call)
        match call.name:
            case "DeleteModel":
                del self._models[app, model.name]
            case "RenameModel":
                new = call.text(1, "new_name").lower()
                self._models[app, new] = self._models.pop((app, model.name))
                model.name = new
            case "AlterModelTable":
                model.options["db_table"] = call.argument(1, "table")
            case "AlterOrderWithRespectTo":
                model.options["order_with_respect_to"] = call.argument(1, "order_with_respect_to")
            case "AlterModelOptions":
                model.options["managed"] = _options(call.argument(1, "options")).get("managed")
            case "AddField":
                self._define(model, call.text(1, "name"), call.argument(2, "field"))
            case "AlterField":
                self._define(model, _field(model, call).name, call.argument(2, "field"))
            case "RemoveField":
                del model.fields[_field(model, call).name]
            case "RenameField":
                field = model.fields.pop(_field(model, call).name)
                field.name = call.text(2, "new_name")
                model.fields[field.name] = field

    def operations(self, app: str, call: LibraryCall) -> list[ops.Operation]:
        """Applies one of `OF_MODELS`, and gives what it does to the database."""
        models = [] if call.name == "CreateModel" else self._reached(self._model(app, call), call)
        before = self._tables(models)
        self.change(app, call)
        if call.name == "AlterModelOptions":
            return []  # a model that is no longer managed keeps its table
        after = self._tables([self._model(app, call)] if call.name == "CreateModel" else models)
        return list(_differences(call.line, before, after))

    def _create(self, app: str, call: LibraryCall) -> None:
        model = DjangoModel(app, call.text(0, "name").lower(), _options(call.argument(2, "options")))
        self._models[app, model.name] = model
        for name, *definition in map(items_of, items_of(call.argument(1, "fields"))):
            if isinstance(name, str) and definition:
                self._define(model, name, definition[0])

    def _define(self, model: DjangoModel, name: str, definition: object) -> None:
        if not isinstance(definition, LibraryCall):
            raise NotReadable(f"gives {model.name}.{name} a field that Cascade cannot work out")
        field = model.fields.setdefault(name, DjangoField(name, definition))
        written = target_of(definition)
        app, _, other = written.rpartition(".")
        field.definition = definition
        field.target = model if written == "self" else self._models.get((app or model.app, other), written)

    def _model(self, app: str, call: LibraryCall) -> DjangoModel:
        name = call.text(0, "model_name", *(() if call.name.endswith("Field") else ("name", "old_name")))
        if (app, name.lower()) not in self._models:
            raise NotReadable(f"changes {name}, a model that no earlier migration of {app} is seen to create")
        return self._models[app, name.lower()]

    def _reached(self, model: DjangoModel, call: LibraryCall) -> list[DjangoModel]:
        """A model's name and the type of its key also show in the tables that refer to it."""
        others = self._models.values() if call.name in ("RenameModel", "AlterField") else ()
        referring = (each for each in others if any(field.target is model for field in each.fields.values()))
        return list(dict.fromkeys([model, *referring]))

    def _tables(self, models: Collection[DjangoModel]) -> dict[object, DjangoTable]:
        present = (model for model in models if self._models.get((model.app, model.name)) is model)
        return dict(table for model in present for table in tables_of(model, self._database))


def _options(value: object) -> dict[object, object]:
    """Options that are not known may hold a `db_table`."""
    is_known = value is None or (isinstance(value, dict) and UNKNOWN not in value)
    return dict(value if isinstance(value, dict) else {}) if is_known else {"db_table": UNKNOWN}


def _field(model: DjangoModel, call: LibraryCall) -> DjangoField:
    if (name := call.text(1, "name", "old_name")) not in model.fields:
        raise NotReadable(f"changes {model.name}.{name}, a field that no earlier migration is seen to add")
    return model.fields[name]


def _differences(
    line: int, before: Mapping[object, DjangoTable], after: Mapping[object, DjangoTable]
) -> Iterator[ops.Operation]:
    yield from (ops.DropTable(line, table.name) for key, table in before.items() if key not in after)
    for key, table in after.items():
        if (old := before.get(key)) is None:
            columns = tuple(Column(each.name, _written(each.type)) for each in table.columns.values())
            yield ops.CreateTable(line, table.name, columns)
            continue
        if old.name != table.name:
            yield ops.RenameTable(line, old.name, table.name)
        for column in {**old.columns, **table.columns}:
            yield from _of_column(line, table.name, old.columns.get(column), table.columns.get(column))


def _of_column(line: int, table: str, old: DjangoColumn | None, new: DjangoColumn | None) -> Iterator[ops.Operation]:
    if old and new:
        if old.type != new.type and _written(old.type) and _written(new.type):
            yield ops.AlterColumn(line, table, ops.new_type(old.name, new.type, old.type))
        elif old.type != new.type:
            yield ops.unknown_type(line, table, old.name)
        if old.is_nullable != new.is_nullable:
            yield ops.AlterColumn(line, table, ops.nullability(old.name, new.is_nullable))
        if old.name != new.name:
            yield ops.AlterColumn(line, table, ops.renaming(old.name, new.name))
    elif new:
        yield ops.AlterColumn(line, table, ops.addition(new.name, _written(new.type)))
    elif old:
        yield ops.AlterColumn(line, table, ops.removal(old.name))


def _written(type_: str) -> str:
    return "" if type_.startswith(NOT_SQL) else type_
