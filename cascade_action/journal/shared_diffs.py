"""Stores a file's long diff once, although every incident with an edit in that file shows it, as in a `sources.yml`."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from cascade_action.model.record import RepoStatus
from cascade_action.model.schema import storable

MARK = "@@ stored "  # which starts no line of a diff
_REFERENCE = re.compile(rf"^{MARK}([0-9a-f]{{64}})\n", re.MULTILINE)
_NEXT_FILE = re.compile(r"^(?=diff --git )", re.MULTILINE)
_LONG = 1000  # characters


def with_references(status: RepoStatus, diffs: dict[str, bytes]) -> RepoStatus:
    """The status with one line in place of each long diff, which is added to `diffs` under its digest."""

    def referred(diff: str) -> str:
        data = storable(diff).encode()
        diffs[digest := hashlib.sha256(data).hexdigest()] = data
        return f"{MARK}{digest}\n"

    files = _NEXT_FILE.split(status.findings.diff)
    return _with_diff(status, "".join(referred(each) if len(each) > _LONG else each for each in files))


def references(statuses: Iterable[RepoStatus]) -> set[str]:
    return {digest for status in statuses for digest in _REFERENCE.findall(status.findings.diff)}


def with_diffs(status: RepoStatus, diffs: Mapping[str, str]) -> RepoStatus:
    return _with_diff(status, _REFERENCE.sub(lambda found: diffs[found[1]], status.findings.diff))


def _with_diff(status: RepoStatus, diff: str) -> RepoStatus:
    return status if diff == status.findings.diff else replace(status, findings=replace(status.findings, diff=diff))
