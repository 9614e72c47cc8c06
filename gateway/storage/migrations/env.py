"""Alembic runs this file. The caller owns the connection and its transaction."""

from alembic import context

from gateway.storage.tables import schema

context.configure(
    context.config.attributes["connection"], target_metadata=schema(), render_as_batch=True
)
context.run_migrations()
