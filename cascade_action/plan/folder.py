"""Writes a plan's files. It replaces what an earlier plan wrote there, and nothing that a person wrote or edited."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from cascade_action.errors import CascadeError
from cascade_action.util.files import file_errors

_RECEIPT = ".cascade-plan.json"


def write_folder(folder: Path, files: Mapping[str, str]) -> None:
    contents = {name: text.encode() for name, text in files.items()}
    with file_errors("write the plan to", folder):
        untouched = _untouched(folder)
        for name, data in contents.items():
            path = folder / name
            if path.exists() and path not in untouched and path.read_bytes() != data:
                raise CascadeError(f"{path} is someone's own work; move it, or choose another folder with --out")
        for path in untouched:
            path.unlink()
        contents[_RECEIPT] = json.dumps({name: _digest(data) for name, data in contents.items()}, indent=2).encode()
        for name, data in contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)


def _untouched(folder: Path) -> set[Path]:
    """The files of an earlier plan that are as it left them."""
    try:
        receipt = dict(json.loads((folder / _RECEIPT).read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        return set()
    present = {path.relative_to(folder).as_posix(): path for path in (*folder.glob("*"), *folder.glob("patches/*"))}
    return {path for name, path in present.items() if name in receipt and _digest(path.read_bytes()) == receipt[name]}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
