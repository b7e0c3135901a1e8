"""A person's way through a check, for a change that is intended. It holds for what they saw, and for nothing else."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from cascade_action.check.candidate import Candidate
from cascade_action.errors import CascadeError
from cascade_action.model.check import Acceptance, Accepted, Evidence, Scope
from cascade_action.util.files import file_errors, write_whole
from cascade_action.util.text import MEGABYTE, read_text

Fingerprints = Mapping[Scope, str]  # a scope with nothing to accept has none

_PROSE = (".md", ".rst", ".txt")


def fingerprints(evidence: Evidence, code: Sequence[str], candidate: Candidate) -> Fingerprints:
    """Two filters can lose equally many rows, so the `code` that moves the values counts beside the figures.

    A gap reads the same whatever the code behind it does, so there the changed files count.
    """
    found = {}
    if evidence.acceptable:
        over = [(run.table, run.branch, each) for run in evidence.runs for each in run.measurements if each.breached]
        found[Scope.BREACHES] = _digest(evidence.repo, evidence.acceptable, over, code)
    if evidence.gaps:
        code_files = (*candidate.changed, *(p for p in candidate.changed_otherwise if not p.lower().endswith(_PROSE)))
        files = [(path, candidate.after.get(path)) for path in code_files]
        found[Scope.GAPS] = _digest(evidence.repo, sorted(evidence.gaps), files)
    return found


def with_acceptances(evidence: Evidence, present: Fingerprints, given: Iterable[Acceptance]) -> Evidence:
    """`given` has the oldest first. Only the newest of a scope is shown, as accepted or as lapsed."""
    ranked = sorted(given, key=lambda each: each.fingerprint == present.get(each.scope))
    for scope, newest in {each.scope: each for each in ranked if each.scope in present}.items():
        if newest.fingerprint != present[scope]:
            evidence = replace(evidence, lapsed=(*evidence.lapsed, newest))
        elif scope is Scope.GAPS:
            evidence = replace(evidence, gaps=(), accepted=(*evidence.accepted, Accepted(newest, gaps=evidence.gaps)))
        else:
            accepted = Accepted(newest, breaches=evidence.acceptable)
            left = tuple(each for each in evidence.breaches if each not in accepted.breaches)
            evidence = replace(evidence, breaches=left, accepted=(*evidence.accepted, accepted))
    return evidence


def remember(acceptance: Acceptance, state_dir: Path) -> None:
    """One from the command line, for later checks that find the same."""
    path = _file(acceptance.fingerprint, state_dir)
    with file_errors("write the acceptance to", path):
        write_whole(path, f"{json.dumps(asdict(acceptance), indent=2)}\n".encode())


def remembered(present: Fingerprints, state_dir: Path) -> list[Acceptance]:
    paths = (_file(fingerprint, state_dir) for fingerprint in present.values())
    return [_read(path) for path in paths if path.exists()]


def _read(path: Path) -> Acceptance:
    try:
        return TypeAdapter(Acceptance).validate_json(read_text(path, MEGABYTE))
    except ValidationError:
        raise CascadeError(f"{path} is damaged; remove it, and accept the change again") from None


def _file(fingerprint: str, state_dir: Path) -> Path:
    return state_dir / "checks" / "accepted" / f"{fingerprint}.json"


def _digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:32]
