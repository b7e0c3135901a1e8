"""Finds the secrets in a configuration, so that they are masked."""

import os
import re
from collections.abc import Mapping

from cascade_action.config.settings import Config
from cascade_action.masking import remember, remember_credentials, remember_webhook

_VARIABLES = ("DATAHUB_GMS_TOKEN", "PGPASSWORD")  # which libraries read without being told
_KAFKA_SECRET = re.compile(r"(password|secret|token|user\.info|key\.pem)$")


def remember_secrets(config: Config) -> None:
    forges, model = [repo.forge for repo in config.repos], config.language_model
    keys = [*(forge.app.private_key if forge.app else None for forge in forges), *(forge.token for forge in forges)]
    keys.append(model.api_key if model else None)
    remember(*(key.get_secret_value() for key in keys if key), *map(os.environ.get, _VARIABLES))
    journal = config.journal_url.get_secret_value() if config.journal_url else None
    for url in (journal, model.url if model else None, *(repo.url for repo in config.repos)):
        remember_credentials(url)
    if config.webhook_url:
        remember_webhook(config.webhook_url.get_secret_value())


def remember_kafka_secrets(*clients: Mapping[str, object]) -> None:
    """Masks the secrets in the consumer's and the schema registry's settings, such as `sasl.password`."""
    remember(*(str(value) for client in clients for key, value in client.items() if _KAFKA_SECRET.search(key)))
