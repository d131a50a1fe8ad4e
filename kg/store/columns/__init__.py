"""Writes a generation's columns, which are a copy of its quads as integers.

`sparql/columns/layout.py` describes them.
"""

from kg.store.columns.loading import Loader
from kg.store.columns.patching import patch

__all__ = ["MIN_ENTITIES", "Loader", "patch"]
MIN_ENTITIES = 1500  # Oxigraph goes through all of a smaller graph in a few milliseconds.
