"""What `allelebase.open()` returns."""

from allelebase.service.access import Access
from allelebase.service.changes import Changes
from allelebase.service.comparing import Comparing
from allelebase.service.explaining import Explaining
from allelebase.service.exporting import Exporting
from allelebase.service.listings import Listings
from allelebase.service.lookups import Lookups
from allelebase.service.replaying import Replaying
from allelebase.service.statistics import Describing


class Database(Lookups, Explaining, Listings, Replaying, Describing, Comparing, Changes, Exporting, Access):
    """Every use case. The REST API, the pages and the CLI call these same methods."""
