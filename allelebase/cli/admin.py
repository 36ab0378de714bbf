"""Commands that create a database, look after it, and hand out tokens."""

import sys

import click

import allelebase
from allelebase.cli.common import database, db_option, json_option, location
from allelebase.cli.output import print_json, print_table, say


@click.command()
@click.option("--empty", is_flag=True, help="Leave the reference data out.")
@db_option
def init(empty: bool) -> None:
    """Create a database, and load the reference data.

    \b
    Examples:
      allelebase init
      allelebase init --empty --db postgresql://lab@localhost/alleles
    """
    with allelebase.init(location(), empty=empty) as created:
        holding = "nothing in it" if empty else f"{len(created.populations().items)} reference populations"
        say(f"Created {created.location}, with {holding}.")


@click.group()
@db_option
def token() -> None:
    """Tokens for the REST API and the pages.

    \b
    Example:
      allelebase token create robot
    """


@token.command("create")
@click.argument("name")
@click.option("--read-only", "--read", is_flag=True, help="It may read but not write.")
@db_option
def create_token(name: str, read_only: bool) -> None:
    """Print a new token. It cannot be shown again.

    \b
    Example:
      TOKEN=$(allelebase token create robot)
    """
    click.echo(database().create_token(name, "read" if read_only else "write"))


@token.command("list")
@json_option
@db_option
def list_tokens(as_json: bool) -> None:
    """List the tokens' names.

    \b
    Example:
      allelebase token list
    """
    tokens = database().tokens()
    rows = ((t.name, t.scope, t.created, t.expires, t.revoked) for t in tokens)
    print_json(tokens) if as_json else print_table(["Name", "Scope", "Created", "Expires", "Revoked"], rows)


@token.command("revoke")
@click.argument("name")
@db_option
def revoke_token(name: str) -> None:
    """Stop a token from working, at once and on every server.

    \b
    Example:
      allelebase token revoke robot
    """
    database().revoke_token(name)
    say(f'Revoked "{name}".')


@click.group()
@db_option
def db() -> None:
    """Migrations, checks and backups.

    \b
    Example:
      allelebase db copy backup.db
    """


@db.command()
@click.argument("version", required=False)
@db_option
def upgrade(version: str | None) -> None:
    """Migrate to this release's schema, or to VERSION. A SQLite file is copied first.

    \b
    Example:
      allelebase db upgrade
    """
    from allelebase.service import administration

    if kept := administration.upgrade(location(), None if version == "head" else version):
        say(f"The database as it was is kept at {kept}.")
    say(f"The schema is at {administration.schema_version(location())}.")


@db.command(context_settings={"ignore_unknown_options": True})
@click.argument("version", required=False)
@click.option("--force", is_flag=True, help="Even if data would be dropped.")
@db_option
def downgrade(version: str | None, force: bool) -> None:
    """Migrate down one step, or to VERSION, which may be "base".

    \b
    Example:
      allelebase db downgrade 0001
    """
    from allelebase.service import administration

    administration.downgrade(location(), None if version == "-1" else version, force=force)
    say(f"The schema is at {administration.schema_version(location())}.")


@db.command()
@db_option
def current() -> None:
    """Print the database's schema version.

    \b
    Example:
      allelebase db current
    """
    from allelebase.service import administration

    click.echo(administration.schema_version(location()))


@db.command()
@db_option
def history() -> None:
    """List the schema versions that this release knows.

    \b
    Example:
      allelebase db history
    """
    from allelebase.service import administration

    print_table(["Version", "Adds"], administration.schema_versions().items())


@db.command()
@json_option
@db_option
def check(as_json: bool) -> None:
    """Check the schema, the file, and each dataset against its hash.

    \b
    Example:
      allelebase db check
    """
    from allelebase.service import administration

    found = administration.check(location())
    sound = f"Schema {found.schema}, revision {found.revision}: nothing is damaged."
    print_json(found) if as_json else click.echo("\n".join(found.damage) or sound)
    if found.damage:
        say("The database is damaged. Restore a backup with `allelebase db copy`.")
        sys.exit(1)


@db.command()
@click.argument("target")
@db_option
def copy(target: str) -> None:
    """Make a verified copy, with its whole history, at an empty TARGET. The database may be in use.

    \b
    Examples:
      allelebase db copy backup.db
      allelebase db copy postgresql://lab@localhost/alleles --db backup.db
    """
    from allelebase.service import administration

    say(f"Copied and verified, up to revision {administration.copy(location(), target)}.")


COMMANDS = [init, token, db]
