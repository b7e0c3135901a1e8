"""Writes the files that a new user starts from. None of them replaces a file that is there."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import jinja2

from cascade_action.errors import CascadeError
from cascade_action.onboarding.guess import Guess
from cascade_action.util.files import file_errors

_TOKEN_NEEDS = {
    "github": "needs to read and write contents, pull requests and issues",
    "gitlab": "needs the scope `api` and the role Developer",
    "gitea": "scopes: write:repository, write:issue, read:user, read:organization",
}


@dataclass(frozen=True)
class Workflow:
    """The file that has a forge's CI check each pull request."""

    template: str
    path: Path  # from the repository's root
    next_step: str

    def text(self, pipeline: str) -> str:
        """For the pipeline file at this path from the repository's root."""
        if not all(character.isalnum() or character in "._-/" for character in pipeline):
            raise CascadeError(f"the workflow cannot name {pipeline}; use only letters, digits and ._-/ in that path")
        return _resource(self.template).replace("cascade.yaml", pipeline)


_WORKFLOWS = {
    "github": Workflow(
        "check/workflow.yml", Path(".github/workflows/cascade.yml"), "Its first lines say what to set on GitHub."
    ),
    "gitlab": Workflow(
        "check/gitlab-ci.yml",
        Path(".gitlab/cascade.yml"),
        "Include it in .gitlab-ci.yml. Its first lines say how, and what to set on GitLab.",
    ),
}


def pipeline_text(repos: Sequence[Guess], file_name: str) -> str:
    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    # JSON is YAML that cannot be misread, as a branch named `no` or `1.10` would be.
    environment.filters["quoted"] = lambda value: json.dumps(value, ensure_ascii=False)
    template = environment.from_string(_resource("onboarding/pipeline.yaml.j2"))
    return template.render(repos=repos, file_name=file_name, token_needs=_TOKEN_NEEDS)


def workflow_for(forge: str) -> Workflow:
    if forge not in _WORKFLOWS:
        raise CascadeError(
            f"Cascade has no workflow for a {forge} forge; leave out --workflow, and have your CI run "
            "`cascade check --pr NUMBER` in a checkout of the default branch, with the forge's token"
        )
    return _WORKFLOWS[forge]


def write_new(path: Path, text: str) -> bool:
    """Writes the file and returns True, unless something is there already."""
    with file_errors("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() or path.is_symlink():
            return False
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    return True


def _resource(name: str) -> str:
    return files("cascade_action").joinpath(name).read_text("utf-8")
