"""Real Alembic and Django run each migration on PostgreSQL, and Cascade must have read just what then changes."""

import textwrap
from pathlib import Path

import yaml

from tests.end_to_end.programs import Shell, installed
from tests.real_tools.migration_histories import DRIVER, outcomes
from tests.support.remotes import write_files

HISTORIES = yaml.safe_load(Path(__file__).with_name("migrations.yml").read_text())
REVISION = """\
import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql
revision, down_revision = "r{number}", {parent}
TABLE = "orders"
def downgrade():
    op.drop_table("orders")
def upgrade():
{body}"""
MIGRATION = """\
import django.contrib.postgres.fields
from django.db import migrations, models
from django.db import migrations as m
class Migration(migrations.Migration):
    dependencies = {earlier}
    operations = [
{body}    ]"""


def compare(folder, files, postgres, *arguments):
    write_files(folder, files)
    shell = Shell(folder, {"PYTHONPATH": str(folder)})
    printed = shell.run(installed("migrations", "python"), DRIVER, postgres.new_database(), *arguments).stdout
    found = list(outcomes(folder.resolve(), printed))
    assert [each for each in found if each.gaps or each.read != each.happened] == []
    return found


def test_alembic(tmp_path, postgres):
    files = dict(HISTORIES["files"])
    for number, body in enumerate(HISTORIES["alembic"]):
        parent = repr(f"r{number - 1}" if number else None)
        files[f"db/versions/r{number}.py"] = REVISION.format(
            number=number, parent=parent, body=textwrap.indent(body, "    ")
        )
    found = compare(tmp_path, files, postgres, "alembic", tmp_path / "db/versions")
    assert [bool(each.happened) for each in found] == [False, *[True] * (len(HISTORIES["alembic"]) - 1)]


def test_django(tmp_path, postgres):
    files, earlier = dict(HISTORIES["files"]), []
    for number, step in enumerate(HISTORIES["django"], 1):
        [(app, body)] = step.items()
        files[f"{app}/migrations/{number:04}_step.py"] = MIGRATION.format(earlier=earlier, body=body)
        earlier = [("store" if app == "shop" else app, f"{number:04}_step")]
    assert len(compare(tmp_path, files, postgres, "django", "shop", "crm")) == len(HISTORIES["django"])
