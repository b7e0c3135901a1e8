"""Adds the columns by which a removed table finds its successor. A dataset gets them with its next change."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for name, kind in (("came", sa.BigInteger), ("went", sa.BigInteger), ("signature", sa.Text)):
        op.add_column("cascade_datasets", sa.Column(name, kind))
        op.create_index(f"ix_cascade_datasets_{name}", "cascade_datasets", [name])
