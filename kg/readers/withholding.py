"""Takes e-mail addresses, passwords and tokens out of a work's fields, which are all served."""

from typing import Any

from msgspec import Struct, json
from msgspec.structs import asdict, replace

from kg.clean.privacy import without_secrets
from kg.model import Work

# An identifier may look like an address, and `extra` is served only in part and after cleaning.
UNTOUCHED = ("dois", "references", "keys", "extra", "rich_title")
TITLES = ("title", "dblp_title", "other_titles", "venue", "venue_aliases")


def withheld(work: Work) -> Work:
    """Gives the work without secrets. Its `withheld` keeps them for the user's own exports."""
    changes: dict[str, str] = {}
    public: Work = _cleaned(work, changes) if _may_have_secrets(work) else work
    if public.title != work.title:
        public = replace(public, rich_title=())
    return replace(public, withheld=tuple(changes.items())) if changes else work


def _may_have_secrets(work: Work) -> bool:
    """Tells quickly whether any field has an "@" or a "=", as addresses, logins and tokens do."""
    text = json.encode(work)
    return b"@" in text or b"=" in text


def _cleaned(value: Any, changes: dict[str, str], field: str = "") -> Any:
    """Gives a copy of a value without secrets, and maps each changed text to its original.

    It recurses into tuples and structs, and adds the mappings to `changes`.
    """
    if type(value) is str and (public := without_secrets(value, is_title=field in TITLES)) != value:
        changes[public] = value
        return public
    if isinstance(value, tuple):
        return tuple(_cleaned(item, changes, field) for item in value)
    if isinstance(value, Struct):
        fields = {
            name: content
            for name, content in asdict(value).items()
            if content and name not in UNTOUCHED
        }
        return replace(
            value, **{name: _cleaned(content, changes, name) for name, content in fields.items()}
        )
    return value
