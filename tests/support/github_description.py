"""The part of GitHub's OpenAPI description that the stand-in serves.

After adding a route, trim it anew from the npm package `@octokit/openapi`, unpacked in a folder:

    python -m tests.support.github_description FOLDER
"""

import json
import sys
from functools import cache
from pathlib import Path

from tests.support.github_routes import OPERATIONS
from tests.support.openapi import Description, trimmed

EXTRACT = Path(__file__).with_name("github_openapi.json")


@cache
def description():
    return Description(json.loads(EXTRACT.read_text()))


def write_extract(package):
    extract = trimmed(json.loads((package / "generated/api.github.com.json").read_text()), OPERATIONS)
    extract["info"]["license"]["x-text"] = (package / "LICENSE").read_text()
    EXTRACT.write_text(_in_lines(extract) + "\n")


def _in_lines(part, depth=3):
    """JSON with a line for each operation and each schema."""
    if not (depth and isinstance(part, dict)):
        return json.dumps(part, separators=(",", ":"))
    return "{\n" + ",\n".join(f"{json.dumps(key)}:{_in_lines(part[key], depth - 1)}" for key in sorted(part)) + "\n}"


if __name__ == "__main__":
    write_extract(Path(sys.argv[1]))
