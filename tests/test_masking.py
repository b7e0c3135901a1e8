"""Cascade's own secrets, in each form in which another program may print them."""

import logging
import time
from base64 import b64encode, urlsafe_b64encode
from textwrap import fill
from types import SimpleNamespace
from urllib.parse import quote, quote_plus

import pytest
from datahub_actions.pipeline.pipeline_context import PipelineContext
from datahub_actions.plugin.source.kafka.kafka_event_source import KafkaEventSourceConfig

from cascade_action import masking
from cascade_action.action import CascadeAction
from cascade_action.config.pipeline_file import parse_config
from cascade_action.errors import Failures, Refused
from cascade_action.masking import mask, mask_whole, remember
from tests.support import gms
from tests.support.company import RENAMED, STAGING_FILE, STAGING_SQL

TOKEN = "q7/Zx+9 Lw?v>>>K2m=Rt5Yb8Nc3Hd"
KEY_LINES = ["MIIEowIBAAKCAQEAu1SU1LfVLPHCozMx", "H2Mo4lgOEePzNm0tRgeLezV6ffAt0gun"]
KEY = "\\n".join(["-----BEGIN KEY-----", *KEY_LINES, "-----END KEY-----"])
GITHUB = {"type": "github", "repository": "acme/b", "app": {"id": 1, "installation": 2, "private_key": KEY}}


@pytest.fixture(autouse=True)
def nothing_is_known(monkeypatch):
    monkeypatch.setattr(masking, "_known", masking._Secrets({}))


@pytest.mark.parametrize(
    "shown",
    [
        TOKEN,
        quote(TOKEN, safe=""),
        quote_plus(TOKEN),
        b64encode(TOKEN.encode()).decode(),
        urlsafe_b64encode(TOKEN.encode()).decode(),
        TOKEN[:11],
        TOKEN[9:],
    ],
)
def test_a_secret_is_masked_encoded_or_cut(shown):
    remember(TOKEN)
    assert mask(f"got <{shown}>") == "got <***>"


@pytest.mark.parametrize("user", ["a:", "ab:", "abc:"])
def test_a_secret_is_masked_within_a_longer_encoding_that_is_wrapped(user):
    remember(TOKEN)
    left = mask(fill(b64encode(f"{user}{TOKEN}\n".encode()).decode(), 24)).replace("***", "").replace("\n", "")
    assert len(left) <= len(user) + 8


@pytest.mark.parametrize(
    ("settings", "printed", "expected"),
    [
        ({"journal_url": "postgresql://me:p%40ss1@db/j"}, "p@ss1 p%40ss1 me db", "*** *** me db"),
        ({"journal_url": "postgresql://db/j?sslmode=require&password=hunter2"}, "require hunter2", "require ***"),
        ({"webhook_url": "https://chat.invalid/services/Xy12Zw34Uv"}, "services/Xy12Zw34Uv", "services/***"),
        ({"language_model": {"url": "http://m.invalid", "model": "m", "api_key": "sk-12345"}}, "sk-12345", "***"),
        ({"repos": [{"name": "a", "url": "ssh://git:s3cr3t@git.invalid/a"}]}, "git:s3cr3t@", "git:***@"),
        ({"repos": [{"name": "b", "url": "/b", "forge": GITHUB}]}, " ".join(KEY_LINES), "*** ***"),
    ],
)
def test_each_secret_of_a_configuration_is_known(settings, printed, expected):
    parse_config(settings)
    assert mask(printed) == expected


def test_a_password_that_is_a_word_garbles_none_of_cascades_own():
    remember("postgres")
    assert mask_whole("dataPlatform:postgres at //me:postgres@db") == "dataPlatform:postgres at //me***db"


def test_an_expired_token_is_forgotten():
    remember("ghs_earlier1", until=time.time() - 1)
    remember("ghs_present2", until=time.time() + 60)
    assert mask("ghs_earlier1 ghs_present2") == "ghs_earlier1 ***"


def test_errors_and_tracebacks_are_masked(caplog):
    remember(TOKEN)
    with Failures().boundary("work"):
        raise ValueError(TOKEN)
    logging.getLogger("datahub_actions.cascade").warning("sent %s", TOKEN)
    assert "ValueError: ***" in caplog.text
    assert "sent ***" in caplog.text
    assert str(Refused(f"not {TOKEN}")) == "not ***"


def test_what_a_build_or_a_model_shows_reaches_no_pull_request_passport_or_journal(company):
    (company.folder / "left_lying").write_text(gms.TOKEN)
    company.repos["analytics"].remote.commit({STAGING_FILE: f"-- {gms.TOKEN}\n{STAGING_SQL}"})
    company.settings["repos"][1]["verify_command"] = f"head -c 15 {company.folder}/left_lying; exit 1"
    company.change(RENAMED)
    company.settle()
    shown = [company.pull("analytics").body, company.pull("finance").body, company.passport_text()]
    assert "***" in shown[1]
    assert not [text for text in (*shown, repr(company.incident())) if gms.TOKEN[:10] in text]


def test_the_daemon_knows_kafkas_secrets(company):
    connection = {
        "bootstrap": "127.0.0.1:9",
        "schema_registry_url": "http://127.0.0.1:9",
        "consumer_config": {"sasl.username": "cascade-user", "sasl.password": "Kafka-7hQ2x"},
        "schema_registry_config": {"basic.auth.user.info": "registry:Reg-93kd0"},
    }
    source = SimpleNamespace(source_config=KafkaEventSourceConfig.model_validate({"connection": connection}))
    (catalog := company.folder / "catalog.json").write_text("[]")
    settings = {"state_dir": str(company.folder / "state"), "catalog_file": str(catalog)}
    CascadeAction.create(settings, PipelineContext("cascade", None, source)).close()

    assert mask("cascade-user Kafka-7hQ2x Reg-93kd0") == "cascade-user *** ***"
