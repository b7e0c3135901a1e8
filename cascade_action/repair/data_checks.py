"""Recognises data contracts and quality checks. They exist to catch a change, so they are reported and never edited."""

import re
from collections.abc import Mapping
from enum import StrEnum

from cascade_action.util.text import lossy_text


class CheckKind(StrEnum):
    ODCS = "an ODCS data contract"
    CONTRACT = "a data contract"
    SODA_CONTRACT = "a Soda contract"
    SODA_CHECKS = "a file of Soda checks"
    EXPECTATIONS = "a Great Expectations suite"
    IN_PYTHON = "a quality check in Python"


# Each with a word that it must have, which is far quicker to find.
_PATTERNS = (
    (CheckKind.ODCS, "DataContract", r"""(?:^|")kind"?\s*:\s*["']?DataContract\b"""),
    (CheckKind.CONTRACT, "dataContractSpecification", r"""(?:^|")dataContractSpecification"?\s*:"""),
    (CheckKind.SODA_CHECKS, "checks", r"^(?:checks for \S|for each (?:dataset|table) \w+\s*:)"),
    (
        CheckKind.SODA_CONTRACT,
        "dataset",  # beside a `table`, it is one of BigQuery's
        r"\A(?=(?s:.*?)^dataset *:[ \t]*\S)(?=(?s:.*?)^(?:columns|checks) *:)(?!(?s:.*?)^\w*table\w* *:)",
    ),
    (
        CheckKind.EXPECTATIONS,
        "expectations",
        r"""\A(?>(?s:.*?)(?:^|")expectations"?\s*:\s*[-\[])(?s:.*?)type"?\s*:\s*"?(?:un)?expect""",
    ),
)
# The ways in which Great Expectations and Soda are given a query in Python.
_TAKE_SQL = ("add_query_asset", "unexpected_rows_query", "query_to_validate", "RuntimeBatchRequest", "sodacl_yaml_str")
_PYTHON, _YAML = (".py", ".ipynb"), (".yml", ".yaml")


def check_kind(path: str, text: str) -> CheckKind | None:
    """Which kind of contract or check a file is; None for any other file."""
    if path.lower().endswith(_PYTHON):
        return CheckKind.IN_PYTHON if any(word in text for word in _TAKE_SQL) else None
    if not path.lower().endswith((*_YAML, ".json")):
        return None
    return next((kind for kind, word, each in _PATTERNS if word in text and re.search(each, text, re.MULTILINE)), None)


def is_data_check(path: str, files: Mapping[str, bytes]) -> bool:
    """Whether it has to be kept from the formats, none of which edits JSON other than a notebook."""
    return path.lower().endswith((*_YAML, *_PYTHON)) and check_kind(path, lossy_text(files[path])) is not None
