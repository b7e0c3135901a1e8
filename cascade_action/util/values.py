"""Copies of frozen dataclasses."""

from dataclasses import replace
from typing import Any, TypeVar, cast

Value = TypeVar("Value")


def updated(value: Value, **changes: object) -> Value:
    """As `dataclasses.replace`, but the very same object if it has these values. That is quick to make and compare."""
    for name, new in changes.items():
        if getattr(value, name) != new:
            return cast(Value, replace(cast(Any, value), **changes))
    return value
