"""What all tables share."""

from sqlalchemy import BigInteger, Double, Integer, MetaData

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

Time = Double[float]
"""Seconds since the epoch, from the gateway's clock."""

Serial = BigInteger().with_variant(Integer, "sqlite")
"""A primary key that counts up. SQLite does that only for `INTEGER`."""
