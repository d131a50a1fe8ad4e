"""bibkg: bibliographic files in, one knowledge graph out. These names are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kg.errors import Error
    from kg.library import Library, create_app

__all__ = ["Error", "Library", "create_app"]


def __getattr__(name: str) -> object:
    # Each query worker imports this package, and needs none of these.
    if name not in __all__:
        raise AttributeError(f"module 'kg' has no attribute '{name}'")
    return getattr(import_module("kg.library"), name)
