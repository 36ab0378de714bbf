"""The `allelebase` command."""

import gc
import logging
import os
import signal
import sys
from typing import Any

import click

from allelebase import __version__
from allelebase.cli import admin, bayes, casework, data, history, query, serve
from allelebase.cli.common import db_option
from allelebase.errors import AllelebaseError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AllelebaseError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(f"{error.filename or 'Cannot write'}: {error.strerror}.") from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="allelebase")
@db_option
def cli() -> None:
    """An allele-frequency database with Bayesian smoothing.

    \b
    Examples:
      allelebase init
      allelebase query "NIST Caucasian" TH01 9.3
      allelebase import lab.xlsx --dry-run
      allelebase serve
    """


for module in (query, casework, data, history, admin, serve, bayes):
    for command in module.COMMANDS:
        cli.add_command(command)


def main() -> None:
    # The matrices here are small, and the collector would walk millions of fresh rows again and again.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    if any("\udc80" <= char <= "\udcff" for argument in sys.argv[1:] for char in argument):
        sys.exit("Error: an argument is not valid text in this terminal's encoding.")
    # Leaving by an exception deletes temporary files, which may hold profiles.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    logging.getLogger("psycopg").setLevel(logging.ERROR)
    cli(prog_name="allelebase")
