"""An allele-frequency database with Bayesian smoothing."""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from allelebase.service.database import Database

__version__ = "0.1.0"


def open(location: str | PathLike[str] | None = None) -> "Database":
    """Open the database at a path or URL; by default `ALLELEBASE_DB`, else the user's own."""
    from allelebase.service.database import Database

    return Database(location)


def init(location: str | PathLike[str] | None = None, *, empty: bool = False) -> "Database":
    """Create a database, load the reference data unless `empty`, and open it."""
    from allelebase.service.administration import create

    create(location, empty=empty)
    return open(location)
