"""Compares column types as warehouses and DataHub's connectors spell them."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from cascade_action.model.change import Retyping

_ANY = math.inf
_LONGEST_TEXT = 16_777_216  # how Snowflake reports a VARCHAR without a length


class _Type(NamedTuple):
    kind: str
    size: tuple[float, ...] = ()  # a type holds every value of another of its kind that is nowhere larger


# Exact numbers are sized in digits before and after the point. An integer type fills only part of its last digit.
_SPELLINGS = {
    _Type("exact", (2.5, 0)): "tinyint, byteint, int1",
    _Type("exact", (4.5, 0)): "smallint, int2, int16, short, smallserial",
    _Type("exact", (6.5, 0)): "mediumint",
    _Type("exact", (9.5, 0)): "int, integer, int4, int32, serial",
    _Type("exact", (18.5, 0)): "bigint, int8, int64, long, bigserial",
    _Type("exact", (38.5, 0)): "hugeint, int128",
    _Type("exact", (38, 0)): "number",
    _Type("exact", (_ANY, _ANY)): "numeric, decimal, dec",
    _Type("float", (6,)): "real, float4, float32",
    _Type("float", (15,)): "double, double precision, float, float8, float64",
    _Type("text", (_ANY,)): "text, string, varchar, character varying, nvarchar, varchar2, nvarchar2, longtext, clob",
    _Type("padded text", (1,)): "char, character, nchar, bpchar",
    _Type("binary", (_ANY,)): "bytea, bytes, binary, varbinary, blob, longblob",
    _Type("boolean"): "boolean, bool",
    _Type("date"): "date",
    _Type("time"): "time, time without time zone",
    _Type("timestamp"): "timestamp, timestamp without time zone, timestamp ntz, datetime, datetime2",
    _Type("zoned timestamp"): "timestamptz, timestamp with time zone, timestamp tz, timestamp ltz, datetimeoffset",
    _Type("json"): "json, variant, super",
    _Type("binary json"): "jsonb",
    _Type("uuid"): "uuid, uniqueidentifier",
    _Type("struct"): "struct, record, row, object",
}
_KNOWN = {name: type_ for type_, names in _SPELLINGS.items() for name in names.split(", ")}
_KINDS = {type_.kind for type_ in _SPELLINGS} | {"array"}
_FAMILIES = {
    "exact": "number",
    "float": "number",
    "padded text": "text",
    "zoned timestamp": "timestamp",
    "binary json": "json",
}
_DECIMALS = ("number", "numeric", "decimal", "dec")

_WRAPPED = re.compile(r"(?:nullable|lowcardinality)\((.*)\)")
_ARRAY = re.compile(r"(.+)\[\d*\]|(?:array|list) ?[<(](.+)[>)]")
_DECORATION = re.compile(r" (?:collate|character set) .*| not null$")
_ARGUMENTS = re.compile(r"\(([^()]*)\)")
_SIZE = re.compile(r"(?:^|,) ?(?:(?:length|precision|scale)=)?(\d+|max)\b")


def retyping(old_type: str, new_type: str) -> Retyping | None:
    """How the type changed. None for another spelling of the same type, and where either is not known."""
    old, new = _tidy(old_type), _tidy(new_type)
    if old == new or not old or not new:
        return None
    if (old_element := _element(old)) and (new_element := _element(new)):
        return retyping(old_element, new_element)
    return _compare(_parse(old), _parse(new))


def same_family(old_type: str, new_type: str) -> bool:
    """Whether both hold the same sort of value: numbers, text, moments in time."""
    return _family(_parse(_tidy(old_type))) == _family(_parse(_tidy(new_type)))


def both_text(old_type: str, new_type: str) -> bool:
    return same_family(old_type, "text") and same_family(new_type, "text")


def _compare(old: _Type, new: _Type) -> Retyping | None:
    if old == new:
        return None
    if not {old.kind, new.kind} <= _KINDS:
        return Retyping.UNKNOWN
    if _family(old) != _family(new):
        return Retyping.OTHER_FAMILY
    if not old.size:  # a time zone gained or lost, json and jsonb: the values fit, but may compare differently
        return Retyping.UNKNOWN
    return Retyping.WIDENING if _holds(new, old) else Retyping.NARROWING


def _holds(new: _Type, old: _Type) -> bool:
    if (old.kind, new.kind) == ("exact", "float"):
        return old.size[1] == 0 and old.size[0] <= new.size[0]
    if (old.kind, new.kind) == ("float", "exact"):
        return new.size == (_ANY, _ANY)
    return all(has >= needs for has, needs in zip(new.size, old.size, strict=True))


def _family(type_: _Type) -> str:
    return _FAMILIES.get(type_.kind, type_.kind) if type_.kind in _KINDS else "user-defined"


@lru_cache(maxsize=4096)
def _tidy(spelling: str) -> str:
    text = _DECORATION.sub("", " ".join(spelling.lower().split()))
    while wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[1]
    return re.sub(r" ?([,:<>(]) ?", r"\1", text)


def _element(text: str) -> str | None:
    found = _ARRAY.fullmatch(text)
    return (found[1] or found[2]) if found else None


@lru_cache(maxsize=4096)
def _parse(text: str) -> _Type:
    if text == "array" or _element(text):
        return _Type("array")
    arguments = ",".join(_ARGUMENTS.findall(text))
    name = " ".join(_ARGUMENTS.sub(" ", text).replace("_", " ").split())
    if "timezone=true" in arguments:  # as SQLAlchemy prints it
        name += " with time zone"
    known = _KNOWN.get(name)
    if known is None or (known.kind == "struct" and arguments):
        return _Type(text)
    sizes = [_ANY if size == "max" else float(size) for size in _SIZE.findall(arguments)]
    if sizes and name in _DECIMALS:
        scale = sizes[1] if len(sizes) > 1 else 0
        return _Type("exact", (sizes[0] - scale, scale))
    if sizes and _family(known) in ("text", "binary"):
        return _Type(known.kind, (_ANY if sizes[0] >= _LONGEST_TEXT else sizes[0],))
    return known
