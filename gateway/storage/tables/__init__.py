"""Table definitions, one module for each area. A change here needs a migration."""

import importlib
import pkgutil

from sqlalchemy import MetaData

from gateway.storage.tables.base import metadata


def schema() -> MetaData:
    """The tables of every area."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return metadata
