"""Access tokens"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "tokens",
        sa.Column("hash", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("scope", "created")),
        *(sa.Column(name, sa.Text) for name in ("expires", "revoked")),
    )


def downgrade() -> None:
    op.drop_table("tokens")
