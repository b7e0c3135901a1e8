import os
import subprocess
from importlib.resources import files

import yaml

from tests.support import needs
from tests.support.remotes import Remote, git

TEMPLATE = files("cascade_action.check") / "gitlab-ci.yml"


def test_gitlabs_schema_accepts_it():
    command = [needs.program("check-jsonschema"), "--builtin-schema", "vendor.gitlab-ci", str(TEMPLATE)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


def test_each_job_runs_cascade_with_the_default_branchs_pipeline(tmp_path):
    remote = Remote.create(tmp_path / "shop.git", {"cascade.yaml": "reviewed\n"})
    remote.commit({"cascade.yaml": "not reviewed\n"}, branch="change")
    for program, script in {"python": 'echo "$4"', "cascade": 'cat "$3"; echo "$@"'}.items():
        (tmp_path / program).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / program).chmod(0o755)
    variables = {"CI_DEFAULT_BRANCH": "main", "CI_MERGE_REQUEST_IID": "7", "CASCADE_SOURCE": "./tools/cascade"}
    variables["PATH"] = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    jobs = yaml.safe_load(TEMPLATE.read_text())

    for job, ending in {"cascade-check": "", "cascade-stack": " --stack"}.items():
        git(clone := remote.clone(tmp_path / job), "checkout", "-q", "--detach", "origin/change")
        script = "\n".join(jobs[".cascade"]["before_script"] + jobs[job]["script"])
        output = subprocess.check_output(["sh", "-ec", script], cwd=clone, env=variables, text=True)
        assert output.splitlines() == [
            "./tools/cascade",
            "cascade-action[gitlab]",
            "reviewed",
            f"check -c cascade.yaml --pr 7 --evidence cascade-evidence.json{ending}",
        ]
