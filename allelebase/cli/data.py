"""Commands that move counts in and out."""

import os
import sys
import typing
from collections.abc import Callable
from typing import Any

import click

from allelebase.cli.common import PRIORS, as_file, database, db_option, existing_file, json_option, revision_option
from allelebase.cli.output import print_json, print_table, progress_bar, say
from allelebase.errors import counted
from allelebase.formats.options import ImportOptions, choices_of

EXPORT_FORMATS = ["counts", "parquet", "genotype-counts", "xlsx", "familias", "euroformix", "lrmix", "strmix"]


def _import_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, annotation in reversed(ImportOptions.__annotations__.items()):
        kind, about = typing.get_args(annotation)
        settings: dict[str, Any] = {}
        if kind is bool:
            settings = {"is_flag": True}
        elif typing.get_origin(kind) is tuple:
            settings = {"multiple": True}
        elif choices := choices_of(name):
            settings = {"type": click.Choice(choices, case_sensitive=False)}
        elif name in ("people", "alleles"):
            settings = {"type": int}
        command = click.option(f"--{name.replace('_', '-')}", help=about.description, **settings)(command)
    return command


@click.command("import")
@click.argument("file", type=existing_file)
@_import_options
@click.option("--panel", type=existing_file, help="For a VCF: a table of samples and their populations.")
@json_option
@db_option
def import_(file: str, panel: str | None, as_json: bool, **options: Any) -> None:
    """Import counts, frequencies, genotypes or a VCF, whole or not at all.

    \b
    Examples:
      allelebase import counts.csv --source "Doe et al. 2024"
      allelebase import supplement.xlsx --dry-run
      allelebase import frequencies.csv --population Oslo --people 500
      allelebase import corrected.csv --replaces oslo-2025
      allelebase import cohort.vcf.gz --panel samples.tsv
    """
    opened = database()
    with progress_bar() as progress:
        report = opened.import_file(as_file(file), panel=panel and as_file(panel), progress=progress, **options)
    if as_json:
        print_json(report)
        return
    facts = [counted(len(report.populations), "population"), counted(report.loci, "locus", "loci")]
    facts += [counted(report.people, "person", "people")] if report.people else []
    click.echo(f"Read as {report.format}: {', '.join([*facts, *filter(None, [report.build])])}.")
    print_table(["Population", "Loci", "Gene copies"], ((p.name, p.loci, p.largest_total) for p in report.populations))
    for note in report.notes:
        click.echo(f"Note: {note}")
    if report.revision is None:
        click.echo("It can be imported. This was a dry run, so nothing was stored.")
    else:
        replacing = f', replacing "{report.replaces}"' if report.replaces else ""
        click.echo(f'Imported as dataset "{report.name}" at revision {report.revision}{replacing}.')


@click.command()
@click.option("--format", type=click.Choice(EXPORT_FORMATS, case_sensitive=False), default="counts", show_default=True)
@click.option("--population", help="Only this population. Other programs' formats need one.")
@click.option(
    "--prior", type=click.Choice([*PRIORS, "none"]), help="For familias, euroformix and lrmix; by default learned."
)
@click.option("--output", "-o", type=click.Path(dir_okay=False), help="A file, in place of standard output.")
@revision_option
@db_option
def export(output: str | None, **options: Any) -> None:
    """Write counts, or frequencies as another program wants them.

    \b
    Examples:
      allelebase export > counts.csv
      allelebase export --format strmix --population "NIST Asian" -o asian.csv
      allelebase export --format xlsx --revision 3 -o supplement.xlsx
    """
    if not output and options["format"] in ("xlsx", "parquet") and sys.stdout.isatty():
        raise click.UsageError(f"{options['format']} is not text. Name a file with --output.")
    opened = database()
    if output and os.path.realpath(output) in (opened.location + end for end in ("", "-wal", "-shm", ".lock")):
        raise click.UsageError("That is the database itself. Name another file.")
    found = opened.export(**options)
    if not output or (os.path.exists(output) and not os.path.isfile(output)):
        with click.open_file(output or "-", "wb") as stream:
            stream.writelines(found.chunks)
        return
    # A failure halfway must leave neither half a file nor a damaged older one.
    partial = f"{output}.{os.getpid()}.part"
    try:
        with open(partial, "wb") as stream:
            stream.writelines(found.chunks)
        os.replace(partial, output)
    except OSError as error:
        raise click.ClickException(f"Cannot write {output}: {error.strerror}.") from error
    finally:
        if os.path.exists(partial):
            os.remove(partial)
    say(f"Wrote revision {found.revision} to {output}.")


COMMANDS = [import_, export]
