"""Turning a library's definitions into one world's records, each the first time that it is used."""

from gas.catalog.lookup import Catalog

__all__ = ["Catalog"]
