"""Turns a table's successive schemas into changes, each with its evidence. Pure."""

from cascade_action.detect.algebra import (
    NOT_NULL,
    NULLABLE,
    apply_changes,
    compose,
    in_order,
    invert,
    of_columns,
    retype,
)
from cascade_action.detect.faults import suspicion
from cascade_action.detect.hints import Hints
from cascade_action.detect.net import net_changes
from cascade_action.detect.precedents import Precedents
from cascade_action.detect.profiles import samples_around
from cascade_action.detect.readings import comparable
from cascade_action.detect.types import both_text, retyping, same_family
