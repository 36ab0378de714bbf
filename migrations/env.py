"""Run by `allelebase db`, which hands Alembic a connection inside a transaction."""

from alembic import context

from allelebase.store.schema import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    transactional_ddl=True,
    render_as_batch=True,
)
context.run_migrations()
