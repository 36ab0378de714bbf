"""What the commands share: the database, and options of the same meaning."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import click

import allelebase

if TYPE_CHECKING:
    from allelebase.service.database import Database


def _remember(context: click.Context, _: click.Parameter, value: str | None) -> None:
    if value is not None:
        context.meta["db"] = value


db_option = click.option(
    "--db",
    metavar="PATH_OR_URL",
    expose_value=False,
    callback=_remember,
    help="The database; by default ALLELEBASE_DB, else a file in your data folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
revision_option = click.option("--revision", help="A revision's number or a tag; by default the latest.")
level_option = click.option("--level", default=0.95, show_default=True, help="The intervals' probability.")
lenders_option = click.option(
    "--lender", "lenders", multiple=True, help="Let only this population lend to the learned prior. Repeatable."
)
PRIORS = ["learned", "uniform", "jeffreys", "perks"]
prior_option = click.option(
    "--prior", type=click.Choice(PRIORS, case_sensitive=False), default="learned", show_default=True
)
existing_file = click.Path(exists=True, dir_okay=False, allow_dash=True)


def location() -> str | None:
    place: str | None = click.get_current_context().meta.get("db")
    return place


def database() -> "Database":
    return click.get_current_context().with_resource(allelebase.open(location()))


def as_file(path: str) -> str:
    """Standard input and pipes can be read only once, so they are copied to a file first."""
    import os
    import shutil
    import tempfile

    if path != "-" and os.path.isfile(path):
        return path
    copy = os.path.join(click.get_current_context().with_resource(tempfile.TemporaryDirectory()), "input")
    with click.open_file(path, "rb") as source, open(copy, "wb") as target:
        shutil.copyfileobj(source, target)
    return copy


def every_item(listing: Callable[..., Any], **arguments: Any) -> Iterator[Any]:
    """Through all pages, at the revision of the first."""
    while True:
        page = listing(**arguments)
        yield from page.items
        if page.next is None:
            return
        arguments |= {"revision": page.revision, "after": page.next}
