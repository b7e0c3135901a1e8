"""What the readers make of each tool's files. tests/real_tools/test_migrations.py sets them against the tools."""

from pathlib import Path

import pytest
import yaml

from tests.support.migrations import read_change

CASES = yaml.safe_load(Path(__file__).with_name("migration_readers.yml").read_text())
TABLES = {"orders": {"id": "integer", "user_id": "integer", "note": "varchar(20)"}}
SAVED = {
    "plain": lambda text: text.encode(),
    "BOM and CRLF": lambda text: text.rstrip().replace("\n", "\r\n").encode("utf-8-sig"),
}
REVISION = "from alembic import op\nimport sqlalchemy as sa\ndown_revision = 'a'\ndef upgrade():\n"


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_what_is_read(case, saved):
    new = dict(case.get("new", {}))
    if "upgrade" in case:
        new["alembic/versions/b.py"] = REVISION + "".join(f"    {line}\n" for line in case["upgrade"].splitlines())
    before, after = ({path: saved(text) for path, text in each.items()} for each in (case.get("old", {}), new))
    tables, gaps = read_change(before, before | after, TABLES)
    found = [" ".join(filter(None, (t.table, c.kind, c.column, c.to))) for t in tables for c in t.changes]
    assert found == case.get("changes", [])
    assert len(gaps) == len(case.get("gaps", [])), gaps
    assert all(part in gap for part, gap in zip(case.get("gaps", []), gaps, strict=True)), gaps
