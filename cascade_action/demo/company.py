"""Lays the demo's files out in a folder, and merges branches in its repositories."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from cascade_action.config.settings import RepoConfig
from cascade_action.errors import CascadeError
from cascade_action.git.command import Git
from cascade_action.util.files import file_errors

PIPELINE_NAME = "cascade-demo"  # the review page labels a pipeline of this name as demo data
EVENTS = "events.jsonl"

# A fixed author and date, and none of the user's settings, give the same commits on every machine.
_PERSON = {"NAME": "Larkspur Coffee", "EMAIL": "data@larkspur.example", "DATE": "2026-09-01T09:00:00Z"}
_VARIABLES = {
    **{f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in _PERSON.items()},
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}


def build(folder: Path) -> Path:
    """Fills a new or empty folder, and returns the pipeline file. Its paths are absolute, so it works from anywhere."""
    folder, data = folder.absolute(), _data_folder()
    template = (data / "cascade.yaml").read_text("utf-8")
    heading, pipeline = template.partition("\n")[0], yaml.safe_load(template)
    config = pipeline["action"]["config"]
    paths = [(pipeline["source"]["config"], "path"), (config, "state_dir"), (config, "catalog_file")]
    for block, key in paths + [(repo, "url") for repo in config["repos"]]:
        block[key] = str(folder / block[key])
    with file_errors("lay the demo out in", folder):
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise CascadeError(f"{folder} is not empty; give the demo a new or empty folder")
        for name in ("catalog.json", EVENTS):
            shutil.copyfile(data / name, folder / name)
        (folder / "cascade.yaml").write_text(f"{heading}\n{yaml.safe_dump(pipeline, sort_keys=False)}", "utf-8")
    for repo in config["repos"]:
        _publish(data / repo["name"], Path(repo["url"]))
    return folder / "cascade.yaml"


def merge(repo: RepoConfig, branch: str) -> None:
    """Fast-forwards the repository's default branch, as its reviewer would."""
    Git(_VARIABLES | {"GIT_DIR": repo.url}).run("fetch", "--quiet", repo.url, f"{branch}:{repo.branch}")


def _data_folder() -> Path:
    """The folder of the demo's files: beside this module in a wheel, and among the fixtures in a checkout."""
    here = Path(__file__).resolve().parent
    return here / "data" if (here / "data").is_dir() else here.parents[1] / "fixtures" / "demo"


def _publish(project: Path, remote: Path) -> None:
    Git(_VARIABLES).run("init", "--quiet", "--bare", "--initial-branch=main", str(remote))
    with TemporaryDirectory() as scratch:
        places = {"GIT_DIR": str(remote), "GIT_WORK_TREE": str(project), "GIT_INDEX_FILE": f"{scratch}/index"}
        git = Git(_VARIABLES | places, folder=project)
        # pip compiles the DAG when it installs Cascade.
        files = [str(path) for path in project.rglob("*") if path.is_file() and path.suffix != ".pyc"]
        git.run("-c", "core.fileMode=false", "-c", "core.autocrlf=input", "add", "--force", *files)
        git.run("commit", "--quiet", "--message", f"Add the {project.name} project")
