"""Which files are passed over, and why. A folder's name counts only if no one would give it to their own code."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from cascade_action.errors import CascadeError
from cascade_action.repair.migrations import Migrations, has_migration_marks
from cascade_action.util.text import lossy_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_BY_PATH = {
    "vendored": r"/(node_modules|bower_components|dbt_packages|dbt_modules|site-packages|\.venv|\.yarn|\.terraform)/",
    "generated": r"(\.lock|\.lock\.hcl|-lock\.(json|ya?ml)|/go\.sum|\.min\.(js|css)|\.(js|css)\.map|\.tfstate)$",
    "prose": r"\.(md|markdown|mdx|rst|adoc)$|/(readme|licen[cs]e|copying|notice|changelog|codeowners)(\.txt)?$",
    "data": r"\.(csv|tsv|jsonl|ndjson|geojson|log|svg)$",
    "binary": r"\.(png|jpe?g|gif|ico|webp|mp[34]|mov|woff2?|ttf|pdf|docx|pptx|xlsx?|zip|t?gz|bz2|xz|zst|tar|jar|whl|pyc"
    r"|so|dll|exe|bin|parquet|avro|orc|db|duckdb|sqlite3?|pkl|npy|h5|onnx|pt|safetensors)$",
}
_BY_START = {
    "binary": r"\x00",
    "generated": r"\A(.*\n){0,9}[ \t]*(#|//|--|/?\*|<!--).*(@generated|generated(.*\n){0,2}.*do not (edit|modify)"
    r'|this file (is|was) auto-?generated)|"dbt_schema_version":',
    "data": r'\A\s*[\[{][\s\S]*"(aspectName|proposedSnapshot)":|^(http_)?interactions:',  # from DataHub or VCR
}
_SIGNS = (b"\0", b"generated", b"dbt_schema_version", b"aspectname", b"proposedsnapshot", b"interactions:")
# Folders that are a tool's only where one of its files lies beside them.
_BESIDE = {
    "target": ("generated", ("dbt_project.yml", "pom.xml", "build.sbt", "Cargo.toml")),
    "dist": ("generated", ("package.json",)),
    "vendor": ("vendored", ("go.mod", "composer.json", "Gemfile")),
}
_LINGUIST = re.compile(r"\s([-!]?)linguist-(generated|vendored)(=false)?")
_FLAGS = re.IGNORECASE | re.MULTILINE
_START_BYTES = 8000  # as many as git reads to tell a binary file


def is_excluded(path: str, globs: Collection[str]) -> bool:
    """Whether `exclude:` covers a path. `archive` is the folder at the root, and `*.bak` is at any depth."""
    return _exclusions(tuple(globs)).match_file(path)


@lru_cache
def _exclusions(globs: tuple[str, ...]) -> "GitIgnoreSpec":
    lines = (glob.replace("\\", "/").removeprefix("./") for glob in globs if glob.strip())
    try:
        return _spec(tuple(line if line.startswith(("*", "/", "!")) else f"/{line}" for line in lines))
    except (ValueError, re.error) as error:
        raise CascadeError(f"`exclude` has a glob that is not valid: {error}") from None


class FileSelection:
    """Gives the reason for which a file is passed over, such as "prose", or None for a file to search."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files
        self._migrations = Migrations(files)
        self._attributes: dict[str, dict[str, list[str]]] = {}  # patterns, by folder and reason
        for path in (path for path in files if path.rpartition("/")[2] == ".gitattributes"):
            patterns = self._attributes[path.removesuffix(".gitattributes")] = {}
            for line in lossy_text(files[path]).splitlines():
                for unset, reason, false in _LINGUIST.findall(line):
                    patterns.setdefault(reason, []).append(("!" if unset or false else "") + line.split()[0])

    def reason_by_path(self, path: str) -> str | None:
        for match in re.finditer(r"[^/]+", path):
            folder = path[: match.start()]
            reason, markers = _BESIDE.get(match[0], (None, ()))
            if match.end() < len(path) and any(folder + marker in self._files for marker in markers):
                return reason
            for reason, patterns in self._attributes.get(folder, {}).items():
                if _spec(tuple(patterns)).match_file(path[match.start() :]):
                    return reason
        return _first_match(_BY_PATH, f"/{path}") or (
            "migration" if self._migrations.is_history_by_path(path) else None
        )

    @staticmethod
    def reason_by_content(data: bytes) -> str | None:
        start = data[:_START_BYTES]
        reason = _first_match(_BY_START, lossy_text(start)) if _has_sign(start) else None
        return reason or ("migration" if has_migration_marks(data) else None)


def _has_sign(start: bytes) -> bool:
    """Whether any of `_BY_START` can match, which is far quicker to tell."""
    lowered = start.lower()
    return any(sign in lowered for sign in _SIGNS)


@lru_cache
def _spec(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec  # slow to import, and many repositories have no patterns

    return GitIgnoreSpec.from_lines(patterns)


def _first_match(patterns: Mapping[str, str], text: str) -> str | None:
    return next((reason for reason, pattern in patterns.items() if re.search(pattern, text, _FLAGS)), None)
