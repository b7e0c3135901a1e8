"""Adds the table of how far each repository's comments have been read."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "cascade_comments",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("body", sa.Text, nullable=False),
    )
