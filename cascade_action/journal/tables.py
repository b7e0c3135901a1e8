"""The journal's tables. A `body` is JSON in a shape from `formats`; the other columns are there to find it by."""

from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary, MetaData, Table, Text

REVISION = "0005"  # the newest migration, which gives exactly these tables

metadata = MetaData()
Serial = BigInteger().with_variant(Integer, "sqlite")  # SQLite numbers only an INTEGER key by itself

facts = Table(
    "cascade_facts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", BigInteger, nullable=False),
)
events = Table(
    "cascade_events",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("arrived", BigInteger, nullable=False),
    Column("urn", Text, nullable=False),
    Column("aspect_name", Text, nullable=False),
    Column("change_type", Text, nullable=False),
    Column("time", BigInteger, nullable=False),
    Column("aspect", LargeBinary),  # these two are deflated, which takes less time than writing them out whole
    Column("previous", LargeBinary),
    Column("run_id", Text, nullable=False),
    Column("origin", Text, nullable=False),
)
rejects = Table(
    "cascade_rejects",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("time", BigInteger, nullable=False),
    Column("origin", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("text", Text, nullable=False),
)
decisions = Table(
    "cascade_instructions",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("body", Text, nullable=False),
)
datasets = Table(
    "cascade_datasets",
    metadata,
    Column("urn", Text, primary_key=True),
    Column("body", Text, nullable=False),
    Column("came", BigInteger, index=True),  # while it is there, if Cascade saw it come
    Column("went", BigInteger, index=True),  # while it is gone
    Column("signature", Text, index=True),  # of its columns, if it has either time
)
records = Table(
    "cascade_cases",
    metadata,
    Column("id", Text, primary_key=True),
    Column("dataset", Text, nullable=False, index=True),
    Column("state", Text, nullable=False, index=True),
    Column("opened", BigInteger, nullable=False),
    Column("updated", BigInteger, nullable=False),
    Column("heard", BigInteger, index=True),  # when its newest event arrived, until it has settled
    Column("due", BigInteger, index=True),
    Column("body", Text, nullable=False),
)
statuses = Table(
    "cascade_statuses",
    metadata,
    Column("incident", Text, primary_key=True),
    Column("repo", Text, primary_key=True),
    Column("position", Integer, nullable=False),  # in the configuration
    Column("body", Text, nullable=False),
)
diffs = Table(
    "cascade_diffs",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("body", LargeBinary, nullable=False),  # UTF-8; see `shared_diffs`
)
proposals = Table(
    "cascade_proposals",
    metadata,
    Column("repo", Text, primary_key=True),
    Column("branch", Text, primary_key=True),
    Column("rehearsal", Boolean, primary_key=True),  # made by a dry run
    Column("finished", Boolean, nullable=False),
    Column("first_incident", Text, nullable=False),
    Column("body", Text, nullable=False),
)
outages = Table(
    "cascade_outages",
    metadata,
    Column("repo", Text, primary_key=True),
    Column("body", Text, nullable=False),
)
comments = Table(
    "cascade_comments",
    metadata,
    Column("repo", Text, primary_key=True),
    Column("body", Text, nullable=False),
)
# These two hold what `packing` makes, which no later release reads.
requests = Table(
    "cascade_requests",
    metadata,
    Column("repo", Text, primary_key=True),
    Column("id", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("version", Text, nullable=False),
    Column("process", Text, nullable=False),
    Column("time", BigInteger, nullable=False),
    Column("started", Boolean, nullable=False),
    Column("answered", Boolean, nullable=False),
    Column("body", LargeBinary, nullable=False),  # the request, and then the response
)
cache = Table(
    "cascade_cache",
    metadata,
    Column("name", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("stored", BigInteger, nullable=False),
    Column("body", LargeBinary, nullable=False),
)
forge_writes = Table(
    "cascade_forge_writes",
    metadata,
    Column("account", Text, primary_key=True),
    Column("body", Text, nullable=False),  # a list of times, in seconds
)
timeline = Table(
    "cascade_timeline",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("incident", Text, nullable=False, index=True),
    Column("time", BigInteger, nullable=False),
    Column("text", Text, nullable=False),
)
