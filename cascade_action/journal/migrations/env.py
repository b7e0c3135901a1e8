"""Run by Alembic, on the connection that `database.migrate` hands over."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="cascade_version")
context.run_migrations()
