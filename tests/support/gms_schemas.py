"""What the SDK's Avro schemas say about aspects: their shapes, their entities and their edges."""

import json
from functools import cache
from importlib.resources import files

_PRIMITIVES = {"string": str, "bytes": str, "boolean": bool, "int": int, "long": int}
_PRIMITIVES |= dict.fromkeys(("float", "double"), int | float)


class Invalid(Exception):
    pass


@cache
def _aspects():
    schemas = (
        json.loads(file.read_bytes())
        for file in (files("datahub.metadata") / "schemas").iterdir()
        if file.name.endswith(".avsc")
    )
    return {schema["Aspect"]["name"]: schema for schema in schemas if "Aspect" in schema}


@cache
def entities():
    """By entity type: its key aspect, then the others."""
    marks = (schema["Aspect"] for schema in _aspects().values())
    return {mark["keyForEntity"]: [mark["name"], *mark["entityAspects"]] for mark in marks if "keyForEntity" in mark}


def kind(urn):
    return urn.split(":")[2]


def record_name(name):
    """`status` is `com.linkedin.common.Status`."""
    return _full_name(_aspects()[name]).replace(".pegasus2avro", "")


def validate(urn, name, value):
    """Stricter than a server in one way: it refuses a field that it does not know."""
    if name not in entities().get(kind(urn), ()):
        raise Invalid(f"Unknown aspect {name} for entity {kind(urn)}")
    _check(value, _aspects()[name], _named_types(name), name)
    for relationship, destination, allowed in relationships(name, value):
        if not destination.startswith("urn:li:") or kind(destination) not in allowed:
            raise Invalid(f"{destination} is not a valid destination for {relationship}")


def relationships(name, value):
    for path, annotation in annotations(name):
        for destination in _follow(value, path):
            yield annotation["name"], destination, annotation["entityTypes"]


def _follow(value, path):
    if not path:
        yield value
    elif path[0] == "*":
        for item in value:
            yield from _follow(item, path[1:])
    elif path[0] in value:
        yield from _follow(value[path[0]], path[1:])


@cache
def annotations(name):
    return list(_find_annotations(_aspects()[name], _named_types(name), (), ())) if name in _aspects() else []


def _find_annotations(schema, named, path, within):
    schema = named.get(schema, schema) if isinstance(schema, str) else schema
    if isinstance(schema, list):
        for member in schema:
            yield from _find_annotations(member, named, path, within)
    elif isinstance(schema, dict) and schema["type"] == "array":
        yield from _find_annotations(schema["items"], named, (*path, "*"), within)
    elif isinstance(schema, dict) and schema["type"] == "record" and schema["name"] not in within:
        for field in schema["fields"]:
            here, annotation = (*path, field["name"]), field.get("Relationship", {})
            for below, found in {"": annotation}.items() if "name" in annotation else annotation.items():
                yield (*here, *below.split("/")[1:]), found
            yield from _find_annotations(field["type"], named, here, (*within, schema["name"]))


@cache
def _named_types(name):
    named, waiting = {}, [_aspects()[name]]
    while waiting:
        schema = waiting.pop()
        if isinstance(schema, list):
            waiting += schema
        elif isinstance(schema, dict):
            if schema["type"] in ("record", "enum", "fixed"):
                named[_full_name(schema)] = schema
            waiting += [field["type"] for field in schema.get("fields", ())]
            waiting += [schema[key] for key in ("items", "values") if key in schema]
    return named


def _full_name(schema):
    if isinstance(schema, str):
        return schema
    return f"{schema['namespace']}.{schema['name']}" if "namespace" in schema else schema["type"]


def _check(value, schema, named, where):
    schema = named.get(schema, schema) if isinstance(schema, str) else schema
    if isinstance(schema, list):
        _check_union(value, schema, named, where)
        return
    form = schema if isinstance(schema, str) else schema["type"]
    expected = {"array": list, "map": dict, "record": dict, "enum": str, "fixed": str, **_PRIMITIVES}[form]
    if not isinstance(value, expected) or (form == "enum" and value not in schema["symbols"]):
        raise Invalid(f"{where}: {value!r} is not a valid {form}")
    if form == "record":
        _check_record(value, schema, named, where)
    elif form in ("array", "map"):
        for key, item in enumerate(value) if form == "array" else value.items():
            _check(item, schema["items" if form == "array" else "values"], named, f"{where}/{key}")


def _check_record(value, schema, named, where):
    fields = {field["name"]: field for field in schema["fields"]}
    if unknown := value.keys() - fields.keys():
        raise Invalid(f"{where}: unrecognized field {min(unknown)}")
    for name, field in fields.items():
        if name in value:
            _check(value[name], field["type"], named, f"{where}/{name}")
        elif "default" not in field:
            raise Invalid(f"{where}/{name}: field is required but not found and has no default value")


def _check_union(value, union, named, where):
    members = [member for member in union if member != "null"]
    if len(members) == 1 and "null" in union:  # Avro's way to say optional
        _check(value, members[0], named, where)
        return
    by_name = {_full_name(member).replace(".pegasus2avro", ""): member for member in members}
    if not (isinstance(value, dict) and len(value) == 1 and value.keys() <= by_name.keys()):
        raise Invalid(f"{where}: {value!r} is not one of {', '.join(by_name)}")
    [(name, inner)] = value.items()
    _check(inner, by_name[name], named, f"{where}/{name}")
