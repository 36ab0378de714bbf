"""The tables. Alembic alone creates them; a test holds the migrations to these models."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
)

VERSION = "0002"

metadata = MetaData()

# Keys must sort by code point on every database, as they do in Python.
Key = Text().with_variant(Text(collation="C"), "postgresql")

# One row. Every write begins by raising it, which makes writers queue and revisions gapless.
head = Table("head", metadata, Column("revision", Integer, primary_key=True, autoincrement=False))

revisions = Table(
    "revisions",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    # Random, so that a cache can tell this revision from one of the same number in another database.
    Column("identity", Text, nullable=False),
    # ISO 8601 in UTC, as text, because SQLite drops time zones.
    Column("time", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("reason", Text),
    Column("retracts", Integer, unique=True),
)

datasets = Table(
    "datasets",
    metadata,
    # The revision that added it.
    Column("id", Integer, ForeignKey("revisions.number"), primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    Column("source", Text),
    Column("licence", Text),
    Column("format", Text, nullable=False),
    Column("build", Text),
    Column("approximate", Boolean, nullable=False),
    Column("loci", BigInteger, nullable=False),
    Column("variants", BigInteger, nullable=False),
    Column("hash", Text, nullable=False),
    Column("counts_hash", Text, nullable=False),
    Column("checksum", Text, nullable=False),
)

populations = Table(
    "populations",
    metadata,
    Column("dataset", Integer, ForeignKey("datasets.id"), primary_key=True),
    # Its column in the dataset's packed counts.
    Column("position", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("loci", BigInteger, nullable=False),
    Column("largest_total", BigInteger, nullable=False),
    # Keys of the loci that its prior is fitted on, a line each.
    Column("sample", Text, nullable=False),
)

# A row for each locus of each dataset, as genetics/packing.py describes. There is no foreign key, which
# would halve the speed of an import; `db check` covers it.
loci = Table(
    "loci",
    metadata,
    Column("dataset", Integer, primary_key=True),
    Column("key", Key, primary_key=True),
    Column("name", Text, nullable=False),
    Column("kind", SmallInteger, nullable=False),
    Column("alleles", Text, nullable=False),
    Column("counts", LargeBinary, nullable=False),
    Column("genotypes", Text, nullable=False),
    sqlite_with_rowid=False,
)

rs_numbers = Table(
    "rs_numbers",
    metadata,
    Column("dataset", Integer, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("key", Key, primary_key=True),
    sqlite_with_rowid=False,
)

tags = Table(
    "tags",
    metadata,
    Column("key", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("revision", Integer, ForeignKey("revisions.number"), nullable=False),
)

tokens = Table(
    "tokens",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("scope", Text, nullable=False),
    Column("created", Text, nullable=False),
    Column("expires", Text),
    Column("revoked", Text),
)
