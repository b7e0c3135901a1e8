"""Creates the journal."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Serial = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def _text(name: str, index: bool = False) -> sa.Column[str]:
    return sa.Column(name, sa.Text, nullable=False, index=index)


def _number(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.BigInteger, nullable=False)


def _key(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.Text, primary_key=True)


def _serial() -> sa.Column[int]:
    return sa.Column("id", Serial, primary_key=True)


def upgrade() -> None:
    op.create_table("cascade_facts", _key("name"), _number("value"))
    op.create_table(
        "cascade_events",
        _serial(),
        _number("arrived"),
        _text("urn"),
        _text("aspect_name"),
        _text("change_type"),
        _number("time"),
        sa.Column("aspect", sa.LargeBinary),
        sa.Column("previous", sa.LargeBinary),
        _text("run_id"),
        _text("origin"),
    )
    op.create_table("cascade_rejects", _key("digest"), _number("time"), _text("origin"), _text("reason"), _text("text"))
    op.create_table("cascade_instructions", _serial(), _text("body"))
    op.create_table("cascade_datasets", _key("urn"), _text("body"))
    op.create_table(
        "cascade_cases",
        _key("id"),
        _text("dataset", index=True),
        _text("state", index=True),
        _number("opened"),
        _number("updated"),
        sa.Column("heard", sa.BigInteger, index=True),
        sa.Column("due", sa.BigInteger, index=True),
        _text("body"),
    )
    op.create_table(
        "cascade_proposals",
        _key("repo"),
        _key("branch"),
        sa.Column("rehearsal", sa.Boolean, primary_key=True),
        sa.Column("finished", sa.Boolean, nullable=False),
        _text("first_incident"),
        _text("body"),
    )
    op.create_table("cascade_outages", _key("repo"), _text("body"))
    op.create_table("cascade_timeline", _serial(), _text("incident", index=True), _number("time"), _text("text"))
