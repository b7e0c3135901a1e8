"""What dbt would refuse to parse or build after a change, and did not refuse before it."""

from cascade_action.check.refusals.refusals import Refusals

__all__ = ["Refusals"]
