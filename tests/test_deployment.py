"""The files in deploy/ fit their tools' schemas, the pipeline that they run, and each other."""

import subprocess
import sys
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from cascade_action.config import pipeline_file
from cascade_action.util.metrics import HEALTH_PATH

DEPLOY = Path(__file__).parent.parent / "deploy"
COMPOSE, KUSTOMIZATION = (
    yaml.safe_load((DEPLOY / f"{name}.yaml").read_text()) for name in ("compose", "kustomization")
)
SERVICE, STATEFUL_SET = yaml.safe_load_all((DEPLOY / "kubernetes.yaml").read_text())
STATE = "/var/lib/cascade"


def config_with(monkeypatch, variables):
    for name, value in variables:
        monkeypatch.setenv(name, "dry_run" if name == "CASCADE_MODE" else value)
    return pipeline_file.load(DEPLOY / "cascade.yaml").config


def test_compose_accepts_the_file():
    call = [
        sys.executable,
        "-m",
        "check_jsonschema",
        "--builtin-schema",
        "vendor.compose-spec",
        DEPLOY / "compose.yaml",
    ]
    done = subprocess.run(call, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("resource", [SERVICE, STATEFUL_SET], ids=lambda each: each["kind"])
def test_kubernetes_accepts_each_resource(resource):
    assert kubernetes_validate.validate(resource, "1.33", strict=True) == "1.33"
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(resource | {"spec": resource["spec"] | {"replica": 1}}, "1.33", strict=True)


def test_compose_gives_the_pipeline_its_variables_its_volume_and_its_probe(monkeypatch):
    daemon = COMPOSE["services"]["daemon"]
    config = config_with(monkeypatch, daemon["environment"].items())
    assert f"state:{STATE}" in daemon["volumes"]
    assert config.state_dir.is_relative_to(STATE)
    assert f":{config.metrics_port}{HEALTH_PATH}" in daemon["healthcheck"]["test"][-1]


def test_kubernetes_does_too(monkeypatch):
    literals = [each.split("=", 1) for each in KUSTOMIZATION["configMapGenerator"][1]["literals"]]
    config = config_with(monkeypatch, [*literals, ("GITHUB_TOKEN", "from-the-secret")])
    daemon, _ = STATEFUL_SET["spec"]["template"]["spec"]["containers"]
    assert {"name": "state", "mountPath": STATE} in daemon["volumeMounts"]
    assert daemon["ports"] == [{"name": "metrics", "containerPort": config.metrics_port}]
    assert {daemon[f"{kind}Probe"]["httpGet"]["path"] for kind in ("startup", "readiness", "liveness")} == {HEALTH_PATH}
