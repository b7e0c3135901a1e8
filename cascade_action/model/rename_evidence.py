"""The evidence of a rename that does not speak for it. `detect` writes these words, and `report` sorts by them.

`Change.evidence` is stored as text, so a line that is reworded here counts as support in the incidents already open.
"""

import re
from enum import StrEnum

OTHER_TYPE = "the type changed from {} to {}"
OTHER_NULLABILITY = "only one of them may be null"
OTHER_MEANING = "the names suggest different meanings"
UNRELATED_NAMES = "the names are not related"
OTHER_ORIGINS = "they come from different upstream columns"
OTHER_PLACE = "it was added as the old column was dropped, in another place"
OTHER_TIME = "one was added and the other dropped at different times"
THERE_ALREADY = "but {} was there already"
_OBJECTION = "but {}"  # as all that speaks against a table's successor begins

PLACE_IF_REBUILT = "it stands in the old column's place, which proves little in a rebuilt table"
PLACE_AT_END = "it stands in the old column's place, but at the end of the table, where a new column would too"
PLACE_BEFORE_KEYS = "it stands in the old column's place, but so would a new column if all after it are partition keys"
PLACE_OF_SEVERAL = "it stands where several columns went, and could be another of them"
PLACE_OF_ANOTHER = "it now stands in the old column's place, and columns cannot move, so its name may have passed on"
NAME_BETWEEN = "it was called {} in between"

NO_SUCCESSOR = "no column took its place"  # of a drop that is inferred from two schemas


class Bearing(StrEnum):
    FOR = "for"
    AGAINST = "against"
    INCONCLUSIVE = "inconclusive"


def _any_of(*wordings: str) -> re.Pattern[str]:
    return re.compile("|".join(".*".join(map(re.escape, each.split("{}"))) for each in wordings), re.DOTALL)


_AGAINST = _any_of(
    *(OTHER_TYPE, OTHER_NULLABILITY, OTHER_MEANING, UNRELATED_NAMES),
    *(OTHER_ORIGINS, OTHER_PLACE, OTHER_TIME, _OBJECTION),
)
_INCONCLUSIVE = _any_of(
    *(PLACE_IF_REBUILT, PLACE_AT_END, PLACE_BEFORE_KEYS, PLACE_OF_SEVERAL, PLACE_OF_ANOTHER), NAME_BETWEEN
)


def bearing(evidence: str) -> Bearing:
    """What one line of a rename's evidence says of it: `the names are not related` is against."""
    if _AGAINST.fullmatch(evidence):
        return Bearing.AGAINST
    return Bearing.INCONCLUSIVE if _INCONCLUSIVE.fullmatch(evidence) else Bearing.FOR
