"""One real `cascade serve` on the replayed demo, with a few made-up incidents beside the demo's own."""

import re
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from cascade_action import demo
from cascade_action.app import runs
from cascade_action.check import evidence
from cascade_action.config import pipeline_file
from cascade_action.model.check import Breach, Evidence, Measurement, Metric, Run
from tests.support import incidents, needs
from tests.web import made_up

FIRST_EVIDENCE = Path(__file__).parents[2] / "fixtures" / "evidence-0001.json"
QUIET_BROWSER = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def pipeline(tmp_path_factory):
    pipeline = pipeline_file.load(demo.build(tmp_path_factory.mktemp("site")))
    runs.replay(pipeline, pipeline.path.with_name(demo.EVENTS))
    huge = incidents.incident(incidents.many_assets(1000), id="huge")
    awkward = replace(incidents.named('<img src="/x">\'</svg>`\x1b'), id="awkward")
    incidents.journal(pipeline.config, [huge, awkward, made_up.long_incident()])
    moved = Measurement(Metric.SUM, "discount_rate", 0.35, 35, moved=99, limit=0.05)
    check = Evidence(
        "analytics",
        "a" * 40,
        "b" * 40,
        incidents.OPENED,
        runs=(Run("wh.discounts", "models/discounts.sql", measurements=(moved,)),),
        breaches=(Breach(Metric.SUM, "wh.discounts", "the sum of discount_rate moved", moved),),
    )
    for each in (check, made_up.long_check()):
        evidence.write(each, evidence.path_for(each, pipeline.config.state_dir))
    shutil.copy(FIRST_EVIDENCE, pipeline.config.state_dir / "checks")
    return pipeline


@pytest.fixture(scope="session")
def address(pipeline):
    command = [sys.executable, "-c", "from cascade_action.cli import main; main()", "serve", "-c", pipeline.path]
    with subprocess.Popen([*command, "--port", "0", "--allow-host", "review.test"], stdout=subprocess.PIPE) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline().decode())[0]
        finally:
            server.send_signal(signal.SIGINT)
        assert server.wait(20) == 0


@pytest.fixture(scope="module")
def browser():
    chromium = needs.program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)


@pytest.fixture
def page(browser, address):
    """Fails the test if the page asks another host for anything."""
    asked = []
    with browser.new_context(base_url=address) as context:
        context.on("request", lambda request: asked.append(request.url))
        yield context.new_page()
    assert [url for url in asked if not url.startswith(address)] == []
