"""Checks a stand-in's requests and replies against the vendor's OpenAPI 3.0 description.

description = Description(json.loads(text))
operation = description.find("GET", "/repos/acme/dbt/pulls")    # None if it is not described
faults = operation.request_faults({"state": "all"}, body=None)
reply = operation.completed(200, [{"number": 1}])               # with the required fields that it lacks
faults += operation.reply_faults(200, reply)

It is stricter than the description in one way: a parameter or field that is not described is a fault. A server would
ignore a misspelt one, and a stand-in that shared the misspelling would not.
"""

import json
import re
from functools import cache, cached_property
from urllib.parse import unquote

from jsonschema import Draft4Validator, validators
from jsonschema.exceptions import best_match

_BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": []}
_COMBINERS = ("allOf", "oneOf", "anyOf")
_PROSE = ("description", "summary", "title", "example", "examples", "externalDocs", "tags", "headers")


def _or_null(keyword):
    check = Draft4Validator.VALIDATORS[keyword]

    def nullable(validator, expected, value, schema):
        return () if value is None and schema.get("nullable") else check(validator, expected, value, schema)

    return nullable


_Validator = validators.extend(Draft4Validator, {name: _or_null(name) for name in ("type", "enum", *_COMBINERS)})


class Description:
    def __init__(self, document):
        self._document = document
        # The most literal first, so that `issues/comments` is not taken for `issues/{number}`.
        self._operations = [
            Operation(method.upper(), path, self._inlined(operation), self._inlined(methods.get("parameters", [])))
            for path, methods in sorted(document["paths"].items(), key=lambda item: item[0].count("{"))
            for method, operation in methods.items()
            if method != "parameters"
        ]

    def find(self, method, path):
        return next((each for each in self._operations if each.method == method and each.fits(path)), None)

    def _inlined(self, part, within=()):
        """With each `$ref` replaced by its target, which makes validation several times quicker."""
        if isinstance(part, list):
            return [self._inlined(each, within) for each in part]
        if not isinstance(part, dict):
            return part
        if not isinstance(ref := part.get("$ref"), str):
            return {key: self._inlined(value, within) for key, value in part.items()}
        if ref in within:  # a schema within itself is not checked again
            return {}
        beside = {"nullable": True} if part.get("nullable") else {}
        return self._inlined(_target(self._document, ref), (*within, ref)) | beside


class Operation:
    def __init__(self, method, path, described, shared_parameters):
        self.method, self.path = method, path
        self._described = described
        self._parameters = [*shared_parameters, *described.get("parameters", ())]
        self._faults_of_reply = cache(self._faults_of_reply)  # the same reply is given many times

    def fits(self, path):
        """Whether the path has this form, with a number wherever a number is described."""
        found = self._pattern.fullmatch(path)
        values = (
            dict(zip(re.findall(r"\{(.*?)}", self.path), map(unquote, found.groups()), strict=True)) if found else None
        )
        return values is not None and not self._parameter_faults("path", values)

    def request_faults(self, query, body):
        """`query` holds text, as in the URL. `body` is the parsed JSON, or None."""
        faults, described = self._parameter_faults("query", query), self._described.get("requestBody", {})
        if body is None:
            faults += ["the body is missing"] if described.get("required") else []
        else:
            faults += (
                _faults(schema, body, "body")
                if (schema := _schema_of(described)) is not None
                else ["no body is described"]
            )
        return [f"the request {self.method} {self.path}: {fault}" for fault in faults]

    def reply_faults(self, status, body):
        """A failure that is not described passes, since vendors list few of them."""
        faults = self._faults_of_reply(status, json.dumps(body))
        return [f"the reply {status} to {self.method} {self.path}: {fault}" for fault in faults]

    def completed(self, status, body):
        """The reply with a blank for each required field that it lacks, so a stand-in need give only what matters."""
        return _completed(_schema_of(self._described["responses"].get(str(status), {})) or {}, body)

    @cached_property
    def _pattern(self):
        return re.compile("([^/]+)".join(map(re.escape, re.split(r"\{.*?}", self.path))))

    def _faults_of_reply(self, status, text):
        described = self._described["responses"].get(str(status))
        if described is None:
            return ["this status is not described"] if status < 300 else []
        schema = _schema_of(described)
        return [] if schema is None else _faults(schema, json.loads(text), "body")

    def _parameter_faults(self, place, values):
        described = {each["name"]: each for each in self._parameters if each["in"] == place}
        faults = [
            f"{name} is missing" for name, each in described.items() if each.get("required") and name not in values
        ]
        for name, text in values.items():
            if name not in described:
                faults.append(f"the parameter {name} is not described")
            else:
                schema = described[name].get("schema", {})
                faults += min((_faults(schema, value, name) for value in _readings(text)), key=len)
        return faults


def trimmed(document, operations):
    """The description of these `(method, path)` alone, without prose. A path's `{names}` need not be the vendor's."""
    paths = {re.sub(r"\{.*?}", "{}", path): path for path in document["paths"]}
    kept = {"openapi": document["openapi"], "info": document["info"], "paths": {}, "components": {}}
    for method, form in sorted(operations):
        path = paths[re.sub(r"\{.*?}", "{}", form)]
        wanted = {key: value for key, value in document["paths"][path].items() if key in (method.lower(), "parameters")}
        kept["paths"].setdefault(path, {}).update(_without_prose(wanted))
    unread = [kept["paths"]]
    while unread:
        for kind, name in re.findall(r'"\$ref": "#/components/(\w+)/([^"]+)"', json.dumps(unread.pop())):
            if name not in kept["components"].setdefault(kind, {}):
                kept["components"][kind][name] = _without_prose(document["components"][kind][name])
                unread.append(kept["components"][kind][name])
    return kept


def _without_prose(part, holds_names=False):
    if isinstance(part, list):
        return [_without_prose(each) for each in part]
    if not isinstance(part, dict):
        return part
    return {
        key: _without_prose(value, key == "properties" and not holds_names)
        for key, value in part.items()
        if holds_names or not (key in _PROSE or key.startswith("x-"))
    }


def _target(document, ref):
    for name in ref.split("/")[1:]:
        document = document[name]
    return document


def _schema_of(message):
    content = message.get("content", {})
    return (content.get("application/json") or next(iter(content.values()), {})).get("schema")


def _readings(text):
    """What a parameter's text may stand for."""
    if not isinstance(text, str):
        return [text]
    return [_scalar(text), text, list(map(_scalar, text.split(","))), text.split(",")]


def _scalar(text):
    return {"true": True, "false": False}.get(text.lower(), int(text) if text.isdecimal() else text)


def _faults(schema, value, name):
    error = best_match(_Validator(schema).iter_errors(value))
    wrong = [f"{'.'.join(map(str, [name, *error.absolute_path]))}: {error.message[:200]}"] if error else []
    return wrong + [f"{path} is not described" for path in _undescribed([schema], value, name)]


def _parts(schema, combiners=_COMBINERS):
    yield schema
    for combiner in combiners:
        for part in schema.get(combiner, ()):
            yield from _parts(part, combiners)


def _undescribed(schemas, value, path):
    if not isinstance(value, dict | list):
        return
    parts = [part for schema in schemas for part in _parts(schema)]
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _undescribed([part["items"] for part in parts if "items" in part], item, f"{path}.{index}")
    elif any(part.get("properties") for part in parts) and not any(part.get("additionalProperties") for part in parts):
        for name, item in value.items():
            described = [part["properties"][name] for part in parts if name in part.get("properties", ())]
            if not (described or any(name in part.get("required", ()) for part in parts)):
                yield f"{path}.{name}"
            yield from _undescribed(described, item, f"{path}.{name}")


def _completed(schema, value):
    if alternatives := schema.get("oneOf") or schema.get("anyOf"):
        filled = [_completed(each, value) for each in alternatives]
        value = next((each for each in filled if not _faults(schema, each, "")), value)
    for part in _parts(schema, ["allOf"]):
        if isinstance(value, list):
            value = [_completed(part.get("items", {}), item) for item in value]
        elif isinstance(value, dict):
            fields = part.get("properties", {})
            blanks = {name: _blank(fields.get(name, {})) for name in part.get("required", ()) if name not in value}
            value = {name: _completed(fields.get(name, {}), item) for name, item in (value | blanks).items()}
    return value


def _blank(schema):
    if schema.get("nullable"):
        return None
    if "enum" in schema:
        return schema["enum"][0]
    kind = next((part["type"] for part in _parts(schema) if "type" in part), "object")
    return _BLANKS.get(kind, {})
