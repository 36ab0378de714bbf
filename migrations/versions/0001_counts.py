"""Counts, datasets and their history"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    key = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    head = op.create_table("head", sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False))
    op.bulk_insert(head, [{"revision": 0}])
    op.create_table(
        "revisions",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("identity", "time", "author")),
        sa.Column("reason", sa.Text),
        sa.Column("retracts", sa.Integer, unique=True),
    )
    op.create_table(
        "datasets",
        sa.Column("id", sa.Integer, sa.ForeignKey("revisions.number"), primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.Text) for name in ("source", "licence", "build")),
        sa.Column("approximate", sa.Boolean, nullable=False),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("loci", "variants")),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("name", "format", "hash", "counts_hash", "checksum")),
    )
    op.create_table(
        "populations",
        sa.Column("dataset", sa.Integer, sa.ForeignKey("datasets.id"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("loci", "largest_total")),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("name", "sample")),
    )
    op.create_table(
        "loci",
        sa.Column("dataset", sa.Integer, primary_key=True),
        sa.Column("key", key, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("kind", sa.SmallInteger, nullable=False),
        sa.Column("alleles", sa.Text, nullable=False),
        sa.Column("counts", sa.LargeBinary, nullable=False),
        sa.Column("genotypes", sa.Text, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "rs_numbers",
        sa.Column("dataset", sa.Integer, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("key", key, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tags",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("revision", sa.Integer, sa.ForeignKey("revisions.number"), nullable=False),
    )


def downgrade() -> None:
    for table in ("tags", "rs_numbers", "loci", "populations", "datasets", "revisions", "head"):
        op.drop_table(table)
