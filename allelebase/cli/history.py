"""Commands about revisions."""

from typing import Any

import click

from allelebase.cli.common import database, db_option, every_item, json_option, prior_option, revision_option
from allelebase.cli.output import print_json, print_table, say
from allelebase.errors import counted


@click.command()
@click.argument("dataset")
@click.option("--reason", required=True, help="Why, for the history.")
@json_option
@db_option
def retract(dataset: str, reason: str, as_json: bool) -> None:
    """Take a dataset out of later answers. Earlier revisions keep it.

    \b
    Example:
      allelebase retract oslo-2025 --reason "two plates were swapped"
    """
    done = database().retract(dataset, reason)
    print_json(done) if as_json else say(f'Retracted "{done.name}" at revision {done.revision}.')


@click.command()
@revision_option
@json_option
@db_option
def log(revision: str | None, as_json: bool) -> None:
    """Show every revision.

    \b
    Example:
      allelebase log
    """
    items = list(every_item(database().revisions, revision=revision))
    if as_json:
        print_json(items)
        return
    rows = ((r.revision, r.time, r.author, r.added, r.retracted, ", ".join(r.tags), r.reason or "") for r in items)
    print_table(["Revision", "Time", "By", "Added", "Retracted", "Tags", "Reason"], rows)


@click.command()
@click.option("--retracted", is_flag=True, help="Also those that were retracted or replaced.")
@revision_option
@json_option
@db_option
def datasets(as_json: bool, **options: Any) -> None:
    """List the datasets, with their sources and licences.

    \b
    Example:
      allelebase datasets --json
    """
    items = list(every_item(database().datasets, **options))
    if as_json:
        print_json(items)
        return
    rows = (
        (d.name, d.revision, d.retracted_at, len(d.populations), d.loci, d.hash[:12], d.source, d.licence)
        for d in items
    )
    print_table(["Dataset", "Added", "Retracted", "Populations", "Loci", "Hash", "Source", "Licence"], rows)


@click.command()
@click.argument("name")
@revision_option
@json_option
@db_option
def tag(name: str, revision: str | None, as_json: bool) -> None:
    """Give a revision a permanent name.

    \b
    Example:
      allelebase tag casework-2027
    """
    done = database().tag(name, revision)
    print_json(done) if as_json else say(f'Revision {done.revision} is now "{done.name}".')


@click.command()
@click.argument("before")
@click.argument("after", required=False)
@click.option("--limit", default=100, show_default=True, help="How many changes of each sort to show.")
@prior_option
@json_option
@db_option
def diff(as_json: bool, **options: Any) -> None:
    """Which counts changed between two revisions, and the largest changes in probability.

    \b
    Example:
      allelebase diff 3 4
    """
    found = database().diff(**options)
    if as_json:
        print_json(found)
        return
    click.echo(f"From revision {found.before} to {found.after}: {counted(found.changed, 'count')} changed.")
    for verb, names in (("Added", found.added), ("Removed", found.removed)):
        if names:
            click.echo(f"{verb}: {', '.join(names)}")
    if found.counts:
        click.echo()
        print_table(
            ["Population", "Locus", "Allele", "Before", "After"],
            ((c.population, c.locus, c.allele, c.before, c.after) for c in found.counts),
        )
    if found.changed > len(found.counts):
        click.echo(f"... and {found.changed - len(found.counts):,} more; --limit shows them.")
    if found.probabilities:
        click.echo("\nLargest changes in probability")
        rows = ((c.population, c.locus, c.allele, c.before, c.after, c.ratio) for c in found.probabilities)
        print_table(["Population", "Locus", "Allele", "Before", "After", "Ratio"], rows)


COMMANDS = [retract, log, datasets, tag, diff]
