"""Turns a table's successive schemas into changes, each with its evidence. Pure."""

from cascade_action.detect.algebra import apply_changes, compose, invert
from cascade_action.detect.faults import suspicion
from cascade_action.detect.hints import Hints
from cascade_action.detect.net import net_changes
from cascade_action.detect.types import retyping

__all__ = ["Hints", "apply_changes", "compose", "invert", "net_changes", "retyping", "suspicion"]
